"""Each family of models in a file of its own, and the registry that lists them."""
