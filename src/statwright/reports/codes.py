"""Numbers that are no amounts, and so have no mean: numbered kinds, codes and counters."""

import re
from itertools import chain, permutations

import numpy as np

from statwright.core.words import words_of
from statwright.methods.restating.sample import measurements, rank_correlations
from statwright.methods.restating.timing import is_background
from statwright.methods.structure.glimpse import Glimpse
from statwright.methods.structure.names import is_birth, is_inborn, is_key, is_occasion, unit_hint
from statwright.reports.subject_names import is_limit

_KINDS = re.compile(
    r"(^| )(race|ethnicity|religion|occupation|industry|type|kind|category|species|variety|breed"
    r"|strain|diet|treat(ment)?|trt|arm|method|brand|make|colou?r|marital|party|code|status|cause"
    r"|condition|variant|sector|department|dept|choice|purpose|segment|cluster)$"
    r"|^(group|grp|district|region|county|site|cent(er|re)|clinic|block|batch|rep|replicate|pair"
    r"|inst|institution|season|state|country|location|zone|channel|source|reason|supplier|vendor"
    r"|manufacturer|operator|product|nhood|machine|ward|line|shift|store|branch|team|lab|plant|genotype"
    r"|mode|origin|dest(ination)?|ticket)$"
)
_LONG_CODE, _FAR_FROM_ZERO, _MANY_COLUMNS = 10**6, 15, 10
_REPLICATE = re.compile(r"^(brr|jk|jack|boot|bsw)|rep(licate)? ?(w|$)|^w fst")
_CODE = re.compile(r"(^| )(id|key|zip|postcode|fips|sku|page)$|code$")
_MAY_BE_CODE = re.compile(r"(no|nr|num|number|id|census|index|class|^case)$")
_SERIAL = re.compile(r"(pers|int|resp|rec|record|serial) ?(no|nr|num|number)")
_SEQUENCE = re.compile("(run )?order|run|seq(uence)?|n|no|nr|num|number|case|trial|item")
_RANKED = re.compile("rank|pos|place|finish|standing|pick|seed|overall")
_DAY = re.compile(r"(^| )(date|dt|dob)( |$)|date$")
_EVENT = re.compile(r"(^| )(death|died|diag(nosis)?|entry|exit|onset|born|admit(ted)?|start|end)$")
_GRADED = re.compile(
    r"dose|conc|dens|depth|level|rank|rating|score|stage|grade|size|dist|count|^[nxy]$|^num"
)
_MOST_LAID_OUT, _FEW_COLUMNS, _FEWEST_COUNTED = 8, 8, 12


def names_kinds(name: str) -> bool:
    return bool(_KINDS.search(words_of(name)))


def _whole(sample: Glimpse) -> list[str]:
    numbers = (n for n, c in sample.columns.items() if c.type == "number" and sample.may_label(n))
    return [n for n in numbers if (own := sample.grouping(n)).count > 2 and own.values[0] >= 0]


def is_counter(sample: Glimpse, name: str) -> bool:
    """Whether a number goes up by one every so often down the table, as that of a day does."""
    if sample.columns[name].type != "number" or sample.grouping(name).count <= _FEWEST_COUNTED:
        return False
    steps, groups = np.diff(sample.cells(name)), sample.grouping(name)
    moves = steps[steps != 0]
    is_level = groups.sizes.max() <= 3 * np.median(groups.sizes)
    return bool(is_level and np.mean(moves == 1) > 0.8 and sample.is_whole(name))


def _is_code(sample: Glimpse, name: str) -> bool:
    """A name that may be a count's must be borne out, as by numbers that are all of one length."""
    spoken, values = words_of(name), sample.grouping(name).values
    if values[0] < 1 or is_occasion(name):
        return False
    if is_key(name) or _CODE.search(spoken):
        return True
    steps, sizes, hint = np.diff(sample.cells(name)), sample.grouping(name).sizes, unit_hint(name)
    is_sorted = len(values) > _FEWEST_COUNTED and np.mean(steps >= 0) > 0.98
    if hint == "individual":
        # Nobody counts millions of sellers or patients in a column that is named for one.
        is_long = np.median(values) > _LONG_CODE
        return bool(is_sorted or is_long or 3 < np.median(sizes) >= sizes.max() / 1.5)
    is_fixed = values[0] >= 1000 and len(f"{values[0]:.0f}") == len(f"{values[-1]:.0f}")
    # Official lists begin with a name and a code, and are in the code's order.
    if is_sorted and is_fixed and len(values) == sample.n > 100 and name in [*sample.columns][:2]:
        return len(sample.columns) > _FEW_COLUMNS and hint != "category"
    if not _MAY_BE_CODE.search(spoken) or re.match("n(um(ber)?)?( |$)|total", spoken):
        is_listed = is_sorted and len(values) == sample.n
        return hint in ("group", "place") and bool(is_listed or is_counter(sample, name))
    is_in_runs = np.count_nonzero(steps) < 1.2 * len(values) < sample.n / 3
    # The index of a price may look like a code in those ways.
    is_like_one = "index" not in spoken and (is_sorted or is_fixed or is_in_runs)
    is_case = spoken == "case" and len(values) == sample.n > 10 * _FEWEST_COUNTED
    return bool(is_like_one or is_case or is_counter(sample, name))


def replicate_weights(sample: Glimpse, weights: str) -> list[str]:
    """Numbered variants of a sampling weight, from which a survey's errors are worked out."""
    stems = {name: words_of(name) for name in sample.columns if name[-1].isdecimal()}
    found = [n for n, own in stems.items() if _REPLICATE.search(own) or own == words_of(weights)]
    return found if len(found) > _FEWEST_COUNTED else []


def codes_of_rows(sample: Glimpse) -> list[str]:
    """Codes that too few rows share for their groups to be compared, and serial numbers."""
    rare = (n for n in _whole(sample) if sample.grouping(n).count > sample.grouping(n).n / 4)
    serial = (name for name in _whole(sample) if _SERIAL.fullmatch(words_of(name)))
    return [*(name for name in rare if _is_code(sample, name)), *serial]


def bounds_among(sample: Glimpse) -> list[str]:
    """Columns named as the ends of an interval, which keep to one side of a number they follow."""
    numbers = measurements(sample)

    def bounds(name: str, other: str) -> bool:
        sides = np.sign(numbers[name] - numbers[other])
        is_aside = abs(np.nansum(sides)) > 0.98 * np.nansum(abs(sides))
        return bool(is_aside and rank_correlations([numbers[name], numbers[other]])[0, 1] > 0.5)

    named = list(filter(is_limit, numbers))
    return [n for n in named if any(bounds(n, own) for own in numbers if own not in named)]


def places_on_a_map(sample: Glimpse) -> list[str]:
    """An x and a y of like spread: far from 0, or among many columns that have names."""
    numbers = measurements(sample, _MOST_LAID_OUT)
    found = [name for name in numbers if name.lower() in ("x", "y", "z")]
    if sorted(map(str.lower, found)) != ["x", "y"] or len(sample.columns) < _FEW_COLUMNS:
        return []
    narrow, wide = sorted(np.nanstd(numbers[name]) for name in found)
    nearest = min(abs(np.nanmean(numbers[name])) for name in found)
    named = [name for name in sample.columns if len(words_of(name)) > 2]
    is_plain = nearest > _FAR_FROM_ZERO * narrow or (
        nearest > narrow and len(named) > _MANY_COLUMNS
    )
    return found * bool(wide < 3 * narrow and is_plain)


def numbers_cases(sample: Glimpse, name: str) -> bool:
    """Whether each row has its own number from 1 up, under a name that is no rank or time.

    In a narrow table it may be a dose or a step, unless it is named as a mere sequence.
    """
    own = sample.grouping(name)
    is_run = own.count == sample.n and own.values[[0, -1]].tolist() == [1, own.count]
    is_wide = len(sample.columns) > _MANY_COLUMNS and own.count > 2 * _FEWEST_COUNTED
    is_wide &= not (is_occasion(name) or _RANKED.search(words_of(name)))
    return is_run and bool(is_wide or _SEQUENCE.fullmatch(words_of(name)))


def day_numbers(sample: Glimpse) -> list[str]:
    """Dates as days since 1900, 1960 or 1970, or as seconds since 1970.

    Without the word, it takes two events in order.
    """
    ends = {name: sample.grouping(name).values[[0, -1]] for name in _whole(sample)}
    far = [n for n, (low, high) in ends.items() if low > 3000 and high < min(2 * low, 60_000)]
    events = [name for name in far if _EVENT.search(words_of(name))]
    pairs = (p for p in permutations(events, 2) if not np.any(np.less(*map(sample.cells, p))))
    stamps = (n for n, (low, high) in ends.items() if 5e8 < low < high < 2.2e9 and is_occasion(n))
    return [*(name for name in far if _DAY.search(words_of(name))), *chain(*pairs), *stamps]


def stamps_of_saving(sample: Glimpse) -> list[str]:
    """Times that all lie within an hour, beside dates that span months."""
    dates = (n for n, c in sample.columns.items() if c.type == "date" and sample.grouping(n).count)
    spans = {name: np.ptp(sample.grouping(name).values) for name in dates}
    return [name for name, days in spans.items() if 24 * days < 1 < max(spans.values()) / 60]


def numbered_kinds(sample: Glimpse) -> list[str]:
    """Diets 1 to 4 are four diets, and not more and more of one."""

    def is_kind(name: str) -> bool:
        own = sample.grouping(name)
        is_run = own.values[0] <= 1 and own.count > 0.8 * own.values[-1]
        if own.count > own.n / 3:
            return False
        if (is_run and names_kinds(name)) or (own.count <= own.n / 4 and _is_code(sample, name)):
            return True
        # Under such a name, many numbers that come equally often are those of animals.
        if is_inborn(name) and own.count > _FEWEST_COUNTED and not np.ptp(own.sizes):
            return not is_birth(name)
        is_laid_out = own.values[[0, -1]].tolist() == [1, own.count] and not np.ptp(own.sizes)
        is_ordered = is_occasion(name) or is_background(name) or _GRADED.search(words_of(name))
        return (
            is_laid_out
            and own.count <= _MOST_LAID_OUT
            and len(sample.columns) <= _FEW_COLUMNS
            and not (is_ordered or unit_hint(name) == "category")
        )

    return list(filter(is_kind, _whole(sample)))
