"""A fitted Cox model: its baseline hazard, its predictions and its file."""
