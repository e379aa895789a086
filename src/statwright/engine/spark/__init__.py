"""Parts on a Spark cluster. Nothing here is imported unless Spark is asked for."""
