"""What the value labels and missing codes of SPSS, Stata and SAS make of a column."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import polars as pl

from statwright.core import words

Labels = Mapping[Any, str]
_NO_ANSWER = re.compile(
    r"\b(do(es)? ?n[o'’]?t (know|remember|recall)|can(no|['’])?t (say|choose|tell|remember)"
    r"|refus(ed|al|es?)|declined? to|prefer(s|red)? not|skip(ped)?|inapplicable|wild code"
    r"|no (answer|reply|data|information)|non-? ?response|dk|n/a|niu|iap"
    r"|not (applicable|asked|answered|ascertained|available|stated|reported|recorded|known"
    r"|in universe|specified|determined|interviewed|collected)"
    r"|wei(ß|ss) nicht|keine angabe|verweigert|ne sait pas|sans réponse|weet niet"
    r"|no (sabe|contesta|responde|aplica)|ns/n[cr]|non sa|não (sabe|respondeu))\b"
    r"|^[\W\d]*(na|blank|declined|invalid|unknown|missing( data| value)?)\W*$",
    re.IGNORECASE,
)
# These are points of a scale if their code lies among the others.
_PERHAPS = re.compile(r"not sure|unsure|no (response|opinion)|not apply|missing|unknown", re.I)
# A label such as "99 or older" names a quantity, whatever its code.
_QUANTITY = re.compile(r"[+<>]|\b(more|less|older|over|above|under|top|high|max|mehr|plus)", re.I)
_USUAL_CODE = re.compile(r"9+[5-9]|77+|88+|-[1-9]|-9+\d|-77+|-88+")


def present_in(values: pl.Series) -> list[Any]:
    return [code for code in values.drop_nulls().unique().sort() if code != ""]


def non_answers(present: Sequence[Any], labels: Labels) -> list[Any]:
    """The labelled codes that are no answer: by their label, or as usual codes that lie apart."""
    said = {code for code, label in labels.items() if _NO_ANSWER.search(label)}
    suspects = {
        code
        for code, label in labels.items()
        if _PERHAPS.search(label)
        or (_USUAL_CODE.fullmatch(words.label_of(code)) and not _QUANTITY.search(label))
    }
    rest = {*present, *labels} - said - suspects
    if not rest or isinstance(min(rest), str):
        return sorted(said)
    low, high = min(rest), max(rest)
    # The ends of a scale from -3 to 3 are both labelled.
    balanced = high in labels and -high in labels
    apart = {
        c for c in suspects if c > high + 1 or (c < 0 <= low and not (balanced and c >= -high))
    }
    return sorted(said | apart)


def are_levels(present: Sequence[Any], labels: Labels, measure: str | None) -> bool:
    """Whether the labels name these answers, and do not only mark a few points of a scale."""
    known = sum(code in labels for code in present)
    return 2 * known > len(present) and (measure != "scale" or known == len(present))


def labelled(values: pl.Series, codes: Sequence[Any], labels: Labels) -> pl.Series:
    """The values as levels, in the order of these codes."""
    texts = {code: labels.get(code) or words.label_of(code) for code in codes}
    uses = Counter(texts.values())
    levels = {c: t if uses[t] == 1 else f"{t} ({words.label_of(c)})" for c, t in texts.items()}
    present, dtype = present_in(values), pl.Enum(list(levels.values()))
    return values.replace_strict(
        present, [levels[c] for c in present], default=None, return_dtype=dtype
    )
