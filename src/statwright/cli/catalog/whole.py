"""Commands that do everything at once."""

from statwright.cli.catalog.command import Command

COMMANDS = (
    Command(
        "report",
        "Write a one-file HTML report on a table, or on one --target column.",
        "penguins.csv --target body_mass_g -o penguins.html",
        output="{}-report.html",
    ),
    Command(
        "demo",
        "Write a target report on the bundled Palmer penguins.",
        "--static",
        output="penguins-report.html",
    ),
)
