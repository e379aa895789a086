"""Model formulas. They are parsed into plain data, and never evaluated as Python."""
