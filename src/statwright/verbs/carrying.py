"""Results that carry more than they save, such as a model or a table."""

from statwright.core.result import Result


class Carrying(Result):
    def __eq__(self, other: object) -> bool:
        """What is carried is no part of a saved result, which equals this one all the same."""
        return isinstance(other, Result) and self.to_dict() == other.to_dict()
