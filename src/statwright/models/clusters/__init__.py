"""Fitted clusters, as a model that places new rows."""
