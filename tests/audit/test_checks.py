from datetime import date

import pytest
from helpers import codes

import statwright as sw

VISITS = (
    "patient,day,age,sex,paid,due\n"
    "1,2024-01-05,34,F,10,10\n"
    "2,2024-02-29,151,M,0,0\n"
    "2,2024-03-01,,X,5,20\n"
    "3,2024-03-01,-2,,30,20\n"
)


def failing(path, **checks):
    return [list(check["rows"]) for check in sw.audit(path, **checks).tables["checks"]]


@pytest.mark.parametrize(
    ("checks", "flags", "rows"),
    [
        ({"range": {"age": (0, 120)}}, "--range age=0,120", [[2, 4]]),
        ({"range": {"age": (-2, None)}}, "--range age=-2,", [[]]),
        ({"range": {"day": (None, date(2024, 2, 29))}}, "--range day=,2024-02-29", [[3, 4]]),
        ({"allowed": {"sex": ["F", "M"]}}, "--allowed sex=F,M", [[3]]),
        ({"allowed": {"due": [0, 10.0]}}, "--allowed due=0,10.0", [[3, 4]]),
        ({"unique": "patient"}, "--unique patient", [[3]]),
        ({"unique": ["patient", "day"]}, "--unique patient,day", [[]]),
        ({"unique": [["patient"], ["day"]]}, "--unique 'patient;day'", [[3], [4]]),
        ({"require": "paid / due <= 1"}, "--require 'paid / due <= 1'", [[2, 4]]),
        (
            {"require": ["age is not null", "sex in ('F', ';')"]},
            """--require "age is not null; sex in ('F', ';')" """,
            [[3], [2, 3]],
        ),
    ],
)
def test_checks_find_their_rows_from_python_and_the_command(command, write, checks, flags, rows):
    assert failing(write(VISITS), **checks) == rows
    found = command(f"audit t.csv {flags} --json").json["tables"]["checks"]
    assert [check["rows"] for check in found] == rows
    assert command(f"audit t.csv {flags} --fail-on problem").status == int(any(rows))


def test_require_may_be_given_more_than_once(command, write):
    write(VISITS)
    assert (
        command("audit t.csv --require 'age > 0' --require 'due > 0' --json").json["values"][
            "n_checks_failed"
        ]
        == 2
    )


def test_a_failed_check_leads_with_its_values_and_counts_what_it_could_not_check(write):
    result = sw.audit(write(VISITS), range={"age": (0, 120)})
    first, (check,) = result.findings[0], result.tables["checks"]
    assert (first.code, first.severity, first.rows) == ("check_failed", "problem", (2, 4))
    assert "row 2 has 151" in first.message
    assert (check["n"], check["n_failed"], check["n_dropped"]) == (3, 2, 1)


@pytest.mark.parametrize("name", ["^a$", "*", "_0", "it's 1"])
def test_any_column_name_can_be_checked(name):
    data = {name: [*range(1, 12), 900, 900], "id": [*range(12), 11], "n": [2] * 13}
    checks = {"range": {name: (0, 20)}, "allowed": {name: range(12)}, "unique": name}
    found = failing(data, **checks, require=f'"{name}" + 1 < 20')
    assert found == [[12, 13], [12, 13], [13], [12, 13]]
    assert sw.outliers(data, name, log=True).n_outliers == 2
    assert sw.describe({name: [0, 1, 2], "freq": [5, 3, 1]}).n_rows == 9


def test_a_last_day_lasts_until_midnight(write):
    path = write("at,x\n2024-01-31 23:59:00,1\n2024-02-01 00:00:00,2\n")
    assert failing(path, range={"at": ("2024-01-01", "2024-01-31")}) == [[2]]


def test_an_ordinal_ranges_by_its_levels():
    table = sw.read({"size": list("SMLS")}, types={"size": "ordinal"}, order={"size": list("SML")})
    assert failing(table, range={"size": ("S", "M")}) == [[3]]


def test_checks_on_a_table_of_counts(write):
    path = write("arm,cured,n\na,yes,0\na,no,10\nb,yes,20\nb,no,25\n")
    (check,) = sw.audit(path, allowed={"arm": ["a"]}).tables["checks"]
    assert (check["n_failed"], check["rows"]) == (45, (3, 4))
    assert failing(path, require="n > 0") == [[1]]
    assert "check_failed" not in codes(sw.audit(path, unique=["arm", "cured"]))


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--range age=0", "two ends"),
        ("--range age=,", "two ends"),
        ("--range age=120,0", "lower end first"),
        ("--range age=0,old", "needs a number"),
        ("--range day=0,5", "needs a date"),
        ("--range sex=0,5", "--allowed"),
        ("--allowed aeg=1", 'Did you mean "age"'),
        ("--unique patent", 'Did you mean "patient"'),
        ("--require 'age + 1'", "true or false"),
        ("--require \"'age' > 'a'\"", "names no column"),
    ],
)
def test_a_mistaken_check_is_refused(command, write, flags, cause):
    write(VISITS)
    ran = command(f"audit t.csv {flags}")
    assert ran.status == 2
    assert cause in ran.err
