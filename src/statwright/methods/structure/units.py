"""Finding the columns whose rows belong together: a patient's visits, or a school's pupils."""

import re
from dataclasses import replace
from functools import reduce
from math import prod

import numpy as np

from statwright.core.frozen import frozen
from statwright.methods.structure import names as hints
from statwright.methods.structure.glimpse import Glimpse, RowGroups
from statwright.methods.structure.likeness import Likeness, likeness, roughness
from statwright.numerics.arrays import in_own_unit

_FEWEST, _FEWEST_UNNAMED, _FEWEST_UNMARKED, _MANY = 5, 8, 12, 20
_MOST_TRIED, _MOST_MEASURES = 10, 12
# A pattern counts once chance would have broken it this many times.
_BEYOND_CHANCE = 7
_ROUGH, _PLAINLY_ROUGH, _LEAST_YEAR = 0.45, 0.65, 1000
_NUMBERED_WITHIN = 1 - 5e-6
_HINT_ORDER = ("individual", "group", "place", "none")


@frozen
class Unit:
    """A column that groups the rows, with the evidence.

    ``aliases`` name the same groups. ``constants`` do not change within one. Each has an
    ``occasion`` only once, and ``alike`` is the column that is most alike within them. A unit that
    is ``plausible`` becomes evident for a question whose answer it would change. Its numbers may
    start again in each value of the column that it is ``numbered_in``.
    """

    column: str
    hint: hints.UnitHint
    count: float
    aliases: tuple[str, ...] = ()
    constants: tuple[str, ...] = ()
    occasion: str | None = None
    alike: str | None = None
    icc: float = 0.0
    is_even: bool = False
    is_coded: bool = False
    is_evident: bool = False
    is_plausible: bool = False
    numbered_in: str | None = None

    @property
    def key(self) -> tuple[str, ...]:
        """The columns, as the user has them, that tell one unit from another."""
        return (self.numbered_in, self.column) if self.numbered_in else (self.column,)

    @property
    def names(self) -> tuple[str, ...]:
        return (self.column, *self.aliases)


def find_units(glimpse: Glimpse, times: tuple[str, ...]) -> list[Unit]:
    """The evident units and the doubtful ones, coarsest first. ``times`` are taken already."""
    possible = [name for name in glimpse.columns if name not in times and _repeats(glimpse, name)]
    possible.sort(key=lambda name: _promise(glimpse, name))
    found: list[Unit] = []
    for name in possible[:_MOST_TRIED]:
        if not any(name in unit.aliases for unit in found) and (unit := _judged(glimpse, name)):
            found.append(replace(unit, numbered_in=glimpse.columns[name].numbered_in))
    return sorted(_without_traits(glimpse, found), key=lambda unit: unit.count)


def _repeats(glimpse: Glimpse, name: str) -> bool:
    """Whether a column has enough values to be a unit's, and enough rows share each."""
    if hints.unit_hint(name) == "category" or hints.is_occasion(name) or hints.time_part(name):
        return False
    if glimpse.columns[name].type == "number" and hints.duration_hint(name) == "plain":
        return False
    if 0 < len(glimpse.columns[name].levels) < _FEWEST or not glimpse.may_label(name):
        return False
    groups = glimpse.grouping(name)
    if groups.count < _FEWEST or 2 * groups.n < glimpse.n:
        return False
    rows_each = groups.n * glimpse.scale / glimpse.n_levels(groups)
    is_named = hints.unit_hint(name) in ("individual", "group")
    # Where a few values hold most rows, they are a category however many others there are.
    return groups.agreement < 0.25 and rows_each >= (1.1 if is_named else 1.5)


def _promise(glimpse: Glimpse, name: str) -> tuple[int, bool, bool]:
    is_number, groups = glimpse.columns[name].type == "number", glimpse.grouping(name)
    is_marked = is_coded(glimpse, name) or _is_even(groups)
    return _HINT_ORDER.index(hints.unit_hint(name)), is_number and not is_marked, is_number


def _is_even(groups: RowGroups) -> bool:
    """Whether the groups' sizes are nearer to equal than a draw would leave them."""
    usual = np.bincount(groups.sizes).argmax()
    return bool(usual > 1 and np.mean(groups.sizes == usual) >= 0.75)


def is_coded(glimpse: Glimpse, name: str) -> bool:
    """Whether the values only tell groups apart, as 1, 2, 3 or S01, S02 or A, B, C do."""
    column, groups = glimpse.columns[name], glimpse.grouping(name)
    if column.type == "number":
        span = groups.values[-1] - groups.values[0] + 1
        return bool(groups.values[0] >= 0 and span <= 1.25 * glimpse.n_levels(groups))
    labels = glimpse.labels(name, 50)
    if column.type == "identifier" or all(re.fullmatch("[A-Z]{1,2}|[a-z]", t) for t in labels):
        return True
    stems = {re.sub(r"\d+", "#", text) for text in labels}
    most = 3 if _is_even(groups) and _are_joined(labels) else 1
    is_numbered = all(0 < s.count("#") <= most and not re.search("[<>+]", s) for s in stems)
    return is_numbered and 3 * len(stems) <= len(labels)


def _are_joined(labels: list[str]) -> bool:
    """Plots 1/1, 1/2 and 2/1 share their first numbers. Bands such as 10-19 and 20-29 do not."""
    firsts = [int(found[0][:9]) for text in labels if (found := re.search(r"\d+", text))]
    return 2 * len({*firsts}) <= len(firsts) and max(firsts, default=0) < _LEAST_YEAR


def _is_heaped(groups: RowGroups) -> bool:
    """Whether the counts of a number's values rise and fall as a histogram does, or have a peak."""
    sizes = groups.sizes.astype(np.float64)
    is_smooth = sizes.var() > 2 * sizes.mean() and roughness(np.sqrt(sizes)) < _ROUGH
    return bool(is_smooth or (groups.count < _MANY and sizes.max() > 3 * np.median(sizes)))


def _favours_round_values(groups: RowGroups) -> bool:
    """Whether a number is mostly given as 20, 25 or 40, as estimates of hours and amounts are."""
    is_round = groups.values % 5 == 0
    if not 4 <= is_round.sum() < groups.count / 2:
        return False
    return bool(np.median(groups.sizes[is_round]) >= 2.5 * np.median(groups.sizes[~is_round]))


def _dwindles(groups: RowGroups) -> bool:
    steps = np.diff(groups.sizes)
    return bool(
        np.sum(steps[steps > 0]) <= -0.5 * steps.sum() and groups.sizes[0] > 3 * groups.sizes[-1]
    )


def _judged(glimpse: Glimpse, name: str) -> Unit | None:
    groups, hint = glimpse.grouping(name), hints.unit_hint(name)
    if hints.has_two_meanings(name) and not is_coded(glimpse, name):
        hint = "none"
    may_be_quantity = glimpse.columns[name].type == "number" and not hints.is_key(name)
    # A score may be named after those who gave it. Units are numbered from 1, or from 101 or so.
    if may_be_quantity and hints.is_qualified(name) and 1 < groups.values[0] < 100:
        hint = "none"
    fixed, varying = fixed_and_varying(glimpse, name)
    if not varying:
        # They may be mere copies, which the audit reports. Either way they are one case.
        count, traits = glimpse.n_levels(groups), tuple(fixed)
        copied = Unit(name, hint, count, constants=traits, is_coded=True, is_plausible=True)
        return copied if hint == "individual" and fixed else None
    aliases = tuple(other for other in fixed if _is_alias(glimpse, groups, other))
    constants = tuple(other for other in fixed if other not in aliases)
    occasion = _occasion(glimpse, groups, varying)
    alike, how = _most_alike(glimpse, name, [n for n in varying if n != occasion])
    is_marked = hint != "none" or (is_coded(glimpse, name) and not may_be_quantity)
    if alike is None and is_marked and (design := occasion or _design(glimpse, varying)):
        alike, how = _most_alike(glimpse, name, [n for n in varying if n != design], design)
    count, is_even = glimpse.n_levels(groups), _is_even(groups)
    unit = Unit(name, hint, count, aliases, constants, occasion, alike, how.icc, is_even)
    is_timed = occasion is not None and _is_time(glimpse, occasion)
    if may_be_quantity and not is_timed and _is_quantity(glimpse, unit, how):
        return None
    if hint == "none" and not is_timed and _only_crosses(glimpse, unit):
        return None
    # The second child of each family is no unit. Fewer families have a third.
    if occasion and not is_even and is_coded(glimpse, name) and _dwindles(groups):
        return None
    return _graded(glimpse, unit, is_timed)


def _only_crosses(glimpse: Glimpse, unit: Unit) -> bool:
    """Whether it names the combinations of a design's factors. With a block, those are plots."""
    factors = [glimpse.grouping(name) for name in unit.constants]
    is_blocked = any(hints.unit_hint(n) == "group" or hints.is_occasion(n) for n in unit.constants)
    if len(factors) < 2 or is_blocked or max(own.count for own in factors) > _FEWEST:
        return False
    return (
        prod(own.count for own in factors) == reduce(RowGroups.crossed, factors).count == unit.count
    )


def _is_quantity(glimpse: Glimpse, unit: Unit, alike: Likeness) -> bool:
    """A quantity fixes what is worked out from it, and what follows it is alike within it.

    But both change smoothly with it. So does the outcome where the first units got one treatment
    and the rest another, which equal sizes or a unit's name then tell apart.
    """
    groups, is_named = glimpse.grouping(unit.column), unit.hint != "none"
    if not (is_named or unit.is_even or is_coded(glimpse, unit.column)):
        return True
    # A population is shared by the rows of one place and year, and is a new one each year.
    if not (is_named or is_coded(glimpse, unit.column)) and any(
        map(hints.time_part, unit.constants)
    ):
        return True
    if unit.hint == "individual":
        # Many rows have no children, and ever fewer have one, two or three.
        return bool(groups.values[0] == 0 and groups.count < _MANY and _dwindles(groups))
    if _favours_round_values(groups):
        return True
    if any(_is_rough(glimpse, groups, c) for c in unit.constants):
        return False
    has_arms = any(3 * glimpse.grouping(name).count <= groups.count for name in unit.constants)
    stands_alone = not (is_named or unit.is_even or unit.occasion or unit.constants)
    if stands_alone and unit.count < _FEWEST_UNMARKED:
        return True
    if (
        not is_named
        and _is_heaped(groups)
        and 4 * groups.sizes[[0, -1]].max() <= groups.sizes.max()
    ):
        # Values that thin out towards both ends were measured, whatever is cut from them.
        return True
    if unit.alike and alike.roughness < (_PLAINLY_ROUGH if stands_alone else _ROUGH):
        return not (has_arms and (unit.is_even or is_named))
    return _is_heaped(groups) and not has_arms


def _graded(glimpse: Glimpse, unit: Unit, is_timed: bool) -> Unit | None:
    """The less that its name says, the more its values must."""
    has_codes, is_alike = is_coded(glimpse, unit.column), unit.alike is not None
    has_constants, is_planned = bool(unit.constants), unit.is_even or unit.occasion is not None
    shown = has_constants + is_planned + is_alike
    is_enough, is_many = unit.count >= _FEWEST_UNNAMED, unit.count >= _MANY
    is_number = glimpse.columns[unit.column].type == "number"
    if unit.hint == "individual":
        evident = has_codes or shown >= 1 or (is_many and not is_number)
    elif unit.hint == "group" or hints.is_key(unit.column):
        evident = shown >= (1 if is_enough else 2) or is_timed
    elif is_timed:
        evident = is_enough or (has_constants and has_codes)
    elif has_codes:
        evident = is_enough and shown + (is_many and (is_alike or not is_number)) >= 2
    else:
        is_panel = is_many and unit.is_even and unit.occasion is not None
        of_place = (unit.hint == "place") * ((is_many or unit.is_even) + is_panel)
        evident = is_enough and shown + of_place >= 3
    # Things that have both a name and a number were listed one by one, as districts are.
    has_codes |= any(
        hints.is_number_of(key, unit.column) for key in (*unit.aliases, *unit.constants)
    )
    is_marked = unit.hint != "none" or has_codes
    looks_drawn = has_codes or unit.is_even or unit.hint == "group"
    # Kinds within classes of kinds are common, and are only in doubt if they are many and differ.
    doubtful = (has_constants and looks_drawn) or (
        is_alike and is_enough and (looks_drawn or has_constants)
    )
    plausible = doubtful and is_enough and is_marked and (is_alike or not is_number)
    # Schools 1 to 20 may be too little alike to show it, and still enough to turn a verdict.
    if unit.hint == "group" and has_codes and is_enough and not hints.has_two_meanings(unit.column):
        doubtful = plausible = True
    if glimpse.grouping(unit.column).n < 0.95 * glimpse.n:
        evident, plausible, doubtful = False, False, evident
    found = replace(unit, is_evident=evident, is_plausible=plausible, is_coded=has_codes)
    return found if evident or doubtful else None


def fixed_and_varying(glimpse: Glimpse, name: str) -> tuple[list[str], list[str]]:
    """The columns that rows of one group agree in, beyond chance, and those that they do not."""
    fixed: list[str] = []
    varying: list[str] = []
    for other in (other for other in glimpse.columns if other != name):
        n_changes, n_pairs = glimpse.grouping(name).changes_in(glimpse.cells(other))
        if n_changes > 0.01 * n_pairs:
            varying += [other] * (not _counts_rows(glimpse, other))
            continue
        by_chance = n_pairs * (1 - glimpse.grouping(other).agreement)
        if by_chance >= max(_BEYOND_CHANCE, 25 * n_changes):
            fixed.append(other)
    return fixed, varying


def _counts_rows(glimpse: Glimpse, name: str) -> bool:
    """Whether a column only numbers the rows. In a sorted table, it is alike within any group."""
    if not (glimpse.columns[name].type == "identifier" or _is_serial(glimpse, name)):
        return False
    return glimpse.grouping(name).count == glimpse.n


def _is_serial(glimpse: Glimpse, name: str) -> bool:
    if glimpse.columns[name].type != "number" or _is_time(glimpse, name):
        return False
    cells = glimpse.cells(name)
    return bool(np.ptp(cells) < 1.05 * glimpse.n_cases) and glimpse.is_whole(name)


def _is_alias(glimpse: Glimpse, groups: RowGroups, other: str) -> bool:
    """A number with a value for each unit is a trait of it, unless its name says otherwise."""
    column = glimpse.columns[other]
    is_named = hints.unit_hint(other) in ("individual", "group", "place")
    is_name = column.type not in ("number", "date") or (is_named and glimpse.may_label(other))
    return is_name and glimpse.grouping(other).count >= 0.98 * groups.count


def _is_rough(glimpse: Glimpse, groups: RowGroups, constant: str) -> bool:
    of_groups, known = np.full(groups.count, np.nan), groups.codes >= 0
    of_groups[groups.codes[known]] = glimpse.cells(constant)[known]
    ranks = RowGroups.of(of_groups[~np.isnan(of_groups)]).codes
    turns = np.diff(ranks).min(initial=0) < 0 < np.diff(ranks).max(initial=0)
    return bool(turns) and roughness(ranks.astype(np.float64)) >= _ROUGH


def _is_time(glimpse: Glimpse, name: str) -> bool:
    is_named = hints.is_occasion(name) or hints.time_part(name) is not None
    return is_named or glimpse.columns[name].type == "date"


def _occasion(glimpse: Glimpse, groups: RowGroups, varying: list[str]) -> str | None:
    """A column that forms a grid with the groups: none has any of its values twice."""
    times = [name for name in varying if _is_time(glimpse, name)]
    others = [name for name in varying if name not in times and glimpse.may_label(name)]
    for name in [*times, *others][:_MOST_TRIED]:
        own = glimpse.grouping(name)
        # A column that is mostly gaps has no value twice, whatever the groups are.
        if own.n < 0.8 * groups.n:
            continue
        # Times that each unit has to itself make a thinner grid, which takes more to believe.
        is_thin = own.count > 3 * groups.sizes.max() * glimpse.scale
        if groups.forms_grid_with([own], _BEYOND_CHANCE * (3 if is_thin else 1)):
            return name
    return None


def _design(glimpse: Glimpse, varying: list[str]) -> str | None:
    """A dose or a time: the first number whose every value is given to several rows."""
    numbers = (name for name in varying[:_MOST_TRIED] if glimpse.columns[name].type == "number")
    return next(
        (n for n in numbers if 3 <= glimpse.grouping(n).count <= min(glimpse.n / 5, _MANY)), None
    )


def keys_within(glimpse: Glimpse, unit: str) -> list[str]:
    """Numbers such as 1201 and 1202, for the members of household 12."""

    def follows(name: str) -> bool:
        both = ~np.isnan(glimpse.cells(unit) + glimpse.cells(name))
        own = in_own_unit(np.array([glimpse.cells(n)[both] for n in (unit, name)]))[0]
        is_varied = both.sum() > _MANY and np.ptp(own, axis=1).all()
        return bool(is_varied and np.corrcoef(own[0], own[1])[0, 1] > _NUMBERED_WITHIN)

    if unit not in glimpse.columns or not glimpse.series[unit].dtype.is_numeric():
        return []
    numbers = (n for n, column in glimpse.columns.items() if column.type == "number")
    finer = (n for n in numbers if glimpse.grouping(n).count > glimpse.grouping(unit).count)
    return list(filter(follows, finer))


def _most_alike(
    glimpse: Glimpse, name: str, varying: list[str], held: str | None = None
) -> tuple[str | None, Likeness]:
    """A steep response to a dose hides the units' own levels, until the dose is ``held`` fixed."""
    groups = glimpse.grouping(name)
    measures = [n for n in glimpse.measures([name]) if n in varying and not _is_time(glimpse, n)]
    keys = keys_within(glimpse, name) if hints.unit_hint(name) in ("individual", "group") else []
    measures = [n for n in measures if not (hints.is_key(n) or n in keys)]
    measures.sort(key=glimpse.may_label)
    scores = {n: glimpse.standard_scores(n) for n in measures[:_MOST_MEASURES]}
    if held:
        # What the dose alone decides would leave only rounding noise.
        scores = {n: glimpse.grouping(held).centred(own).round(9) for n, own in scores.items()}
    found = {n: likeness(groups, own) for n, own in scores.items()}
    clear = [other for other, how in found.items() if how.is_clear]
    best = max(clear, key=lambda other: found[other].z, default=None)
    return best, Likeness() if best is None else found[best]


def _without_traits(glimpse: Glimpse, units: list[Unit]) -> list[Unit]:
    """A patient's age, blood group or score repeats, and groups nothing by itself."""
    traits = {name for unit in units if unit.is_evident for name in unit.constants}
    scores = (unit.alike for unit in units if unit.is_evident and unit.hint == "individual")
    traits |= {name for name in scores if name and glimpse.columns[name].type == "number"}
    return [unit for unit in units if unit.column not in traits or unit.hint != "none"]
