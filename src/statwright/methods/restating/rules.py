"""One way in which a column follows from others by construction."""

from typing import Literal

from statwright.core import words
from statwright.core.frozen import frozen

RuleKind = Literal[
    "sum", "product", "formula", "function", "recoding", "ranges", "date_part", "hierarchy",
    "share", "near_copy", "conditional",
]  # fmt: skip
# The detail of a near-copy that has nearly the same values, and not only the same order.
EQUAL = "nearly equal"
# And that of one whose order is the reverse.
OPPOSED = "opposed"
# That of a column which is 0 in the same rows as another, as a claim's cost and its count are.
SAME_ZEROS = "same zeros"
# That of a date which follows another, as a delivery does an order.
LATER = "later"
# That of a share or count of one side of a question, beside that of the other.
OTHER_SIDE = "other side"
# That of a flag for one row of each set, as of the choice among offers.
ONE_EACH = "one each"
# That of a rare flag which nearly always means one value of a column, as a death does a grade.
ALL_BUT_A_FLAG = "all but a flag"
RANKING, BETWEEN = "ranking", "between"
GROUP_MEAN = "the mean of {} in each group"
_CLAUSES = {
    SAME_ZEROS: "{} is 0 in the same rows as {}",
    LATER: "{} never comes before {}",
    OTHER_SIDE: "{} is the other side of {}",
    ONE_EACH: "{} marks one row for each {}",
    ALL_BUT_A_FLAG: "{} all but marks one value of {}",
    RANKING: "{} seems to rank the rows by {}",
}
# With these, one of the columns can explain none of the others.
BINDING = (LATER, OTHER_SIDE, ALL_BUT_A_FLAG, RANKING)
_RAISED = {1: "", 2: "²", 3: "³"}


@frozen
class ColumnRule:
    """The ``column`` follows from its ``sources``.

    A sum has ``weights`` of 1 and -1, and adds its ``constant``. A product has them as powers, and
    is multiplied by it. ``detail`` names a function, or the part of a date.
    """

    kind: RuleKind
    column: str
    sources: tuple[str, ...]
    weights: tuple[int, ...] = ()
    constant: float = 0.0
    detail: str = ""

    @property
    def columns(self) -> tuple[str, ...]:
        return (self.column, *self.sources)

    @property
    def in_words(self) -> str:
        """As a clause.

        >>> ColumnRule("product", "bmi", ("ht", "wt"), (-2, 1), 1e4).in_words
        'bmi = 10,000 × wt ÷ ht²'
        """
        name, source = self.column, words.listing(self.sources)
        if self.kind in ("sum", "product"):
            return self._as_sum() if self.kind == "sum" else self._as_product()
        if self.detail == BETWEEN:
            return f"{name} lies between {source}"
        if self.detail in _CLAUSES:
            return _CLAUSES[self.detail].format(name, self.sources[0])
        way = "exactly opposite to" if self.detail == OPPOSED else "in lockstep with"
        return {
            "formula": f"{name} is worked out from {source}",
            "function": f"{name} is {self.detail.format(source)}",
            "recoding": f"{name} is {source} under other labels",
            "ranges": f"{name} is {source} cut into ranges",
            "date_part": f"{name} is the {self.detail} of {source}",
            "hierarchy": f"each {source} has {self.detail}one {name}",
            "share": f"{name} is a part of {source}",
            "conditional": f"{name} is {self.detail} except for one value of {source}",
            "near_copy": f"{name} moves almost {way} {source}",
        }[self.kind]

    @property
    def _terms(self) -> list[tuple[str, int]]:
        return sorted(zip(self.sources, self.weights, strict=True), key=lambda term: term[1] < 0)

    def _as_sum(self) -> str:
        if max(self.weights) < 0:
            return f"{words.listing([*self.sources, self.column])} add up to {self._constant}"
        terms = "".join(f" {'+−'[weight < 0]} {name}" for name, weight in self._terms)
        more = f" {'+−'[self.constant < 0]} {self._constant.lstrip('-')}" * bool(self.constant)
        return f"{self.column} = {terms[3:]}{more}"

    def _as_product(self) -> str:
        terms = "".join(f" {'×÷'[w < 0]} {name}{_RAISED[abs(w)]}" for name, w in self._terms)
        if self.constant < 1 and max(self.weights) > 0:
            return f"{self.column} = {terms[3:]} ÷ {words.number(1 / self.constant, 3)}"
        is_bare = self.constant == 1 and max(self.weights) > 0
        return f"{self.column} = {terms[3:] if is_bare else self._constant + terms}"

    @property
    def _constant(self) -> str:
        return words.number(self.constant)
