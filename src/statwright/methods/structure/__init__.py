"""Finding what a row is, and which of its roles a question has to honour."""
