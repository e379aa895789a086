"""Commands that test and estimate."""

from statwright.cli.catalog.command import Command

COMMANDS = (
    Command("test", "Run a named test, on a table or on typed summaries and counts."),
    Command(
        "test t", "One mean, paired values, or two means.", "penguins.csv body_mass_g --by sex"
    ),
    Command(
        "test z", "One mean or two, with a known SD.", "--mean 103 --sigma 15 --n 100 --mu 100"
    ),
    Command(
        "test anova",
        "Several means, independent or repeated, and each pair of them.",
        "penguins.csv body_mass_g --by species",
    ),
    Command(
        "test equivalence",
        "Whether a mean or a difference lies within a margin.",
        "penguins.csv bill_depth_mm --by sex --margin 2",
    ),
)
