"""Frozen dataclasses that cost little to define.

``dataclass(frozen=True)`` compiles six methods for each class, which would take a fifth of a small
report's time. Here they are shared, and ``__init__`` is compiled for the first instance.
"""

from collections.abc import Callable
from copy import copy
from dataclasses import FrozenInstanceError, dataclass, field, fields, make_dataclass
from functools import cache, partial
from typing import Any, TypeVar, dataclass_transform, overload

T = TypeVar("T")


@overload
def frozen(cls: type[T], /) -> type[T]: ...
@overload
def frozen(*, eq: bool = True, kw_only: bool = False) -> Callable[[type[T]], type[T]]: ...
@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def frozen(cls: Any = None, /, *, eq: bool = True, kw_only: bool = False) -> Any:
    """As ``dataclass(frozen=True)``, though neither kind of class may inherit from the other."""
    if cls is None:
        return partial(frozen, eq=eq, kw_only=kw_only)

    def first_init(self: Any, /, *args: Any, **kwargs: Any) -> None:
        cls.__init__ = _compiled_init(cls)
        cls.__init__(self, *args, **kwargs)

    # Without one, dataclass writes a docstring from the signature, which is slow.
    cls.__doc__ = cls.__doc__ or cls.__name__
    dataclass(cls, init=False, repr=False, eq=False, kw_only=kw_only)
    methods: dict[str, Any] = {"__init__": first_init, "__repr__": _shown}
    methods |= {"__setattr__": _refuse, "__delattr__": _refuse}
    methods |= {"__eq__": _equal, "__hash__": _hashed} if eq else {}
    for name, method in methods.items():
        if vars(cls).get(name) is None:
            setattr(cls, name, method)
    return cls


def _compiled_init(cls: Any) -> Any:
    own = [(one.name, one.type, copy(one)) for one in fields(cls)]
    namespace = {name: getattr(cls, name, None) for name in ("__doc__", "__post_init__")}
    namespace = {name: value for name, value in namespace.items() if value}
    twin = make_dataclass(cls.__name__, own, namespace=namespace, frozen=True, repr=False, eq=False)
    return vars(twin)["__init__"]


@cache
def _compared(cls: Any) -> list[str]:
    return [one.name for one in fields(cls) if one.compare]


def _values(self: Any) -> tuple[Any, ...]:
    return tuple([getattr(self, name) for name in _compared(self.__class__)])


def _equal(self: Any, other: Any) -> Any:
    return _values(self) == _values(other) if type(other) is type(self) else NotImplemented


def _hashed(self: Any) -> int:
    return hash(_values(self))


def _shown(self: Any) -> str:
    shown = (f"{one.name}={getattr(self, one.name)!r}" for one in fields(self) if one.repr)
    return f"{type(self).__qualname__}({', '.join(shown)})"


def _refuse(_: Any, name: str, *__: Any) -> None:
    raise FrozenInstanceError(f"cannot assign to field {name!r}")
