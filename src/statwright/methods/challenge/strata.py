"""Columns as they are held fixed: by their groups, or by bins and a trend."""

from math import nan

import numpy as np

from statwright.core.frozen import frozen
from statwright.methods.association import even_cuts
from statwright.methods.challenge.claim import TrialCases
from statwright.numerics.arrays import Floats, Ints
from statwright.numerics.tally import Tally

MOST_INDICATORS, _CHANGES = 20, 0.9
_MOST_BINS, _FEWEST_BINS, _ROWS_IN_BIN = 10, 3, 10


@frozen(eq=False)
class Strata:
    """Each case's group, or -1. A number is cut into bins, each closed above by one of ``cuts``.

    The rows of ``trends`` are held too: a number's own, since bins alone would leave some of its
    effect in, or all that stands for several columns and for the ``products`` of pairs of them.
    """

    names: tuple[str, ...]
    codes: Ints
    cuts: Floats | None = None
    trends: Floats | None = None
    products: tuple[tuple[str, str], ...] = ()

    @property
    def name(self) -> str:
        return self.names[0]

    @property
    def has_groups(self) -> bool:
        """Whether its codes are the groups or bins of one column."""
        return len(self.names) == 1 and (self.cuts is not None or self.trends is None)


def is_unit(cases: TrialCases, name: str) -> bool:
    return name == cases.table.structure.cluster and cases.roles.units is not None


def labels_of(cases: TrialCases, name: str) -> Ints | None:
    """The codes of a column of labels, or of the units however they are written."""
    if is_unit(cases, name):
        return cases.roles.units
    return cases.batch[name] if cases.table.column(name).is_labelled else None


def indicators(codes: Ints) -> Floats:
    """A row for each label but the first, with NaN in the gaps."""
    present = np.flatnonzero(np.bincount(codes + 1)[1:])
    return np.where(codes < 0, nan, codes == present[1:, None])


def strata_of(cases: TrialCases, name: str) -> Strata | None:
    return cases.once(("strata", name), lambda: _stratified(cases, name))


def _stratified(cases: TrialCases, name: str) -> Strata | None:
    labels, roles = labels_of(cases, name), cases.roles
    values = cases.batch[name] if labels is None else labels
    tally = Tally.of(values, cases.batch.weights)
    if len(tally) < 2 or (
        labels is not None and (2 if is_unit(cases, name) else 3) * len(tally) > tally.n
    ):
        return None
    if roles.scale.alters and not is_unit(cases, name):
        if labels is not None and len(tally) > MOST_INDICATORS:
            return None
        trends = roles.on_scale(cases.batch[name][None] if labels is None else indicators(labels))
        return Strata((name,), np.where(np.isnan(trends[0]), -1, 0), None, trends)
    if labels is not None:
        # A series' changes already leave its level out.
        return None if roles.scale.carry >= _CHANGES else Strata((name,), labels)
    bins = min(max(_n_apart(cases, tally) // _ROWS_IN_BIN, _FEWEST_BINS), _MOST_BINS)
    exact = len(tally) <= max(bins, min(_n_apart(cases, tally) // 4, 12))
    cuts = tally.values[:-1] if exact else even_cuts(tally, bins)
    codes = np.where(np.isnan(values), -1, np.searchsorted(cuts, values))
    return Strata((name,), codes, cuts, None if exact else cases.batch[name][None])


def _n_apart(cases: TrialCases, tally: Tally) -> int:
    """The cases of a number: the units, if it has no more values than there are of them."""
    n_units = 0 if cases.roles.units is None else int(cases.roles.units.max()) + 1
    return n_units if len(tally) <= n_units else tally.n
