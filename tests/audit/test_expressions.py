from datetime import date, datetime
from fractions import Fraction

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import statwright as sw
from statwright.table.expressions import SqlExpression

TABLE = sw.read(
    pl.DataFrame(
        {
            "a": [1, 3, None],
            "b": [2, 0, 4],
            "big": [2**40, 2**62, 1],
            "x y": [0.1, 2.8, 1e308],
            "*": [5, 6, 7],
            "^a$": [8, 9, 10],
            "site": ["it's", "B", "B"],
            "size": ["S", "L", "M"],
            "day": [date(2024, 1, 1), date(2024, 3, 1), None],
            "at": [datetime(2024, 1, 1, 12), datetime(2024, 2, 1), None],
        }
    ),
    types={"size": "ordinal"},
    order={"size": ["S", "M", "L"]},
)


def evaluated(text, table=TABLE):
    return SqlExpression.parse(text, table.columns).evaluate(table.to_polars())


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("1 / 2", [0.5] * 3),
        ("a / b", [0.5, None, None]),
        ("-b + 2 * -3 - -1", [-7, -5, -9]),
        ("(b + 1) * 2 / 4", [1.5, 0.5, 2.5]),
        ("7 // b + 7 % b + mod(-7, b)", [3, None, 1]),
        ("big * big", [2.0**80, None, 1]),
        ("pow(b, 64)", [2.0**64, 0, 2.0**128]),
        ('"x y" + 0.2 = 0.3', [True, False, False]),
        ('"x y" - 2.7 = 0.1', [False, True, False]),
        ('"x y" % 0.1 = 0 and b < 4', [True, True, False]),
        ('"*" + `^a$`', [13, 15, 17]),
        ("B in (-1, 0, 2)", [True, True, False]),
        ("b not in (a + 1, 9)", [False, True, None]),
        ("b between 1 - 1 and 1 + 1", [True, True, False]),
        ("site = 'it''s' or site like 'C%'", [True, False, False]),
        ("lower(site) || '!' = 'b!'", [False, True, True]),
        ("size > 'S'", [False, True, True]),
        ("size < 'L'", [True, False, True]),
        ("day >= '2024-02-01'", [False, True, None]),
        ("at > '2024-01-15'", [False, True, None]),
        ("day - date '2023-12-31'", [1, 61, None]),
        ("at - day", [0.5, -29, None]),
        ("day + interval '1 day' = '2024-01-02'", [True, False, None]),
        ("extract(month from day) * 2", [2, 6, None]),
        ("cast(b as text)", ["2", "0", "4"]),
        ("case when b = 0 then 0 else a / b end + 1", [1.5, 1, None]),
        ("coalesce(a, 0) + round(b / 3, 1)", [1.7, 3, 1.3]),
        ("a is not null and not (b > 1)", [False, True, False]),
        ("a is distinct from 1", [False, True, True]),
        ("(b > 1) + (b > 3)", [1, 0, 2]),
    ],
)
def test_values_by_hand(text, wanted):
    assert evaluated(text).values.to_list() == wanted


@pytest.mark.parametrize(
    ("text", "undefined"),
    [
        ("a / b > 0", [False, True, False]),
        ("1 / (a / b) = 0", [False, True, False]),
        ("ln(b) < 5", [False, True, False]),
        ("sqrt(b - 1) >= 0", [False, True, False]),
        ('"x y" * 10 > 0', [False, False, True]),
        ("b = 0 or a / b > 0", [False, False, False]),
    ],
)
def test_arithmetic_with_no_answer_is_marked_unless_it_is_guarded(text, undefined):
    assert evaluated(text).undefined.tolist() == undefined


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a in (select a from read_csv('t.csv'))", "no subquery"),
        ("read_csv('t.csv')", "not a function of one row"),
        ("a > avg(a)", "not a function of one row"),
        ("a > 1; b > 1", "stops making sense"),
        ("a > 1 -- why", "stops making sense"),
        ("sight = 'B'", 'Did you mean "site"'),
        ("site = 'B", "not closed"),
        ("(a > 1", "is missing"),
        ("a > 1)", "Cannot use"),
        ("a > 1 b", "Cannot use"),
        ("a b", "Cannot use"),
        ("a * > 2", "a value on each side"),
        ("*", "Cannot use"),
        ("site + 1", "a number on each side"),
        ("site > 1", "Cannot use"),
        (" ", "empty"),
        ("(" * 50 + "a" + ")" * 50, "deep"),
    ],
)
def test_refusals_name_the_cause(text, cause):
    with pytest.raises(sw.StatwrightError, match=cause):
        evaluated(text)


@given(st.lists(st.tuples(*[st.integers(-(10**7), 10**7)] * 2), min_size=1, max_size=20))
def test_sums_of_cents_equal_their_written_totals(pairs):
    cents = {"p": [p for p, _ in pairs], "q": [q for _, q in pairs], "t": list(map(sum, pairs))}
    table = sw.read({k: [float(Fraction(c, 100)) for c in v] for k, v in cents.items()})
    assert evaluated("p + q = t and t - p = q", table).values.all()
    assert not evaluated("p + q = t + 0.01", table).values.any()
