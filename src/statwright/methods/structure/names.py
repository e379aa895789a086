"""What a column's name suggests of its role. A name is a hint, which the values must bear out."""

import re
from typing import Literal

from statwright.core.words import words_of
from statwright.table.time_axis import TimePart

UnitHint = Literal["individual", "group", "place", "none", "category"]

_INDIVIDUALS = (
    "subject subj sub subid usubjid patient pat pt pid participant ppt person individual indiv "
    "respondent child kid pupil student user customer client member employee worker player "
    "athlete rater judge observer reader speaker author artist volunteer donor driver animal "
    "rat mouse chick dog cow calf pig sheep horse bird fish rabbit monkey plant tree specimen "
    "seller bidder contestant competitor examinee applicant pollster proband teilnehmer sujet "
    "sujeto paciente"
)
_GROUPS = (
    "school classroom teacher instructor clinic hospital center centre site ward practice doctor "
    "physician surgeon therapist interviewer operator household hh hhid family famid mother mom "
    "dam sire litter nest brood herd flock farm plot block batch lot cage tank tray plate colony "
    "pen transect village community neighborhood neighbourhood firm company store shop branch "
    "distid sch vill fam prof wafer "
    "cluster psu pair couple dyad twin unit study lab laboratory machine device sensor station"
)
_PLACES = (
    "country nation state county province district municipality city town region area tract "
    "team club class university college agency office bank market location entity run sample"
)
_CATEGORIES = (
    "type kind category cat species genus breed variety cultivar strain treatment treat trt arm "
    "condition diet drug dose level grade stage status rating score rank scale race ethnicity "
    "religion language occupation job role title position department dept industry sector "
    "education educ degree major brand make model product item sku variable measure metric "
    "parameter param indicator question reason cause diagnosis purpose channel source segment "
    "color colour size age income count number num n total amount price quantity qty weight "
    "height length temp temperature zip postcode postal gender sex marital method genre band "
    "ratio rate share percent hrs centroid pixel coord coordinate"
)
_OCCASIONS = (
    "visit time timepoint wave session occasion period year yr month week wk day date trial "
    "round phase hour minute quarter term season t step rep repetition"
)
# A wave's tag may be run together with a key, as in schidk for the school in kindergarten.
_KEY_ENDING = r"(?: ?(?:id|no|nr|num|number|code|key|name|label)|id[a-z]{1,2})?"


def _any_of(listed: str) -> str:
    return f"(?:{'|'.join(listed.split())})"


def _ending_in(listed: str) -> re.Pattern[str]:
    return re.compile(rf"(?:^| )(?:id)?(?P<noun>{_any_of(listed)}){_KEY_ENDING}$")


_HINTS: dict[UnitHint, re.Pattern[str]] = {
    "individual": _ending_in(_INDIVIDUALS),
    "group": _ending_in(_GROUPS),
    "place": _ending_in(_PLACES),
}
_BARE_KEY = re.compile("id|idno|idnum|ident|identifier|uid|nr|seqn|mrn|case ?id|obsno")
_CATEGORY = re.compile(rf"(?:^| ){_any_of(_CATEGORIES)}s?(?: |$)|type$|^age|^freq")
_OCCASION = re.compile(
    rf"(?:^| ){_any_of(_OCCASIONS)}s?(?: |$)|^age$|(time|year|month|day|date|visit)$"
    "|^(mnth|yrs|dow$)"
)
_PLURALS = {"child": "children", "person": "people", "mouse": "mice", "calf": "calves"}
_PLURALS |= {"sheep": "sheep", "fish": "fish"}
_SHORTENED = "subj sub subid usubjid pat pt pid ppt indiv hh hhid famid proband teilnehmer sujet"
_SHORTENED += " sujeto paciente distid sch vill fam prof"

_TIME_PARTS: dict[TimePart, str] = {
    "year": "(fiscal |calendar |survey )?(year|yr)|fy|jahr|année|annee|año|ano|anno|jaar",
    "quarter": "quarter|qtr|q|quartal|trimestre",
    "month": "month|mon|mo|mth|mnth|monat|mois|mes|mese|maand",
    "week": "week|wk|woche|semaine|semana",
    "day": "day|dy|tag|jour|día|dia",
    "hour": "hour|hr|stunde|heure|hora",
    "number": "(time|period|t|date|days|weeks|months|tick|minute|second|timestamp|zeit)"
    "( (index|step|point|no|number|s|sec|min|h))?|time ?(step|point)",
}

_DURATION = re.compile(
    "(log |ln )?"
    "(fu|[dfs]|surv|survival( in)?|follow ?up( in)?|event|failure|life|obs|observ(ed|ation)|os"
    "|pfs|dfs|rfs|efs|study)? ?(times?|duration|dur|days?|weeks?|months?|years|cycles)"
    "( (in )?(days|weeks|months|years))?|len(gth)?( of)? ?(fol|fu|follow ?up)"
    "|time (between|from) .* (last (observation|contact|follow ?up|visit)|death)( .*)?"
    "|t|tt[a-z]|(t|time)? ?stop|stop ?time|exit|tenure|spell|survival|surv|follow ?up|fu|os|pfs"
    "|dfs|rfs|lifespan"
    "|(time|days|weeks|months|years) (to|until|till|survived|observed|followed|in study)"
    "(?! (end|expir|renew|matur|deadline|next|go))( .*)?"
)
_TIMED = re.compile("(^| )(duration|hours|days|weeks|months|years|tenure)( |$)|time$|^time ")
_ENDING = re.compile(
    "((is|has|was|right|fu|follow ?up|vital|survival|surv|os|pfs|dfs|rfs|death|event) ?)?"
    "(event|cens(or(s|ed|ing)?)?|cnsr|delta|died|dead|death|deceased|fu?stat|fail(ed|ure)?"
    "|cens ?(dead|death)|relapsed?|recur(red|rence)?|churn(ed)?|uncensored|observed|alive)"
    "( ?(status|flag|indicator|ind))?"
    "|(fu|follow ?up|(.+ )?vital|survival|surv|os|pfs|dfs|rfs) ?stat(us)?"
)
_MAY_BE_ENDING = re.compile(
    "status|stat|state|outcome|survived|attrition|exited|left|cancel+ed|default(ed)?|arrest(ed)?"
    "|converted|recovered|discharged|dropout|progress(ed|ion)|ended|infected|tumou?r|active"
)
_WEIGHT = "(weights?|wts?|wgt|wght|gewicht|poids|peso)"
_SAMPLING_WEIGHT = re.compile(
    rf"(survey|sampling|svy|design|final|fin|fnl|probability|raking|raked|post ?strat\w*"
    rf"|expansion|calibrated|psp|llcp|per|hh|asec) ?{_WEIGHT}|(p|d|an) ?weight"
    r"|wt(int|mec|saf)( yr|prp)|wtss(all|nr|ps)?|wtfa|wtfinl|pondera(tion|dor)|expansion factor"
)
_MAY_BE_WEIGHT = re.compile(
    rf"((sample|samp|person|household|pop|population|case|respondent|base) ?)?{_WEIGHT}|w|pw"
)
_STRATA = re.compile("(sdmv|v|design |sampling |survey )?(stra|strat|strata|stratum)( id)?|ststr")
_SAMPLING_UNIT = re.compile("(sdmv|v|design |survey )?psu( id)?")


def unit_hint(name: str) -> UnitHint:
    """Whether a name is that of individuals, of their groups or places, or of a mere category.

    >>> [unit_hint(n) for n in ("PatientID", "school", "state", "g", "school_type", "n_school")]
    ['individual', 'group', 'place', 'none', 'category', 'category']
    """
    spoken = words_of(name)
    if _BARE_KEY.fullmatch(spoken):
        return "individual"
    for hint, pattern in _HINTS.items():
        if found := pattern.search(spoken):
            before = spoken[: found.start()]
            is_measure = _CATEGORY.search(before) or re.search(r"(^| )(per|of|in|at)$", before)
            return "category" if is_measure or is_occasion(before) else hint
    return "category" if _CATEGORY.search(spoken) else "none"


def is_key(name: str) -> bool:
    """Whether a name ends as that of a key does, as ``townid`` and ``store_no`` do."""
    spoken = words_of(name)
    found = filter(None, (pattern.search(spoken) for pattern in _HINTS.values()))
    rest = (own[0].replace(own["noun"], "", 1) for own in found)
    return bool(_BARE_KEY.fullmatch(spoken)) or any(re.search("id| n[or]$|code$", t) for t in rest)


def is_number_of(key: str, name: str) -> bool:
    """Whether one column is the number of what another names, as ``dnum`` is for ``dname``."""
    stem = re.sub(" ?name$", "", words_of(name))
    return bool(re.fullmatch(f"{re.escape(stem)} ?(id|no|nr|num|number)", words_of(key)))


def holds_units(name: str) -> bool:
    """Whether a column may name the centres or arms in which units are numbered afresh."""
    is_study = is_arm(name) or words_of(name) in ("cohort", "experiment")
    return is_study or unit_hint(name) in ("group", "place")


def is_arm(name: str) -> bool:
    """Whether it may name conditions, of which one subject can go through several."""
    return words_of(name) in ("group", "grp", "arm")


def is_grown_under(name: str, outer: str) -> bool:
    """Whether a unit is of a kind that gets one treatment for life, and ``outer`` names that."""
    is_given = re.fullmatch("trt|treat(ment)?|diet|variety|strain|species", words_of(outer))
    return bool(is_given) and units_called(name) in ("plants", "trees", "chicks", "fish")


def is_inborn(name: str) -> bool:
    """Whether a column is one that cannot change within a person."""
    return is_birth(name) or words_of(name) in ("sex", "gender", "male", "female", "race")


def has_two_meanings(name: str) -> bool:
    """Whether a unit's name may also head kinds of thing, as a school's subjects are."""
    return words_of(name) in (
        "subject",
        "unit",
        "family",
        "class",
        "plant",
        "animal",
        "tree",
        "fish",
        "pid",
    )


def is_qualified(name: str) -> bool:
    """Whether a name ends in a noun for individuals after other words, as ``critic_user`` does."""
    *before, last = words_of(name).split() or [""]
    return bool(before) and last in _INDIVIDUALS.split()


def units_called(name: str) -> str | None:
    """The plural of the noun in a unit's name, if it has one.

    >>> [units_called(name) for name in ("school_id", "Child", "company", "id")]
    ['schools', 'children', 'companies', None]
    """
    if is_sampling_unit(name):
        return "sampling units"
    found = (pattern.search(words_of(name)) for pattern in _HINTS.values())
    noun = next((match["noun"] for match in found if match), None)
    if noun is None or noun in _SHORTENED.split():
        return None
    regular = re.sub("(?<=[^aeiou])y$", "ie", noun) + ("es" if noun.endswith(("ch", "s")) else "s")
    return _PLURALS.get(noun, regular)


def is_occasion(name: str) -> bool:
    """Whether a column may say when, or on which of several occasions, a unit was measured."""
    return bool(_OCCASION.search(words_of(name)))


def time_part(name: str) -> TimePart | None:
    spoken = words_of(name)
    return next((part for part, form in _TIME_PARTS.items() if re.fullmatch(form, spoken)), None)


def is_birth(name: str) -> bool:
    return bool(re.search("birth|born|dob", words_of(name)))


def duration_hint(name: str) -> Literal["plain", "possible"] | None:
    """Whether a name says a time to an event, or only some length of time."""
    spoken = words_of(name)
    return "plain" if _DURATION.fullmatch(spoken) else "possible" if _TIMED.search(spoken) else None


def status_hint(name: str) -> Literal["plain", "possible"] | None:
    """Whether a name says how a time ended, or only may."""
    spoken = words_of(name)
    if _ENDING.fullmatch(spoken):
        return "plain"
    return "possible" if _MAY_BE_ENDING.fullmatch(spoken) or name in ("d", "D") else None


def timed_in(duration: str) -> str:
    """The name without its words for a length of time.

    >>> timed_in("days_to_relapse"), timed_in("timechd"), timed_in("os_months")
    ('relapse', 'chd', 'os')
    """
    span = "(time|days|weeks|months|years)"
    return re.sub(f"({span}|dur|duration)$|^({span}( ?to )?|t )", "", words_of(duration)).strip()


def is_status_of(duration: str, status: str) -> bool:
    """Whether two names share a stem, as those of one endpoint among several do.

    >>> is_status_of("os_months", "os_status"), is_status_of("rel", "rel.s")
    (True, True)
    >>> is_status_of("daysrelapse", "relapsestatus"), is_status_of("time2", "death2")
    (True, True)
    >>> is_status_of("dtime", "death"), is_status_of("rtime", "death")
    (True, False)
    """
    numbered = [re.fullmatch(r"(\D+?)[ _.]?(\d+)", name) for name in (duration, status)]
    if (first := numbered[0]) and (second := numbered[1]) and first[2] == second[2]:
        return duration_hint(first[1]) == "plain" and status_hint(second[1]) is not None
    stem = timed_in(duration)
    if len(stem) == 1 and words_of(status).startswith(stem) and status_hint(status) == "plain":
        return words_of(duration) == f"{stem}time"
    stem = re.escape(stem)
    ending = "(stat|status|event|cens|censor|censored|cnsr|ind)"
    forms = f"{stem}( ?{ending}| s)|({ending}|d) {stem}|cens{stem}"
    return bool(stem and re.fullmatch(forms, words_of(status)))


def weight_hint(name: str) -> Literal["plain", "possible"] | None:
    """Whether a name says a sampling weight, or may as well mean a mass."""
    spoken = words_of(name)
    if _SAMPLING_WEIGHT.fullmatch(spoken):
        return "plain"
    return "possible" if _MAY_BE_WEIGHT.fullmatch(spoken) else None


def is_strata(name: str) -> bool:
    return bool(_STRATA.fullmatch(words_of(name)))


def is_sampling_unit(name: str) -> bool:
    return bool(_SAMPLING_UNIT.fullmatch(words_of(name)))


def hints_at_a_role(name: str) -> bool:
    hints = (time_part, duration_hint, status_hint, weight_hint, is_strata, is_sampling_unit)
    return unit_hint(name) in ("individual", "group", "place") or any(hint(name) for hint in hints)
