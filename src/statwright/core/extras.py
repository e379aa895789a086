"""Dependencies that few need, and that are installed on request."""

from importlib.util import find_spec
from typing import Literal

from statwright.core.errors import StatwrightError

Extra = Literal["arrow", "embed", "holidays", "protobuf", "spark", "sql"]
_MODULES: dict[Extra, tuple[str, ...]] = {
    "arrow": ("pyarrow",),
    "holidays": ("holidays",),
    "spark": ("pyspark", "pyarrow"),
}


def has_extra(extra: Extra) -> bool:
    return all(map(find_spec, _MODULES[extra]))


def missing_extra(extra: Extra, what: str) -> StatwrightError:
    """The command names the project by its folder, since PyPI does not have it."""
    command = f'pip install ".[{extra}]"'
    return StatwrightError(f"{what} needs an extra. In Statwright's source folder, run: {command}")


def require_extra(extra: Extra, what: str) -> None:
    if not has_extra(extra):
        raise missing_extra(extra, what)
