"""Frozen dataclasses that cost little to define.

``dataclass(frozen=True)`` compiles six methods for each class, which would take a quarter of a
small report's time. These are not compiled.
"""

from collections.abc import Callable
from dataclasses import MISSING, FrozenInstanceError, dataclass, field, fields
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

    # Without one, dataclass writes a docstring from the signature, which is slow.
    cls.__doc__ = cls.__doc__ or cls.__name__
    dataclass(cls, init=False, repr=False, eq=False, kw_only=kw_only)
    methods: dict[str, Any] = {"__init__": _init_of(cls), "__repr__": _shown}
    methods |= {"__setattr__": _refuse, "__delattr__": _refuse}
    methods |= {"__eq__": _equal, "__hash__": _hashed} if eq else {}
    for name, method in methods.items():
        if vars(cls).get(name) is None:
            setattr(cls, name, method)
    return cls


def _init_of(cls: Any) -> Callable[..., None]:
    every, is_checked = fields(cls), hasattr(cls, "__post_init__")
    positional = [one.name for one in every if one.init and not one.kw_only]
    places = {one.name: len(every) for one in every if one.init}
    places |= {name: at for at, name in enumerate(positional)}
    defaults = {one.name: one.default for one in every}
    unset: Any = [(one.name, one.default_factory) for one in every if one.default is MISSING]

    def init(self: Any, /, *args: Any, **kwargs: Any) -> None:
        if len(args) > len(positional):
            raise TypeError(f"{cls.__name__} takes at most {len(positional)} positional arguments")
        own = self.__dict__
        own.update(defaults)
        own.update(zip(positional, args, strict=False))
        for name, value in kwargs.items():
            if places.get(name, -1) < len(args):
                raise TypeError(f"{cls.__name__} got an unknown or repeated argument {name!r}")
            own[name] = value
        for name, factory in unset:
            if own[name] is MISSING:
                if factory is MISSING:
                    raise TypeError(f"{cls.__name__} lacks the argument {name!r}")
                own[name] = factory()
        if is_checked:
            self.__post_init__()

    return init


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
