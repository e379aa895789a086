"""Reports of the Kruskal–Wallis and Friedman tests."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations

from statwright.analysis.inference import rcode
from statwright.analysis.inference.arithmetic import resampling
from statwright.analysis.inference.arithmetic.ranking import EXACT_BELOW, ranked_each
from statwright.analysis.inference.designs.layout import refusal, require_groups
from statwright.analysis.inference.designs.matched import Wide, differences
from statwright.analysis.inference.designs.samples import Samples
from statwright.analysis.inference.facts import ranks
from statwright.analysis.inference.facts.anova import Squares
from statwright.analysis.inference.records import Asked, Bounded, Effect, Report, Row, Statistic
from statwright.analysis.inference.writeups import display, phrases
from statwright.analysis.inference.writeups.phrases import term
from statwright.analysis.inference.writeups.ranks_text import (
    median_blocks,
    median_rows,
    ranked_groups,
    tendency,
)
from statwright.analysis.inference.writeups.second_opinion import second_opinion
from statwright.core import cells
from statwright.numerics.moments import MomentsOf
from statwright.numerics.tally import Tally

_MOST_PAIRED, _PAIRS_AT_ONCE = 20, 21


def kruskal(samples: Samples[Tally], asked: Asked, seed: int) -> Report:
    require_groups(samples, "the Kruskal–Wallis test")
    if max(part.n for part in samples.parts) < 2:
        raise refusal(samples, "every group has 1 value, so any values would give the same H.")
    ranked = ranked_groups(samples)
    (statistic, squares), n = ranks.kruskal_wallis(ranked), ranked.pooled.n
    pairs = []
    if not (notes := display.pairs_left_out(samples)):
        gaps = [ranks.dunn(ranked, *pair) for pair in combinations(range(len(samples.parts)), 2)]
        figures = [Bounded.of(gap, asked.shared_among(len(gaps))) for gap in gaps]
        pairs = display.pair_rows(samples, figures, [Statistic.of(g, 0, "two-sided") for g in gaps])
    shuffled = None
    if n < EXACT_BELOW:
        shuffled = resampling.of_group_ranks(ranked.listed, seed)
    rows = median_rows(samples, [group.mean for group in ranked.groups])
    report = Report(
        method="kruskal_wallis",
        name="Kruskal–Wallis test",
        design=samples,
        summary=_extent(samples, rows),
        r_call=rcode.call("kruskal.test", samples.r_arguments),
        statistic=statistic,
        effects=[Effect("epsilon_squared", "ε²", squares.eta_squared(asked))],
        working=_working("H = (n − 1)", n - 1, "Rank all the values together", squares, statistic),
        tables={"groups": rows, "pairs": pairs},
        body=[
            *median_blocks(samples, rows),
            *display.pair_grid(pairs, f"Pairs (Dunn's tests, {display.HOLM})", asked, "mean rank"),
        ],
        notes=notes,
    )
    return _with_permutation(report, samples, shuffled, asked)


def friedman(samples: Samples[Tally], asked: Asked, seed: int) -> Report:
    require_groups(samples, "Friedman's test")
    assert samples.wide is not None
    within = samples.wide.summarise(MomentsOf, ranks.within_rows)
    n, k = within[0].n, len(within)
    if n < 2:
        raise refusal(samples, "1 subject has every value, and Friedman's test needs 2.")
    if all(part.min == part.max == (k + 1) / 2 for part in within):
        raise refusal(samples, "each subject's values are constant, so there is nothing to rank.")
    statistic, squares = ranks.friedman(within)
    notes, shuffled = display.pairs_left_out(samples, _MOST_PAIRED), None
    pairs = [] if notes else _signed_pairs(samples, samples.wide, asked)
    if n * k < EXACT_BELOW:
        shuffled = resampling.of_subject_ranks(ranks.within_rows(samples.wide.cases()), seed)
    rows = median_rows(samples, [part.mean for part in within])
    title = f"Pairs (signed-rank tests, {display.HOLM})"
    report = Report(
        method="friedman",
        name="Friedman's test",
        design=samples,
        summary=_extent(samples, rows),
        r_call="friedman.test(m)",
        statistic=statistic,
        effects=[Effect("kendalls_w", "Kendall's W", squares.eta_squared(asked))],
        working=_working(
            "χ² = n(k − 1)", n * (k - 1), "Rank within each subject", squares, statistic
        ),
        tables={"groups": rows, "pairs": pairs},
        body=[
            *median_blocks(samples, rows),
            *display.pair_grid(pairs, title, asked, "rank-biserial r"),
        ],
        notes=notes,
    )
    return _with_permutation(report, samples, shuffled, asked)


def _signed_pairs(samples: Samples[Tally], wide: Wide, asked: Asked) -> list[Row]:
    count, signed = len(wide.names) * (len(wide.names) - 1) // 2, []
    for start in range(0, count, _PAIRS_AT_ONCE):
        gaps = wide.pieces(partial(differences, pairs=slice(start, start + _PAIRS_AT_ONCE)))
        for ranked in ranked_each(ranks.by_sign(gaps)):
            signed.append(ranks.signed_rank(ranked, asked.shared_among(count)))
    figures, tests = [one.rank_biserial for one in signed], [one.statistic for one in signed]
    return display.pair_rows(samples, figures, tests)


def _extent(samples: Samples[Tally], rows: Sequence[Row]) -> str:
    low, *_, high = sorted(range(len(rows)), key=lambda place: round(rows[place]["mean_rank"], 9))
    if rows[high]["mean_rank"] - rows[low]["mean_rank"] < 1e-9:
        return "Every group has the same mean rank in this sample."
    ends = (
        f"{phrases.group(samples, at)} (median {cells.of(rows[at]['median'])})"
        for at in (low, high)
    )
    return (
        f"{samples.outcome.name or 'The value'} ranks lowest for {' and highest for '.join(ends)}."
    )


def _working(start: str, factor: int, how: str, squares: Squares, found: Statistic) -> list[str]:
    between, total = (
        ss * squares.unit**2 for ss in (squares.between, squares.between + squares.within)
    )
    return [
        f"{how}, giving ties their mean rank",
        f"{start} × SS between / SS total, of the ranks"
        f" = {factor:,} × {term(between)} / {term(total)} = {term(found.value)}",
        f"df = k − 1 = {squares.df1:,}",
    ]


def _with_permutation(
    report: Report, samples: Samples[Tally], shuffled: Statistic | None, asked: Asked
) -> Report:
    """On few values the chi-square curve is rough, so the ranks' own distribution is given too."""
    report = replace(
        report, hypotheses=tendency(samples, asked), conditions=[phrases.independence(samples)]
    )
    if shuffled is None:
        return report
    return second_opinion(report, shuffled, "p_permutation", "permuting the ranks", asked)
