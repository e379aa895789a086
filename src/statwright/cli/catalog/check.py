"""Commands that look for what is wrong with a table."""

from statwright.cli.catalog.command import Command

COMMANDS = (
    Command(
        "audit",
        "Find what is wrong with a table, and run your own checks.",
        "penguins.csv --range body_mass_g=2500,6500 --fail-on problem",
    ),
    Command(
        "outliers",
        "List the values or rows that lie far from the rest.",
        "penguins.csv --method mixture -o outliers.html",
    ),
    Command("missing", "Show the gaps, and how the rows that have them differ.", "penguins.csv"),
)
