"""From the events that a study needs to the subjects that it must follow."""

from dataclasses import replace
from math import ceil

from statwright.analysis.probability.plan_text import result_of
from statwright.analysis.probability.planning import StudyPlan
from statwright.analysis.probability.results import PowerResult
from statwright.core import words
from statwright.core.spelling import option


def with_subjects(plan: StudyPlan, ratio: float, event_share: float | None) -> PowerResult:
    """The plan's n counts events, and its groups and total count subjects, if those are known."""
    result, first, second = result_of(plan), None, None
    sentence = f"For the subjects that this takes, give {option('event_share')}."
    if event_share is not None:
        first, second = (
            ceil(plan.n / event_share * part / (1 + ratio) * (1 - 1e-12)) for part in (1, ratio)
        )
        groups = (
            f"{first:,} per group" if first == second else f"groups of {first:,} and {second:,}"
        )
        sentence = (
            f"If {words.percent(event_share, 4)} have the event during the study, that takes "
            f"{groups} ({first + second:,} in all)."
        )
    sizes = {
        "n_events": plan.n,
        "n_per_group": first if first == second else None,
        "n_second_group": second,
        "n_total": first and second and first + second,
    }
    conclusion = f"{result.conclusion} {sentence}"
    return replace(result, conclusion=conclusion, values={**result.values, **sizes})
