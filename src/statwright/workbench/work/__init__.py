"""The worker's side: a project's data and analyses, turned into calls of the verbs."""
