"""A formula's terms: ``y ~ a * b`` has the outcome y, an intercept, and a, b and a:b."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from statwright.core import words
from statwright.models.formula.arithmetic import Expression, read_operand, read_sum
from statwright.models.formula.tokens import Tokens

MOST_TERMS = 2000
_CATEGORY_CALLS = ("C", "factor", "as.factor", "relevel")

Term = tuple[Expression, ...]
"""A product of factors."""


@dataclass(frozen=True)
class Formula:
    """Terms stand in R's order: main effects as written, then pairs, and so on.

    ``categories`` holds each column that was wrapped in ``C()``, with its reference level if one
    was given. ``has_dot`` says that some terms came from a dot.
    """

    outcome: Expression
    terms: tuple[Term, ...]
    intercept: bool = True
    offsets: tuple[Expression, ...] = ()
    categories: dict[str, str | None] = field(default_factory=dict)
    has_dot: bool = False

    @property
    def factors(self) -> list[Expression]:
        return list(dict.fromkeys(factor for term in self.terms for factor in term))

    @property
    def predictors(self) -> list[str]:
        """The columns that the right side reads."""
        parts = (*self.factors, *self.offsets)
        return list(dict.fromkeys(name for part in parts for name in part.names))

    @property
    def names(self) -> list[str]:
        """All of its columns, the outcome's first."""
        return list(dict.fromkeys([*self.outcome.names, *self.predictors]))

    @property
    def text(self) -> str:
        parts = [":".join(map(self._spelled, term)) for term in self.terms]
        parts += [f"offset({offset.text})" for offset in self.offsets]
        return f"{self.outcome.text} ~ {' + '.join(parts) or '1'}{'' if self.intercept else ' - 1'}"

    def _spelled(self, factor: Expression) -> str:
        return f"C({factor.text})" if factor.name in self.categories else factor.text


def parse_formula(source: str, dot: Sequence[str] = ()) -> Formula:
    """A dot stands for the columns in ``dot``, less those of the outcome and the offsets.

    >>> parse_formula("log(y) ~ (a + b)^2 + x^2 - 1").text
    'log(y) ~ a + b + I(x**2) + a:b - 1'
    """
    return _Parser(Tokens(source), dot).formula()


class _Parser:
    """Recursive descent, from the loosest sign to the tightest: ``+ -``, ``*``, ``:``, ``**``."""

    def __init__(self, tokens: Tokens, dot: Sequence[str]) -> None:
        self.tokens, self.dot = tokens, dot
        self.intercept, self.has_dot = True, False
        self.offsets: list[Expression] = []
        self.categories: dict[str, str | None] = {}
        self.written: set[Expression] = set()

    def formula(self) -> Formula:
        tokens = self.tokens
        if "~" not in tokens.source or tokens.at("~"):
            tokens.refuse('write the outcome, a ~ and the predictors, as in "y ~ x + group".')
        outcome = read_sum(tokens)
        tokens.expect("~")
        self.dot = [name for name in self.dot if name not in outcome.names]
        terms = self.sum(outermost=True)
        if tokens.at("/"):
            tokens.refuse("a / is ambiguous. Write I(a / b) for a ratio, or a + a:b for nesting.")
        if tokens.peek().kind != "end":
            tokens.unexpected("a + or the end")
        in_offsets = {Expression.column(name) for part in self.offsets for name in part.names}
        terms = [term for term in terms if not (in_offsets - self.written).intersection(term)]
        if not all(part.names for part in (outcome, *(f for term in terms for f in term))):
            tokens.refuse("the outcome and every term must name a column.")
        read = {name for term in terms for factor in term for name in factor.names}
        if read.issuperset(outcome.names):
            tokens.refuse(f"{words.listing(outcome.names)} would be on both sides.")
        for name in (name for factor in self.written for name in factor.names):
            if name in self.categories:
                tokens.refuse(f"{name} stands both inside C() and outside it.")
        if not terms and not self.intercept:
            tokens.refuse("it leaves nothing to estimate.")
        ordered, offsets = tuple(sorted(terms, key=len)), tuple(self.offsets)
        return Formula(outcome, ordered, self.intercept, offsets, self.categories, self.has_dot)

    def sum(self, *, outermost: bool = False) -> list[Term]:
        tokens, terms = self.tokens, dict[frozenset[Expression], Term]()
        sign: str | None = tokens.accept("+", "-") or "+"
        while sign:
            if tokens.accept("-"):
                sign = "-" if sign == "+" else "+"
            if not (outermost and self.intercept_or_offset(adding=sign == "+")):
                for term in self.product():
                    if sign == "+":
                        terms.setdefault(frozenset(term), term)
                    else:
                        terms.pop(frozenset(term), None)
            sign = tokens.accept("+", "-")
        return self.distinct(terms.values())

    def intercept_or_offset(self, *, adding: bool) -> bool:
        tokens = self.tokens
        token = tokens.peek()
        if token.kind == "number" and token.text in ("0", "1"):
            self.intercept = (tokens.next().text == "1") == adding
        elif adding and token.text == "offset" and tokens.at("(", ahead=1):
            tokens.next()
            self.offsets.append(read_operand(tokens))
        else:
            return False
        return True

    def product(self) -> list[Term]:
        terms = self.interaction()
        while self.tokens.accept("*"):
            other = self.interaction()
            terms = self.distinct([*terms, *other, *self.crossed(terms, other)])
        return terms

    def interaction(self) -> list[Term]:
        terms = self.power()
        while self.tokens.accept(":"):
            terms = self.crossed(terms, self.power())
        return terms

    def power(self) -> list[Term]:
        """R reads ``x^2`` as x crossed with itself, which is x. Nobody means that."""
        tokens, base = self.tokens, self.operand()
        if not tokens.accept("**"):
            return base
        if tokens.peek().kind != "number":
            tokens.unexpected("a number")
        exponent = read_operand(tokens)
        if len(base) == 1 and len(base[0]) == 1:
            self.written.add(base[0][0])
            return [(Expression("I", (Expression("**", (base[0][0], exponent)),)),)]
        if not exponent.number.is_integer() or exponent.number < 1:
            tokens.refuse("the power of a sum must be a whole number, or stand inside I().")
        terms = base
        for _ in range(min(int(exponent.number), len(base)) - 1):
            terms = self.distinct([*terms, *self.crossed(terms, base)])
        return terms

    def operand(self) -> list[Term]:
        tokens = self.tokens
        if tokens.accept("("):
            terms = self.sum()
            tokens.expect(")")
            return terms
        if tokens.accept("."):
            self.has_dot = True
            return [(Expression.column(name),) for name in self.dot]
        if tokens.peek().kind != "name":
            tokens.unexpected("a column")
        if tokens.peek().text in _CATEGORY_CALLS and tokens.at("(", ahead=1):
            return [(self.category(),)]
        factor = read_operand(tokens)
        self.written.add(factor)
        return [(factor,)]

    def category(self) -> Expression:
        """``C(g)``, ``C(g, "level")`` or ``C(g, ref="level")``."""
        tokens = self.tokens
        tokens.next()
        tokens.expect("(")
        if tokens.peek().kind != "name":
            tokens.unexpected("a column")
        name = tokens.next().text
        self.categories.setdefault(name, None)
        if tokens.accept(","):
            if tokens.peek().text in ("ref", "reference") and tokens.at("=", ahead=1):
                tokens.next()
                tokens.next()
            if tokens.peek().kind in ("sign", "end"):
                tokens.unexpected("the reference level")
            self.categories[name] = tokens.next().text
        tokens.expect(")")
        return Expression.column(name)

    def crossed(self, first: list[Term], second: list[Term]) -> list[Term]:
        self.limit(len(first) * len(second) // 20)
        return self.distinct(tuple(dict.fromkeys(a + b)) for a in first for b in second)

    def distinct(self, terms: Iterable[Term]) -> list[Term]:
        found: dict[frozenset[Expression], Term] = {}
        for term in terms:
            found.setdefault(frozenset(term), term)
        self.limit(len(found))
        return list(found.values())

    def limit(self, count: int) -> None:
        if count > MOST_TERMS:
            self.tokens.refuse(f"it has more than {MOST_TERMS:,} terms.")
