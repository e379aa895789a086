"""Commands that learn from a table."""

from statwright.cli.catalog.command import Command

COMMANDS: tuple[Command, ...] = ()
