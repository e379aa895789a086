"""The Bayes factor for a point null, and how it reads."""

from math import exp, inf, log

from statwright.analysis.probability.belief import name_of
from statwright.analysis.probability.wording import possible, typed
from statwright.core import cells
from statwright.core.cells import Cell
from statwright.methods.addendum import Addendum
from statwright.numerics.distributions import special
from statwright.numerics.laws.continuous import Beta

# Jeffreys's grades of a Bayes factor, in Lee and Wagenmakers's words.
_GRADES = ((100, "extreme"), (30, "very strong"), (10, "strong"), (3, "moderate"), (0, "anecdotal"))
_NOTE = (
    "A Bayes factor depends on the prior, however much data there is. It is graded on Jeffreys's "
    "scale: moderate from 3, strong from 10, very strong from 30 and extreme from 100."
)


def against_null(prior: Beta, posterior: Beta, null: float) -> tuple[Addendum, dict[str, Cell]]:
    """What the counts say about a point null, against the alternative that the prior describes.

    The factor is Savage and Dickey's ratio of densities. Figures to display come second.
    """
    log_bf01 = float(posterior.log_density(null) - prior.log_density(null))
    chances = float(posterior.sf(null)), float(posterior.cdf(null))
    sides = special("expit", log_bf01), special("expit", -log_bf01)
    values = {
        "bf01": exp(log_bf01) if log_bf01 < 700 else inf,
        "bf10": exp(-log_bf01) if log_bf01 > -700 else inf,
        "log_bf10": -log_bf01,
        "probability_null": sides[0],
        "probability_above": chances[0],
        "probability_below": chances[1],
    }
    point = typed(null)
    shown = {
        f"posterior P(p > {point})": possible(*chances),
        f"Bayes factor for p = {point} (BF01)": _power_of_e(log_bf01),
        "Bayes factor against it (BF10)": _power_of_e(-log_bf01),
        f"P(p = {point}) from even prior odds": possible(*sides),
    }
    return Addendum([_sentence(log_bf01, point, prior)], values, notes=[_NOTE]), shown


def _sentence(log_bf01: float, null: str, prior: Beta) -> str:
    point, spread = f"if p = {null}", f"if p follows {name_of(prior)}"
    if abs(log_bf01) < 1e-9:
        return f"The data are as likely {point} as {spread}."
    likelier, other, side = (point, spread, "for") if log_bf01 > 0 else (spread, point, "against")
    grade = next(word for least, word in _GRADES if abs(log_bf01) >= log(least or 1))
    return (
        f"The data are {_power_of_e(abs(log_bf01), 3)} times as likely {likelier} as {other}: "
        f"{grade} evidence {side} p = {null}."
    )


def _power_of_e(power: float, digits: int = 4) -> Cell:
    if abs(power) < 700:
        return cells.number(exp(power), digits)
    return f"about 1e{power / log(10):+.0f}"
