"""The public functions. Each opens the data, runs analyses and returns one Result."""
