"""A result's values and tables, as plain data that cannot be changed."""

import math
from collections.abc import Iterable, Mapping
from datetime import date, time
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, NoReturn

from statwright.core.errors import StatwrightError

if TYPE_CHECKING:
    import pandas
    import polars

Row = Mapping[str, Any]
Record = dict[str, Any]
"""A row while it is being built."""


def _refuse(self: Any, *args: Any, **kwargs: Any) -> NoReturn:
    raise TypeError("A result cannot be changed. Copy it with to_dict().")


class _Frozen(dict[str, Any]):
    """A dict, since pandas, Polars and json expect one."""

    __setitem__ = __delitem__ = __ior__ = _refuse
    clear = pop = popitem = setdefault = update = _refuse

    def __reduce__(self) -> tuple[Any, ...]:
        return _Frozen, (dict(self),)


class Rows(list[Row]):
    """One of a result's tables: a list of dicts, which a notebook shows as a table."""

    __setitem__ = __delitem__ = __iadd__ = __imul__ = _refuse
    append = clear = extend = insert = pop = remove = reverse = sort = _refuse

    def __reduce__(self) -> tuple[Any, ...]:
        return Rows, (list(self),)

    def __eq__(self, other: object) -> bool:
        return super().__eq__(list(other) if isinstance(other, tuple) else other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def to_pandas(self) -> "pandas.DataFrame":
        """The rows as a pandas frame."""
        require_pandas()
        import pandas

        return pandas.DataFrame(self._columns())

    def to_polars(self) -> "polars.DataFrame":
        """The rows as a Polars frame. A field that holds both numbers and text becomes text."""
        import polars

        def series(values: list[Any]) -> polars.Series:
            types = set(map(type, values))
            common = polars.String if str in types else polars.Float64 if float in types else None
            return polars.Series(values=values, dtype=common, strict=False)

        return polars.DataFrame({name: series(values) for name, values in self._columns().items()})

    def _columns(self) -> dict[str, list[Any]]:
        return {name: [_thawed(row[name]) for row in self] for name in (self[0] if self else ())}

    def _repr_html_(self) -> str:
        from statwright.render.page import notebook_rows

        return notebook_rows(self)


def _thawed(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _thawed(item) for key, item in value.items()}
    return list(map(_thawed, value)) if isinstance(value, tuple) else value


def require_pandas() -> None:
    if find_spec("pandas") is None:
        raise StatwrightError("to_pandas() needs pandas: pip install pandas. Or use to_polars().")


def plain(value: Any) -> Any:
    """The value as JSON holds it: no NumPy scalar, no NaN or infinity, dates as ISO text."""
    if value is None or type(value) in (str, int, bool, _Frozen):
        return value
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, Mapping):
        return _Frozen({key: plain(item) for key, item in value.items()})
    if isinstance(value, list | tuple):
        return tuple(map(plain, value))
    if isinstance(value, date | time):
        return value.isoformat()
    return plain(value.tolist())


def plain_tables(tables: Mapping[str, Iterable[Row]]) -> Mapping[str, Rows]:
    return _Frozen(
        {name: t if isinstance(t, Rows) else Rows(map(plain, t)) for name, t in tables.items()}
    )


def plain_rows(columns: Mapping[str, Iterable[Any]]) -> Rows:
    """A long table's rows, from columns that hold only what JSON does, with tuples for lists.

    A result takes these as they are, where it would otherwise go over every cell.
    """
    rows = zip(*columns.values(), strict=True)
    return Rows(_Frozen(zip(columns, row, strict=True)) for row in rows)
