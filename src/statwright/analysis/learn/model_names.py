"""What models are called in a sentence."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from statwright.analysis.learn.learners import LEARNERS
from statwright.analysis.learn.learning import Learned
from statwright.core import words


def setting_of(name: str, value: float, given: Mapping[str, Any]) -> str:
    """A learner's tuned setting, and any others that the user chose."""
    learner = LEARNERS[name]
    parts = [f"{learner.parameter} = {value:g}"] if learner.parameter else []
    for other in (other for other in learner.others if other in given and other != "kernel"):
        values = given[other] if isinstance(given[other], tuple) else (given[other],)
        values = values if other == "hidden" else (max(values),)
        parts.append(f"{other.replace('_', ' ')} = {' and '.join(f'{v:g}' for v in values)}")
    return ", ".join(parts)


def title_of(name: str, given: Mapping[str, Any]) -> str:
    if name == "svm" and given.get("kernel") == "linear":
        return "a linear support vector machine"
    return "a consensus" if name == "consensus" else LEARNERS[name].title


def kept_model(learned: Learned, *, tuned: bool = False) -> str:
    """The one that was chosen on all the rows."""
    given = learned.request.given
    titles = [
        title_of(name, given) + f" ({text})" * bool(tuned and text)
        for name, value in learned.choice.chosen.settings.items()
        for text in [setting_of(name, value, given)]
    ]
    return f"a consensus of {words.listing(titles)}" if titles[1:] else titles[0]


def tested_models(learned: Learned) -> dict[str, int]:
    """Those that earned the scores, each with the number of tests for which it was chosen."""
    return dict(Counter(fold.name for fold in learned.validation.folds).most_common())
