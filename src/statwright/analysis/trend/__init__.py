"""A measure over time: its latest change, the segments that made it, and its pattern."""
