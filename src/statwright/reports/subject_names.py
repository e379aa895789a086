"""What a column's name suggests of its part in a study: an outcome, an amount or a setting."""

import re
from collections.abc import Collection
from functools import cache, lru_cache

from statwright.core.words import words_of
from statwright.methods.restating import timing
from statwright.methods.series.quantities import is_a_level
from statwright.numerics.arrays import Floats
from statwright.table.column import Column

_AMOUNTS = "sale/s revenue/s turnover amount amt spend spending payment/s charge/s takings"
_LESSER_AMOUNTS = (
    "profit/s cost/s expense/s quantity qty units orders bookings donation/s claims loss/es "
    "passengers expenditure/s"
)
_RESPONSES = "outcome/s target response resp depvar dv yi effectsize"
# The words of each kind, by how surely they name what a table is about.
_HINTS = {
    "outcome": f"{_RESPONSES} label churn/ed attrition default/ed "
    "surviv/e/ed/al died dead death mort/ality fraud spam converted conversion "
    "purchase/d buy/er bought click/ed approve/d approval deny denied admitted accept/ed/ance "
    "hired callback cure/d improved improvement recovered success/es relapse/d "
    "readmitted readmission exited canceled cancelled released vote/d won passed choice "
    "participate/d participation lfp inlf infected infection decision respond/ed "
    "recid/ivism reoffended rearrested "
    "ill sick returned pres/ence terminated resigned ontime takeup adopted subscribed opened",
    "measure": f"{_AMOUNTS} wage/s salary earn/ings yield mpg price los lifespan longevity "
    "milespergallon prestige ridership",
    "likely": "pay score sat satisfaction csat nps count/s cases ncases incidence incidents deaths "
    "fatal/ity/ities killed accidents crime/s violent murder/s visit/s demand output "
    "production consumption cons gpa expectancy lifeexp growth gain conc "
    "concentration reaction result disease bad delay strength abundance richness "
    "failure/s defects errors eval evaluation fertility rent return/s profit/s claims "
    "passengers bwt bwght birthweight effect math reading win/s goals diagnosis opinion "
    "preference answer support happy happiness depression pain accuracy correct rt "
    "latency uptake biomass fare tip/s bill close turnout cites traffic rainfall "
    "ozone glucose sbp systolic bloodpressure cholesterol ach/ievement resolution "
    "volunteer/ed oxygen hit use admit injury recovery perf "
    "calories abund/ance emission/s attendance absences articles publications "
    "quality injured flux deposit premium enrolled enrollment purchases rentals "
    "downloads views signups engagement productivity anxiety stress efficiency recurrence "
    "pollution aqi graduation likert votes gross boxoffice mag/nitude",
    "possible": f"{_LESSER_AMOUNTS} total status class value rating rate weight wt mass volume gdp "
    "unemploy/ed/ment invest/ment balance grade test risk direction performance percent pct "
    "prob/ability overall points annual number hours diff/erence change speed "
    "diabetes hypertension highbp stroke cancer",
}
_TREATMENTS = (
    "treat/ment/ed trt tx rx arm intervention condition drug therapy diet dose group grp train"
    " chemo/therapy hormon/e vaccine variant randomisation randomization law policy ban reform"
    " promo/tion campaign"
)
_COORDINATES = (
    "lat latitude lon long lng longitude northing easting xcoord ycoord xcoo ycoo centroid "
    "xloc yloc xpos ypos"
)
_SETTINGS = (
    f"{_TREATMENTS} {_COORDINATES} block rep replicate id code zip race ethnicity "
    "region male female married marital minority black white hispanic year/s month day hour sex "
    "gender urban rural south location site method exper dist distance n pair "
    "stratum hisp nonwhite episode inning side order"
)
_TOTALS = ("total", "total price", "line total", "order total", "subtotal")
_BARE = str.maketrans("", "", "aeiou")
_LIMITS = "lcl ucl ci lci uci lowerbound upperbound lowerci upperci conflow confhigh"
_BOUNDS = f"{_LIMITS} hi lo lb ub lower/limit upper/limit"
_ERRORS = "se sei vi stderr/or standarderror moe marginoferror prse"
_QUANTILE = re.compile(r"\bp(25|75|\d\dth)\b|percentile|quartile")
_PARTICLES = re.compile(r"pm[ _]?(10|2[._,]?5)", re.IGNORECASE)
_NOT_GIVEN = "age blood ethnic income prior previous"
_BASES = (
    "n m total tot size trial/s tested exposed sampled examined attempts atrisk holders exposure "
    "service pyears personyears persontime pop popn population sent impressions visitors"
)


@cache
def _listed(listed: str) -> frozenset[str]:
    """A slash parts a word from the endings that it may take, as in ``vote/d/s``."""
    forms = (word.split("/") for word in listed.split())
    return frozenset(stem + ending for stem, *endings in forms for ending in ("", *endings))


@lru_cache(4096)
def _pieces(name: str) -> dict[float, set[str]]:
    """The whole name, its last words, any words in a row, and a run-together ending."""
    each = words_of(name).split()
    runs = {(i, j): "".join(each[i:j]) for i in range(len(each)) for j in range(i + 1, i + 4)}
    tails = (each[-1][at:] for at in range(1, len(each[-1]))) if each else ()
    return {
        1.0: {"".join(each)},
        0.8: {run for (_, end), run in runs.items() if end >= len(each)},
        0.55: {*runs.values()},
        0.5: {tail for tail in tails if len(tail.removesuffix("s")) > 3 or tail == "gpa"},
    }


def has_word(listed: str, name: str) -> float:
    """1 for a name that is one of these words, less for one that holds it, and else 0.

    >>> [has_word("wage/s", n) for n in ("Wage", "hourly_wage", "wages_usd", "lwage", "age")]
    [1.0, 0.8, 0.55, 0.5, 0.0]
    """
    known = _listed(listed)
    return next((share for share, own in _pieces(name).items() if not known.isdisjoint(own)), 0.0)


def _is_short_for(listed: str, name: str) -> bool:
    """Whether a name is the start of one of these words, or one without its vowels.

    >>> [_is_short_for("female minority", name) for name in ("fem", "minrty", "fame", "fe")]
    [True, True, False, False]
    """
    own = words_of(name)

    def is_bare(word: str) -> bool:
        letters, is_like = iter(word), word[1:].translate(_BARE) == own[1:].translate(_BARE)
        return is_like and all(letter in letters for letter in own)

    fit = (word for word in _listed(listed) if word[0] == own[0])
    return len(own) > 2 and " " not in own and any(w.startswith(own) or is_bare(w) for w in fit)


def is_amount(column: Column) -> bool:
    """Whether a column is named as something that adds up, as sales do and prices do not."""
    is_named = has_word(f"{_AMOUNTS} {_LESSER_AMOUNTS}", column.name) > 0.7
    is_named |= words_of(column.name) in _TOTALS
    return column.type == "number" and is_named and not is_a_level(column)


def is_takings(name: str) -> bool:
    """Whether an amount is named as the main one of a ledger, as sales are and costs are not."""
    return has_word(_AMOUNTS, name) > 0.7 or is_total(name)


def is_total(name: str) -> bool:
    return words_of(name) in _TOTALS


def is_response(name: str) -> bool:
    """Whether a column is named as an outcome of any kind, and not as an event."""
    return has_word(_RESPONSES, name) == 1


def is_base(name: str) -> bool:
    """Whether a column is named as the number of trials, or as the time or the people at risk."""
    return has_word(_BASES, name) == 1


def names_quantities(name: str) -> bool:
    """Whether a column's labels say what each row measures, so that no mean may span them."""
    bare = re.sub(r" (id|name|code)$", "", words_of(name))
    return has_word("variable measure metric indicator parameter series analyte", bare) > 0.7


def is_bound(name: str) -> bool:
    """Whether a column is named as an end of another's interval, or as its error."""
    is_named = has_word(f"{_BOUNDS} {_ERRORS}", name) > 0.5
    return is_named or bool(_QUANTILE.search(name.lower()))


def is_limit(name: str) -> bool:
    """Whether it is named as an end of a confidence interval, and of no mere range."""
    return has_word(_LIMITS, name) > 0.5


def is_an_error(name: str, values: Floats) -> bool:
    """Whole numbers under such a name may be a score, as of self-esteem."""
    return has_word(_ERRORS, name) > 0.7 and bool((values % 1 > 0).any() > (values < 0).any())


def is_a_change(name: str) -> bool:
    """Beside series, such a column is most likely the change in the main one."""
    return has_word("growth change growthrate pctchange", name) == 1


def is_class(name: str) -> bool:
    return has_word("class/es label type species cause diagnosis outcome", name) > 0.5


def is_a_state(name: str) -> bool:
    """Whether a treatment's name may as well be that of how a thing was found."""
    return has_word("condition group grp policy", name) > 0


def is_coordinate(name: str) -> bool:
    return has_word(_COORDINATES, name) > 0.7


def is_setting(name: str) -> bool:
    is_code = re.search(r"(cod|code|no|num|resid(ual)?s?|fitted)$|^age(?!n)", words_of(name))
    return has_word(_SETTINGS, name) > 0.7 or bool(is_code) or _is_short_for(_SETTINGS, name)


def as_treatment(name: str) -> float:
    """How surely a column is named as what each case was given."""
    if has_word(_NOT_GIVEN, name) > 0.5:
        return 0.0
    return has_word(_TREATMENTS, name) - 0.1 * has_word("dose group grp drug", name)


def is_exposure(column: Column) -> bool:
    """Whether a column or a label is named as a risk that studies of health set out to measure."""
    names = column.name, *column.levels[:2]
    return any(has_word("smoke/s/d/r smoking exposed vaccinated", name) == 1 for name in names)


def hints_in(name: str, names: Collection[str] = ()) -> dict[str, float]:
    """The surest kind of word in a name. One that many of the ``names`` share counts for half."""
    spoken = words_of(name)
    rivals = {"z", "y2", "y"} - {name.lower()}
    if re.fullmatch("[yY]1?", name) and not rivals & {other.lower() for other in names}:
        return {"outcome": 1.0}
    if (spoken == "r" and {"n", "m"} & {*names}) or _PARTICLES.match(name):
        return {"likely": 1.0}
    is_short = len(spoken) > 3 and not is_setting(name)
    found = {
        kind: has_word(listed, name) or 0.5 * (is_short and _is_short_for(listed, name))
        for kind, listed in _HINTS.items()
    }
    kind = max(found, key=lambda own: found[own] * (len(found) + 1 - list(found).index(own)))
    words = [word for word in spoken.split() if has_word(_HINTS[kind], word)]
    is_shared = found[kind] < 1 and any(
        sum(word in words_of(n).split() for n in names) > 2 for word in words
    )
    return {kind: found[kind] / (1 + is_shared)} if found[kind] else {}


def is_given(name: str) -> bool:
    """Whether a column is named as something that a case brings with it."""
    return timing.is_earlier(name) or (timing.is_background(name) and not hints_in(name))


def in_title(name: str, title: str) -> float:
    """A table is often called after its subject: 1 or more for the name, and less for its start."""
    if title in ("the table", "standard input"):
        return 0.0
    stem, own = re.sub(r"\.\w+$|[\W\d_]", "", title.lower()), words_of(name).replace(" ", "")
    if stem == own:
        return 1.3
    is_a_word = len(name) > 2 and name.lower() in re.split(r"[\W_]", title.lower())[:-1]
    if (
        is_a_word
        or (len(own) > 3 and own in stem)
        or stem in (f"{own}s", f"{own.removesuffix('e')}ing")
    ):
        return 1.0
    theirs = [w.removesuffix("s") for w in words_of(title.rpartition(".")[0] or title).split()]
    is_begun = any(
        len(word) > 3 and (word[:5] in stem or stem.endswith(word[:4]))
        for word in words_of(name).split()
    )
    return 0.5 * (
        is_begun or any(len(word) > 3 and word in own and own[1:] != word for word in theirs)
    )
