"""A sounder p-value beside a test's usual one, where the usual curve is rough."""

from dataclasses import replace

from statwright.analysis.inference.records import Asked, Condition, Report, Statistic
from statwright.core import words


def second_opinion(report: Report, sounder: Statistic, name: str, how: str, asked: Asked) -> Report:
    """The test keeps its own p-value, as R gives it, but the conclusion follows the sounder one."""
    assert report.statistic is not None
    p = f"{words.p_clause(sounder.p_value)}, {sounder.source}"
    agrees = asked.rejects(sounder.p_value) == asked.rejects(report.statistic.p_value)
    condition = Condition(f"Some groups are small, but {how} agrees ({p}).", "met")
    if not agrees:
        text = (
            f"The groups are too small for this test's usual p-value, and {how} gives another "
            f"verdict ({p}). The conclusion goes by that."
        )
        condition = Condition(text, "unmet", "small_sample")
    return replace(
        report,
        overruling=None if agrees else sounder,
        conditions=[*report.conditions, condition],
        values={**report.values, name: sounder.p_value},
    )
