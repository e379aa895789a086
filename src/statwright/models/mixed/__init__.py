"""Models with random terms: their units, each unit's effects, and their files."""
