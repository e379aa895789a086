"""The methods and results paragraphs of a paper, with their references."""
