"""Cox's model of the time to an event: its formula, its fit, its predictions and its file."""
