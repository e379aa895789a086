"""``frozen`` beside the standard library's ``dataclass(frozen=True)``, which it stands in for."""

import pickle
from dataclasses import FrozenInstanceError, asdict, dataclass, field, replace

import pytest

from statwright.core.frozen import frozen


@frozen
class Point:
    x: int
    y: int = 0


@pytest.fixture(params=[frozen, dataclass(frozen=True)], ids=["ours", "standard"])
def kinds(request):
    @request.param
    class Base:
        name: str
        parts: tuple = field(default_factory=tuple)
        note: str = field(default="", compare=False, repr=False)

        def __post_init__(self):
            if not self.name:
                raise ValueError("no name")

    @request.param
    class Longer(Base):
        size: int = field(kw_only=True)

    return Base, Longer


def test_fields_take_their_defaults_and_are_inherited(kinds):
    base, longer = kinds
    assert asdict(longer("a", size=2)) == {"name": "a", "parts": (), "note": "", "size": 2}
    assert repr(base("a", (1,), "hidden")).endswith("Base(name='a', parts=(1,))")


def test_records_are_equal_by_their_class_and_compared_fields(kinds):
    base, longer = kinds
    assert len({base("a"), base("a", note="other"), base("b"), longer("a", size=1)}) == 3
    assert base("a") != ("a", ())


def test_records_are_checked_and_cannot_change(kinds):
    base, longer = kinds
    with pytest.raises(ValueError, match="no name"):
        replace(longer("a", size=1), name="")
    with pytest.raises(TypeError, match="size"):
        longer("a")
    for given, named in ((["a", (), "", 1], {}), (["a"], {"name": "b"}), ([], {"nam": "a"})):
        with pytest.raises(TypeError, match="argument"):
            base(*given, **named)
    with pytest.raises(FrozenInstanceError):
        base("a").name = "b"
    with pytest.raises(FrozenInstanceError):
        del base("a").name


def test_records_survive_pickling():
    assert pickle.loads(pickle.dumps(Point(1))) == Point(1, 0)
