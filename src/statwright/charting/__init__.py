"""Charts of a Table, binned so that their size does not grow with the rows."""
