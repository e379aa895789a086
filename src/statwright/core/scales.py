"""The answer scales of questionnaires, and other words that people put in one order."""

import re
from collections.abc import Sequence
from functools import lru_cache

from statwright.core.frozen import frozen
from statwright.core.words import words_of

_MOST_POINTS = 15
_NO_ANSWER = re.compile(
    r"(i )?(don ?t|do not) know.*|not sure|unsure|no (opinion|answer|response)|can ?t (say|choose)"
    r"|(i )?(prefer|(would )?rather) not.*|not applicable|does not apply|n a|dk|refused|declined.*"
    r"|other|unknown|missing|skipped"
)
# Each of these runs from low to high. The words between two commas are one point.
_FREQUENCIES = (
    "never|none of the time, almost never|hardly ever|very rarely|very seldom,"
    "rarely|seldom|infrequently|not often|a little of the time, occasionally|once in a while,"
    "sometimes|some of the time, (about )?half (of )?the time, fairly often|quite often,"
    "often|frequently|regularly, very often|very frequently, usually|mostly|most (of )?(the )?time,"
    "(almost|nearly) always, always|all (of )?the time",
    "never, rarely|less often|less than once a year, yearly|annually|once a year,"
    "(a few|several) times a year|quarterly, less than (monthly|once a month),"
    "monthly|once a month|every month, (a few|several) times a month|once or twice a month,"
    "less than (weekly|once a week), weekly|once a week|every week,"
    "(a few|several) times a week|once or twice a week, (almost|nearly) (daily|every day)"
    "|most days, daily|once a day|every day, (a few|several) times a day",
    "not at all, several days, more than half the days, nearly every day",
    "nie(mals)?, sehr selten, selten, gelegentlich, manchmal, oft|häufig, sehr (oft|häufig),"
    "meistens, immer",
    "jamais, rarement, parfois|quelquefois, souvent, très souvent, toujours",
    "nunca, casi nunca, rara(mente| vez), a veces|algunas veces, a menudo|frecuentemente,"
    "casi siempre, siempre",
)
_AGREEMENTS = (
    "(stimme|trifft) (überhaupt|gar) nicht zu, (stimme|trifft) nicht zu,"
    "(stimme|trifft) eher nicht zu, teils teils|weder noch|neutral, (stimme|trifft) eher zu,"
    "(stimme|trifft) zu, (stimme|trifft) (voll|völlig|voll und ganz) zu",
    "pas du tout d accord, pas d accord, plutôt pas d accord, ni .* ni .*|neutre,"
    "plutôt d accord, d accord, tout à fait d accord",
    "(totalmente|muy) en desacuerdo, en desacuerdo, ni .* ni .*|neutral, de acuerdo,"
    "(totalmente|muy) de acuerdo",
)
_OTHER_ORDERS = (
    "terrible|very (poor|bad), poor|bad, below average, fair|average|ok(ay)?|neutral|neither .*,"
    "above average, good, very good, excellent",
    "none, very low, low, (fairly|somewhat) low,"
    "med(ium)?|mid(dle)?|moderate|intermediate|normal|average,"
    "(fairly|somewhat) high, high, very high",
    "none|absent|normal, minimal, mild|slight|light|minor, moderate, severe|heavy|major,"
    "very severe|critical|extreme",
    "xxs, xs|(extra|x) small, s|small, m|medium|midsize, l|large, xl|(extra|x) large, xxl, xxxl",
    "first, second, third, fourth, fifth, sixth, seventh, eighth, ninth, tenth",
    "i, ii, iii, iv, v, vi, vii, viii, ix, x, xi, xii",
    "before|pre|baseline, during|mid, after|post, follow ?up",
    "morning, noon|midday, afternoon, evening, night",
    "beginner|novice, intermediate, advanced, expert",
)
# How strongly each of these words qualifies another, as in "somewhat likely".
_DEGREES = {
    "not at all": -9,
    "not": -6,
    "not very|not too|not so|not really|very little": -3,
    "slightly|a little|a little bit|a bit|mildly": 1,
    "somewhat|tend to|rather|partly": 2,
    "moderately|fairly|a moderate amount": 3,
    "mostly|quite|quite a bit": 4,
    "": 4,
    "very|strongly|highly|much|very much|a lot": 5,
    "very strongly|extremely|completely|totally|entirely|definitely|a great deal": 6,
}
_DEGREE_OF = {word: degree for some, degree in _DEGREES.items() for word in some.split("|")}
_DEGREE = "|".join(sorted(filter(None, _DEGREE_OF), key=len, reverse=True))
_GRADED = re.compile(rf"(?:({_DEGREE})\b ?)?(\w*?)(?: ({_DEGREE}))?")
_MIDDLE = re.compile(r"neutral|undecided|uncertain|neither( .*)?|(about )?the same|no change")
_OPPOSITES = {"oppose": "support", "difficult": "easy", "worse": "better", "false": "true"}
_OPPOSITES |= {"negative": "positive", "bad": "good"}
_JUDGMENTS = re.compile("agree|satisfied|likely|important")


@frozen
class AnswerScale:
    """Where each label lies on the scale ``name``. A ``rating`` is a questionnaire's scale.

    Labels such as "Don't know" lie nowhere, and are not among the ``ranks``.
    """

    name: str
    ranks: dict[str, int]
    rating: bool


def scale_of(labels: Sequence[str]) -> AnswerScale | None:
    """The scale on which each of these labels is a point of its own, or else is no answer."""
    if len(labels) > _MOST_POINTS:
        return None
    points = {label: text for label in labels if not _NO_ANSWER.fullmatch(text := words_of(label))}
    if not points or not all(points.values()):
        return None
    for name in (*_FREQUENCIES, *_AGREEMENTS, *_OTHER_ORDERS):
        found = map(_pattern(name).fullmatch, points.values())
        if ranks := _apart(points, [int(str(match.lastgroup)[1:]) for match in found if match]):
            return AnswerScale(name, ranks, name not in _OTHER_ORDERS)
    return _graded(points)


@lru_cache
def _pattern(points: str) -> re.Pattern[str]:
    each = (f"(?P<p{rank}>{point.strip()})" for rank, point in enumerate(points.split(",")))
    return re.compile("|".join(each))


def _apart(labels: dict[str, str], ranks: list[int]) -> dict[str, int]:
    return dict(zip(labels, ranks, strict=True)) if len(set(ranks)) == len(labels) else {}


def _graded(points: dict[str, str]) -> AnswerScale | None:
    """One word and its opposite, in degrees: from "Very unlikely" or "Not at all likely" up."""
    parts = {t: _GRADED.fullmatch(t) for t in points.values() if not _MIDDLE.fullmatch(t)}
    graded = {text: (m[2], _DEGREE_OF[m[1] or m[3] or ""]) for text, m in parts.items() if m}
    if len(graded) < len(parts):
        return None
    words = {word for word, _ in graded.values()} - {""}
    good = {word: _opposite(word, words) or word for word in words}
    if len(names := set(good.values())) > 1:
        return None
    name = min(names, default="")
    # Insured and uninsured are only two groups, and beside "Very" any word would pass for a degree.
    degrees = {degree for word, degree in graded.values() if word or not name}
    if degrees <= {_DEGREE_OF[""], _DEGREE_OF["not"]} and not _JUDGMENTS.fullmatch(name):
        return None
    ranks = {text: d if good.get(word, "") == word else -d for text, (word, d) in graded.items()}
    found = _apart(points, [ranks.get(text, 0) for text in points.values()])
    return AnswerScale(name, found, rating=True) if found else None


def _opposite(word: str, others: set[str]) -> str | None:
    """The word that this one denies."""
    denied = re.sub("^(un|dis|in|im|ir)", "", word)
    known = denied != word and (denied in others or _JUDGMENTS.fullmatch(denied))
    return denied if known else _OPPOSITES.get(word)
