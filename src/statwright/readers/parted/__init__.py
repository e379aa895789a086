"""Tables that are not read into memory, but into parts."""
