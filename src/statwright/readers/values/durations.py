"""Whether a column of text such as 3:41:10 is durations, and how many seconds each is."""

from dataclasses import replace
from functools import partial

import polars as pl

from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.lazy import lazy_pattern
from statwright.core.spelling import Blank, read_option
from statwright.core.words import words_of
from statwright.readers.options import DurationForm
from statwright.readers.values.calendar import DURATION, is_duration
from statwright.readers.values.cells import Cells
from statwright.readers.values.leftovers import UnreadCells, is_gap
from statwright.readers.values.reading import BLANKS, ColumnRules, Habit, Reading

_IN_MINUTES = lazy_pattern(
    r"\b(mm? ss|min|mins|minutes|minuten|pace|lap|split|track|song|mp|toi)\b"
)
_IN_HOURS = lazy_pattern(r"\b(h|hrs?|hours|stunden|heures|horas|worked|overtime|sleep|slept)\b")
# This tells how a time is written, be it a duration or a time of day.
_WRITTEN_IN_HOURS = lazy_pattern(r"\bhh? mm( ss)?\b")
_OF_SPANS = lazy_pattern(
    r"^total( time)?$|dura[tcçn]|durée|dauer|elapsed|"
    r"\b(length|spent|taken|wait(ing)?|delay|chip|gun"
    r"|net|(down|up|run|talk|hold|lead|travel|response|race|moving) ?time)\b"
)
_SURELY_SPANS = lazy_pattern(r"dura|elapsed|\b(hours|mins|minute[sn])\b|\bmin$")
_OF_CLOCKS = lazy_pattern(
    r"\b(start|begin|end|arriv|depart|open|clos|clock|wake|woke|bed|sunrise|sunset|slot|uhrzeit"
    r"|onset|appoint|schedul)"
    r"|stamp|of day|\b(at|in|out|from|to|until|hour|utc|gmt|local)$"
)
_OF_LABELS = lazy_pattern(
    r"\b(ratios?|odds|scores?|verses?|dilution|tit(er|re)|scale|aspect|npk|(half|full) ?time"
    r"|lat(itude)?|lon(gitude)?|declination)\b"
)
_NAMED_TIME = lazy_pattern(r"times?\b|zeit|temps|tiempo|finish|\bhh? mm\b")
_CLOCK, _PAIR = r"^\d\d?:\d\d(:[\d.,]+)?$", r"^[-+−]?\d+:\d\d$"
# A stopwatch shows 59.81 and then 1:02.45.
_LAP, _BARE_SECONDS = lazy_pattern(r"^\d+:\d\d[.,]\d+$"), lazy_pattern(r"^([0-5]\d[.,]\d+)$")
_HOUR = 3600


def likely(sample: list[str]) -> bool:
    if not any(map(is_duration, set(sample))):
        return False
    telling = [text for text in sample if text and not is_gap(text)]
    bare = sum(bool(_BARE_SECONDS.match(t)) for t in telling) * any(map(_LAP.match, telling))
    return 2 * (bare + sum(bool(DURATION.fullmatch(text)) for text in telling)) > len(telling)


def is_named(name: str) -> bool:
    spoken = _WRITTEN_IN_HOURS.sub("", words_of(name))
    return any(named.search(spoken) for named in (_IN_MINUTES, _IN_HOURS, _OF_SPANS))


def read_durations(cells: Cells, rules: ColumnRules) -> Reading:
    """The column as seconds, or its cells if they are times of day, ratios or in doubt."""
    texts = cells.map(lambda part: part.str.strip_chars(BLANKS))
    if texts.contains(_LAP.pattern).any():
        texts = texts.map(lambda part: part.str.replace(_BARE_SECONDS.pattern, "0:${1}"))
    values = texts.map(partial(seconds_of, "h:mm")).kept()
    read = texts.filter(values.map(pl.Series.is_not_null))
    name, pairs = words_of(rules.name), read.contains(_PAIR)
    if rules.kind != "number" and (not len(read) or _are_labels(read, values, pairs, rules)):
        return Reading(cells)
    form = rules.options.durations or (_form(read, values, pairs, name) if pairs.any() else "h:mm")
    if form is None:
        return _in_doubt(cells, texts, rules)
    values = values if form == "h:mm" else texts.map(partial(seconds_of, form)).kept()
    reading = UnreadCells.of(cells, values, rules).settle(cells, values, "number")
    if reading.values.dtype == pl.String or not len(read):
        return reading
    example = f"{words.quoted(read.first())} is {words.number(values.present().first(), 12)} s"
    remedy = f"{read_option('types', {Blank('NAME'): 'text'})} keeps them as they are."
    habit = Habit("number_format", "durations as seconds", remedy, rules.name, len(read), example)
    return replace(reading, unit="s", is_duration=True, habits=(*reading.habits, habit))


def _are_labels(read: Cells, values: Cells, pairs: Cells, rules: ColumnRules) -> bool:
    """A time of day has no mean, since 23:50 lies next to 0:10. Nor has a ratio such as 1:20."""
    name, said = words_of(rules.name), is_named(rules.name)
    low, high = values.ends()
    on_clock = read.contains(_CLOCK).all() and high <= 24 * _HOUR
    # Nobody sleeps for 23:30.
    of_day = on_clock and (_OF_CLOCKS.search(name) or ("sleep" in name and high >= 20 * _HOUR))
    if (of_day or _OF_LABELS.search(name)) and not _SURELY_SPANS.search(name):
        return True
    if not pairs.all():
        return not said and on_clock and (high >= 12 * _HOUR or low >= 6 * _HOUR)
    if values.present().map(lambda part: part // _HOUR + part % _HOUR // 60 == 100).all():
        # Shares of a hundred, as in 80:20.
        return True
    return not said and (on_clock or not (rules.options.durations or _NAMED_TIME.search(name)))


def _form(read: Cells, values: Cells, pairs: Cells, name: str) -> DurationForm | None:
    """Whether 38:15 counts hours or minutes, if the column tells."""
    short, seconds, bare = read.filter(pairs), values.present(), _WRITTEN_IN_HOURS.sub("", name)
    if _IN_HOURS.search(bare) or (bare != name and pairs.all()):
        return "h:mm"
    if _IN_MINUTES.search(bare):
        return "m:ss"
    if not pairs.all():
        # A stopwatch shows 59:12 and then 1:02:03, while a clock shows 9:30 beside 9:30:15.
        most, longest = seconds.filter(pairs).ends()[1], seconds.without(pairs).ends()[1]
        past_the_hour = read.without(pairs).contains(r"^[-+−]?(1:|\d+:\d\d[.,])").any()
        is_stopwatch = past_the_hour or most > 24 * _HOUR > longest
        return "m:ss" if is_stopwatch and most < 60 * _HOUR else "h:mm"
    # People round hours to five minutes, and nobody rounds minutes so.
    return "h:mm" if short.contains("[05]$").all() and len(short.distinct()) > 2 else None


def _in_doubt(cells: Cells, texts: Cells, rules: ColumnRules) -> Reading:
    at = texts.contains(_PAIR).where()
    message = (
        f"{rules.name} cannot be read as durations yet: {words.quoted(texts.leading(at).first())} "
        f"may be hours and minutes, or minutes and seconds. Give "
        f"{read_option('durations', 'h:mm')} or {read_option('durations', 'm:ss')}."
    )
    if rules.kind == "number":
        raise StatwrightError(message)
    return Reading(cells, findings=(rules.finding("ambiguous_numbers", "problem", message, at),))


def seconds_of(form: DurationForm, texts: pl.Series) -> pl.Series:
    def part(name: str) -> pl.Expr:
        return pl.col(name).str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)

    distinct = texts.drop_nulls().unique()
    # P1M is a month, which has no fixed length.
    distinct = distinct.filter(~distinct.str.contains("^[-+−]?P[^T]*M"))
    parts = distinct.str.extract_groups(f"^(?:{DURATION.pattern})$").struct.unnest()
    in_minutes = part("third").is_null() & (
        pl.col("second").str.contains("[.,]") | (form == "m:ss")
    )
    clock = (60 * part("first") + part("second")) * pl.when(in_minutes).then(1).otherwise(60)
    spoken = [_HOUR * part("h"), 60 * part("m"), part("s")]
    days = 24 * _HOUR * pl.coalesce(part("days"), part("d"))
    terms = [clock, part("third"), *spoken]
    sign = pl.when(pl.col("sign").is_in(["-", "−"])).then(-1).otherwise(1)
    # Python and pandas write an hour less than nothing as -1 day, 23:00:00.
    apart = pl.when(part("days").is_not_null()).then(sign * days + pl.sum_horizontal(terms))
    total = apart.otherwise(sign * pl.sum_horizontal(days, *terms)).round(9)
    found = parts.select(pl.when(pl.coalesce(days, *terms).is_not_null()).then(total)).to_series()
    return texts.replace_strict(distinct, found, default=None, return_dtype=pl.Float64)
