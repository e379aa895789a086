"""Methods that several analyses and reports use."""
