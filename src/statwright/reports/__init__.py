"""Results that put several analyses together: on a table, on a target, and a first recipe."""
