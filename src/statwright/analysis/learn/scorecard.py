"""Scores and confusion matrices as records and grids, for both ``learn`` and ``evaluate``."""

from collections.abc import Iterator, Mapping, Sequence
from math import nan

import numpy as np

from statwright.core import cells, words
from statwright.core.blocks import Block, Grid
from statwright.core.findings import Finding, Measured, Severity
from statwright.core.frozen import frozen
from statwright.core.lazy import lazy
from statwright.core.rows import Record
from statwright.numerics.arrays import Floats, Ints, count_pairs
from statwright.numerics.scores import Score, Uncertainty, event_scores

_RARE, _MOST_ACROSS = 0.2, 8
_SHARES = {
    "accuracy": "accuracy",
    "balanced_accuracy": "balanced accuracy",
    "sensitivity": "sensitivity (recall)",
    "specificity": "specificity",
    "precision": "precision",
    "negative_predictive_value": "negative predictive value",
    "false_positive_rate": "false positive rate",
    "false_negative_rate": "false negative rate",
    "mean_relative_error": "mean relative error",
    "skill": "squared error removed",
}
_INDICES = {"auc": "AUC", "average_precision": "average precision", "f1": "F1", "r_squared": "R²"}
_LOSSES = {"log_loss": "log loss", "brier": "Brier score", "bias": "bias"}
TITLES = _SHARES | _INDICES | _LOSSES | {name: name.upper() for name in ("rmse", "mae", "mse")}


def shown(name: str, value: float) -> cells.Number:
    if name in _SHARES:
        return cells.share(value if abs(value) < 1e4 else None)
    return cells.fixed(value, 3) if name in _INDICES else cells.number(value, 3)


def span(record: Record) -> cells.Cell:
    return cells.interval(*(shown(record["score"], record[e]) for e in ("conf_low", "conf_high")))


def score_record(name: str, score: Score, chance: Uncertainty) -> Record:
    low, high = chance.interval(score)
    return {"score": name, "estimate": score.value, "conf_low": low, "conf_high": high}


@frozen(eq=False)
class Calls:
    """Each row's actual and predicted class. The second of two ``classes`` is the event."""

    classes: Sequence[str]
    actual: Ints
    called: Ints
    chance: Uncertainty

    @lazy
    def counts(self) -> Floats:
        """A row for each actual class, and a column for each predicted one. Weights are rounded."""
        size = len(self.classes)
        return count_pairs(self.actual, self.called, (size, size), self.chance.weights).round()

    @lazy
    def tables(self) -> dict[str, list[Record]]:
        confusion = [
            {"actual": self.classes[i], "predicted": self.classes[j], "count": int(count)}
            for (i, j), count in np.ndenumerate(self.counts)
        ]
        return {"confusion": confusion, "classes": list(map(self._of, range(len(self.classes))))}

    def _of(self, code: int) -> Record:
        scores = event_scores(self.actual == code, self.called == code, self.chance.weights)
        record: Record = {"class": self.classes[code], "n": int(self.counts[code].sum())}
        for name in ("sensitivity", "precision", "f1"):
            low, high = self.chance.interval(scores[name])
            record |= {name: scores[name].value, f"{name}_low": low, f"{name}_high": high}
        return record

    def grids(self) -> Iterator[Block]:
        names = [words.shortened(label, 24) for label in self.classes]
        if len(names) <= _MOST_ACROSS:
            rows: tuple[tuple[cells.Cell, ...], ...] = tuple(
                (f"actual {name}", *map(cells.count, counts))
                for name, counts in zip(names, self.counts, strict=True)
            )
            yield Grid(("", *(f"predicted {name}" for name in names)), rows)
        if len(names) > 2:
            fields = {name: name for name in ("class", "n", "sensitivity", "precision")}
            lines = (
                row | {"class": name} | {s: _ranged(row, s) for s in ("sensitivity", "precision")}
                for name, row in zip(names, self.tables["classes"], strict=True)
            )
            yield Grid.of(lines, fields)

    def found(self, code: int) -> str:
        """How many of a class were picked out, for a sentence."""
        hits, total = self.counts[code, code], self.counts[code].sum()
        share = f"{hits:,.0f} of the" if hits else "none of the"
        return f"{share} {words.counted(total, 'case')} of {words.quoted(self.classes[code])}"

    def imbalance(self, column: str | None, advice: str) -> Iterator[Finding]:
        sizes = self.counts.sum(axis=1)
        code = int(np.where(sizes > 0, sizes, np.inf).argmin())
        if sizes[code] < 2 * _RARE * sizes.sum() / len(sizes):
            shares, commonest = sizes / sizes.sum(), words.quoted(self.classes[sizes.argmax()])
            message = (
                f"Only {words.percent(shares[code])} of the cases are "
                f"{words.quoted(self.classes[code])}, so always saying {commonest} is "
                f"{words.percent(shares.max())} accurate. The predictions find "
                f"{self.found(code)}. Judge them by sensitivity and precision{advice}."
            )
            missed = 2 * self.counts[code, code] < sizes[code]
            columns = () if column is None else (column,)
            severity: Severity = "caution" if missed else "note"
            yield Finding("imbalance", severity, message, columns, evidence=Measured(shares[code]))


@frozen
class Scorecard:
    """Each score with its interval and its baseline, and any predicted classes."""

    records: dict[str, Record]
    level: float
    calls: Calls | None

    @classmethod
    def of(
        cls,
        scores: Mapping[str, Score],
        chance: Uncertainty,
        baselines: Mapping[str, float],
        calls: Calls | None = None,
    ) -> "Scorecard":
        records = {
            name: score_record(name, score, chance) | {"baseline": baselines.get(name, nan)}
            for name, score in scores.items()
        }
        return cls(records, chance.level, calls)

    @property
    def values(self) -> Record:
        """``auc``, ``auc_low``, ``auc_high``, ``auc_baseline`` and so on, and the four counts."""
        ends = {"estimate": "", "conf_low": "_low", "conf_high": "_high", "baseline": "_baseline"}
        values = {name + e: row[f] for name, row in self.records.items() for f, e in ends.items()}
        if self.calls and len(self.calls.classes) == 2:
            counts = zip(("tn", "fp", "fn", "tp"), map(int, self.calls.counts.ravel()), strict=True)
            values |= {"event": self.calls.classes[1], **dict(counts)}
        return values | {"level": self.level}

    @property
    def tables(self) -> dict[str, list[Record]]:
        return {"scores": list(self.records.values())} | (self.calls.tables if self.calls else {})

    def grid(self, hidden: Sequence[str] = ()) -> Grid:
        rows = tuple(
            (TITLES[name], shown(name, row["estimate"]), span(row), shown(name, row["baseline"]))
            for name, row in self.records.items()
            if name not in hidden
        )
        return Grid(("score", "estimate", words.confidence(self.level), "baseline"), rows)

    def stated(self, name: str, baseline: str = "") -> str:
        """A score with its interval, against its baseline, for a sentence."""
        row = self.records[name]
        ends = "" if np.isnan(row["conf_low"]) else f" ({words.confidence(self.level)} {span(row)})"
        usual = baseline or shown(name, row["baseline"])
        return f"{shown(name, row['estimate'])}{ends}, against {usual}"


def _ranged(row: Record, name: str) -> cells.Cell:
    figures = [cells.share(row[name + end]) for end in ("", "_low", "_high")]
    return figures[0] if np.isnan(row[name]) else cells.joined("{} ({} to {})", *figures)
