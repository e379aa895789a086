"""Dates and times in SPSS, Stata and SAS, which are numbers that only their format tells apart."""

import re
from datetime import datetime

import polars as pl

_SPSS_ZERO, _ZERO = datetime(1582, 10, 14), datetime(1960, 1, 1)
_DAY = 86_400
# For each program, what its formats mean. The first that matches from the start holds.
_FORMATS = {
    "SPSS": {
        r"[DM]?TIME\d": "duration",
        r"([AEJS]?DATE|DATETIME|YMDHMS|QYR|MOYR|WKYR)\d": "seconds",
    },
    "SAS": {
        r"(TOD|TIMEAMPM|NLTIM(E|AP)|(IS|E|B)8601(TM|TZ|TX|LZ))$": "clock",
        r"(TIME|HHMM|MMSS|HOUR)$": "duration",
        r"(DATETIME|DATEAMPM|MDYAMPM|DT(DATE|MONYY|WKDATX|YEAR|YYQC)|(IS|E|B)8601(D[NTXZ]|LX)"
        r"|NLDATM[A-Z]*|[A-Z]{3}DFDT)$": "seconds",
        r"(DATE|DAY|DOWNAME|JULDAY|JULIAN|MONNAME|MONTH|MONYY|QTRR?|YEAR|YYMON|MINGUO|NENGO"
        r"|(DDMMYY|MMDDYY|YYMMDD|MMYY|YYMM|YYQR?)[BCDNPS]?|(WEEK|WORD)DAT[EX]|WEEKDAY|(YY)?WEEK[UVW]"
        r"|(IS|E|B)8601DA|(NL|J)DATE[A-Z]*|H(EB)?DATE|PDJUL[GI]|JNENGOT?W?|YYQZ"
        r"|[A-Z]{3}DF(DD|DE|DN|DWN|MN|MY|WDX|WKX))$": "days",
    },
    "Stata": {
        r"%-?t[cC][HhMmSsAaPp:._]+$": "clock",
        r"%-?tc": "milliseconds",
        r"%-?tC": "leap milliseconds",
        r"%-?t?d": "days",
        **{f"%-?t{letter}": letter for letter in "wmqh"},
    },
}
_IN_A_YEAR = {"w": 52, "m": 12, "q": 4, "h": 2}
_LEAP_JULYS = (1972, 1981, 1982, 1983, 1985, 1992, 1993, 1994, 1997, 2012, 2015)
_LEAP_JANUARIES = (*range(1973, 1981), 1988, 1990, 1991, 1996, 1999, 2006, 2009, 2017)
# A little past the calendar, so that reading reports such a date and arithmetic can hold it.
_MOST_SECONDS = 1e12


def as_formatted(values: pl.Series, program: str, code: str) -> pl.Series:
    """The numbers as the dates, times or durations that this format shows, if it shows any."""
    code = re.sub(r"\d*\.?\d*$", "", code.upper()) if program == "SAS" else code
    kind = next((kind for form, kind in _FORMATS[program].items() if re.match(form, code)), None)
    if kind is None or not values.dtype.is_numeric():
        return values
    numbers = values.cast(pl.Float64)
    if kind in _IN_A_YEAR:
        return _periods(numbers, kind)
    seconds = numbers * (_DAY if kind == "days" else 0.001 if program == "Stata" else 1)
    if kind == "leap milliseconds":
        seconds -= _leap_seconds().search_sorted(seconds, "right")
    if kind == "clock" and seconds.is_between(0, _DAY, "left").all():
        return (_span(seconds) + _ZERO).dt.time()
    if kind == "duration" or (kind == "clock" and (seconds.abs() < 1000 * _DAY).all()):
        return _span(seconds)
    return _span(seconds) + (_SPSS_ZERO if program == "SPSS" else _ZERO)


def _span(seconds: pl.Series) -> pl.Series:
    """To the millisecond at most, which is all that so large a float holds."""
    exact = 1e6 if (seconds.abs() < 1e9).all() else 1e3
    steps = (seconds.clip(-_MOST_SECONDS, _MOST_SECONDS) * exact).round().cast(pl.Int64)
    return (steps * int(1e6 / exact)).cast(pl.Duration("us"))


def _periods(numbers: pl.Series, kind: str) -> pl.Series:
    """Stata counts weeks, months and the like from 1960, with 52 weeks in every year."""
    count, period = _IN_A_YEAR[kind], pl.first().floor().clip(-1e6, 1e6).cast(pl.Int64)
    year, within = (1960 + period // count).clip(-1, 10_000), period % count
    if kind == "w":
        start = pl.date(year, 1, 1) + pl.duration(weeks=within)
    else:
        start = pl.date(year, 1 + within * (12 // count), 1)
    return numbers.to_frame().select(start).to_series()


def _leap_seconds() -> pl.Series:
    """When each was over, on a clock that counts them."""
    days = [datetime(year, 7, 1) for year in _LEAP_JULYS]
    days += [datetime(year, 1, 1) for year in _LEAP_JANUARIES]
    return pl.Series([(day - _ZERO).total_seconds() + n for n, day in enumerate(sorted(days), 1)])
