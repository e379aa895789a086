"""What a sample is asked to be."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from statwright.analysis.prepare.step import Names

Kind = Literal[
    "simple", "systematic", "stratified", "cluster", "multistage",
    "undersample", "oversample", "split", "assignment",
]  # fmt: skip


@dataclass(frozen=True)
class SampleRequest:
    """``statwright.sample`` documents these. ``strata`` also holds classes and blocks."""

    kind: Kind
    strata: Names
    cluster: Names
    clusters: Sequence[int]
    n: int | None
    fraction: float | None
    per_group: int | None
    equal: bool
    replace: bool
    arms: Names
    ratio: Sequence[int]
    test: float | None
    name: str
    seed: int
