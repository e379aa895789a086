"""Commands that show what a table holds."""

from statwright.cli.catalog.command import Command

COMMANDS = (
    Command("head", "Show the first rows, and how the file was read.", "penguins.csv -n 5"),
    Command(
        "describe",
        "Summarise each column, overall or by group.",
        "penguins.csv body_mass_g --by species",
    ),
    Command(
        "crosstab",
        "Count the combinations of two columns.",
        "penguins.csv species island --within sex",
    ),
    Command(
        "correlate",
        "Measure how number columns move together.",
        "penguins.csv flipper_length_mm body_mass_g --method spearman",
    ),
    Command(
        "plot",
        "Draw a chart as SVG, PNG, PDF or HTML.",
        "penguins.csv body_mass_g --kind box --by species -o mass.png",
        output="{}-plot.html",
    ),
)
