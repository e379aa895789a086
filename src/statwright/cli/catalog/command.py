"""One entry of the list of commands."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Command:
    """``name`` is also the path to its function: "test mann-whitney" is ``test.mann_whitney``.

    ``output`` names the file to write when the user names none; ``{}`` is the input's stem.
    A name with no ``example`` is a family of commands.
    """

    name: str
    summary: str
    example: str = ""
    output: str = ""
