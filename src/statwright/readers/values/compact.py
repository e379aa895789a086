"""A long column of text, held as the numbers or the labels that its first cells suggest.

Such Cells answer the rules' usual questions from that form, and any other from the text, which
they then get back. So the form saves work and decides nothing.
"""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import accumulate
from typing import Any, Literal, Self

import numpy as np
import polars as pl

from statwright.core.frozen import frozen
from statwright.numerics.arrays import CACHED, slices
from statwright.readers.values import calendar, notation, numbers
from statwright.readers.values.cells import SAMPLE, Cells, Whole, places
from statwright.readers.values.leftovers import is_gap

Form = Literal["whole", "pointed", "labels", "text"]
_NONE, _NO_TEXT = pl.Series(dtype=pl.UInt32), pl.Series(dtype=pl.String)


def form_of(first: Sequence[str]) -> Form:
    """A mostly empty column stays text, since the rules pick its sample among the other cells."""
    texts = [text for text in first[:SAMPLE] if text and not is_gap(text)]
    if not texts or 3 * first.count("") > len(first):
        return "text"
    cells = pl.Series(texts, dtype=pl.String)
    if not numbers.whole_numbers(cells).has_nulls():
        return "whole"
    if not notation.plain_numbers(cells, ".").has_nulls():
        return "pointed" if notation.shown_mark(texts[:10]) else "text"
    is_value = notation.is_number(texts[0]) or calendar.is_date(texts[0])
    return "text" if is_value or len(set(first) - {""}) == sum(map(bool, first)) else "labels"


@frozen
class CompactPart:
    """Some rows of a column. The cells at ``odd_at`` are no plain numbers, and keep their text.

    ``dressed`` are the positions that ``numbers.pointed_numbers`` gives beside the ``values``.
    """

    values: pl.Series
    odd_at: pl.Series
    odd: pl.Series
    dressed: pl.Series

    @classmethod
    def of(cls, cells: pl.Series, form: Form, labels: pl.Categories) -> "CompactPart":
        cells, dressed = cells.alias(""), _NONE
        if form in ("labels", "text"):
            values = cells if form == "text" else cells.cast(pl.Categorical(labels))
            return cls(values, _NONE, _NO_TEXT, _NONE)
        if cells.dtype != pl.String:
            return cls(cells, _NONE, _NO_TEXT, _NONE)
        if form == "whole":
            values = numbers.whole_numbers(cells)
        else:
            values, dressed = numbers.pointed_numbers(cells)
        at = _oddly_begun(cells)
        if values.null_count() > cells.null_count():
            unread = (values.is_null() & cells.is_not_null()).arg_true()
            at = pl.concat([at, unread]).unique().sort() if len(at) else unread
        return cls(values, at, cells.gather(at), dressed)

    @classmethod
    def joined(cls, parts: Sequence["CompactPart"]) -> "CompactPart":
        starts = list(accumulate((len(part.values) for part in parts[:-1]), initial=0))

        def placed(each: list[pl.Series]) -> pl.Series:
            found = [at + start for at, start in zip(each, starts, strict=True) if len(at)]
            return pl.concat(found) if found else _NONE

        return cls(
            pl.concat([part.values for part in parts]),
            placed([part.odd_at for part in parts]),
            pl.concat([part.odd for part in parts]),
            placed([part.dressed for part in parts]),
        )

    def cells(self, form: Form, picks: list[Any] | None, read: Callable[[], pl.Series]) -> Whole:
        """``picks`` are those of the text, if they are known, and ``read`` gives it again."""
        if form == "text":
            return Cells.of(self.values)
        if form == "labels":
            return _Labels(self.values)
        return _Numbers(self, picks, partial(_written, self, read) if form == "whole" else read)


def _oddly_begun(cells: pl.Series) -> pl.Series:
    """Where a space, a plus sign or a needless zero comes first. How a cell sorts shows that."""
    at = (cells < "0:").arg_true()
    if not len(at):
        return at
    low = cells.gather(at)
    return at.filter((low < "-") | (low >= "00"))


def _written(part: CompactPart, read: Callable[[], pl.Series]) -> pl.Series:
    """A chunk that was split straight to numbers does not tell -07 from -7, nor -0 from 0."""
    if (part.values <= 0).any():
        return read()
    texts = part.values.cast(pl.String)
    return texts.scatter(part.odd_at, part.odd) if len(part.odd) else texts


class _Compact(Whole):
    @property
    def dtype(self) -> pl.DataType:
        return pl.String()


class _Labels(_Compact):
    """Polars would hash each cell again to find the distinct ones, and to make an Enum."""

    def __init__(self, cells: pl.Series) -> None:
        self._codes: pl.Series = cells.to_physical().rechunk()
        self._labels: pl.Series = cells.dtype.categories.to_series().alias("")  # type: ignore[attr-defined]
        super().__init__(self._labels.gather, self._codes)

    def __len__(self) -> int:
        return len(self._codes)

    def null_count(self) -> int:
        return self._codes.null_count()

    def picks(self) -> list[Any]:
        return self._labels.gather(self._codes[places(len(self))]).to_list()

    def distinct(self) -> Whole:
        used = np.zeros(len(self._labels), np.bool_)
        codes = self._codes.drop_nulls().to_numpy()
        for rows in slices(len(codes), CACHED):
            used[codes[rows]] = True
            if used.all():
                break
        return Cells.of(self._labels.filter(used))

    def cast(self, dtype: Any, *, strict: bool = True) -> Any:
        if not isinstance(dtype, pl.Enum):
            return super().cast(dtype, strict=strict)
        return Cells.of(self._labels.cast(dtype, strict=False).gather(self._codes))


class _Numbers(_Compact):
    def __init__(
        self, part: CompactPart, picks: list[Any] | None, text: Callable[[], pl.Series]
    ) -> None:
        super().__init__(text)
        self._part, self._picks = part, picks

    def __len__(self) -> int:
        return len(self._part.values)

    def null_count(self) -> int:
        part = self._part
        return part.values.null_count() - part.values.gather(part.odd_at).null_count()

    def picks(self) -> list[Any]:
        return super().picks() if self._picks is None else self._picks

    def map(self, function: Callable[..., Any], *others: Cells) -> Any:
        part = self._part
        is_whole = part.values.dtype == pl.Int64
        if function is numbers.whole_numbers and is_whole:
            return Cells.of(part.values)
        if function is numbers.pointed_numbers and not is_whole:
            return Whole(lambda: (part.values, part.dressed))
        if function is numbers.padded_with_zeros or (function is numbers.are_unlike and is_whole):
            return Cells.of(part.odd).map(function)
        if function is pl.Series.is_not_null:
            return Whole(lambda: part.values.is_not_null().scatter(part.odd_at, True))
        return super().map(function, *others)

    def gather(self, at: Cells) -> Self:
        part, wanted = self._part, at.gathered("positions")
        found = part.odd_at.search_sorted(wanted)
        if part.odd_at.extend_constant(None, 1).gather(found).equals(wanted):
            return Cells.of(part.odd.gather(found))  # type: ignore[return-value]
        return super().gather(at)
