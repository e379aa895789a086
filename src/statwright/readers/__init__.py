"""Files and frames become a Table here."""
