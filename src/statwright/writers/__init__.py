"""Tables become files here: CSV, Parquet, xlsx and JSON Lines."""
