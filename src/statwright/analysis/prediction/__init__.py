"""What ``predict`` shows of a model that was applied to new rows."""
