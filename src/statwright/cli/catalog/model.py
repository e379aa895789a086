"""Commands that fit and apply models."""

from statwright.cli.catalog.command import Command

COMMANDS: tuple[Command, ...] = ()
