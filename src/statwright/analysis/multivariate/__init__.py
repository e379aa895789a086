"""Structure without a target: components and factors of columns, and clusters of rows."""
