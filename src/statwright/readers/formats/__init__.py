"""One reader for each format. Each loads its library only when it is called."""
