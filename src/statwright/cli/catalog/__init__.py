"""The list of commands. It imports no verb, so that ``--help`` answers at once."""

from statwright.cli.catalog import chance, check, infer, learn, look, mine, model, prepare, whole

STAGES = {
    "Everything at once": whole.COMMANDS,
    "Look": look.COMMANDS,
    "Check": check.COMMANDS,
    "Prepare": prepare.COMMANDS,
    "Infer": infer.COMMANDS,
    "Probability": chance.COMMANDS,
    "Model": model.COMMANDS + learn.COMMANDS,
    "Mine": mine.COMMANDS,
}
