"""How each thing that the audit finds reads: the evidence, where to see it, and the fix."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from statwright.analysis.audit.extremes import StrayValues
from statwright.analysis.audit.repeats import Repeats
from statwright.analysis.audit.spellings import LabelVariants
from statwright.core import words
from statwright.core.findings import SEVERITIES, Evidence, Finding, Severity
from statwright.core.frozen import frozen
from statwright.core.spelling import current
from statwright.methods.restating.arithmetic import BrokenRule
from statwright.methods.restating.redundancy import Redundant
from statwright.numerics.moments import Moments
from statwright.table.column import Column

if TYPE_CHECKING:
    from statwright.analysis.audit.checks import CheckOutcome, UserCheck

Rows = tuple[int, ...]


@frozen
class MissingShares(Evidence):
    """The share of the cases that lack each column, the largest first."""

    shares: Mapping[str, float]


def shown(column: Column, value: float) -> str:
    """A number or a date of this column."""
    if column.type == "date":
        return words.iso_date(value, with_time=column.has_time)
    return words.as_written(round(value, 2) if abs(value) >= 1e5 else float(f"{value:.7g}"))


def at_rows(rows: Sequence[int], count: int) -> str:
    """Where to look: "rows 3 and 8", or "as in rows …" if there are more."""
    numbers = words.listing(map(str, rows))
    return f"{'as in ' * (count > len(rows))}{words.agree(len(rows), 'row', 'rows')} {numbers}"


def empty(names: tuple[str, ...]) -> Finding:
    has, it = ("have", "them") if names[1:] else ("has", "it")
    message = f"{words.listing(names)} {has} no values. Check the export, or leave {it} out."
    return Finding("empty_column", "note", message, names)


def constant(values: Mapping[str, str]) -> Finding:
    each = (f"{name} is always {value}" for name, value in values.items())
    message = (
        f"{words.listing(each)}. A constant explains nothing: leave it out of comparisons and "
        "models, or check whether the table was filtered."
    )
    return Finding("constant", "note", message, tuple(values))


def heavy_missing(found: MissingShares, count: int, rows: Rows) -> Finding:
    names = tuple(found.shares)
    worst, *others = (words.percent(share, 0) for share in found.shares.values())
    message = f"{names[0]} is missing in {worst} of rows"
    if others:
        message += f"; {words.listing(map('{} in {}'.format, names[1:], others), most=4)}"
    message += (
        f". An analysis that uses {words.agree(len(names), 'it', 'one of them')} drops those "
        "rows, and may not hold for them: see how they differ with "
        f"{current.get().call('missing')}."
    )
    return Finding("heavy_missing", "caution", message, names, count, rows, found)


def identifiers(names: tuple[str, ...]) -> Finding:
    s, it = ("", "them") if names[1:] else ("s", "it")
    message = (
        f"{words.listing(names)} label{s} the rows and measure{s} nothing. Leave {it} out of "
        "comparisons and models."
    )
    return Finding("identifier", "note", message, names)


def _span(column: Column, values: Moments) -> str:
    first, last = shown(column, values.min), shown(column, values.max)
    return f"{first} to {last}" if values.min < values.max else first


def _effect(column: Column, apart: StrayValues) -> str:
    """What the values do to the mean and SD, where that shows."""
    whole, rest = apart.whole, apart.rest
    if column.type != "number" or whole.sd < 1.05 * rest.sd:
        return ""
    means = [words.number(part.mean, 3, spread=rest.sd) for part in (rest, whole)]
    sds = [words.number(part.sd, 3) for part in (rest, whole)]
    mean = f"the mean is {means[0]}, not {means[1]}, and " if means[0] != means[1] else ""
    them = words.agree(apart.n, "it", "them")
    return f" Without {them} {mean}the SD is {sds[0]}, not {sds[1]}."


def strays(column: Column, apart: StrayValues, rows: Rows, severity: Severity) -> Finding:
    name, n, rest, effect = column.name, apart.n, _span(column, apart.rest), _effect(column, apart)
    spans = " and ".join(_span(column, side) for side in (apart.below, apart.above) if side.n)
    values = words.listing(shown(column, value) for value in apart.values) or spans
    where, units = at_rows(rows, n), apart.conversion and apart.conversion.title
    if apart.kind == "unit_mixup":
        message = (
            f"{name} may mix {units}: {n:,} values are {values} ({where}), and once converted they "
            f"match the other {apart.rest.n:,}, which run from {rest}.{effect} Check the source, "
            "and convert to one unit."
        )
        return Finding("unit_mixup", severity, message, (name,), n, rows, apart)
    if apart.kind == "suspect_code":
        message = (
            f"{name} is exactly {values} in {n:,} rows ({where}), where the others run from {rest}."
            f"{effect} If {values} stands for unknown or not applicable, make it missing."
        )
        return Finding("suspect_code", severity, message, (name,), n, rows, apart)
    count = words.counted(n, "date" if column.type == "date" else "value")
    each, them = "each " if n > len(apart.values) == 1 else "", words.agree(n, "it", "them")
    mix = f" A mix of {units} could explain {them}." if units else ""
    message = (
        f"{name} has {count} far from the rest: {each}{values} ({where}), where the others run "
        f"from {rest}.{effect}{mix} Check {them} at the source: correct an error, but keep a real "
        "value."
    )
    return Finding("outliers", severity, message, (name,), n, rows, apart)


def further_outliers(findings: Sequence[Finding]) -> Finding:
    names = tuple(dict.fromkeys(name for finding in findings for name in finding.columns))
    message = (
        f"{len(names):,} more columns have values far from the rest: {words.listing(names)}. "
        f"Name them to {current.get().call('audit')} to see those values."
    )
    return Finding("outliers", findings[0].severity, message, names)


def label_variants(name: str, found: LabelVariants, rows: Rows) -> Finding:
    def counted(label: str) -> str:
        return f"{words.quoted(label)} ({found.counts[label]:,})"

    each = (" may mean ".join(map(counted, pair)) for pair in found.pairs)
    message = (
        f"In {name}, {words.listing(each, most=4)}; see {at_rows(rows, 0)}. They are kept as "
        "separate groups: if they mean the same, spell them alike."
    )
    return Finding("label_variants", "caution", message, (name,), found.n, rows, found)


def redundant(found: Redundant) -> Finding:
    r = found.correlation
    how = "their values match one to one"
    nearly = r is not None and abs(r) < 1 - 1e-12
    if r is not None:
        how = "one is a linear function of the other"
        how = f"their correlation is beyond {'-' * (r < 0)}0.999" if nearly else how
    message = (
        f"{words.listing(found.names)} hold {'nearly ' * nearly}the same "
        f"information: {how}. A model cannot tell their effects apart, so use one of them."
    )
    return Finding("redundant", "note", message, found.names, evidence=found)


def broken_rule(found: BrokenRule) -> Finding:
    which = f"{words.agree(len(found.rows), 'row', 'rows')} {words.listing(map(str, found.rows))}"
    message = (
        f"{found.rule.in_words} in all but {found.count:,} of {words.counted(found.n, 'row')} "
        f"({'such as ' * (found.count > len(found.rows))}{which}). Check which cell is wrong there."
    )
    columns = found.rule.columns
    return Finding("broken_rule", "caution", message, columns, found.count, found.rows, found)


def repeats(found: Repeats) -> Finding:
    count, key = found.rows.count, words.listing(found.key)
    rows = tuple(row for row, _ in found.rows.pairs)
    pairs = words.listing(f"row {row} repeats row {first}" for row, first in found.rows.pairs[:2])
    repeat = f"{words.counted(count, 'row')} {words.agree(count, 'repeats', 'repeat')}"
    if found.kind == "key":
        message = (
            f"{repeat} the {key} of an earlier row, but with other values ({pairs}), though most "
            "rows have their own. Decide which is right, unless they are repeated measurements."
        )
        return Finding("duplicate_keys", "caution", message, found.key, count, rows, found)
    if found.kind == "record":
        message = (
            f"{repeat} an earlier one in full, {key} included ({pairs}). A case that counts twice "
            "shifts estimates and narrows intervals: remove the copies."
        )
        return Finding("duplicate_rows", "problem", message, found.key, count, rows, found)
    if found.kind in ("copy", "twin"):
        message = (
            f"{repeat} an earlier one in every column{f' but {key}' * bool(key)} ({pairs}), which "
            "is unlikely by chance. If they were entered twice, remove the copies."
        )
        severity: Severity = "note" if found.kind == "twin" else "caution"
        return Finding("duplicate_rows", severity, message, (), count, rows, found)
    message = (
        f"{repeat} an earlier one in every column ({pairs}). Chance may explain that, so they "
        "count as real cases; an identifier for each case would settle it."
    )
    return Finding("duplicate_rows", "note", message, (), count, rows, found)


def failed_check(
    check: "UserCheck", outcome: "CheckOutcome", rows: Rows, cells: Sequence[Sequence[str]]
) -> Finding:
    count, names = outcome.n_failed, check.columns
    labels = [f"{name} " for name in names] if len(names) > 1 else [""]
    lines = (words.listing(map(str.__add__, labels, line)) for line in cells)
    shown = (f"row {row} has {line}" for row, line in zip(rows, lines, strict=False))
    message = (
        f"{words.counted(count, 'row')} {words.agree(count, 'fails', 'fail')} the check that "
        f"{words.shortened(check.rule, 200)}: {'; '.join(shown)}."
    )
    if outcome.n_undefined:
        message += (
            f" In {outcome.n_undefined:,}, the arithmetic has no answer, as when dividing by zero."
        )
    message += f" Correct {words.agree(count, 'it', 'them')} at the source, or change the check."
    return Finding("check_failed", "problem", message, names, count, rows, outcome)


def subject(names: Sequence[str]) -> str:
    return words.listing(names, most=2) or "the whole table"


def verdict(name: str, findings: Sequence[Finding], n_checks: int, n_failed: int) -> str:
    counts = Counter(finding.severity for finding in findings)
    parts = [words.counted(counts[kind], kind) for kind in SEVERITIES if counts[kind]]
    sentence = f"The audit found nothing wrong in {name}."
    if parts:
        found = parts if counts["problem"] else ["no problem", *parts]
        sentence = f"The audit of {name} found {words.listing(found)}."
    if n_checks == 1:
        sentence += f" Your check {'fails' if n_failed else 'passes'}."
    elif n_failed:
        fail = words.agree(n_failed, "fails", "fail")
        sentence += f" Of your {n_checks} checks, {n_failed} {fail}."
    elif n_checks:
        sentence += f" Your {n_checks} checks pass."
    return sentence
