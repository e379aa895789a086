"""Commands that do everything at once."""

from statwright.cli.catalog.command import Command

COMMANDS = (
    Command(
        "report",
        "Write a one-file HTML report on a table.",
        "penguins.csv -o penguins.html",
        output="{}-report.html",
    ),
    Command(
        "demo",
        "Write the report for the bundled Palmer penguins.",
        "--static",
        output="penguins-report.html",
    ),
)
