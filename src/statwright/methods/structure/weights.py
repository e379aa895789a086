"""Finding a survey's weights, and the strata and sampling units that go with them."""

import numpy as np

from statwright.core.frozen import frozen
from statwright.core.words import words_of
from statwright.methods.structure import names as hints
from statwright.methods.structure.glimpse import Glimpse


@frozen
class FoundWeights:
    """``average_one`` says that they are scaled to the sample's size, as no mass would be."""

    column: str
    is_evident: bool
    average_one: bool = False
    strata: str | None = None
    units: str | None = None


def find_weights(glimpse: Glimpse) -> FoundWeights | None:
    """Of several sets, each is for other questions, so none is evident."""
    strata = next(filter(hints.is_strata, glimpse.columns), None)
    units = next(filter(hints.is_sampling_unit, glimpse.columns), None)
    found = []
    for name, column in glimpse.columns.items():
        hint = hints.weight_hint(name) if column.type == "number" and not column.unit else None
        if not hint or (own := glimpse.grouping(name)).count < 2 or own.values[0] < 0:
            continue
        values = glimpse.cells(name)[own.codes >= 0]
        margin = 0.002 if glimpse.scale == 1 else 3 * values.std() / np.sqrt(len(values))
        average_one = bool(abs(values.mean() - 1) <= margin and not glimpse.is_whole(name))
        evident = (
            hint == "plain" or average_one or bool(units or (strata and _is_few(glimpse, name)))
        )
        if evident or " " in words_of(name) or _is_few(glimpse, name):
            found.append(FoundWeights(name, evident and own.n >= 0.9 * glimpse.n, average_one))
    sure = [one for one in found if one.is_evident]
    plain = [one for one in sure if hints.weight_hint(one.column) == "plain"] or sure
    if not (best := next(iter(plain or found), None)):
        return None
    return FoundWeights(best.column, len(plain) == 1, best.average_one, strata, units)


def _is_few(glimpse: Glimpse, name: str) -> bool:
    """A design gives each stratum one weight, where a mass differs from case to case."""
    own = glimpse.grouping(name)
    return own.values[0] > 0 and own.count <= min(
        glimpse.n / 20, 3 if glimpse.is_whole(name) else 12
    )
