"""Formulas, designs, families and fitted models, with their predictions and their files."""
