"""Arithmetic on arrays. Nothing here reads a file or writes a sentence."""
