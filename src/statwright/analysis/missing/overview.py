"""The tables of ``missing``."""

from collections.abc import Sequence
from itertools import combinations_with_replacement
from math import nan

import numpy as np

from statwright.analysis.missing import overview_text as text
from statwright.analysis.missing.normal import NormalEstimates, normal_estimates
from statwright.core.result import Result
from statwright.core.rows import Record
from statwright.methods.ignored_roles import IgnoredRoles
from statwright.methods.missingness import GapDifference, differences
from statwright.methods.structure.honouring import Inquiry
from statwright.numerics.moments import Moments, MomentsOf
from statwright.table.presence import with_presence
from statwright.table.table import Table

_MOST_PATTERNS, _MOST_GAPS = 200, 50


class MissingResult(Result):
    """``statistic``, ``df`` and ``p_value`` are those of Little's test."""

    n_complete: int
    n_incomplete: int
    n_missing: int
    n_patterns: int


def overview(table: Table, names: Sequence[str]) -> MissingResult:
    flags, counts = table.gap_patterns(names)
    lacking = dict(zip(names, (counts @ flags).astype(np.int64).tolist(), strict=True))
    numbers = [name for name in names if table.column(name).type == "number"]
    found = table.fold_each([MomentsOf(name) for name in numbers], "Summarising")
    moments = dict(zip(numbers, found, strict=True))
    normal = normal_estimates(table, moments)
    gapped = sorted((name for name in names if lacking[name]), key=lambda name: -lacking[name])
    free = [name for name in gapped if table.column(name).type in ("text", "identifier")]
    compared = differences(
        with_presence(table, *free),
        [(name,) for name in gapped[:_MOST_GAPS]],
        [name for name in names if name not in free],
    )
    complete = int(counts[~flags.any(axis=1)].sum())
    values = {
        "n": table.n,
        "n_complete": complete,
        "n_incomplete": table.n - complete,
        "n_missing": sum(lacking.values()),
        "n_patterns": len(counts),
        "statistic": normal.test.statistic,
        "df": normal.test.df or None,
        "p_value": normal.test.p_value,
    }
    tables = {
        "columns": [
            _column(table, name, lacking[name], moments.get(name), normal) for name in names
        ],
        "patterns": [
            {
                "missing": [names[at] for at in np.flatnonzero(pattern).tolist()],
                "n": int(count),
                "share": count / table.n,
            }
            for pattern, count in zip(flags[:_MOST_PATTERNS], counts.tolist(), strict=False)
        ],
        "differences": list(map(_difference, compared)),
        "covariances": _covariances(normal),
    }
    clear = [difference for difference in compared if difference.is_clear]
    facts = text.GapFacts(table, lacking, gapped, table.n - complete, clear, normal)
    # Whether these rows' gaps go with their values does not turn on weights or on censoring.
    inquiry = Inquiry(gapped, settled=("weights", "status"))
    ignored = IgnoredRoles.of(table, inquiry) if clear or facts.fails_littles_test else None
    result = MissingResult(
        method="missing",
        title=f"Missing values in {table.name}",
        conclusion=text.conclusion(facts, claims=not ignored),
        values=values,
        tables=tables,
        findings=list(text.findings(facts)),
        body=text.body(facts, tables["columns"], tables["patterns"]) if gapped else [],
        notes=[*text.notes(normal), *normal.notes] if gapped else [],
    )
    return ignored.qualified(result) if ignored else result


def _column(
    table: Table, name: str, lacking: int, moments: Moments | None, normal: NormalEstimates
) -> Record:
    at = normal.names.index(name) if name in normal.names else None
    return {
        "name": name,
        "type": table.column(name).type,
        "n": table.n - lacking,
        "n_missing": lacking,
        "missing_share": lacking / table.n,
        "mean": moments.mean if moments else nan,
        "sd": moments.sd if moments else nan,
        "ml_mean": nan if at is None else normal.mean[at],
        "ml_sd": nan if at is None else normal.sd[at],
    }


def _difference(found: GapDifference) -> Record:
    return {
        "missing": found.gap[0],
        "column": found.column,
        "level": found.level,
        "n_with_gap": found.n_with_gap,
        "with_gap": found.with_gap,
        "without_gap": found.without_gap,
        "standardised_difference": found.standardised,
        "p_value": found.p_value,
        "p_adjusted": found.p_adjusted,
    }


def _covariances(normal: NormalEstimates) -> list[Record]:
    names, sd, correlation = normal.names, normal.sd.tolist(), normal.correlation.tolist()
    return [
        {
            "first": names[i],
            "second": names[j],
            "covariance": correlation[i][j] * sd[i] * sd[j],
            "correlation": correlation[i][j],
        }
        for i, j in combinations_with_replacement(range(len(names)), 2)
    ]
