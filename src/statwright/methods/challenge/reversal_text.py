"""What holding columns fixed did to a claim, in words."""

from collections.abc import Sequence
from dataclasses import replace
from math import floor, inf, log10

from statwright.core import words
from statwright.core.codes import Code
from statwright.core.findings import Finding, Severity
from statwright.core.frozen import frozen
from statwright.methods.challenge import reversal_charts, rivals
from statwright.methods.challenge.claim import Claim, TrialCases
from statwright.methods.challenge.reversals import LEFT, Fate, HeldFixed, Reversal
from statwright.methods.challenge.trial import Objection

_FATES = {"reverses": "reverses", "vanishes": "all but vanishes", "masked": "is clear only"}
_CODES: dict[Fate, tuple[Code, Severity]] = {
    "reverses": ("simpson", "caution"),
    "vanishes": ("simpson", "caution"),
    "masked": ("masked", "caution"),
    "weakens": ("weakened", "caution"),
    "open": ("second_outcome", "note"),
}
# A size within this of the first is much the same.
_SAME = 0.05
NONE_TO_HOLD = "No other column could be held fixed."


@frozen
class Phrases:
    """How a claim and its figures read. The ``measure`` is what they are of, or in ``brief``.

    ``null`` is the figure of no association, and ``scope`` says which rows were used if not all.
    """

    subject: str
    measure: str
    brief: str
    columns: tuple[str, ...]
    x: str
    y: str
    unit: str = ""
    is_correlation: bool = False
    null: float = 0.0
    level: float = 0.95
    scope: str = ""

    @classmethod
    def of(cls, claim: Claim) -> "Phrases":
        x, y = claim.x, claim.y
        brief = " minus ".join(x.names) if len(x.names) == 2 else "the slope"
        unit = " points" if y.names else " percentile points" * (claim.scale == "ranks")
        if claim.is_correlation:
            brief, unit = f"the {'rank ' * (claim.scale == 'ranks')}correlation", ""
        elif _are_codes(x.names):
            brief = "the gap"
        told = subject(claim), measure(claim), brief, claim.subjects
        return cls(*told, x.label, y.label, unit, claim.is_correlation)

    def among(self, cases: TrialCases, found: Reversal) -> "Phrases":
        """With the scope of these figures."""
        n, whole = found.pooled.n, cases.rows_of(found.claim).counts.sum()
        return replace(self, scope=scope(cases, n, whole, len(found.strata.names)))

    def figures(self, held: HeldFixed) -> tuple[str, str]:
        """The first figure, and the second with its interval."""
        values, (low, high) = (held.overall, held.within, *held.interval), held.interval
        # A figure near 0 gets no more decimals than the first, or than its interval needs.
        finest = min(abs(held.overall) / 100 or inf, (high - low) / 10 or inf)
        decimals = max(-floor(log10(finest)), 0) if finest < inf else 15
        overall, within, least, most = (
            words.correlation(value)
            if self.is_correlation
            else words.number(round(value, decimals), 3, spread=high - low)
            for value in values
        )
        return overall + self.unit, f"{within} ({words.confidence(self.level)} {least} to {most})"

    def change(self, held: HeldFixed) -> str:
        overall, within = self.figures(held)
        return f"{self.brief} goes from {overall} to {within}{self.scope}"


def scope(cases: TrialCases, n: float, n_analysed: float, n_columns: int) -> str:
    """Which rows are behind some figures, if they are not those of the analysis."""
    if cases.is_sample:
        return f", in a sample of {n:,.0f} rows"
    having = words.agree(n_columns, "it", "them")
    return f", in the {n:,.0f} rows that have {having}" if n < n_analysed else ""


def _are_codes(names: Sequence[str]) -> bool:
    return len(names) == 2 and (max(map(len, names)) < 4 or names[0] == "false")


def subject(claim: Claim) -> str:
    x, y = claim.x, claim.y
    if len(x.names) == 2:
        coded = f" ({x.label})" * _are_codes(x.names)
        return f"gap in {y.label} between {x.names[0]} and {x.names[1]}{coded}"
    return f"link between {x.label} and {y.label}"


def noun(cases: TrialCases, claim: Claim) -> str:
    """The estimate in a few words, after a sentence that has said what it is of."""
    x = claim.x
    if not x.names:
        return f"the link with {x.label}"
    is_among_many = len(cases.table.column(x.label).levels) > 2
    coded = f" ({x.label})" * _are_codes(x.names)
    return f"the gap between {words.listing(x.names)}{coded}" if is_among_many else "the gap"


def measure(claim: Claim, the: str = "the") -> str:
    """What the figures are of. A group's label may come first, and keeps its case."""
    x, y = claim.x, claim.y
    if claim.is_correlation:
        kind = "rank correlation" if claim.scale == "ranks" else "correlation"
        return f"{the} {kind}" + (f" with {y.label} = {y.names[0]}" if y.names else "")
    ranked = claim.scale == "ranks"
    outcome = f"mean {'percentile of ' * ranked}{y.label}"
    outcome = f"the share with {y.label} = {y.names[0]}" if y.names else outcome
    if len(x.names) == 2:
        return f"{x.names[0]} minus {x.names[1]} in {outcome}"
    return f"{the} change in {outcome} for each unit of {x.label}"


def clause(held: HeldFixed, null: float = 0.0) -> str:
    fate = _FATES.get(held.fate) or _lessened(held, null)
    if held.fate == "vanishes" and (held.within - null) / (held.overall - null or 1) < -LEFT:
        fate = "vanishes"
    return f"{fate} {once_held(held)}"


def once_held(held: HeldFixed) -> str:
    label = f"the value {held.label}" if (held.label or "").isdecimal() else held.label
    scope = "" if label is None else f", at least for {label}"
    are = "are held fixed together" if held.beside else "is held fixed"
    return f"once {words.listing(held.columns, most=4)} {are}{scope}"


def _lessened(held: HeldFixed, null: float) -> str:
    if held.interval[0] <= null <= held.interval[1]:
        return "is no longer clear"
    turns = (held.overall > null) != (held.within > null)
    return "changes sign" if turns else "loses over half its size"


def objection(
    cases: TrialCases, reversals: Sequence[Reversal], *, private: bool = False
) -> Objection:
    """The first is told in full. A ``private`` chart shows no single row."""
    found, held = reversals[0], HeldFixed.of(cases, reversals)
    phrases, strata = Phrases.of(found.claim).among(cases, found), found.strata
    parts = "" if not strata.has_groups else "groups" if strata.trends is None else "bins"
    chart = reversal_charts.chart(
        cases, found, phrases.subject, measure(found.claim, "The"), private=private
    )
    return replace(worded(held, phrases, possible_outcomes(cases, found), parts), charts=(chart,))


def possible_outcomes(cases: TrialCases, found: Reversal) -> list[str]:
    """Those of the columns held that may be outcomes too. Such a one lies closer to y than to x."""
    names, pooled, within = found.strata.names, found.pooled, found.within
    measured = [name for name in names if rivals.is_measurement(cases, name)]
    if found.fate == "open":
        alike = [name for name in names if rivals.is_like_the_outcome(cases, found.claim, name)]
        return alike or measured or list(names)
    if len(names) > 1:
        return [
            name for name in measured if rivals.are_counts(cases, name, found.claim.subjects[0])
        ]
    is_closer = within.y_squares / pooled.y_squares < within.x_squares / pooled.x_squares
    return measured if is_closer and found.claim.x.names and not found.is_opposite else []


def worded(
    held: HeldFixed, phrases: Phrases, outcomes: Sequence[str] = (), parts: str = ""
) -> Objection:
    """Some of its columns may be ``outcomes`` too. A lone column may have ``parts``."""
    names, x = words.listing(held.columns, most=4), phrases.x
    overall, within = phrases.figures(held)
    way = f"within {parts} of {names}" if parts else f"with {names} held fixed"
    figures = f"{phrases.measure} is {overall} overall, but {within} {way}{phrases.scope}"
    comes, follows = ("come", "they follow") if held.beside else ("comes", "it follows")
    advice = (
        f"The data cannot tell a confounder from a mediator. If {names} {comes} before {x}, go by "
        f"the second figure; if {follows} from {x} or {phrases.y}, go by the overall one."
    )
    others = words.listing(outcomes, most=3)
    outcome = words.agree(len(outcomes), "a second outcome", "further outcomes")
    if held.fate == "open":
        doubt = f"{others} may be {outcome}"
        sentence = (
            f"With {names} held fixed, {phrases.change(held)}. Whether that counts against the "
            f"result is an open question, since {doubt} rather than a cause."
        )
        message = f"It is an open question whether to hold {names} fixed, since {doubt}: {figures}."
    else:
        phrases = replace(phrases, brief="it") if phrases.brief == "the gap" else phrases
        fate = f"{phrases.subject} {clause(held, phrases.null)}"
        sentence, message = f"But the {fate}: {phrases.change(held)}.", f"The {fate}: {figures}."
        if outcomes:
            follow = words.agree(len(outcomes), "follows", "follow")
            sentence += f" That would mean little if {others} {follow} from {x}, as {outcome}."
    if held.also:
        does = "also undoes it" if held.fate in _FATES else "does much the same"
        message += f" Holding {words.listing(held.also, last='or')} fixed {does}."
    columns = (*phrases.columns, *held.columns, *held.also)
    return Objection(
        sentence, Finding(*_CODES[held.fate], f"{message} {advice}", columns, evidence=held)
    )


@frozen
class Remainder:
    """The ``share`` of an estimate that is left with all other columns held fixed."""

    held: HeldFixed
    share: float
    is_clear: bool


def remainder(left: Remainder, phrases: Phrases, estimate: str, *, also: bool) -> str:
    """A model ``also`` holds columns of its own."""
    names, share = words.listing(left.held.columns, most=3), left.share
    opening = f"With {names} {'also ' * also}held fixed"
    if share < 0.5:
        return f"{opening}, {phrases.change(left.held)}, a change that chance could make."
    if phrases.is_correlation:
        size = f"{phrases.brief} is {words.correlation(left.held.within)}"
    elif abs(share - 1) < _SAME:
        size = f"{estimate} stays about the same"
    elif share < 1:
        size = f"{words.percent(share, 0)} of {estimate} is left"
    else:
        size = f"{estimate} is {words.number(share, 2)} times as large"
    return f"{opening}, {size}{'' if left.is_clear else ', and it is no longer clear'}."
