"""What a test is run on: a table's columns summarised by group, or figures that were typed."""
