"""Commands that test and estimate."""

from statwright.cli.catalog.command import Command

COMMANDS: tuple[Command, ...] = ()
