"""A formula's terms: ``y ~ a * b`` has the outcome y, an intercept, and a, b and a:b."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import field, replace

from statwright.core import words
from statwright.core.frozen import frozen
from statwright.models.formula.arithmetic import Expression, read_operand
from statwright.models.formula.censored import read_outcome, read_strata, surv_text
from statwright.models.formula.tokens import BARS, OWN_BRACKETS, Tokens
from statwright.table.follow_up import FollowUp

MOST_TERMS = 2000
_CATEGORY_CALLS = ("C", "factor", "as.factor", "relevel")

Term = tuple[Expression, ...]
"""A product of factors."""


@frozen
class RandomTerm:
    """Terms whose coefficients differ among the combinations of the ``group`` columns."""

    group: tuple[str, ...]
    terms: tuple[Term, ...] = ()
    intercept: bool = True
    correlated: bool = True

    @property
    def label(self) -> str:
        return ":".join(self.group)


@frozen
class Formula:
    """Terms stand in R's order: main effects as written, then pairs, and so on.

    ``categories`` holds each column that was wrapped in ``C()``, with its reference level if one
    was given. ``has_dot`` says that some terms came from a dot. An outcome that may be censored
    has a ``follow_up``, and may have a baseline hazard for each combination of its ``strata``.
    """

    outcome: Expression
    terms: tuple[Term, ...]
    intercept: bool = True
    offsets: tuple[Expression, ...] = ()
    categories: dict[str, str | None] = field(default_factory=dict)
    has_dot: bool = False
    random: tuple[RandomTerm, ...] = ()
    follow_up: FollowUp | None = None
    strata: tuple[str, ...] = ()

    @property
    def factors(self) -> list[Expression]:
        terms = [*self.terms, *(term for random in self.random for term in random.terms)]
        return list(dict.fromkeys(factor for term in terms for factor in term))

    @property
    def groups(self) -> list[str]:
        """The columns by which the random terms group the rows."""
        return list(dict.fromkeys(name for term in self.random for name in term.group))

    @property
    def predictors(self) -> list[str]:
        """The columns that the terms and offsets read."""
        parts = (*self.factors, *self.offsets)
        return list(dict.fromkeys(name for part in parts for name in part.names))

    @property
    def names(self) -> list[str]:
        """All of its columns, the outcome's first."""
        watched = [*(self.follow_up.columns if self.follow_up else ()), *self.strata]
        return list(dict.fromkeys([*self.outcome.names, *self.predictors, *self.groups, *watched]))

    @property
    def text(self) -> str:
        parts = list(map(self.spelled, self.terms))
        parts += [f"offset({offset.text})" for offset in self.offsets]
        parts += map(self._random_text, self.random)
        parts += [f"strata({Expression.column(name).text})" for name in self.strata]
        left = (
            self.outcome.text if self.follow_up is None else surv_text(self.outcome, self.follow_up)
        )
        return f"{left} ~ {' + '.join(parts) or '1'}{'' if self.intercept else ' - 1'}"

    def _random_text(self, random: RandomTerm) -> str:
        group = ":".join(Expression.column(name).text for name in random.group)
        varying = " + ".join([str(int(random.intercept)), *map(self.spelled, random.terms)])
        return f"({varying} {BARS[not random.correlated]} {group})"

    def spelled(self, term: Term) -> str:
        return ":".join(f"C({f.text})" if f.name in self.categories else f.text for f in term)

    def with_slope(self, term: Term, group: Sequence[str]) -> "Formula":
        """The formula in which this term varies too, beside the first that do in that grouping."""
        old = next(random for random in self.random if {*random.group} == {*group})
        new = replace(old, terms=(*old.terms, term))
        return replace(self, random=tuple(new if one is old else one for one in self.random))


def parse_formula(source: str, dot: Sequence[str] = (), columns: Collection[str] = ()) -> Formula:
    """A dot stands for the columns in ``dot``, less those of the outcome, offsets and groups.

    The table's ``columns`` tell a date's period, such as date:month, from an interaction.

    >>> parse_formula("log(y) ~ (a + b)^2 + x^2 - 1").text
    'log(y) ~ a + b + I(x**2) + a:b - 1'
    >>> parse_formula("y ~ x + (x || school/pupil)").text
    'y ~ x + (1 + x || school) + (1 + x || school:pupil)'
    """
    return _Parser(Tokens(source, columns), dot).formula()


class _Parser:
    """Recursive descent, from the loosest sign to the tightest: ``+ -``, ``*``, ``:``, ``**``."""

    def __init__(self, tokens: Tokens, dot: Sequence[str]) -> None:
        self.tokens, self.dot = tokens, dot
        self.intercept, self.has_dot = True, False
        self.offsets: list[Expression] = []
        self.strata: list[str] = []
        self.categories: dict[str, str | None] = {}
        self.random: list[RandomTerm] = []
        self.written: set[Expression] = set()

    def formula(self) -> Formula:
        tokens = self.tokens
        if "~" not in tokens.source or tokens.at("~"):
            tokens.refuse('write the outcome, a ~ and the predictors, as in "y ~ x + group".')
        outcome, follow_up = read_outcome(tokens)
        tokens.expect("~")
        self.dot = [name for name in self.dot if name not in outcome.names]
        terms = self.sum(outermost=True)
        if tokens.at("/"):
            tokens.refuse("a / is ambiguous. Write I(a / b) for a ratio, or a + a:b for nesting.")
        if tokens.peek().kind != "end":
            tokens.unexpected("a + or the end")
        groups = [name for random in self.random for name in random.group]
        apart = [*groups, *self.strata, *(follow_up.columns if follow_up else ())]
        apart += [name for part in self.offsets for name in part.names]
        undotted = set(map(Expression.column, apart)) - self.written - self.wrapped
        terms = [term for term in terms if not undotted.intersection(term)]
        every = [*terms, *(term for random in self.random for term in random.terms)]
        if not all(part.names for part in (outcome, *(f for term in every for f in term))):
            tokens.refuse("the outcome and every term must name a column.")
        read = {name for term in every for factor in term for name in factor.names}
        if read.union(groups).issuperset(outcome.names):
            tokens.refuse(f"{words.listing(outcome.names)} would be on both sides.")
        for name in (name for factor in self.written for name in factor.names):
            if name in self.categories:
                tokens.refuse(f"{name} stands both inside C() and outside it.")
        if not terms and not self.intercept:
            tokens.refuse("it leaves nothing to estimate.")
        ordered, offsets = tuple(sorted(terms, key=len)), tuple(self.offsets)
        rest = offsets, self.categories, self.has_dot, tuple(dict.fromkeys(self.random))
        return Formula(
            outcome, ordered, self.intercept, *rest, follow_up, tuple(dict.fromkeys(self.strata))
        )

    @property
    def wrapped(self) -> set[Expression]:
        return set(map(Expression.column, self.categories))

    def sum(self, *, outermost: bool = False) -> list[Term]:
        tokens, terms = self.tokens, dict[frozenset[Expression], Term]()
        sign: str | None = tokens.accept("+", "-") or "+"
        while sign:
            if tokens.accept("-"):
                sign = "-" if sign == "+" else "+"
            if outermost and sign == "+" and tokens.at_random_term():
                self.random += self.random_terms()
            elif not (outermost and self.intercept_or_offset(adding=sign == "+")):
                for term in self.product():
                    if sign == "+":
                        terms.setdefault(frozenset(term), term)
                    else:
                        terms.pop(frozenset(term), None)
            sign = tokens.accept("+", "-")
        return self.distinct(terms.values())

    def random_terms(self) -> list[RandomTerm]:
        """``(x | a/b)`` is ``(x | a) + (x | a:b)``."""
        tokens, inner = self.tokens, _Parser(self.tokens, ())
        inner.categories, inner.written = self.categories, self.written
        tokens.next()
        terms = tuple(sorted(inner.sum(outermost=True), key=len))
        if (
            inner.offsets
            or inner.strata
            or inner.random
            or inner.has_dot
            or not (terms or inner.intercept)
        ):
            tokens.refuse("before a |, write 1 or the terms that vary, as in (1 + x | group).")
        if (bar := tokens.accept(*BARS)) is None:
            tokens.unexpected("a |")
        groups: list[tuple[str, ...]] = [(self.group_column(),)]
        while sign := tokens.accept(":", "/"):
            outer = groups.pop() if sign == ":" else groups[-1]
            groups.append(tuple(dict.fromkeys((*outer, self.group_column()))))
        if tokens.at("+", "*"):
            tokens.refuse("give each grouping a term of its own, as in (1 | a) + (1 | b).")
        tokens.expect(")")
        return [RandomTerm(group, terms, inner.intercept, bar == "|") for group in groups]

    def group_column(self) -> str:
        """A grouping is a category anyway, so ``C()`` around it changes nothing."""
        if self.tokens.peek().kind != "name":
            self.tokens.unexpected("a column that groups the rows")
        if self.tokens.peek().text in _CATEGORY_CALLS and self.tokens.at("(", ahead=1):
            return _Parser(self.tokens, ()).category().name
        return self.tokens.next().text

    def intercept_or_offset(self, *, adding: bool) -> bool:
        tokens = self.tokens
        token = tokens.peek()
        if token.kind == "number" and token.text in ("0", "1"):
            self.intercept = (tokens.next().text == "1") == adding
        elif adding and token.text == "offset" and tokens.at("(", ahead=1):
            tokens.next()
            self.offsets.append(read_operand(tokens))
        elif adding and token.text == "strata" and tokens.at("(", ahead=1):
            self.strata += read_strata(tokens)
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
        if tokens.at_random_term():
            tokens.refuse(OWN_BRACKETS)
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
