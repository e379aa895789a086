"""The words of a SQL expression. Only what works on one row at a time gets through.

Polars opens a file as soon as it parses a subquery that names one, so this comes before it.
"""

import re
from collections.abc import Collection, Iterator
from typing import Literal

from statwright.core import words
from statwright.core.errors import StatwrightError, suggest
from statwright.core.frozen import frozen
from statwright.core.lazy import lazy_pattern

LONGEST, DEEPEST = 20_000, 40
NUMBER_FUNCTIONS = (
    *("abs", "cbrt", "ceil", "ceiling", "exp", "floor", "ln", "log", "log10", "log1p", "log2"),
    *("mod", "pi", "pow", "power", "round", "sign", "sqrt", "trunc"),
    *("acos", "asin", "atan", "atan2", "cos", "degrees", "radians", "sin", "tan"),
)
FUNCTIONS = (
    *NUMBER_FUNCTIONS,
    *("cast", "coalesce", "greatest", "if", "ifnull", "least", "nullif", "try_cast"),
    *("char_length", "concat", "concat_ws", "ends_with", "initcap", "left", "length", "lower"),
    *("ltrim", "regexp_like", "replace", "reverse", "right", "rtrim", "split_part"),
    *("starts_with", "strpos", "substr", "substring", "trim", "upper"),
    *("date", "date_part", "extract", "strftime", "strptime"),
)
_KEYWORDS = (
    *("and", "or", "xor", "not", "in", "is", "between", "like", "ilike", "regexp", "distinct"),
    *("case", "when", "then", "else", "end"),
)
_TOKEN = lazy_pattern(
    r"""\s*(?:
      (?P<literal>(?:(?:date|timestamp|interval)\s*)?'(?:[^']|'')*'
        | (?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?(?!\w) | (?:true|false|null)\b)
    | (?P<quoted>"(?:[^"]|"")+"|`[^`]+`)
    | (?P<phrase>extract\s*\(\s*[a-z]+\s+from\b | as\s+[a-z]+\d*(?=\s*\)) | distinct\s+from\b)
    | (?P<word>\w+(?:\.\w+)*)(?P<called>(?=\s*\())?
    | (?P<symbol><=|>=|<>|!=|==|\|\||//|!?~|-(?!-)|/(?!\*)|[+*%<>=(),;])
    )""",
    re.IGNORECASE | re.VERBOSE,
)


@frozen
class SqlToken:
    """A ``column`` holds its name. A ``function`` or a ``mark`` is in lower case."""

    kind: Literal["column", "literal", "function", "mark"]
    text: str


def statements(text: str) -> list[str]:
    """The expressions between semicolons."""
    parts = re.findall(r"""(?:'[^']*'|"[^"]*"|`[^`]*`|[^;])+""", text)
    return [part.strip() for part in parts if part.strip()]


def refusal(text: str, reason: str) -> StatwrightError:
    return StatwrightError(f"Cannot use the expression {words.quoted(text)}: {reason}")


def tokenise(text: str, names: Collection[str]) -> list[SqlToken]:
    """The tokens, with each column found among ``names``."""
    if len(text) > LONGEST:
        raise refusal(text, f"it is longer than {LONGEST:,} characters.")
    tokens, position, end = list[SqlToken](), 0, len(text.rstrip())
    while position < end:
        found = _TOKEN.match(text, position)
        if found is None or found["symbol"] == ";":
            rest = text[position:].strip()
            unclosed = rest[0] in "'\"`"
            reason = "a quotation mark is not closed" if unclosed else "it stops making sense"
            raise refusal(text, f"{reason} at {words.quoted(words.shortened(rest, 20))}.")
        tokens += _tokens_of(found, text, names)
        position = found.end()
    if not tokens:
        raise refusal(text, "it is empty.")
    return tokens


def _tokens_of(found: re.Match[str], text: str, names: Collection[str]) -> Iterator[SqlToken]:
    lowered = found[0].strip().lower()
    if found["literal"]:
        yield SqlToken("literal", found["literal"])
    elif quoted := found["quoted"]:
        yield SqlToken("column", _column(quoted[1:-1].replace('""', '"'), text, names))
    elif found["phrase"] and "(" in lowered:
        yield from (SqlToken("function", "extract"), SqlToken("mark", "("))
        yield SqlToken("mark", lowered.partition("(")[2])
    elif not found["word"] or lowered in _KEYWORDS:
        yield SqlToken("mark", lowered)
    elif lowered in ("select", "from", "over", "exists") and found["word"] not in names:
        raise refusal(text, "it must work on one row at a time, with no subquery or window.")
    elif found["called"] is None:
        yield SqlToken("column", _column(found["word"], text, names))
    elif lowered in FUNCTIONS:
        yield SqlToken("function", lowered)
    else:
        hint = suggest(lowered, FUNCTIONS, "functions")
        raise refusal(text, f"{lowered} is not a function of one row. {hint}")


def _column(name: str, text: str, names: Collection[str]) -> str:
    if name in names:
        return name
    alike = [other for other in names if other.casefold() == name.casefold()]
    if len(alike) == 1:
        return alike[0]
    raise refusal(
        text,
        f"there is no column {words.quoted(name)}. {suggest(name, names, 'columns')} "
        "Text goes in 'single' quotes, and a name with spaces in \"double\" ones.",
    )
