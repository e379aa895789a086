"""A decision tree in the table's own terms: as records, as text and as a drawing."""

from collections.abc import Iterator, Sequence

import numpy as np

from statwright.analysis.learn.learning import Learned
from statwright.charting.common import shown
from statwright.core import words
from statwright.core.blocks import Text
from statwright.core.charts import Axis, Chart, Layer
from statwright.core.rows import Record
from statwright.models.learned.model import called
from statwright.models.learned.predictors import Trees
from statwright.models.learned.preparation import FeatureEncoder, prepared
from statwright.numerics.arrays import Ints

_DRAWN_DEPTH = 3
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


def tree_records(learned: Learned) -> list[Record]:
    """The nodes in reading order. The children of node k are 2k and 2k + 1."""
    tree, model = learned.model.predictor, learned.model
    if learned.choice.chosen.name != "tree" or not isinstance(tree, Trees):
        return []
    cases = learned.cases.take(np.arange(min(len(learned.cases), learned.plan.most_rows["tree"])))
    x = prepared(model.encoders, cases.raw).astype(np.float32)
    owners = [(encoder, at) for encoder in model.encoders for at in range(len(encoder.parts))]

    def describe(rows: Ints) -> Record:
        if not cases.classes:
            return {"predicted": cases.y[rows].mean(), "variance": cases.y[rows].var()}
        shares = np.bincount(cases.y[rows], minlength=model.size) / len(rows)
        code = called(shares[None], learned.request.threshold)[0]
        gini = 1 - shares @ shares
        return {"predicted": cases.classes[code], "share": shares[code], "gini": gini}

    def walk(at: int, node: int, rule: str, rows: Ints) -> Iterator[Record]:
        place = {"node": node, "depth": node.bit_length() - 1, "leaf": bool(tree.left[at] < 0)}
        yield place | {"rule": rule, "n": len(rows)} | describe(rows)
        if tree.left[at] >= 0:
            low = x[rows, tree.column[at]] <= tree.threshold[at]
            encoder, part = owners[tree.column[at]]
            rules = _rules(encoder, part, float(tree.threshold[at]))
            yield from walk(tree.left[at], 2 * node, rules[0], rows[low])
            yield from walk(tree.right[at], 2 * node + 1, rules[1], rows[~low])

    return list(walk(0, 1, "all rows", np.arange(len(cases))))


def _rules(encoder: FeatureEncoder, at: int, threshold: float) -> tuple[str, str]:
    """What is true of the rows that go left, and of those that go right."""
    name, part = encoder.column.name, encoder.parts[at]
    if part == "label":
        labels = [encoder.column.levels[code] for code in encoder.codes]
        other = f"= {labels[1 - at]}" if encoder.parts == ["label"] * 2 else f"≠ {labels[at]}"
        return f"{name} {other}", f"{name} = {labels[at]}"
    if part == "gap":
        return f"{name} is known", f"{name} is missing"
    if part == "weekend":
        return f"{name} on a weekday", f"{name} at a weekend"
    if part == "weekday":
        day = _WEEKDAYS[int(2 * threshold + 3)]
        return f"{name} up to {day}", f"{name} after {day}"
    if part != "value":
        return f"{name}: {part} ≤ {threshold:.2f}", f"{name}: {part} > {threshold:.2f}"
    edge = shown(encoder.column, encoder.centre + encoder.scale * threshold, encoder.scale / 10)
    gaps = " or missing" * encoder.marks_gaps
    return f"{name} ≤ {edge}{gaps * (threshold >= 0)}", f"{name} > {edge}{gaps * (threshold < 0)}"


def _figures(node: Record) -> tuple[str, str, str]:
    size = f"n = {node['n']:,}"
    if "gini" not in node:
        sd = words.number(node["variance"] ** 0.5, 3)
        return words.number(node["predicted"]), size, f"SD {sd}"
    label = f"{words.shortened(node['predicted'], 14)} {words.percent(node['share'], 0)}"
    return label, size, f"Gini {node['gini']:.2f}"


def tree_sketch(records: Sequence[Record]) -> Text:
    lines = [
        f"{'  ' * node['depth']}{node['rule']}: {', '.join(_figures(node))}"
        + " …" * (node["depth"] == _DRAWN_DEPTH and not node["leaf"])
        for node in records
        if node["depth"] <= _DRAWN_DEPTH
    ]
    return Text("\n".join(lines), "formula")


def tree_chart(records: Sequence[Record]) -> Chart:
    """Drawn from left to right on lines of text, four for each end of a branch."""
    nodes = {node["node"]: node for node in records if node["depth"] <= _DRAWN_DEPTH}
    ends = [number for number in nodes if 2 * number not in nodes]
    top = {number: 4 * at for at, number in enumerate(ends)}
    for number in sorted(nodes.keys() - ends, reverse=True):
        top[number] = (top[2 * number] + top[2 * number + 1]) // 2
    texts = []
    for node in nodes.values():
        label, size, impurity = _figures(node)
        texts += [words.shortened(node["rule"], 24), label, f"{size}, {impurity}"]
    depths = np.array([node["depth"] for node in nodes.values()], np.float64)
    x, y = np.repeat(depths, 3), [str(top[number] + line) for number in nodes for line in range(3)]
    parents = [str(top[number // 2] + 1) for number in nodes if number > 1]
    caption = "Each box gives its rule, its prediction, and how mixed its training rows are."
    if not all(nodes[number]["leaf"] for number in ends):
        caption += f" Only the first {_DRAWN_DEPTH} splits of a branch are drawn."
    links = Layer("rule", depths[1:] - 0.55, parents, depths[1:] - 0.45, y[4::3], tone="muted")
    boxes = Layer("cell", x - 0.45, y, x + 0.45, opacity=0.15)
    lettering = Layer("text", x, y, text=texts, tone="ink")
    across = Axis(limits=(-0.5, depths.max() + 0.5), hidden=True)
    down = Axis(labels=tuple(map(str, range(4 * len(ends) - 1))), hidden=True)
    return Chart("The tree", across, down, (links, boxes, lettering), caption=caption)
