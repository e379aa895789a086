"""Attributes and patterns that are worked out once, when first needed."""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Generic, TypeVar, cast

T = TypeVar("T")


class lazy(Generic[T]):
    """``functools.cached_property`` without the lock that, in Python 3.11, all instances share.

    That lock would let only one thread at a time work on its column.
    """

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self.compute, self.__doc__ = compute, compute.__doc__

    def __get__(self, instance: Any, owner: type | None = None) -> T:
        if instance is None:
            return self  # type: ignore[return-value]
        value = instance.__dict__[self.compute.__name__] = self.compute(instance)
        return value

    if TYPE_CHECKING:

        def __set__(self, instance: Any, value: T) -> None: ...


class _LazyPattern:
    def __init__(self, pattern: str, flags: int) -> None:
        self.pattern, self._flags = pattern, flags

    def __getattr__(self, name: str) -> Any:
        found = vars(self)[name] = getattr(re.compile(self.pattern, self._flags), name)
        return found


def lazy_pattern(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """``re.compile`` for a pattern that few tables need. Use its methods, not those of ``re``.

    >>> lazy_pattern("ab?", re.IGNORECASE).findall("A ab")
    ['A', 'ab']
    """
    return cast("re.Pattern[str]", _LazyPattern(pattern, flags))
