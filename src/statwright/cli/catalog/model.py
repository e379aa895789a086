"""Commands that fit and apply models."""

from statwright.cli.catalog.command import Command

COMMANDS = (
    Command(
        "regress",
        "Fit a linear, logistic, Poisson, multinomial or ordinal model.",
        'penguins.csv "body_mass_g ~ flipper_length_mm + sex" --save mass.model',
    ),
    Command(
        "predict",
        "Apply a saved model to new rows.",
        "mass.model penguins.csv -o predicted.csv",
    ),
)
