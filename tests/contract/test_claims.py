"""Each figure, name, direction and superlative in a conclusion agrees with the result itself."""

import re
from contextlib import suppress

import pytest

import statwright as sw
from contract import Case, cases, on
from contract.claims import NUMBER, faults, numbers_in, stance
from contract.studies import study
from contract.typed import TYPED

PLAIN, TURNED, TIED = map(sw.read, (study(1), study(1, turned=True), study(2, tied=True)))
FORMULAS = "y ~ h", "u ~ h", "y ~ g * h", "y ~ x + I(x**2)"
CASES = [*cases(), *(Case("regress", f, on(sw.regress, f, structure=False)) for f in FORMULAS)]


def checked(case, data):
    """The stored result, or None if the case names a label that this table lacks."""
    with suppress(sw.StatwrightError):
        result = case.run(data).to_dict()
        given = list(map(float, re.findall(rf"=({NUMBER})", case.name)))
        assert not faults(result, given), result["conclusion"]
        return result


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_a_conclusion_agrees_with_its_own_result(case):
    """One that takes a side or picks a winner is tried on a second table, and then turned round."""
    tied = checked(case, TIED)
    if tied and not (stance(tied) or re.search(r"[a-z]est\b|runs from", tied["conclusion"])):
        return
    plain = checked(case, PLAIN)
    assert plain or tied or case.run(PLAIN, structure=False)
    estimate = plain and plain["values"].get("estimate")
    if estimate and stance(plain) and (turned := checked(case, TURNED)):
        is_negated = turned["values"]["estimate"] == pytest.approx(-estimate)
        assert not is_negated or stance(turned) != stance(plain)


@pytest.mark.parametrize("case", [c for c in TYPED if c.sound], ids=lambda case: case.name)
def test_so_does_one_from_typed_figures(case):
    result = case.run().to_dict()
    given = numbers_in(case.sound)
    assert not faults(result, given), result["conclusion"]


@pytest.mark.parametrize(
    ("true", "false", "fault"),
    [
        ("3.1 higher", "3.1 lower", "is not lower than"),
        ("3.1 higher", "3.6 higher", "3.6 is not held"),
        ("than for r", "than for q", "not the widest gap"),
        ("to 4.7", "to 12.1", "no row has the interval"),
        ("p < 0.001", "p = 0.31", "p = 0.31 is not held"),
        ("95% CI", "90% CI", "90% CI is not held"),
        ("levels of h", "levels of rowan", "rowan is in no table"),
    ],
)
def test_a_false_sentence_is_caught(true, false, fault):
    result = sw.test.anova(PLAIN, "x", by="h", structure=False).to_dict()
    assert true in result["conclusion"]
    result["conclusion"] = result["conclusion"].replace(true, false)
    assert fault in " ".join(faults(result))
