"""The longer algorithms behind the tests. Nothing here reads a table or writes a sentence."""
