"""What a column's name suggests of its part in a study: an outcome, an amount or a setting."""

import re
from collections.abc import Collection
from functools import cache

from statwright.core.words import words_of
from statwright.methods.restating import timing
from statwright.methods.series.quantities import is_a_level
from statwright.table.column import Column

_AMOUNTS = "sales? revenues? turnover amount amt spend spending payments? charges takings"
_LESSER_AMOUNTS = (
    "profits? costs? expenses? quantity qty units orders bookings donations? claims loss(es)? "
    "passengers expenditures?"
)
# The words of each kind, by how surely they name what a table is about.
_HINTS = {
    "outcome": "outcomes? target response resp label churn(ed)? attrition default(ed)? "
    "surviv(ed?|al)? died dead death mort(ality)? fraud spam converted conversion "
    "purchased? bought click(ed)? approved? approval den(y|ied) admitted accept(ed|ance)? "
    "hired callback cured? improved improvement recovered success(es)? relapsed? "
    "readmitted readmission exited cancell?ed released vote[ds]? won passed choice "
    "participat(ion|ed|e) lfp inlf infected infection depvar decision respond(ed)? "
    "returned pres(ence)? terminated resigned on.?time",
    "measure": f"{_AMOUNTS} wages? salary earn(ings)? yield mpg price los lifespan longevity "
    "prestige ridership",
    "likely": "pay score sat satisfaction csat nps counts? n?cases incidence incidents deaths "
    "fatal(ity|ities)? killed accidents crimes? violent murders? visits? demand output "
    "production consumption cons gpa expectancy exp(?<=life.exp) growth gain conc "
    "concentration reaction result disease bad delay strength abundance richness "
    "failures? defects errors eval evaluation fertility rent returns? profits? claims "
    "passengers bwt bwght birth.?weight effect math reading wins? goals diagnosis opinion "
    "preference answer support happy happiness depression pain accuracy correct rt "
    "latency uptake biomass fare tips? bill close turnout cites traffic rainfall "
    "ozone glucose sbp systolic blood.pressure cholesterol ach(ievement)? resolution "
    "volunteer(ed)? oxygen hit use admit injury recovery perf "
    "speed calories abund(ance)? emissions? attendance absences articles publications",
    "possible": f"{_LESSER_AMOUNTS} total status class value rating rate weight wt mass volume gdp "
    "unemploy(ed|ment)? invest(ment)? balance quality performance percent pct "
    "prob(ability)? number hours diff(erence)? change",
}
_TREATMENTS = (
    "treat(ment|ed)? trt tx rx arm intervention condition drug therapy diet dose group grp train"
    " chemo(therapy)? hormone? vaccine variant randomi[sz]ation law policy ban reform"
    " promo(tion)? campaign"
)
_SETTINGS = (
    f"{_TREATMENTS} block rep replicate id code lat latitude lon long longitude zip race ethnicity "
    "region male female married marital minority black white hispanic years? month day hour sex "
    "gender urban rural south northing easting location site method exper dist distance n pair "
    "stratum hisp nonwhite episode inning"
)
_TOTALS = ("total", "total price", "line total", "order total", "subtotal")
_NOT_GIVEN = "age blood ethnic income prior previous"
_BASES = (
    "n m total tot size trials? tested exposed sampled examined attempts at.risk holders exposure "
    "service pyears person.?(years|time) pop popn population sent impressions visitors"
)


@cache
def _patterns(listed: str) -> tuple[re.Pattern[str], ...]:
    each = listed.split()
    any_word = "|".join(each)
    glued = "|".join(word for word in each if len(word.rstrip("?s")) > 3 or word == "gpa") or "$^"
    forms = rf"^({any_word})$", rf"\b({any_word})$", rf"\b({any_word})\b", rf"({glued})$"
    return tuple(map(re.compile, forms))


def has_word(listed: str, name: str) -> float:
    """1 for a name that is one of these words, less for one that holds it, and else 0.

    >>> [has_word("wage", name) for name in ("Wage", "hourly_wage", "wage_usd", "lwage", "age")]
    [1.0, 0.8, 0.55, 0.5, 0.0]
    """
    spoken, shares = words_of(name), (1.0, 0.8, 0.55, 0.5)
    return next(
        (s for s, p in zip(shares, _patterns(listed), strict=True) if p.search(spoken)), 0.0
    )


def _is_short_for(listed: str, name: str) -> bool:
    """Whether a name is the start of one of these words, or one without its vowels.

    >>> [_is_short_for("female minority", name) for name in ("fem", "minrty", "fame", "fe")]
    [True, True, False, False]
    """
    own = words_of(name)
    if len(own) < 3 or " " in own:
        return False
    bare = re.compile(own[0] + "[aeiou]*".join(["", *own[1:], ""]))
    return any(
        word.startswith(own) or bare.fullmatch(word) for word in listed.split() if word.isalpha()
    )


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


def is_base(name: str) -> bool:
    """Whether a column is named as the number of trials, or as the time or the people at risk."""
    return has_word(_BASES, name) == 1


def names_quantities(name: str) -> bool:
    """Whether a column's labels say what each row measures, so that no mean may span them."""
    return has_word("variable measure metric indicator parameter series analyte", name) > 0.7


def is_bound(name: str) -> bool:
    """Whether a column is named as an end of another's interval, or as its error."""
    return has_word("[lu]b [lu]cl ci (lower|upper)(.(bound|limit|ci))? se stderr moe", name) > 0.5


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
    return any(has_word("smok(e|es|ed|er|ing) exposed vaccinated", name) == 1 for name in names)


def hints_in(name: str, names: Collection[str] = ()) -> dict[str, float]:
    """The surest kind of word in a name. One that many of the ``names`` share counts for half."""
    spoken = words_of(name)
    if re.fullmatch("[yY]1?", name) and not {"z", "y2"} & {other.lower() for other in names}:
        return {"outcome": 1.0}
    if spoken == "r" and {"n", "m"} & {*names}:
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
    """A table is often called after its subject: 1 for the whole name, and less for its start."""
    if title in ("the table", "standard input"):
        return 0.0
    stem, own = re.sub(r"\.\w+$|[\W\d_]", "", title.lower()), words_of(name).replace(" ", "")
    if (len(own) > 3 and own in stem) or stem in (own, f"{own}s", f"{own.removesuffix('e')}ing"):
        return 1.0
    theirs = [w.removesuffix("s") for w in words_of(title.rpartition(".")[0] or title).split()]
    is_begun = any(len(word) > 3 and word[:5] in stem for word in words_of(name).split())
    return 0.5 * (is_begun or any(len(word) > 3 and word in own for word in theirs))
