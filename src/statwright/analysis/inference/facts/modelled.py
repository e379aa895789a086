"""Groups compared through a model: in rows that have a structure, as ratios, or from a baseline.

A mean, a share and a mean rank are all means of a score, so one linear model serves for each.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from math import isfinite, isnan, log, nan, sqrt

import numpy as np

from statwright.analysis.inference.designs.scores import ScoredGroups, Scores, as_ranks
from statwright.analysis.inference.facts import proportions
from statwright.analysis.inference.facts.anova import Noise, Squares
from statwright.analysis.inference.facts.fitted_cells import (
    MOST_PAIRED,
    CellContrast,
    FittedCells,
    gaps_among,
    simes,
)
from statwright.analysis.inference.facts.imputed import POOLED
from statwright.analysis.inference.facts.means import TEstimate, hedges_g
from statwright.analysis.inference.figures import Asked, Bounded, Row, Statistic
from statwright.analysis.inference.records import GroupFigures, HypothesisTest, Pair
from statwright.core.frozen import frozen
from statwright.models.fitting.fit import Fit
from statwright.numerics.arrays import Floats
from statwright.numerics.binomial import wilson
from statwright.numerics.contingency import cramers_v
from statwright.numerics.contrasts import Contrasts, pair_weights
from statwright.numerics.distributions import Estimate, Normal
from statwright.numerics.estimates import reference_for
from statwright.table.structure import Structure

_FIGURES = {"number": "mean", "category": "share", "ordinal": "mean_percentile"}
_AS_GOOD_AS_NORMAL = 1e7


@frozen(kw_only=True)
class ModelledComparison(HypothesisTest[ScoredGroups]):
    """``gaps`` are the differences behind its test, and ``fit`` is one of its models.

    The ``lone`` groups lie in a single unit each, and are in no test. An outcome of many labels has
    their shares as ``cells``, and the rest of the record is about the label that differs most
    clearly. A model that ``moves`` the estimates does not give the differences of the plain means.
    """

    REPORTED = ("hedges_g", "superiority", "design_effect", "missing_information")
    TABLES = ("groups", "cells", "pairs")
    gaps: Sequence[CellContrast]
    fit: Fit | None
    lone: Sequence[str]
    moves: bool
    cells: Sequence[Row] = ()
    hedges_g: float | None = None
    superiority: float | None = None
    design_effect: float | None = None
    missing_information: float | None = None


def allowing_for(roles: Structure) -> str:
    """The word with which the name of a method starts."""
    named = {"weighted": roles.weights, "clustered": roles.cluster, "serial": roles.time}
    return next((word for word, role in named.items() if role), "adjusted")


def _method(design: ScoredGroups) -> str:
    roles, compared = design.scores.table.structure, "ratios" if design.per else POOLED[design.kind]
    is_bare = roles.is_plain and not design.scores.baseline
    return compared if is_bare else f"{allowing_for(roles)}_{compared}"


def modelled(designs: Sequence[ScoredGroups], asked: Asked) -> ModelledComparison:
    """From one design, or from one for each imputation."""
    design, cells = designs[0], FittedCells([own.scores for own in designs])
    count, summary = len(design.labels), _GroupScores.of(cells.scores)
    gaps = list(map(cells.contrast, rows := gaps_among(count)))
    reach = abs(summary.means).max() + summary.sds.max(initial=0)
    figure = "ratio" if design.per else _FIGURES[design.kind]
    units = np.resize(design.scores.units, count)
    found = ModelledComparison(
        _method(design),
        design,
        asked,
        _test(cells, gaps, asked),
        groups=group_figures(cells, dict(enumerate(design.labels)), asked, figure),
        event=design.event,
        gaps=gaps,
        fit=cells.fit,
        lone=[label for label, n in zip(design.labels, units, strict=True) if n < 2],
        moves=bool(np.any(abs([gap.value for gap in gaps] - rows @ summary.means) > 1e-7 * reach)),
        missing_information=max(gap.missing_information for gap in gaps) if designs[1:] else None,
    )
    return _of_two(found, cells, summary) if count == 2 else _of_many(found, summary)


def _test(cells: FittedCells, gaps: Sequence[CellContrast], asked: Asked) -> Statistic:
    if len(gaps) > 1:
        count = cells.scores[0].n_cells * len(cells.scores[0].names)
        return cells.test(np.diff(np.eye(count), axis=0), gaps_among(count))
    if not gaps[0].std_error > 0:
        return Statistic("", nan, nan)
    return Statistic.of(gaps[0].estimate, 0, asked.alternative)


@frozen(eq=False)
class _GroupScores:
    """Each group's rows, their weight, and their scores' mean and SD, over any imputations."""

    sizes: Floats
    mass: Floats
    means: Floats
    sds: Floats

    @classmethod
    def of(cls, scores: Sequence[Scores]) -> "_GroupScores":
        return cls(*np.mean(list(map(cls._figures, scores)), axis=0))

    @staticmethod
    def _figures(scores: Scores) -> list[Floats]:
        sums, width = scores.sums, len(scores.names)
        sizes, mass = np.repeat(scores.sizes, width), np.repeat(sums.n, width)
        squares = sums.products.diagonal(axis1=1, axis2=2).ravel() / np.where(mass, mass, 1)
        return [
            sizes,
            mass,
            sums.means.ravel(),
            np.sqrt(squares * sizes / np.maximum(sizes - 1, 1)),
        ]

    @property
    def pooled_sd(self) -> float:
        return sqrt((self.sizes - 1) @ self.sds**2 / max(np.sum(self.sizes - 1), 1))

    @property
    def squares(self) -> Squares:
        rows = self.mass * self.sizes.sum() / self.mass.sum()
        between = rows @ (self.means - np.average(self.means, weights=rows)) ** 2
        within = rows @ (self.sds**2 * (1 - 1 / self.sizes))
        return Squares(float(between), float(within), len(rows) - 1, self.sizes.sum() - len(rows))


def _effective(sizes: Floats, own: CellContrast, asked: Asked) -> Floats:
    """The independent cases that some rows are worth, after Korn and Graubard (1998)."""
    tail = asked.alpha / 2
    widening = reference_for(own.df).quantile(tail) / Normal().quantile(tail)
    return sizes / np.maximum(own.design_effect, 1 if own.is_sparse else 1e-9) / widening**2


def group_figures(
    cells: FittedCells, labels: Mapping[int, str], asked: Asked, figure: str = "mean"
) -> list[GroupFigures]:
    """The groups at these places. ``figure`` names the mean of their scores."""
    scores, summary, groups = cells.scores[0], _GroupScores.of(cells.scores), []
    for at, label in labels.items():
        own, n = cells.contrast(np.eye(len(summary.sizes))[at]), round(summary.sizes[at])
        value = own.value if scores.baseline else float(summary.means[at])
        centre = Bounded.of(replace(own.estimate, value=value), asked.both_ends)
        if figure == "share" and 0 <= value <= 1 and not isnan(own.df):
            worth = float(_effective(summary.sizes[at], own, asked))
            centre = Bounded(value, *wilson(value, worth, asked.both_ends.tails), own.std_error)
        row: Row = (
            {"n_clusters": int(scores.units[at // len(scores.names)])} if scores.census else {}
        )
        row[figure] = value
        row |= {"unadjusted": float(summary.means[at])} if scores.baseline else {}
        row |= {"sd": float(summary.sds[at]) if n > 1 else nan} if figure == "mean" else {}
        groups.append(
            GroupFigures(label, n, centre, row | {"std_error": own.std_error, **centre.limits})
        )
    return groups


def _within_bounds(gap: Bounded, kind: str) -> Bounded:
    most = {"category": 1.0, "ordinal": 0.5}.get(kind, np.inf)
    low, high = np.clip(gap.ends, min(-most, gap.value), max(most, gap.value)).tolist()
    return replace(gap, low=low, high=high)


def _of_two(
    found: ModelledComparison, cells: FittedCells, summary: _GroupScores
) -> ModelledComparison:
    design, asked, (gap,) = found.design, found.asked, found.gaps
    estimate = _within_bounds(Bounded.of(gap.estimate, asked), design.kind)
    found = replace(found, estimate=estimate, design_effect=gap.design_effect)
    if design.per or not gap.std_error > 0:
        return found
    if design.kind == "ordinal":
        effects = {"rank_biserial": estimate.through(lambda value: 2 * value)}
        return replace(found, estimate=None, effects=effects, superiority=0.5 + gap.value)
    if design.kind == "category":
        ratios = _share_ratios(found, cells, summary)
        return replace(found, effects=ratios | {"risk_difference": estimate})
    sd, df = summary.pooled_sd, summary.sizes.sum() - 2
    if design.paired:
        df = summary.sizes[0] - 1
        sd = sqrt(design.scores.spreads(pair_weights(2)[0])[1][0] * (df + 1) / df)
    tested = TEstimate(gap.value, gap.std_error, min(gap.df, _AS_GOOD_AS_NORMAL), sd)
    d = tested.cohens_d(0.0, asked)
    return replace(found, effects={"cohens_d": d}, hedges_g=hedges_g(d.value, df))


def _share_ratios(
    found: ModelledComparison, cells: FittedCells, summary: _GroupScores
) -> dict[str, Bounded]:
    """By the delta method, or if events are few from the counts that the rows are worth."""
    (gap,), asked = found.gaps, found.asked
    shares = np.array([group.centre.value for group in found.groups])
    if not np.all((shares >= 0) & (shares <= 1)) or found.design.scores.table.structure.time:
        return {}
    if gap.is_sparse or not np.all(shares % 1):
        counts = np.array([shares, 1 - shares]).T * _effective(summary.sizes, gap, asked)[:, None]
        return {
            "risk_ratio": proportions.risk_ratio(counts, asked),
            "odds_ratio": proportions.odds_ratio(counts, asked),
        }
    odds, ratios = shares / (1 - shares), {}
    scales = {"risk_ratio": (shares, 1 / shares), "odds_ratio": (odds, odds / shares**2)}
    for name, ((first, second), slopes) in scales.items():
        error = cells.contrast(slopes * [1, -1]).std_error
        logarithm = Estimate(log(first / second), error, gap.estimate.reference)
        ratios[name] = proportions.ratio_interval(float(first / second), logarithm, asked)
    return ratios


def _of_many(found: ModelledComparison, summary: _GroupScores) -> ModelledComparison:
    design, pairs = found.design, []
    if len(design.labels) <= MOST_PAIRED:
        figures = np.array([(gap.value, gap.std_error, gap.df) for gap in found.gaps]).T
        rows = Contrasts(*figures).rows(found.asked.alpha, "holm")
        in_sds = design.kind == "number" and not design.per and summary.pooled_sd > 0
        for (first, second), row in zip(combinations(design.labels, 2), rows, strict=True):
            more = {"cohens_d": row["estimate"] / summary.pooled_sd} if in_sds else {}
            pair = Pair.of(first, second, row, **more)
            pairs.append(replace(pair, gap=_within_bounds(pair.gap, design.kind)))
    effects = {} if design.per or found.moves else _explained(found, summary.squares)
    return replace(found, pairs=pairs, most_paired=MOST_PAIRED, effects=effects)


def explained_share(squares: Squares, test: Statistic, asked: Asked) -> Bounded:
    """η², with the interval that follows from the model's F."""
    if not (test.symbol == "F" and test.value > 0 and squares.between):
        return Bounded(squares.share)
    noise = Noise(squares.between / test.value, test.dfs["df1"], test.dfs["df2"])
    return squares.eta_squared(asked, noise)


def _explained(found: ModelledComparison, squares: Squares) -> dict[str, Bounded]:
    if not squares.between + squares.within:
        return {}
    share = explained_share(squares, found.statistic, found.asked)
    if found.design.kind == "category":
        return {"cramers_v": share.through(sqrt)}
    return {"eta_squared" if found.design.kind == "number" else "epsilon_squared": share}


def of_many_labels(each: Sequence[Sequence[ScoredGroups]], asked: Asked) -> ModelledComparison:
    """Each label's share is compared in turn, with intervals that hold for all of them together."""
    singly = [modelled(designs, asked.shared_among(len(each))) for designs in each]
    p_values = [own.statistic.p_value for own in singly]
    clearest = singly[int(np.argmin([float(f"{p:.9g}") if isfinite(p) else 2 for p in p_values]))]
    cells = [
        {"group": own.groups[at].label, "level": own.event, "share": centre.value, **centre.limits}
        for at in range(len(clearest.groups))
        for own in singly
        for centre in [own.groups[at].centre]
    ]
    mass = _GroupScores.of([design.scores for design in each[0]]).mass
    counts = np.reshape([cell["share"] for cell in cells], (len(mass), -1)).clip(0) * mass[:, None]
    pairs = [replace(p, p_adjusted=min(p.p_adjusted * len(each), 1)) for p in clearest.pairs]
    return replace(
        clearest,
        asked=asked,
        statistic=simes(p_values),
        effects={"cramers_v": Bounded(cramers_v(counts))},
        cells=cells,
        pairs=pairs,
    )


def on_ranks(found: ModelledComparison) -> tuple[float, float]:
    """The p-value of the same test on the values' ranks, and the first gap between mean ranks."""
    cells = FittedCells([as_ranks(found.design.scores)])
    gaps = list(map(cells.contrast, gaps_among(len(found.groups))))
    return _test(cells, gaps, found.asked).p_value, gaps[0].value
