"""A model that was typed as an equation, with its coefficients in place."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import field, replace
from typing import Any, ClassVar

import numpy as np

from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.findings import Finding
from statwright.core.frozen import frozen
from statwright.models.applying import respelled
from statwright.models.design import Columns, Variable
from statwright.models.formula.arithmetic import Expression, read_sum
from statwright.models.formula.tokens import PLAIN_NAME, Tokens
from statwright.models.model import ModelInput
from statwright.numerics.arrays import Floats
from statwright.numerics.likelihoods import expit
from statwright.table.table import Table

_UNDONE: Mapping[str, Any] = {
    "log": np.exp,
    "log2": np.exp2,
    "log10": lambda values: 10.0**values,
    "log1p": np.expm1,
    "sqrt": lambda values: np.where(values < 0, np.nan, values * values),
    "logit": expit,
}
_NAME = rf"`(?:[^`]|``)+`|{PLAIN_NAME}"
_LEFT = re.compile(rf"\s*(?:(?P<scale>\w+)\s*\(\s*)?(?P<name>{_NAME})(?(scale)\s*\))\s*[=~]")
_PIECE = re.compile(
    rf"(?P<name>{_NAME})(?:\[(?P<level>[^\]]+)\])?"
    r"|(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)"
)
_SIGNS = str.maketrans({"×": "*", "·": "*", "–": "-", "²": "^2", "³": "^3"})


@frozen(eq=False)
class Equation:
    """A ``Model``. ``indicators`` has the column and label behind each name such as sex[male].

    The ``right`` side gives the target on its ``scale``, if it has one. ``others`` are each
    category's labels that a table has, and the equation does not name.
    """

    kind: ClassVar[str] = "equation"
    width: ClassVar[int] = 10
    levels: ClassVar[tuple[str, ...]] = ()

    target: str
    scale: str | None
    right: Expression
    indicators: Mapping[str, tuple[str, str]]
    others: Mapping[str, Sequence[str]] = field(default_factory=dict)

    @classmethod
    def of(cls, text: str) -> "Equation":
        """As a book prints it, or as ``regress`` names the terms.

        >>> Equation.of("log(y) = 2 − 0.5x + 3 g[b]:x").right.text
        '2 - 0.5*x + 3*`g[b]`*x'
        """
        left = _LEFT.match(text)
        scale = left and {"ln": "log"}.get(left["scale"], left["scale"])
        if not left or scale not in (None, *_UNDONE):
            scales = words.listing(_UNDONE, last="or")
            raise StatwrightError(
                f"Cannot read the equation {words.quoted(text)}: write the outcome, = and the "
                f'terms, as in "price = 30 + 2.5*size". The outcome may stand inside {scales}.'
            )
        indicators: dict[str, tuple[str, str]] = {}

        def spelled_out(piece: re.Match[str]) -> str:
            following = piece.string[piece.end() :].lstrip()
            if piece["number"]:
                return piece[0] + "*" * bool(re.match(rf"\(|{_NAME}", following))
            if not piece["level"]:
                return "log" if piece[0] == "ln" and following.startswith("(") else piece[0]
            column, label = _unquoted(piece["name"]), piece["level"].strip()
            indicators[name := f"{column}[{label}]"] = column, label
            return Expression.column(name).text

        right = _outside_names(text[left.end() :])
        tokens = Tokens(_PIECE.sub(spelled_out, right))
        expression = read_sum(tokens)
        if tokens.peek().kind != "end":
            tokens.unexpected("a + or the end")
        found = cls(_unquoted(left["name"]), scale, expression, indicators)
        if not expression.names or not _has_number(expression):
            tokens.refuse("an equation needs columns and their coefficients, as in 30 + 2.5*size.")
        if both := found._labels.keys() & set(expression.names):
            tokens.refuse(f"{words.listing(sorted(both))} stands both with a label and without.")
        return found

    @property
    def _labels(self) -> dict[str, tuple[str, ...]]:
        pairs = self.indicators.values()
        return {name: tuple(label for own, label in pairs if own == name) for name, _ in pairs}

    def beside(self, table: Table) -> "Equation":
        """The equation that knows which of this table's labels it takes for the baseline."""
        others = {}
        for name, named in self._labels.items():
            found = respelled(table.as_labels(name).column(name).levels, named)
            others[name] = [label for label in found if label not in named]
        return replace(self, others=others)

    @property
    def inputs(self) -> list[ModelInput]:
        numbers = (Variable(n, "number") for n in self.right.names if n not in self.indicators)
        categories = (Variable(name, "category", own) for name, own in self._labels.items())
        return [ModelInput(variable, bounded=False) for variable in (*numbers, *categories)]

    def predict(self, columns: Columns, n: int, level: float) -> dict[str, Floats]:
        marks = {
            name: (columns[column] == self._labels[column].index(label)).astype(np.float64)
            for name, (column, label) in self.indicators.items()
        }
        linear = np.array(self.right.evaluate({**columns, **marks}), np.float64)
        linear[~np.isfinite(linear)] = np.nan
        if self.scale is None:
            return {"predicted": linear}
        with np.errstate(over="ignore"):
            undone = _UNDONE[self.scale](linear)
        return {"predicted": np.where(np.isfinite(undone), undone, np.nan), self.scale: linear}

    def notes(self, level: float, given: Collection[str]) -> Iterator[str]:
        yield (
            "Typed coefficients come without their errors or the range that they were fitted on, "
            "so there are no intervals and no check for extrapolation."
        )
        if self.scale == "logit":
            yield "The equation gives log odds, and the prediction is the probability."
        elif self.scale:
            yield (
                f"The {self.scale} is undone. If it was taken of the outcome before the fit, that "
                "gives a median and not a mean."
            )
        for name, labels in self.others.items():
            if len(labels) == 1:
                yield f"{name} = {words.quoted(labels[0])} has no term, and counts as the baseline."

    def findings(self) -> Iterator[Finding]:
        for name, labels in self.others.items():
            if len(labels) > 1:
                message = (
                    f"The equation has no term for {words.listing(map(words.quoted, labels))} in "
                    f"{name}, so these all count as the baseline. Check its labels' spelling."
                )
                yield Finding("unseen_level", "caution", message, (name,))


def _unquoted(name: str) -> str:
    return name[1:-1].replace("``", "`") if name.startswith("`") else name


def _outside_names(text: str) -> str:
    """Printed signs as the formula's own, and a colon as a product, but not in quotes or labels."""
    parts = re.split(r"(`[^`]*`|\[[^\]]*\])", text)
    parts[::2] = (part.translate(_SIGNS).replace(":", "*") for part in parts[::2])
    return "".join(parts)


def _has_number(expression: Expression) -> bool:
    return expression.operation == "number" or any(map(_has_number, expression.parts))
