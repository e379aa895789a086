"""Commands that work with probability."""

from statwright.cli.catalog.command import Command

COMMANDS: tuple[Command, ...] = ()
