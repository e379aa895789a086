"""Commands that look for what is wrong with a table."""

from statwright.cli.catalog.command import Command

COMMANDS: tuple[Command, ...] = ()
