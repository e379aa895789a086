"""Arithmetic on columns, as it is written inside ``I()`` and ``log()``."""

import re
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np

from statwright.core import words
from statwright.core.frozen import frozen
from statwright.core.spelling import option
from statwright.models.formula.tokens import BACK_QUOTES, PLAIN_NAME, Tokens

FUNCTIONS: dict[str, Any] = {
    "I": np.positive,
    "log": np.log,
    "log2": np.log2,
    "log10": np.log10,
    "log1p": np.log1p,
    "sqrt": np.sqrt,
    "exp": np.exp,
    "abs": np.abs,
    "sin": np.sin,
    "cos": np.cos,
}
_OPERATORS = {"+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide, "**": np.power}
_BINDING = {"+": 1, "-": 1, "*": 2, "/": 2, "negative": 3, "**": 4}
_MOST_STEPS = 200
PAIR = "cbind"
"""The outcome whose parts are successes and failures, and whose value is the share of successes."""


@frozen
class Expression:
    """A column's ``name``, a ``number``, or an operator or function of its ``parts``."""

    operation: str
    parts: tuple["Expression", ...] = ()
    name: str = ""
    number: float = 0.0

    @classmethod
    def column(cls, name: str) -> "Expression":
        return cls("column", name=name)

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The columns that it reads."""
        inner = (name for part in self.parts for name in part.names)
        return (self.name,) if self.name else tuple(dict.fromkeys(inner))

    @cached_property
    def size(self) -> int:
        return 1 + sum(part.size for part in self.parts)

    @property
    def label(self) -> str:
        """How it reads in a table or a sentence."""
        return self.share.label if self.trials else self.name or self.text

    @cached_property
    def trials(self) -> "Expression | None":
        """The sum of a ``PAIR``, which is n in ``cbind(k, n - k)``."""
        if self.operation != PAIR:
            return None
        successes, failures = self.parts
        is_rest = failures.operation == "-" and failures.parts[1] == successes
        return failures.parts[0] if is_rest else Expression("+", self.parts)

    @cached_property
    def share(self) -> "Expression":
        """A ``PAIR``'s successes over its trials, which is p in ``cbind(p*n, n - p*n)``."""
        assert self.trials is not None
        successes = self.parts[0]
        if successes.operation == "*" and successes.parts[1] == self.trials:
            return successes.parts[0]
        return Expression("/", (successes, self.trials))

    @property
    def text(self) -> str:
        """The one spelling, which parses back to the same expression."""
        if self.name:
            plain = re.fullmatch(PLAIN_NAME, self.name)
            return self.name if plain else "`" + self.name.replace("`", "``") + "`"
        if self.operation == "number":
            return repr(self.number).removesuffix(".0")
        if self.operation in FUNCTIONS or self.trials:
            return f"{self.operation}({', '.join(part.text for part in self.parts)})"
        binding = _BINDING[self.operation]
        if self.operation == "negative":
            return f"-{self.parts[0]._within(binding + 1)}"
        left = self.parts[0]._within(binding + (self.operation == "**"))
        sign = f" {self.operation} " if binding == 1 else self.operation
        return left + sign + self.parts[1]._within(binding + 1)

    def _within(self, binding: int) -> str:
        return self.text if _BINDING.get(self.operation, 9) >= binding else f"({self.text})"

    def evaluate(self, columns: Mapping[str, Any]) -> Any:
        """Its values, which are NaN or infinite where it is undefined."""
        if self.name:
            return columns[self.name]
        if self.operation == "number":
            return self.number
        if self.trials:
            return self.share.evaluate(columns)
        function = FUNCTIONS.get(self.operation) or _OPERATORS.get(self.operation, np.negative)
        with np.errstate(all="ignore"):
            return function(*(part.evaluate(columns) for part in self.parts))


def parse_expression(source: str) -> Expression:
    tokens = Tokens(source)
    expression = read_left_side(tokens)
    if tokens.peek().kind != "end":
        tokens.unexpected("the end")
    return expression


def read_left_side(tokens: Tokens) -> Expression:
    """A sum, or ``cbind(successes, failures)``."""
    if not (tokens.peek().text == PAIR and tokens.at("(", ahead=1)):
        return read_sum(tokens)
    tokens.next()
    tokens.expect("(")
    successes = read_sum(tokens)
    tokens.expect(",")
    pair = _built(tokens, PAIR, successes, read_sum(tokens))
    tokens.expect(")")
    return pair


def read_sum(tokens: Tokens) -> Expression:
    total = _product(tokens)
    while sign := tokens.accept("+", "-"):
        total = _built(tokens, sign, total, _product(tokens))
    return total


def _product(tokens: Tokens) -> Expression:
    product = _signed(tokens)
    while sign := tokens.accept("*", "/"):
        product = _built(tokens, sign, product, _signed(tokens))
    return product


def _signed(tokens: Tokens, *, exponent: bool = False) -> Expression:
    negative = tokens.accept("+", "-") == "-"
    value = read_operand(tokens)
    if tokens.accept("**"):
        if exponent:
            tokens.refuse("a power of a power needs brackets.")
        value = _built(tokens, "**", value, _signed(tokens, exponent=True))
    return _built(tokens, "negative", value) if negative else value


def read_operand(tokens: Tokens) -> Expression:
    """A number, a column, a function's call, or a sum in brackets."""
    if tokens.accept("("):
        inner = read_sum(tokens)
        tokens.expect(")")
        return inner
    if tokens.peek().kind not in ("number", "name"):
        tokens.unexpected("a column or a number")
    token = tokens.next()
    if token.kind == "number":
        if not np.isfinite(number := float(token.text)):
            tokens.refuse(f"the number {token.text} is too large.")
        return Expression("number", number=number)
    if not tokens.at("("):
        return Expression.column(token.text)
    function = token.text.removeprefix("np.")
    if function not in FUNCTIONS:
        known = words.listing([*FUNCTIONS, "C", "offset"], most=20)
        hint = {
            "poly": "Write a polynomial as x + I(x**2).",
            "cluster": f"Name the clusters with {option('cluster')}.",
            "strata": "Write strata() as a term of its own.",
        }.get(function, BACK_QUOTES)
        tokens.refuse(
            f"{words.quoted(token.text)} is not a function that can stand here. "
            f"Formulas have {known}. {hint}"
        )
    return _built(tokens, function, read_operand(tokens))


def _built(tokens: Tokens, operation: str, *parts: Expression) -> Expression:
    expression = Expression(operation, parts)
    if expression.size > _MOST_STEPS:
        tokens.refuse(f"one of its terms has more than {_MOST_STEPS} steps of arithmetic.")
    return expression
