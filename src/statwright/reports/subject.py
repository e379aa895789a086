"""What a table is mostly about: its likely outcome or main measure, and any treatment.

Names and places decide, since that is how people lay a table out. What the other columns explain
counts only where it is far beyond chance, so that noise cannot choose its own subject.
"""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from statwright.core.words import words_of
from statwright.methods.restating import timing
from statwright.methods.restating.construction import Construction
from statwright.methods.series.quantities import is_a_level
from statwright.methods.structure.glimpse import Glimpse
from statwright.methods.structure.names import is_key, is_occasion, time_part, unit_hint
from statwright.numerics.arrays import Floats
from statwright.numerics.slopes import midranks
from statwright.table.column import Column

_AMOUNTS = "sales? revenues? turnover amount amt spend spending payments? charges"
_LESSER_AMOUNTS = (
    "profits? costs? expenses? quantity qty units orders bookings donations? claims loss(es)? "
    "passengers expenditures?"
)
# The words of each kind, by how surely they name what a table is about.
_HINTS = {
    3.5: "outcomes? target response resp label churn(ed)? attrition default(ed)? surviv(ed?|al)? "
    "died dead death mortality fraud spam converted conversion purchased? bought click(ed)? "
    "approved approval den(y|ied) admit(ted)? accepted hired callback cured? improved improvement "
    "recovered success(es)? relapsed? readmitted readmission diagnosis exited cancell?ed released "
    "vote[ds]? won passed choice participat(ion|ed|e) lfp inlf infected infection",
    2.6: f"{_AMOUNTS} wages? salary earnings yield mpg price",
    2.0: "pay score sat satisfaction counts? n?cases incidence incidents deaths fatal(ity|ities)? "
    "killed accidents crimes? violent murders? visits demand output production consumption gpa "
    "expectancy exp(?<=life.exp) growth gain conc concentration reaction result disease bad case "
    "delay strength abundance richness failures? defects errors eval evaluation fertility rent "
    "returns? profits? claims passengers bwt birth.?weight effect math reading wins",
    1.0: f"{_LESSER_AMOUNTS} total status class value rating rate weight mass volume gdp "
    "unemploy(ed|ment)? invest(ment)? balance quality performance",
    0.5: "income inc",
}
_TREATMENTS = "treat(ment|ed)? trt tx rx arm intervention condition drug therapy diet dose group"
_SETTINGS = (
    f"{_TREATMENTS} block rep replicate id code lat latitude lon long longitude zip race ethnicity "
    "region male female married marital minority black white hispanic years? month day hour"
)
_TOTALS = ("total", "total price", "line total", "order total", "subtotal")
# Two labels, one of which is among these, are how a case turned out.
_FATES = re.compile(
    r"bad|died|dead|deceased|survived|fail(ed|ure)?|success|malignant|default(ed)?|churned|fraud"
    r"|spam|rejected|denied|cured|positive|won|lost|charged off"
)
# A yes or no under one of these names is how a case was answered.
_ANSWERS = (
    "call(ed)? repl(y|ied) respond(ed)? answered interview(ed)? invited offer(ed)? renew(ed)?"
)
_CALENDAR = re.compile(r"(year|yr|month|date)$|^(year|month|day) of")
_NOT_GIVEN = "age blood ethnic income prior previous"
_WIDE = 60
_MOST_LABELS, _MOST_WEIGHED, _MOST_DUMMIES, _SURE, _BEYOND_CHANCE = 10, 8, 8, 2.0, 5


def _has(listed: str, name: str) -> float:
    """1 for a name that is one of these words, less for one that holds it, and else 0."""
    spoken, pattern = words_of(name), "|".join(listed.split())
    if re.fullmatch(pattern, spoken):
        return 1.0
    ends, holds = (re.search(rf"\b({pattern}){end}", spoken) for end in ("$", r"\b"))
    return 0.8 if ends else 0.55 if holds else 0.0


def is_amount(column: Column) -> bool:
    """Whether a column is named as something that adds up, as sales do and prices do not."""
    is_named = _has(f"{_AMOUNTS} {_LESSER_AMOUNTS}", column.name) > 0.7
    is_named |= words_of(column.name) in _TOTALS
    return column.type == "number" and is_named and not is_a_level(column)


def treatment_among(sample: Glimpse, names: Sequence[str]) -> str | None:
    """The column that is named as what each case was given, and has a few values."""
    named = {
        name: _has(_TREATMENTS, name) - 0.1 * _has("dose group drug", name)
        for name in names
        if name in sample.columns and 2 <= sample.grouping(name).count <= 8
        if not _has(_NOT_GIVEN, name)
    }
    return max((name for name in named if named[name] > 0.75), key=named.__getitem__, default=None)


def far_candidates(names: Sequence[str]) -> list[str]:
    """Of a table too wide to be seen whole: its last column, and a few named as outcomes."""
    if len(names) <= _WIDE:
        return []
    return [*sorted(names[_WIDE:], key=lambda name: -_hinted(name))[:3], names[-1]]


@dataclass(frozen=True)
class Subject:
    """One that ``is_named`` as such is surer than one that only stands where outcomes do."""

    name: str
    is_named: bool


def subject_among(
    sample: Glimpse, names: Sequence[str], built: Construction, title: str, *, is_dated: bool
) -> Subject | None:
    """``title`` is the table's name, which is often that of its subject.

    Rows that are dated are mostly about an amount, unless they have an outcome.
    """
    names = [n for n in names if n in sample.columns and not _counts_rows(sample, n)]
    fit = [n for n in names if _could_be(sample, n)]
    fit = [n for n in fit if n not in built.stand_ins or _hinted(n) > _hinted(built.stand_ins[n])]
    named = {name: _by_name(name, sample.columns, title) + _by_labels(sample, name) for name in fit}
    if is_dated and max(named.values(), default=0) < max(_HINTS):
        amounts = (name for name in fit if is_amount(sample.columns[name]))
        named |= {
            name: max(named[name], 2.6 * (words_of(name) in _TOTALS)) + 1.5 for name in amounts
        }
    # People cut into ranges what they care about.
    banded = {rule.sources[0] for rule in built.rules if rule.kind == "ranges"}
    scores = {n: named[n] + _by_form(sample, n, names) + 0.7 * (n in banded) for n in fit}
    likeliest = sorted(fit, key=lambda name: -scores[name])[:_MOST_WEIGHED]
    terms = {name: _terms(sample, name) for name in names} if likeliest[1:] else {}
    for name in likeliest if terms else ():
        others = [t for n, own in terms.items() if not built.ties(n, name) for t in own]
        scores[name] += (0.5 if is_dated else 1.5) * _explained(terms[name], others)
    best = max(likeliest, key=lambda name: round(scores[name], 6), default=None)
    return Subject(best, named[best] >= _SURE) if best and scores[best] > 0 else None


def _counts_rows(sample: Glimpse, name: str) -> bool:
    steps = np.diff(sample.cells(name))
    is_rising = sample.columns[name].type == "number" and bool(np.all(steps >= 1))
    return is_rising and sample.is_whole(name) and sample.cells(name)[-1] <= 2 * sample.n_cases


def _could_be(sample: Glimpse, name: str) -> bool:
    column, groups = sample.columns[name], sample.grouping(name)
    if column.type == "date" or groups.count < 2 or is_key(name):
        return False
    if time_part(name) not in (None, "number") or _CALENDAR.search(words_of(name)):
        return False
    # Visits or waves that each have about as many rows were planned, and not measured.
    is_even = groups.count <= groups.n / 3 and groups.sizes.max() <= 1.5 * groups.sizes.min()
    if is_occasion(name) and is_even and groups.count > 2 and not _hinted(name):
        return False
    return not column.is_labelled or groups.count <= _MOST_LABELS


def _hinted(name: str) -> float:
    return max(weight * _has(listed, name) for weight, listed in _HINTS.items())


def _by_name(name: str, names: Collection[str], title: str) -> float:
    spoken, score = words_of(name), _hinted(name)
    if spoken == "y" and "z" not in map(str.lower, names):
        score = 3.5
    # A word that many columns share tells none of them apart.
    if " " in spoken and sum(words_of(n).endswith(spoken.split()[-1]) for n in names) > 2:
        score /= 2
    stem, own = re.sub(r"\.\w+$|[\W\d_]", "", title.lower()), spoken.replace(" ", "")
    is_titled = (len(own) > 3 and own in stem) or stem in (f"{own}s", f"{own.removesuffix('e')}ing")
    if is_titled and title not in ("the table", "standard input"):
        score += _SURE
    is_setting = _has(_SETTINGS, name) > 0.7 or unit_hint(name) in ("group", "place")
    is_after = timing.is_later(name) and "second" not in spoken
    is_given = timing.is_earlier(name) or (timing.is_background(name) and not _hinted(name))
    return score + 1.5 * is_after - 2.5 * (is_setting and not score) - 1.5 * is_given


def _by_labels(sample: Glimpse, name: str) -> float:
    if sample.grouping(name).count != 2:
        return 0.0
    is_fate = any(_FATES.fullmatch(label.lower()) for label in sample.columns[name].levels)
    return max(2.5 * (is_fate or _has(_ANSWERS, name) == 1), _has("status class", name))


def _by_form(sample: Glimpse, name: str, names: Sequence[str]) -> float:
    """An outcome comes first or last, seldom has gaps, and is not laid out by design."""
    groups, at = sample.grouping(name), names.index(name)

    def is_flag(place: int) -> bool:
        is_known = 0 <= place < len(names) and not timing.is_background(names[place])
        return is_known and sample.grouping(names[place]).count == 2

    numbers = [n for n in names if sample.columns[n].type == "number"]
    numbers = [n for n in numbers if sample.grouping(n).count > 2]
    score = 1.2 if at == 0 else 0.7 * (numbers[:1] == [name])
    if at == len(names) - 1:
        score = max(score, 0.4 if is_flag(at) and (is_flag(at - 1) or is_flag(at - 2)) else 1.25)
    # A count of events, which many cases have none of.
    is_tally = name in numbers and groups.values[0] == 0 and groups.sizes[0] > 0.15 * groups.n
    score += 0.8 * (is_tally and at == 0 and sample.is_whole(name))
    is_balanced = groups.count <= groups.n / 3 and groups.sizes.min() == groups.sizes.max()
    is_nominal = sample.columns[name].type == "category" and groups.count > 2
    is_coarse = name in numbers and groups.count < 8
    return (
        score
        - 1.5 * is_balanced
        - 0.7 * is_nominal
        - 0.4 * is_coarse
        - 2 * (1 - groups.n / sample.n)
    )


def _terms(sample: Glimpse, name: str) -> list[Floats]:
    """Centred ranks, or a flag for each of the commonest labels, with 0 in the gaps."""
    groups = sample.grouping(name)
    if sample.columns[name].type != "category":
        ranks = midranks(sample.cells(name))
        return [np.nan_to_num(ranks - (groups.n + 1) / 2) / sample.n]
    commonest = np.argsort(-groups.sizes, kind="stable")[: min(groups.count - 1, _MOST_DUMMIES)]
    known = groups.codes >= 0
    return [known * ((groups.codes == code) - groups.sizes[code] / groups.n) for code in commonest]


def _explained(own: list[Floats], others: list[Floats]) -> float:
    """The adjusted R², or 0 if chance could give it."""
    if not (own and others) or len(others) > len(own[0]) - 5:
        return 0.0
    x, y = np.array(others), np.array(own)
    k, n, across = len(x), x.shape[1], x @ y.T
    share = float(
        np.sum(across * np.linalg.solve(x @ x.T + 1e-8 * np.eye(k), across)) / np.sum(y**2)
    )
    ratio = share / max(1 - share, 1e-9) * (n - k - 1) / k
    is_clear = ratio > 1 + _BEYOND_CHANCE * (2 / k + 2 / (n - k - 1)) ** 0.5
    return 1 - (1 - share) * (n - 1) / (n - k - 1) if is_clear else 0.0
