"""A comparison over imputations of its gaps."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from statwright.analysis.inference.compare.models import ModelInputs
from statwright.analysis.inference.compare.question import GroupQuestion
from statwright.analysis.inference.designs.crosses import Cross
from statwright.analysis.inference.designs.imputed import gapped_groups, on_shared_levels
from statwright.analysis.inference.designs.scores import role_columns
from statwright.analysis.inference.facts import imputed
from statwright.analysis.inference.facts.modelled import ModelledComparison
from statwright.analysis.inference.results import ComparisonResult
from statwright.core.errors import StatwrightError
from statwright.core.frozen import frozen
from statwright.core.result import noted
from statwright.core.spelling import option, other_verb
from statwright.methods.imputation.cases import ImputationNeeds
from statwright.methods.imputation.chains import Imputations, impute
from statwright.methods.imputation.fellows import with_fellows
from statwright.methods.imputation.request import Imputing
from statwright.methods.verdict import Verdict
from statwright.table.table import Table
from statwright.table.usage import RowsUsed

Pooled = imputed.PooledComparison | ModelledComparison


@frozen
class ImputedComparison:
    """``compared`` pools any completed tables. It ``adds_little`` with only groups to go on."""

    imputing: Imputing
    imputations: Imputations
    compared: Callable[[Iterable[Table]], Pooled]
    adds_little: bool

    @classmethod
    def of(
        cls, table: Table, question: GroupQuestion, imputing: Imputing
    ) -> "ImputedComparison | None":
        """None if there is no gap to fill."""
        if question.layout.factors:
            raise question.layout.refusal(
                f"{option('missing', 'impute')} takes one factor. Leave it out, since subjects "
                f"that lack a condition are kept anyway, or use {other_verb('regress')}."
            )
        return (_modelled if question.needs_model(table) else _plain)(table, question, imputing)

    def told(self, result: ComparisonResult, found: Pooled) -> ComparisonResult:
        """The result with how it was imputed, and with any delta shift."""
        if self.adds_little:
            note = (
                f"With only {found.design.by} to go on, imputing adds little to the complete rows. "
                f"Name columns that predict the missing values in {option('auxiliary')}."
            )
            result = noted(result, note)
        most, level = found.missing_information or 0.0, found.asked.level
        return self.imputing.added_to(result, self.imputations, self._verdicts, most, level)

    def _verdicts(self, tables: Iterable[Table]) -> dict[str, Verdict]:
        found = self.compared(tables)
        gaps = {pair.name: (pair.gap, pair.p_value) for pair in found.pairs}
        if lone := found.estimate or found.effects.get("rank_biserial"):
            gaps = {" − ".join(found.design.labels): (lone, found.statistic.p_value)}
        return {name: Verdict(g.value, p_value=p, interval=g.ends) for name, (g, p) in gaps.items()}


def _is_needed(table: Table, names: list[str], imputing: Imputing) -> bool:
    return imputing.delta is not None or bool(table.gap_patterns(names)[0].any())


def _require_interval(question: GroupQuestion, imputing: Imputing, many_labels: bool) -> None:
    if imputing.delta is not None and (many_labels or question.asked.alternative != "two-sided"):
        raise StatwrightError(
            f"{option('delta')} follows a two-sided interval, and this comparison has none."
        )


def _plain(table: Table, question: GroupQuestion, imputing: Imputing) -> ImputedComparison | None:
    groups = gapped_groups(table, question.layout, question.kind, imputing.plan.auxiliary)
    if not _is_needed(groups.table, groups.columns, imputing):
        return None
    _require_interval(question, imputing, len(groups.counted) > 1)

    def compared(tables: Iterable[Table]) -> Pooled:
        return imputed.pooled_comparison(imputed.ImputedMeans.of(groups, tables), question.asked)

    imputations = impute(groups.table, ImputationNeeds(groups.columns), imputing.plan)
    adds_little = not (groups.paired or imputing.plan.auxiliary)
    return ImputedComparison(imputing, imputations, compared, adds_little)


def _modelled(
    table: Table, question: GroupQuestion, imputing: Imputing
) -> ImputedComparison | None:
    """A row's fellows in its cluster or its series help to fill it, so that they stay alike."""
    helpers = [*imputing.plan.auxiliary, *question.adjusting]
    inputs = ModelInputs.of(table, question, helpers)
    table, layout, plain = inputs.table, inputs.layout, inputs.plain
    if not _is_needed(table, list(layout.names), imputing):
        return None
    _require_interval(question, imputing, isinstance(plain, Cross) and len(plain.levels) > 2)
    if question.kind == "number":
        table = table.as_numbers(*layout.columns, purpose=layout.purpose)
    else:
        table = on_shared_levels(table, layout.columns)
    if layout.by:
        table = on_shared_levels(table, [layout.by])
    roles, weights = role_columns(table), table.structure.weights
    table = table.as_labels(*(n for n in roles if table.column(n).type in ("text", "identifier")))
    table, fellows = with_fellows(table, layout.names, [*helpers, *roles])
    auxiliary = dict.fromkeys([*helpers, *fellows, *filter(None, [weights])])
    needs = ImputationNeeds(layout.names, [name for name in roles if name not in layout.names])
    imputations = impute(table, needs, replace(imputing.plan, auxiliary=list(auxiliary)))
    used = RowsUsed.of(table, needs.carried) if needs.carried else RowsUsed(table.n, 0, ())
    basis = replace(
        inputs.basis,
        n=used.n * (len(layout.columns) if question.layout.subject else 1),
        n_dropped=used.n_dropped,
        findings=used.findings,
        n_subjects=used.n if plain.paired else None,
    )
    return ImputedComparison(imputing, imputations, replace(inputs, basis=basis).compared, False)
