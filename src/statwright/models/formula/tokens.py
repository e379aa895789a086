"""A formula as a row of names, numbers and signs."""

import re
from collections.abc import Collection
from typing import Literal, NoReturn

from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.frozen import frozen
from statwright.core.lazy import lazy_pattern
from statwright.table.periods import DATE_PARTS

# A name may hold anything but spaces and ASCII punctuation, so every script's marks are letters.
PLAIN_NAME = r"(?![\d.])[^\s!-\-/:-@\[-^`{-~−]+"
_TOKEN = lazy_pattern(
    rf"""\s*(?:
        (?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)(?![\w.])
      | (?P<name>{PLAIN_NAME})
      | `(?P<quoted>(?:[^`]|``)+)`
      | (?P<text>"[^"]*"|'[^']*')
      | (?P<sign>\*\*|\|\||[-−+*/^:~(),=.|])
    )""",
    re.VERBOSE,
)
_SPELLINGS = {"^": "**", "−": "-"}
BARS = ("|", "||")
_DEEPEST, _LONGEST = 30, 100_000
BACK_QUOTES = "Put a name that has spaces or signs in back quotes, as in `net income`."
OWN_BRACKETS = "add each random term in brackets of its own, as in y ~ x + (1 | group)."


@frozen
class Token:
    kind: Literal["number", "name", "text", "sign", "end"]
    text: str


class Tokens:
    """A cursor over a formula's tokens.

    Among these ``columns``, date:month is one name, unless month is a column to cross date with.
    """

    def __init__(self, source: str, columns: Collection[str] = ()) -> None:
        self.source, self._place, self._columns = source.strip(), 0, columns
        if len(source) > _LONGEST:
            self.refuse(f"it is longer than {_LONGEST:,} characters. A dot stands for all columns.")
        self._tokens = [*self._split(), Token("end", "")]

    def _split(self) -> list[Token]:
        tokens, position, depth = [], 0, 0
        while position < len(self.source):
            found = _TOKEN.match(self.source, position)
            if found is None:
                rest = words.quoted(self.source[position:].strip())
                self.refuse(f"it makes no sense from {rest} on. {BACK_QUOTES}")
            tokens.append(_token(found))
            if self._is_period(tokens[-3:]):
                tokens[-3:] = [Token("name", "".join(token.text for token in tokens[-3:]))]
            depth += (tokens[-1] == Token("sign", "(")) - (tokens[-1] == Token("sign", ")"))
            if depth > _DEEPEST:
                self.refuse(f"its brackets are nested more than {_DEEPEST} deep.")
            position = found.end()
        return tokens

    def _is_period(self, last: list[Token]) -> bool:
        match last:
            case [Token("name", dated), Token("sign", ":"), Token("name", part)]:
                is_period = part.lower() in DATE_PARTS and part not in self._columns
                return is_period and dated in self._columns
        return False

    def peek(self, ahead: int = 0) -> Token:
        return self._tokens[min(self._place + ahead, len(self._tokens) - 1)]

    def next(self) -> Token:
        token = self.peek()
        self._place += 1
        return token

    def at(self, *signs: str, ahead: int = 0) -> bool:
        return self.peek(ahead).kind == "sign" and self.peek(ahead).text in signs

    def at_random_term(self) -> bool:
        """Whether brackets come next that hold a bar."""
        depth = 0
        for ahead in range(len(self._tokens) - self._place):
            depth += self.at("(", ahead=ahead) - self.at(")", ahead=ahead)
            if depth < 1 or (depth == 1 and self.at(*BARS, ahead=ahead)):
                return depth == 1
        return False

    def accept(self, *signs: str) -> str | None:
        """Pass one of these signs, if it comes next."""
        return self.next().text if self.at(*signs) else None

    def expect(self, sign: str) -> None:
        if not self.accept(sign):
            self.unexpected(words.quoted(sign))

    def unexpected(self, wanted: str) -> NoReturn:
        token = self.peek()
        if token.kind == "end":
            self.refuse(f"it ends where {wanted} should come.")
        hint = f" {BACK_QUOTES}" if token.kind != "sign" else ""
        if self.at(*BARS):
            hint = f" {words.capital(OWN_BRACKETS)}"
        self.refuse(f"{words.quoted(token.text)} stands where {wanted} should.{hint}")

    def refuse(self, reason: str) -> NoReturn:
        raise StatwrightError(f"Cannot read the formula {words.quoted(self.source)}: {reason}")


def _token(found: re.Match[str]) -> Token:
    if found["number"]:
        return Token("number", found["number"])
    if found["text"]:
        return Token("text", found["text"][1:-1])
    if found["sign"]:
        return Token("sign", _SPELLINGS.get(found["sign"], found["sign"]))
    return Token("name", found["name"] or found["quoted"].replace("``", "`"))
