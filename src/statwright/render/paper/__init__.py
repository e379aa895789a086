"""A result as part of a paper: Word, LaTeX and a workbook, from one outline and one table style."""
