"""Commands that mine baskets."""

from statwright.cli.catalog.command import Command

COMMANDS: tuple[Command, ...] = ()
