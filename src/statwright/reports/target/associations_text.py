"""The section that ranks the columns, and each leading association in the data's units."""

from collections.abc import Sequence

from statwright.core import cells, words
from statwright.core.blocks import Block, Grid, Section, Text
from statwright.core.charts import Axis, Chart, ranges
from statwright.reports.target.associations import Association
from statwright.reports.target.evidence import TargetEvidence

SET_ASIDE, LEAKS, INTERACTION = "set-aside", "leaks", "interaction"
_MOST_LISTED, _MOST_DRAWN, _MOSTLY = 12, 30, 0.8
# Cohen's rule of thumb for a correlation.
_GRADES = ((0.5, "strong"), (0.3, "moderate"), (0.1, "weak"), (0.0, "very weak"))
_WHEN_HELD = {
    "masked": "only with others held fixed",
    "vanishes": "yes; gone with others fixed",
    "reverses": "yes; reversed with others fixed",
}
_SUPPORT = (
    "A link is supported if chance is unlikely to explain it, allowing for the number of columns "
    "tried. Each column is taken alone, in the rows that have it."
)


def grade(evidence: TargetEvidence, strength: float) -> str:
    return next(word for floor, word in _GRADES if round(strength / evidence.ceiling, 2) >= floor)


def _scale(evidence: TargetEvidence) -> str:
    weak, moderate, strong = (words.number(evidence.ceiling * f, 2) for f in (0.1, 0.3, 0.5))
    held = f" Those marks are lower than usual, as {evidence.target} is mostly one value."
    return (
        f"Strength runs from 0 to 1, like a correlation: from {weak} it is weak, from {moderate} "
        f"moderate and from {strong} strong.{held * (evidence.ceiling < 1)} {_SUPPORT}"
    )


def anchor_of(evidence: TargetEvidence, name: str) -> str:
    """By position, so that no text of the user's becomes part of an id."""
    charted = list(evidence.profiles)
    return f"link-{charted.index(name) + 1}" if name in charted else ""


def _ranking(target: str, found: Sequence[Association]) -> Chart:
    drawn, kinds = found[:_MOST_DRAWN], ("supported", "could be chance")
    names, group = tuple(one.column for one in drawn), [kinds[not one.supported] for one in drawn]
    low, high = zip(*(one.interval for one in drawn), strict=True)
    layers = ranges(names, [one.strength for one in drawn], low, high, group=group)
    caption = "Each column's strength, with a rough 95% interval that is for that column alone."
    caption += f" The first {_MOST_DRAWN} are drawn." * (len(found) > _MOST_DRAWN)
    across, legend = Axis("Strength", zero=True), Axis(labels=kinds)
    return Chart(f"What goes with {target}", across, Axis(labels=names), layers, legend, caption)


def _grid(evidence: TargetEvidence, found: Sequence[Association]) -> Grid:
    def verdict(one: Association) -> str:
        if doubt := evidence.doubts.get(one.column):
            return _WHEN_HELD.get(doubt.held.fate, "yes; weaker with others fixed")
        if evidence.is_clear_if_held(one.column):
            return "only in the whole design"
        return "yes" if one.supported else "in doubt" if one.in_doubt else "no"

    rows = tuple(
        (
            one.column,
            cells.correlation(one.strength),
            cells.interval(*map(cells.correlation, one.interval)),
            cells.p_value(one.p_adjusted),
            verdict(one),
            cells.count(one.pair.n),
        )
        for one in found
    )
    headers = ("column", "strength", "95% CI", "adjusted p", "supported", "rows")
    return Grid(headers, rows, links=tuple(anchor_of(evidence, o.column) for o in found))


def _cards(evidence: TargetEvidence) -> list[Block]:
    cards = list[Block]()
    for name, told in evidence.profiles.items():
        one = evidence.by_column[name]
        content: list[Block] = [
            Text(told.sentence),
            *filter(None, (told.chart, evidence.plots.get(name))),
        ]
        # A small group may differ greatly from the rest, and yet correlate little.
        tally = evidence.table.tally(name)
        word = f"{grade(evidence, one.strength)}, " * (tally.commonest.count <= _MOSTLY * tally.n)
        tag = word + words.correlation(one.strength)
        if doubt := evidence.doubts.get(one.column):
            content.append(Text(f"But it {doubt.clause}.", link=evidence.doubt_anchor(one.column)))
        cards.append(
            Section(one.column, tuple(content), "card", anchor_of(evidence, one.column), tag)
        )
    if both := evidence.interaction:
        title = f"{both.along} and {both.by} together"
        cards.append(Section(title, (Text(both.sentence), both.chart), "card", INTERACTION))
    looks = evidence.doubts.items()
    return cards + [look.card(name, evidence.doubt_anchor(name)) for name, look in looks]


def section(evidence: TargetEvidence) -> Section:
    found, blocks, more = evidence.associations, list[Block](), list[Block]()
    if rate := evidence.aside.rate:
        blocks.append(Text(f"In this section, {rate.count} stands for {rate.name}.", "muted"))
    if found:
        blocks.append(_grid(evidence, found[:_MOST_LISTED]))
        if rest := found[_MOST_LISTED:]:
            title = words.counted(len(rest), "more column")
            blocks.append(Section(title, (_grid(evidence, rest),), "folded", page_only=True))
        more += [Text(_scale(evidence), "muted"), _ranking(evidence.target, found)]
    else:
        blocks.append(Text("No other column could be tested."))
    if evidence.aside.leaks:
        more.append(Section("", tuple(evidence.aside.leaks), anchor=LEAKS))
    if evidence.aside.reasons:
        grid = Grid(("column", "why"), tuple(evidence.aside.reasons.items()))
        title = f"{words.counted(len(evidence.aside.reasons), 'column')} set aside"
        more.append(Section(title, (grid,), "folded", SET_ASIDE))
    if evidence.profiles:
        more.append(Section("", tuple(_cards(evidence)), "gallery"))
        more.append(Text(evidence.searched, "muted"))
    blocks.append(Section("", tuple(more), page_only=True))
    return Section("Associations", tuple(blocks), anchor="associations")
