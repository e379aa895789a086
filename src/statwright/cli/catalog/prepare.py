"""Commands that prepare and sample tables."""

from statwright.cli.catalog.command import Command

COMMANDS: tuple[Command, ...] = ()
