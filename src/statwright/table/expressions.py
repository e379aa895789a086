"""A user's SQL expression, worked out row by row with arithmetic that can be trusted.

Polars alone wraps whole numbers that overflow, and takes 1 / 0 for a number above all others.
So each step of arithmetic is done apart, in floating point, and one that has no finite answer
gives NULL and marks its row.
"""

import operator
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Self

import numpy as np
import polars as pl

from statwright.core.frozen import frozen
from statwright.numerics.arrays import Flags, Floats
from statwright.table.column import Column
from statwright.table.sql_tokens import DEEPEST, NUMBER_FUNCTIONS, SqlToken, refusal, tokenise

_ARITHMETIC: dict[str, Callable[[Any, Any], Any]] = {
    "*": operator.mul,
    "/": operator.truediv,
    "//": lambda a, b: np.trunc(_as_written(a / b, abs(a / b))),
    "%": lambda a, b: a - b * np.trunc(_as_written(a / b, abs(a / b))),
    "+": operator.add,
    "-": operator.sub,
}
_CLOSERS = {"(": ")", "case": "end"}
_ISO_DATE = re.compile(r"'\d{4}-\d\d-\d\d([ T]\d\d:\d\d:\d\d)?'")
_EXACT_WHOLE = 2.0**53


@frozen
class Evaluated:
    """``undefined`` marks the rows left NULL by an overflow, a division by zero or the like."""

    values: pl.Series
    undefined: Flags


@frozen
class SqlExpression:
    """One SQL expression over the cells of a row."""

    text: str
    tokens: tuple[SqlToken, ...]
    columns: Mapping[str, Column]

    @classmethod
    def parse(cls, text: str, columns: Mapping[str, Column]) -> Self:
        """Of ``columns``, it keeps those that it names."""
        tokens = tuple(tokenise(text, columns))
        return cls(text, tokens, {t.text: columns[t.text] for t in tokens if t.kind == "column"})

    def evaluate(self, rows: pl.DataFrame) -> Evaluated:
        """The value in each of these rows, which may be any batch of the table."""
        steps = _Steps(self, rows)
        try:
            values = steps.run(steps.keep(steps.run(steps.joined(steps.parts(None, 0)))).sql)
        except pl.exceptions.PolarsError as error:
            reason = re.sub(r"\b_\d+\b", steps.name_of, str(error).partition("\n")[0])
            raise refusal(self.text, f"{reason.rstrip('.')}.") from error
        return Evaluated(values, steps.faults & values.is_null().to_numpy())


@frozen
class _Operand:
    sql: str


_Part = _Operand | str


class _Steps:
    """Works from the innermost brackets out, keeping each result as a column named _0, _1, …"""

    def __init__(self, expression: SqlExpression, rows: pl.DataFrame) -> None:
        self.expression, self.n = expression, len(rows)
        self.tokens = iter(expression.tokens)
        self.kept: dict[str, pl.Series] = {}
        self.faults = np.zeros(self.n, dtype=np.bool_)
        self.operands = {
            name: self.keep(_comparable(rows.get_column(name).alias(""), column))
            for name, column in expression.columns.items()
        }

    def name_of(self, found: re.Match[str]) -> str:
        return next((n for n, kept in self.operands.items() if kept.sql == found[0]), "a result")

    def keep(self, values: pl.Series) -> _Operand:
        if values.dtype.is_float():
            finite = values.is_finite().fill_null(True)
            self.faults |= ~finite.to_numpy()
            values = values.set(~finite, None)
        name = f"_{len(self.kept)}"
        self.kept[name] = values.alias(name)
        return _Operand(name)

    def run(self, sql: str) -> pl.Series:
        if sql in self.kept:
            return self.kept[sql]
        used = [self.kept[name] for name in {*re.findall(r"\b_\d+\b", sql)} if name in self.kept]
        frame = pl.DataFrame([pl.repeat(False, self.n, eager=True), *used])
        # Without brackets, Polars would take a stray last word for the result's name.
        return frame.with_columns(result=pl.sql_expr(f"({sql})"))["result"]

    def parts(self, closer: str | None, depth: int) -> list[_Part]:
        """Everything up to the closing mark, with its brackets and arithmetic worked out."""
        if depth > DEEPEST:
            raise refusal(self.expression.text, f"its brackets go more than {DEEPEST} deep.")
        parts: list[_Part] = []
        function = ""
        for token in self.tokens:
            if token.kind == "function":
                function = token.text
            elif token.kind != "mark":
                parts.append(self.operand(token))
            elif token.text == closer:
                return self.worked_out(parts)
            elif token.text in _CLOSERS.values():
                raise refusal(self.expression.text, f"a {token.text.upper()} closes nothing.")
            elif token.text in _CLOSERS:
                inner = self.parts(_CLOSERS[token.text], depth + 1)
                parts.append(self.group(function, token.text, inner, parts[-1:] == ["in"]))
                function = ""
            else:
                parts.append(token.text)
        if closer is not None:
            raise refusal(self.expression.text, f"a closing {closer.upper()} is missing.")
        return self.worked_out(parts)

    def operand(self, token: SqlToken) -> _Operand:
        if token.kind == "column":
            return self.operands[token.text]
        dated = any(column.type == "date" for column in self.expression.columns.values())
        if dated and (found := _ISO_DATE.fullmatch(token.text)):
            return _Operand(f"{'timestamp' if found[1] else 'date'} {token.text}")
        return _Operand(token.text)

    def group(self, function: str, opener: str, inner: list[_Part], is_list: bool) -> _Part:
        if function == "mod" and len(inner) == 3:
            return self.calculated(inner[0], "%", inner[2])
        if function in ("pow", "power"):
            inner = [f"cast({p.sql} as double)" if isinstance(p, _Operand) else p for p in inner]
        sql = f"{function}{opener} {self.joined(inner)} {_CLOSERS[opener]}"
        if is_list:
            return sql
        return self.keep(self.run(sql)) if function in NUMBER_FUNCTIONS else _Operand(sql)

    def joined(self, parts: Sequence[_Part]) -> str:
        return " ".join(part if isinstance(part, str) else part.sql for part in parts)

    def worked_out(self, parts: list[_Part]) -> list[_Part]:
        signed: list[_Part] = []
        for before, part in reversed(list(zip(["", *parts], parts, strict=False))):
            is_sign = part in ("+", "-") and isinstance(before, str)
            if is_sign and signed and isinstance(last := signed[-1], _Operand):
                signed[-1] = _Operand(f"{part} {last.sql}")
            else:
                signed.append(part)
        return self.reduced(self.reduced(signed[::-1], ("*", "/", "//", "%")), ("+", "-"))

    def reduced(self, parts: list[_Part], marks: Sequence[str]) -> list[_Part]:
        done: list[_Part] = []
        for part in parts:
            if len(done) > 1 and isinstance(mark := done[-1], str) and mark in marks:
                done[-2:] = [self.calculated(done[-2], mark, part)]
            else:
                done.append(part)
        return done

    def calculated(self, left: _Part, mark: str, right: _Part) -> _Operand:
        if isinstance(left, str) or isinstance(right, str):
            raise refusal(self.expression.text, f"{mark} needs a value on each side.")
        if right.sql.lower().startswith("interval"):
            return _Operand(f"({left.sql} {mark} {right.sql})")
        first, second = self.run(left.sql), self.run(right.sql)
        if mark == "-" and first.dtype.is_temporal() and second.dtype.is_temporal():
            between = first.cast(pl.Datetime("us")) - second.cast(pl.Datetime("us"))
            return self.keep(between.dt.total_microseconds() / 86_400_000_000)
        a, b = self.numbers(first, mark), self.numbers(second, mark)
        with np.errstate(all="ignore"):
            result = _ARITHMETIC[mark](a, b)
            size = np.maximum(abs(a), abs(b)) if mark in "+-%" else abs(result)
            result = pl.Series(_as_written(result, size))
        return self.keep(result.set(first.is_null() | second.is_null(), None))

    def numbers(self, values: pl.Series, mark: str) -> Floats:
        if not (values.dtype.is_numeric() or values.dtype in (pl.Boolean, pl.Null)):
            hint = "Add to a date with + interval '7 days', and join text with ||."
            raise refusal(self.expression.text, f"{mark} needs a number on each side. {hint}")
        floats = values.cast(pl.Float64).to_numpy()
        if values.dtype.is_integer():
            return np.where(abs(floats) >= _EXACT_WHOLE, np.nan, floats)
        return floats


def _comparable(values: pl.Series, column: Column) -> pl.Series:
    """Only an ordinal compares by the order of its levels."""
    if column.type == "category":
        return values.cast(pl.String)
    return values.cast(pl.Int64, strict=False) if values.dtype.is_integer() else values


def _as_written(result: Floats, size: Floats) -> Floats:
    """Undo the rounding of binary fractions, so that 0.1 + 0.2 is 0.3 and 2.8 - 2.7 is 0.1."""
    scale = 10.0 ** np.clip(12 - np.floor(np.log10(size)), 0, 22)
    short = np.rint(result * scale) / scale
    return np.where((abs(short - result) <= 4e-16 * size) & (size < 1e13), short, result)
