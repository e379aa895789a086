"""Where the table lies in a grid of cells: under its titles and header, over its notes."""
