"""The one-page report on a whole table."""
