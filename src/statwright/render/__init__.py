"""A Result becomes terminal text, Markdown, a page or a picture."""
