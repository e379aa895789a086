"""What a sample is asked to be."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Self

from statwright.analysis.prepare.step import Names, require
from statwright.core.spelling import option, option_list

Kind = Literal[
    "simple", "systematic", "stratified", "cluster", "multistage",
    "undersample", "oversample", "split", "assignment",
]  # fmt: skip
# Each design: the option that asks for it, those that it may also take, and those of which it
# needs just one.
_DESIGNS: dict[Kind, tuple[str, tuple[str, ...], tuple[str, ...]]] = {
    "assignment": ("arms", ("ratio", "blocks", "cluster", "name"), ()),
    "split": ("test", ("strata", "cluster", "name", "test_output"), ()),
    "undersample": ("undersample", (), ()),
    "oversample": ("oversample", (), ()),
    "cluster": ("cluster", ("strata", "per_cluster"), ("clusters",)),
    "systematic": ("systematic", (), ("n", "fraction")),
    "stratified": ("strata", ("allocation", "replace"), ("n", "fraction", "per_stratum")),
    "simple": ("", ("replace",), ("n", "fraction")),
}
_ALWAYS_TAKEN = ("data", "seed", "output", "where", "counts_in")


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

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> Self:
        """From all the arguments of the verb."""
        own = (item for item in options.items() if item[0] not in _ALWAYS_TAKEN)
        kind = _kind([name for name, value in own if value not in (None, False, ())])
        arms, cluster = options["arms"], options["cluster"]
        for name, holds, needed in (
            ("arms", not arms or len(set(arms)) == len(arms) > 1, "two or more different names"),
            ("ratio", len(options["ratio"]) in (0, len(arms)), "a number for each arm"),
            ("clusters", len(options["clusters"]) in (0, len(cluster)), "a number for each stage"),
        ):
            require(holds, f"{option(name)} needs {needed}.")
        staged = kind == "cluster" and (len(cluster) > 1 or options["per_cluster"])
        classes = [options[kind]] if kind in ("undersample", "oversample") else []
        same = ("cluster", "clusters", "n", "fraction", "replace", "arms", "ratio", "test", "seed")
        return cls(
            kind="multistage" if staged else kind,
            strata=[*options["strata"], *options["blocks"], *classes],
            per_group=options["per_stratum"] or options["per_cluster"],
            equal=options["allocation"] == "equal",
            name=options["name"] or ("arm" if arms else "split"),
            **{name: options[name] for name in same},
        )


def _kind(given: Sequence[str]) -> Kind:
    """The design that the options ask for. None of them may be left without an effect."""
    kind = next(kind for kind, (key, _, _) in _DESIGNS.items() if key in given or not key)
    key, optional, sizes = _DESIGNS[kind]
    design = option(key) if key else "a simple sample"
    for name in given:
        require(name in (key, *optional, *sizes), f"{option(name)} does not go with {design}.")
    offered = ("just one of " if len(sizes) > 1 else "") + option_list(*sizes)
    require(not sizes or len({*given} & {*sizes}) == 1, f"For {design}, give {offered}.")
    return kind
