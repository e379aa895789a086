"""Reports on counts within pairs (McNemar, Cochran) and within strata (Mantel–Haenszel)."""

from dataclasses import replace

import numpy as np

from statwright.analysis.inference import rcode
from statwright.analysis.inference.designs.crosses import Cross
from statwright.analysis.inference.designs.layout import refusal, require_groups
from statwright.analysis.inference.facts import counts, proportions
from statwright.analysis.inference.records import (
    Asked,
    Bounded,
    Condition,
    Effect,
    Hypotheses,
    Report,
    Statistic,
)
from statwright.analysis.inference.writeups import count_display as shown
from statwright.analysis.inference.writeups import display, phrases
from statwright.analysis.inference.writeups.phrases import term
from statwright.analysis.inference.writeups.proportions_text import difference_effect
from statwright.core import words
from statwright.core.charts import Axis
from statwright.numerics.arrays import Floats
from statwright.numerics.binomial import clopper_pearson
from statwright.numerics.distributions import Alternative, Estimate

FEWEST_CHANGES = 2 * counts.FEWEST_EXPECTED


def changes(square: Floats) -> int:
    return int(square.sum() - square.trace())


def _require_change(cross: Cross, test: str) -> None:
    shown.require_variation(cross, test)
    if not any(map(changes, cross.pairs)):
        raise refusal(cross, f"no subject's label changes, so {test} has nothing to count.")


def _paired_test(square: Floats, tail: Alternative, *, exact: bool) -> Statistic:
    b, c = int(square[0, 1]), int(square[1, 0])
    if exact:
        return replace(proportions.binomial_test(b, b + c, 0.5, tail), symbol="b")
    if tail == "two-sided":
        return counts.symmetry(square)
    return Statistic.of(Estimate(b - c, (b + c) ** 0.5), 0.0, tail)


def mcnemar(cross: Cross, asked: Asked, *, exact: bool = False) -> Report:
    require_groups(cross, "McNemar's test", instead="test cochran")
    _require_change(cross, "McNemar's test")
    square = cross.pairs[0]
    table = (
        "x"
        if not cross.basis.columns
        else "table(factor(m[, 1], sort(unique(c(m)))), factor(m[, 2], sort(unique(c(m)))))"
    )
    if len(square) > 2:
        return _bowker(cross, asked, table, exact=exact)
    b, c = int(square[0, 1]), int(square[1, 0])
    statistic, subject = (
        _paired_test(square, asked.alternative, exact=exact),
        shown.event_share(cross),
    )
    difference, rows = proportions.paired_difference(square, asked), shown.share_rows(cross, asked)
    odds = Bounded(b / (b + c), *clopper_pearson(b, b + c, asked.tails))
    odds = odds.through(lambda p: p / (1 - p) if p < 1 else np.inf)
    first, second, event = *map(phrases.label, cross.labels), phrases.label(cross.levels[0])
    setup, changed = f"x <- {table}; " * (table != "x"), "c(x[1, 2], x[2, 1])"
    conditions, r_call = [phrases.independence(cross)], "mcnemar.test(x, correct = FALSE)"
    if exact:
        working = f"If H₀ holds, b is binomial with n = b + c = {b + c:,} and p = 0.5"
        r_call = rcode.call("binom.test", changed, rcode.side(asked))
    else:
        conditions.append(shown.enough_expected(np.array([(b + c) / 2]), "Use --exact."))
        value = term(statistic.value)
        working = f"χ² = (b − c)² / (b + c) = ({b:,} − {c:,})² / {b + c:,} = {value}"
        if statistic.symbol == "z":
            working = f"z = (b − c) / √(b + c) = ({b:,} − {c:,}) / √{b + c:,} = {value}"
            r_call = rcode.call(
                "prop.test", "x[1, 2]", f"sum({changed})", rcode.side(asked), "correct = FALSE"
            )
    return Report(
        method="mcnemar_exact" if exact else "mcnemar",
        name="McNemar's test",
        design=cross,
        summary=shown.share_gap(cross, difference, asked),
        r_call=setup + r_call,
        hypotheses=phrases.hypotheses(subject, cross, 0.0, asked),
        speaks_for_itself=difference.low * difference.high > 0,
        statistic=statistic,
        estimate=difference,
        effects=[Effect("odds_ratio", "OR", odds), difference_effect(difference)],
        conditions=conditions,
        working=[
            f"b = {b:,} have {event} for {first} only, and c = {c:,} for {second} only",
            working,
        ],
        values={"event": cross.levels[0], "n_first_only": b, "n_second_only": c},
        tables={"groups": rows},
        body=shown.share_blocks(cross, rows, asked),
        notes=[f"Changes: {b:,} with {event} for {first} only, and {c:,} for {second} only."],
    )


def _bowker(cross: Cross, asked: Asked, table: str, *, exact: bool) -> Report:
    asked.require_two_sided("with more than two labels")
    if exact:
        raise refusal(cross, "--exact is for two labels. Name one of them with --event.")
    square = cross.pairs[0]
    statistic, swaps = counts.symmetry(square), (square + square.T)[np.triu_indices(len(square), 1)]
    r_call = "mcnemar.test(x)"
    if not swaps.all():
        # R's own function divides by zero here.
        terms = "na.omit(((x - t(x))^2 / (x + t(x)))[upper.tri(x)])"
        r_call = f"s <- {terms}; pchisq(sum(s), length(s), lower.tail = FALSE)"
    return replace(
        _of_labels(cross, statistic, asked),
        method="mcnemar_bowker",
        name="McNemar–Bowker test of symmetry",
        r_call=f"x <- {table}; " * (table != "x") + r_call,
        hypotheses=Hypotheses(
            "each change of label is as likely as its reverse",
            "some change of label is likelier than its reverse",
        ),
        conditions=[
            phrases.independence(cross),
            shown.enough_expected(swaps[swaps > 0] / 2, "Merge rare labels, or name an --event."),
        ],
        working=[f"χ² = Σ (nᵢⱼ − nⱼᵢ)² / (nᵢⱼ + nⱼᵢ), over i < j, = {term(statistic.value)}"],
    )


def _of_labels(cross: Cross, statistic: Statistic, asked: Asked) -> Report:
    """Paired data with more than two labels."""
    n = float(cross.counts[0].sum())
    shares = cross.counts / n
    level = int(np.argmax(np.ptp(cross.counts, axis=0)))
    moved = replace(cross, outcome=replace(cross.outcome, levels=cross.levels[level:]))
    summary = display.extent(
        shown.event_share(moved), shares[:, level].tolist(), cross, shown.percent
    )
    legend = Axis("Share", "percent", limits=(0, float(shares.max())))
    w = counts.root_mean_square(statistic, n * (len(shares) - 1), asked, np.inf)
    return Report(
        design=cross,
        summary=f"{summary} No label's share moves further.",
        statistic=statistic,
        effects=[Effect("cohens_w", "w", w)],
        tables={"cells": shown.cell_rows(cross, share=shares)},
        body=[
            *shown.count_grid(cross, shares, words.share, "share"),
            shown.shaded_counts(
                cross, shares, legend, "Colour shows each label's share of its row."
            ),
        ],
    )


def cochran(cross: Cross, asked: Asked) -> Report:
    """Cochran's Q, or for more than two labels its generalisation."""
    _require_change(cross, "Cochran's Q")
    statistic, k = counts.equal_margins(cross.counts, cross.pairs), len(cross.labels)
    changed = sum(map(changes, cross.pairs)) / len(cross.pairs) / (len(cross.levels) - 1)
    enough = Condition("Enough subjects change for the chi-square approximation.", "met")
    if changed < FEWEST_CHANGES * 2 / k:
        text = "Few subjects' labels change between conditions, so the p-value is rough."
        enough = Condition(text, "unmet", "small_counts")
    conditions = [phrases.independence(cross), enough]
    if len(cross.levels) > 2:
        return replace(
            _of_labels(cross, statistic, asked),
            method="marginal_homogeneity",
            name="Stuart–Maxwell test" if k == 2 else "Test of marginal homogeneity",
            r_call="coin::mh_test(factor(c(m)) ~ factor(c(col(m))) | factor(c(row(m))))",
            hypotheses=phrases.all_alike(phrases.measure(cross, "mix of"), cross),
            conditions=conditions,
            working=[
                "dⱼ holds each label's count under condition j, less its mean over the conditions",
                f"χ² = Σ dⱼ′ V⁻ dⱼ = {term(statistic.value)}, where V comes from the changes",
            ],
        )
    rows, subject = shown.share_rows(cross, asked), shown.event_share(cross)
    together = asked.shared_among(len(cross.pairs))
    pairs = display.pair_rows(
        cross,
        [proportions.paired_difference(square, together) for square in cross.pairs],
        [_paired_test(s, "two-sided", exact=changes(s) < FEWEST_CHANGES) for s in cross.pairs],
    )
    events, spread = cross.counts[:, 0], sum(map(changes, cross.pairs))
    squares = float(np.sum((events - events.mean()) ** 2))
    size = counts.root_mean_square(statistic, float(cross.counts[0].sum()) * (k - 1), asked)
    return Report(
        method="cochran_q",
        name="Cochran's Q",
        design=cross,
        summary=display.widest_gap(subject, pairs, cross, asked, 100, shown.POINTS),
        r_call="friedman.test(m)",
        hypotheses=phrases.all_alike(subject, cross),
        statistic=statistic,
        effects=[Effect("eta_squared", "η²", size.through(lambda root: root * root))],
        conditions=conditions,
        working=[
            "Cⱼ counts the events under condition j, and Rᵢ those of subject i",
            f"Q = k(k − 1) Σ(Cⱼ − C̄)² / Σ Rᵢ(k − Rᵢ) = {k * (k - 1)} × {term(squares)} / {spread:,}"
            f" = {term(statistic.value)}",
        ],
        values={"event": cross.levels[0]},
        tables={"groups": rows, "pairs": pairs},
        body=[*shown.share_blocks(cross, rows, asked), *shown.share_pair_grid(pairs, asked)],
    )
