"""A measure over time, as ``trend`` and ``forecast`` take it from a table."""
