"""A table written in any mix of the usual forms reads back equal, or says why it cannot."""

import csv
import gzip
import io
import json
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from html import escape

import xlsxwriter
from hypothesis import event, given, settings
from hypothesis import strategies as st

from readers import cells, read

NAMES = ["Größe", "body mass (kg)", "cost, net", "when", "arm", 'the "best"', "x.1", "Été"]
LABELS = ["north", "Süd", "a, b", 'say "hi"', "two\nlines", "café; bar", "None", "5 mg", "x|y"]
DATES = ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%b-%Y", "%B %d, %Y", "%Y/%m/%d"]
# The finding by which each kind of column may stay text, and the option that it must name.
AMBIGUITIES = {"ambiguous_dates": "dates=", "ambiguous_numbers": "decimal="}


@dataclass
class Written:
    values: list
    texts: list[str]
    total: str = ""


def number_text(value, mark, group, style):
    digits = f"{abs(value):,f}".translate({ord(","): group, ord("."): mark})
    if style == "accounting":
        return "$-" if not value else f"(${digits})" if value < 0 else f"${digits}"
    return "-" * (value < 0) + digits + {"plain": "", "percent": "%", "euro": " €"}[style]


@st.composite
def numbers(draw, n, mark):
    places = draw(st.sampled_from([0, 1, 2, 4]))
    whole = st.integers(-(10**7), 10**7).filter(lambda k: set(str(abs(k)).rstrip("0")) != {"9"})
    values = [Decimal(k).scaleb(-places) for k in draw(st.lists(whole, min_size=n, max_size=n))]
    group = draw(st.sampled_from(["", " ", "," if mark == "." else "."]))
    if group in (".", ","):
        # 1.250 with nothing around it that tells is a decimal, as in any clean file.
        values[0] = Decimal(draw(st.integers(100, 998))).scaleb(-places)
    style = draw(st.sampled_from(["plain", "plain", "percent", "euro", "accounting"]))
    texts = [number_text(value, mark, group, style) for value in values]
    return values, texts, lambda total: number_text(total, mark, group, style)


@st.composite
def columns(draw, n, kind, mark):
    def several(values):
        return draw(st.lists(values, min_size=n, max_size=n))

    spell = None
    if kind == "number":
        values, texts, spell = draw(numbers(n, mark))
    elif kind == "date":
        values, form = (
            several(st.dates(date(1950, 1, 1), date(2060, 1, 1))),
            draw(st.sampled_from(DATES)),
        )
        texts = [value.strftime(form) for value in values]
    elif kind == "code":
        values = texts = [f"0{k}" for k in several(st.integers(1000, 9999))]
    else:
        values = several(st.sampled_from(LABELS))
        # A variant in the minority, of a label that is common enough to outvote it.
        common = values.count(values[-1]) > 2
        texts = [
            *values[:-1],
            f" {values[-1].upper()} " if common and draw(st.booleans()) else values[-1],
        ]
    marker = draw(
        st.sampled_from(["", "N/A", "NULL"] + ["***", "."] * (kind in ("number", "date")))
    )
    gaps = draw(st.sets(st.integers(2, n - 2), max_size=1 if kind == "label" else 2))
    gaps = {gap for gap in gaps if kind != "label" or values[gap] != values[-1]}
    values = [None if i in gaps else value for i, value in enumerate(values)]
    texts = [marker if i in gaps else text for i, text in enumerate(texts)]
    if spell is None:
        return Written(values, texts)
    total = spell(sum(filter(None, values), Decimal(0)))
    return Written([value and float(value) for value in values], texts, total)


@st.composite
def as_csv(draw, rows, mark):
    separator = draw(st.sampled_from(";\t" if mark == "," else ",;\t|"))
    text = io.StringIO()
    ending = draw(st.sampled_from(["\n", "\r\n"]))
    if draw(st.booleans()):
        text.write(f"sep={separator}{ending}")
    if draw(st.booleans()):
        width = max(map(len, rows)) + draw(st.integers(0, 2))
        rows = [[*row, *[""] * (width - len(row))] for row in rows]
    quoting = draw(st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]))
    csv.writer(text, delimiter=separator, lineterminator=ending, quoting=quoting).writerows(rows)
    content = text.getvalue().encode(
        draw(st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))
    )
    return gzip.compress(content) if draw(st.booleans()) else content


def as_xlsx(rows):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content) as book:
        sheet = book.add_worksheet()
        for position, row in enumerate(rows):
            sheet.write_row(position, 1, row)
    return content.getvalue()


def as_html(rows):
    lines = ("<tr>" + "".join(f"<td>{escape(cell)}</td>" for cell in row) for row in rows)
    return f"<html><table>{''.join(lines)}</table></html>"


@st.composite
def files(draw):
    n, mark = draw(st.integers(5, 14)), draw(st.sampled_from(".,"))
    kinds = [
        "label",
        "number",
        *draw(st.lists(st.sampled_from(["number", "date", "code", "label"]), max_size=3)),
    ]
    names = draw(st.permutations(NAMES))[: len(kinds)]
    table = {name: draw(columns(n, kind, mark)) for name, kind in zip(names, kinds, strict=True)}
    body = [list(row) for row in zip(*(column.texts for column in table.values()), strict=True)]
    kept = [i for i, row in enumerate(body) if any(row)]
    for column in table.values():
        column.values = [column.values[i] for i in kept]
    body = [body[i] for i in kept]
    form = draw(st.sampled_from(["csv"] * 5 + ["xlsx", "html", "json"]))
    if form == "json":
        return table, json.dumps([dict(zip(names, row, strict=True)) for row in body])
    above = draw(st.sampled_from([[], [["Results of the survey"]], [["Table 1"], []], [[], []]]))
    if draw(st.booleans()):
        body.insert(3, draw(st.sampled_from([names, [] if all(row[0] for row in body) else names])))
    if draw(st.booleans()):
        body.append(["Total", *(column.total for column in list(table.values())[1:])])
    below = draw(st.sampled_from([[], [[]], [["Source: our own counts"]], [[], ["Provisional"]]]))
    rows = [*above, names, *body, *below]
    if form == "html":
        for column in table.values():
            column.values = [
                v.replace("\n", " ") if isinstance(v, str) else v for v in column.values
            ]
        return table, as_html(rows)
    return table, as_xlsx(rows) if form == "xlsx" else draw(as_csv(rows, mark))


@settings(max_examples=150)
@given(files())
def test_a_table_reads_back_equal_or_names_what_is_ambiguous(case):
    written, content = case
    table = read(content)
    got = cells(table)
    assert list(got) == list(written)
    for name, column in written.items():
        doubts = [f for f in table.findings if f.code in AMBIGUITIES and name in f.columns]
        event(doubts[0].code if doubts else "equal")
        if doubts:
            assert AMBIGUITIES[doubts[0].code] in doubts[0].message
            assert table.types[name] not in ("number", "date")
            assert len(got[name]) == len(column.values)
        else:
            assert got[name] == column.values
