"""What changed from one table to another: its columns, their values and its rows."""
