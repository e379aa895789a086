"""The list of commands. It imports no verb, so that ``--help`` answers at once."""

from statwright.cli.catalog import chance, check, infer, look, model, whole

STAGES = {
    "Everything at once": whole.COMMANDS,
    "Look": look.COMMANDS,
    "Check": check.COMMANDS,
    "Infer": infer.COMMANDS,
    "Probability": chance.COMMANDS,
    "Model": model.COMMANDS,
}
