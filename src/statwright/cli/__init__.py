"""The command: arguments, output, progress and exit status."""
