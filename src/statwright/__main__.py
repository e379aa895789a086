"""``python -m statwright`` runs the command."""

from statwright.cli.main import run

if __name__ == "__main__":
    run()
