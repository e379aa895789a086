"""Commands that learn from a table."""

from statwright.cli.catalog.command import Command

COMMANDS = (
    Command(
        "learn",
        "Predict a class or a number, with honest scores.",
        "penguins.csv --target sex --model logistic,tree --save sex.model",
    ),
    Command(
        "evaluate",
        "Score predictions, from columns or four counts.",
        "penguins.csv sex --score body_mass_g --event male",
    ),
    Command(
        "reduce",
        "Find principal components or common factors.",
        "penguins.csv bill_length_mm bill_depth_mm body_mass_g -o scores.csv",
    ),
    Command(
        "cluster",
        "Divide the rows into groups, and profile each.",
        "penguins.csv bill_length_mm flipper_length_mm -k 3 -o groups.csv",
    ),
)
