"""Components, factors and clusters, for their verbs and for the steps of a recipe."""
