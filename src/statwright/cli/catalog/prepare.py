"""Commands that prepare and sample tables."""

from statwright.cli.catalog.command import Command

COMMANDS = (
    Command(
        "clean",
        "Write the table as read, or prepare it with a recipe.",
        "penguins.csv --draft fixes.toml -o clean.csv",
    ),
    Command(
        "sample",
        "Draw a sample, balance classes, split for testing, or assign arms.",
        "penguins.csv --strata species --per-stratum 10 -o sample.csv",
    ),
)
