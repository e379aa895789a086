import pytest

from agreement import differences, families

FAMILIES = list(families())
CHECKS = [(check, answers) for module, answers in FAMILIES for check in module.CHECKS]


@pytest.mark.parametrize(("check", "answers"), CHECKS, ids=[check.name for check, _ in CHECKS])
def test_agrees_with_r(check, answers):
    found = differences(check, answers)
    assert found
    assert {path: size for path, size in found.items() if not size <= check.tolerance} == {}


def test_every_answer_from_r_is_checked():
    for module, answers in FAMILIES:
        assert sorted(check.name for check in module.CHECKS) == sorted(answers)
