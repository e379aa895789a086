"""All that was found out about a target, before it is put into words."""

from collections.abc import Mapping, Sequence
from dataclasses import field
from math import isnan
from operator import add
from typing import Any, Generic, TypeVar

from statwright.analysis.learn.running import LearningRun
from statwright.analysis.regression.running import RegressionRun
from statwright.core import words
from statwright.core.charts import Figure
from statwright.core.findings import Finding
from statwright.core.frozen import frozen
from statwright.core.lazy import lazy
from statwright.methods.challenge.claim import TrialCases
from statwright.methods.restating.construction import Construction
from statwright.reports.column_story import ColumnStory
from statwright.reports.design import FactorTest
from statwright.reports.factors import is_block
from statwright.reports.interactions import Interaction
from statwright.reports.profile_text import LinkTold
from statwright.reports.profiles import event_in
from statwright.reports.records import ReportRequest
from statwright.reports.rows import Honouring, RowsTold
from statwright.reports.second_looks import SecondLook, lost_to
from statwright.reports.target.aside import ColumnsAside
from statwright.reports.target.associations import ERROR_RATE, Association, detectable
from statwright.reports.target.choosing import ColumnChoice, clear_among, first_of_each_kind
from statwright.table.table import Table

# A column is told early if it has this share of the rows, or is a category this near the strongest.
_BROAD, _CLOSE = 0.6, 0.7
_MOST_TOLD, _FEW_COLUMNS, _NOTABLE, _MANY_LABELS = 3, 6, 0.1, 20
# A p-value that only just crosses the line has hardly changed.
_FADED = 0.15
Run = TypeVar("Run", RegressionRun, LearningRun)


@frozen
class SubAnalysis(Generic[Run]):
    """Another verb's ``run`` with a ``remark`` on its scope, or only the reason that there is none.

    The verb would be given the ``arguments`` and ``options``, and it uses the ``columns``.
    Its ``rows`` are the roles that it honoured, or the doubt that stopped it.
    """

    remark: str
    run: Run | None = None
    arguments: tuple[str, ...] = ()
    options: Mapping[str, Any] = field(default_factory=dict)
    columns: tuple[str, ...] = ()
    rows: Honouring | None = None


@frozen
class TargetEvidence:
    """``problems`` are what reading and the audit found.

    The chosen columns have ``profiles``, and the first few ``plots`` of the rows behind them.
    ``leanings`` are links' signs, and the ``quiet`` columns show no link however they are looked
    at. The ``doubts`` were found in the ``cases``. While it is in doubt how the target's times
    ended, ``if_so`` holds the evidence under the likeliest reading.
    """

    table: Table
    target: str
    aside: ColumnsAside
    associations: Sequence[Association]
    distinct: Sequence[Association]
    choice: ColumnChoice
    profiles: Mapping[str, LinkTold]
    plots: Mapping[str, Figure]
    story: ColumnStory
    layout: str
    overlap: Sequence[str]
    exact_link: str
    factor_tests: Mapping[str, FactorTest]
    interaction: Interaction | None
    leanings: Mapping[str, float]
    quiet: Sequence[str]
    built: Construction
    doubts: Mapping[str, SecondLook]
    cases: TrialCases | None
    problems: Sequence[Finding]
    model: SubAnalysis[RegressionRun]
    prediction: SubAnalysis[LearningRun]
    searched: str
    checksums: Mapping[str, str]
    request: ReportRequest
    rows: RowsTold
    if_so: "TargetEvidence | None"

    @property
    def n(self) -> int:
        return self.table.tally(self.target).n

    @property
    def is_number(self) -> bool:
        return self.table.column(self.target).type == "number"

    @lazy
    def by_column(self) -> dict[str, Association]:
        return {one.column: one for one in self.associations}

    @lazy
    def in_the_model(self) -> dict[str, bool]:
        """Whether each column still goes with the target once the model's others are held fixed."""
        p_values = self.model.run.p_values if self.model.run else {}
        known = {name: p < ERROR_RATE for name, p in p_values.items() if not isnan(p)}
        return known if len(p_values) > 1 else {}

    def doubt_anchor(self, name: str) -> str:
        return f"second-look-{list(self.doubts).index(name) + 1}"

    @lazy
    def ceiling(self) -> float:
        """How far a target that is mostly one value holds strengths down, against an even split."""
        n, tally = self.n, self.table.tally(self.target)
        cubes = tally.over_blocks(lambda block, _: ((block.counts / n) ** 3).sum(), add)
        ceiling = float((1 - cubes) / 0.75) ** 0.5
        return ceiling if ceiling < 0.9 else 1.0

    @property
    def high_end(self) -> str:
        """What a link's direction is told by. Three or more classes have nothing of the kind."""
        column = self.table.column(self.target)
        if self.aside.rate:
            return "A higher rate"
        if not column.is_labelled:
            word = "Longer" if self.table.structure.status else "Higher"
            return f"{'Later' if column.type == 'date' else word} {self.target}"
        tally = self.table.tally(self.target).loaded()
        if len(tally) == 2:
            return f"{self.target} = {words.shortened(event_in(column, tally)[1])}"
        return f"Higher {self.target}" * (column.type == "ordinal")

    @property
    def supported(self) -> list[Association]:
        return [one for one in self.associations if one.supported]

    @property
    def hangs_on_a_doubt(self) -> bool:
        """Whether no link can be told until a question on the rows is answered."""
        is_open = not self.distinct or any(one.in_doubt for one in self.associations)
        return bool(self.rows.doubts) and is_open and not any(o.supported for o in self.distinct)

    def detectable_among(self, some: Sequence[Association]) -> tuple[int, float]:
        """The usual number of rows behind these, and the strength that so many could detect."""
        n = sorted(one.pair.n for one in some)[len(some) // 2]
        effective = sorted(one.n_effective for one in some)[len(some) // 2]
        return n, detectable(effective, len(self.associations))

    @lazy
    def turned(self) -> list[str]:
        """The numbers whose slope in the model is clear, and against their link when alone."""
        if (run := self.model.run) is None or run.model.family.has_slopes_by_level:
            return []
        model, found = run.model, []
        for term in model.design.terms:
            columns, name = model.columns_of(term), term[0].names[0]
            if len(columns) == 1 and self.in_the_model.get(name) and name in self.leanings:
                slope = model.estimates.estimate(model.contrast_of(columns[0])).value
                slope *= -1 if model.family.is_duration else 1
                found += [name] * bool(slope * self.leanings[name] < 0)
        return found

    def holds(self, name: str) -> bool:
        """The model may hold a factor's own effects fixed, so it cannot speak against one."""
        fades = self.in_the_model.get(name) is False and name not in self.choice.factors
        fades |= name in self.factor_tests and self.p_value_of(name) >= ERROR_RATE
        return name not in self.doubts and name not in self.turned and not fades

    def fate_of(self, name: str) -> str:
        """A clause on what holding other columns fixed does to a link as it is told, if much.

        A term may fall short in the model only for being a straight line, or for want of rows.
        """
        has_direction = self.profiles[name].has_direction
        if doubt := self.doubts.get(name):
            return doubt.clause * (has_direction or doubt.held.fate != "reverses")
        if self.holds(name) or name in self.factor_tests or (run := self.model.run) is None:
            return ""
        others, is_turned = [n for n in self.in_the_model if n != name], name in self.turned
        if self.cases:
            may_reverse = is_turned and has_direction
            return lost_to(self.cases, self.target, name, others, may_reverse=may_reverse)
        # A series' model is of levels, where the link that is told may be one of changes.
        if not self.table.structure.status or not (is_turned or run.p_values[name] > _FADED):
            return ""
        fate = "reverses" if is_turned else "is no longer clear"
        return f"{fate} with {words.listing(others, most=len(others))} held fixed" * bool(others)

    def p_value_of(self, name: str) -> float:
        return (self.factor_tests.get(name) or self.by_column[name]).p_value

    def is_marginal(self, name: str) -> bool:
        """Whether a supported link has less evidence than a report on the whole table asks for."""
        tried = self.choice.factors if name in self.choice.factors else self.distinct
        return self.by_column[name].p_value * len(tried) > ERROR_RATE / 2

    def is_clear_if_held(self, name: str) -> bool:
        return name in clear_among(self.factor_tests)

    @lazy
    def told(self) -> list[str]:
        """The columns whose figures open the report: the factors, the strongest, and then news."""
        choice, is_few = self.choice, len(self.distinct) <= _FEW_COLUMNS
        names = [name for name in self.profiles if name not in choice.repeats]
        strong = [one for one in choice.leading if one.column in names]
        notable = [o for o in strong if is_few or o.strength >= _NOTABLE * self.ceiling]
        broad = [one.column for one in notable if one.pair.n >= _BROAD * self.n]
        groups = (o for o in notable if self.table.column(o.column).type == "category")
        close = [o.column for o in groups if o.strength >= _CLOSE * strong[0].strength]
        rest = sorted(
            (one.column for one in notable),
            key=lambda name: (
                name not in broad,
                name not in (*broad[:2], *close[:1]),
                not self.holds(name),
            ),
        )
        unsure = [one.column for one in choice.unsure if one.column in names]
        first = dict.fromkeys([*(one.column for one in strong[:1]), *choice.factors])
        most = max(_MOST_TOLD + is_few, len(first))
        told = [n for n in dict.fromkeys([*first, *rest, *unsure]) if n in names]
        kinds = first_of_each_kind(self.table, strong)
        told = [*dict.fromkeys([*told[:most], *filter(self.holds, kinds)])][: most + 1]
        many = [n for n in names if is_block(n) or len(self.table.column(n).levels) > _MANY_LABELS]
        return sorted(told, key=lambda n: (n != choice.treatment, n in many, names.index(n)))

    @property
    def predicts(self) -> bool:
        """With no supported column, only a gain far beyond chance counts, to keep one budget."""
        run = self.prediction.run
        if run is None or not run.model.beats_baseline:
            return False
        score = next(iter(run.scores.values()))
        margin = score.estimate - score.conf_low
        return bool(self.supported) or score.estimate - max(score.baseline, 0) > 2 * margin
