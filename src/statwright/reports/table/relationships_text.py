"""The report's section on relationships."""

from dataclasses import replace

from statwright.charting.common import Drawing
from statwright.core import cells, words
from statwright.core.blocks import Block, Grid, Section, Text
from statwright.methods.association import Relationship
from statwright.reports.pair_charts import draw
from statwright.reports.profile_text import LinkTold, contrast, room_left
from statwright.reports.profiles import Profile
from statwright.reports.rows import Honouring
from statwright.reports.table.focus import Focus
from statwright.reports.table.relationships import MOST_COLUMNS, WEAKEST, PairSearch, outcome_of
from statwright.table.table import Table

_MOST_SECOND_LOOKS, _QUICK_ROWS = 2, 100_000
_METHOD = (
    "Strength runs from 0 to 1: Spearman's ρ for two ordered columns, the correlation ratio ε of "
    "ranks for a number and a category, and Cramér's V for two categories. Each pair uses the rows "
    "that have both, and is listed only if chance is unlikely to explain it. "
    "A relationship does not show that one column affects the other."
)
_IN_TIME = (
    " For series it is r, the correlation of what is new in each period: what its trend, its "
    "season and the period before leave unexplained."
)


def drawings(table: Table, found: PairSearch, focus: Focus, *, private: bool) -> list[Drawing]:
    """The caption of a pair that the opening tells is in the subject's units."""
    events = focus.with_events(table)
    # Each such caption takes a pass over the rows.
    told = [*found.told, *found.rivals_firsts * (table.n <= _QUICK_ROWS)]

    def one(pair: Relationship) -> Drawing:
        honoured, subject = found.honoured.get((pair.x, pair.y)), focus.outcome_in(pair.x, pair.y)
        if honoured and pair.measure == "changes":
            return _of_series(honoured, pair, subject, private=private)
        is_weighted = bool(honoured and honoured.table.structure.weights)

        def in_words() -> str | None:
            if subject and pair in told:
                roles = honoured.table.structure if honoured and is_weighted else events.structure
                other = pair.x if pair.y == subject else pair.y
                own = replace(events, structure=roles)
                return in_units(own, subject, other, focus, private=private).sentence
            is_vague = is_weighted and pair.measure != "spearman"
            return f"{pair.y} varies with {pair.x}." if is_vague else None

        drawing, said = table.together(
            lambda: draw(table, pair, subject, private=private), in_words
        )
        caption = drawing.figure.caption if said is None else said
        notes = (*drawing.notes, *["The chart shows the rows without their weights."] * is_weighted)
        return replace(drawing, figure=replace(drawing.figure, caption=caption), notes=notes)

    return table.each(one, found.charted, "Charting")


def in_units(table: Table, subject: str, other: str, focus: Focus, *, private: bool) -> LinkTold:
    base = focus.rate.whole if focus.rate and subject == focus.rate.name else ""
    if not (table.structure.weights or base):
        profile = Profile.of(table, subject, other, private=private)
        return LinkTold(contrast(profile), None, "", profile.has_direction, room_left(profile))
    from statwright.reports.modelled_profiles import link_told

    return link_told(table, subject, other, "spearman", private=private, base=base)


def _of_series(
    rows: Honouring, pair: Relationship, subject: str | None, *, private: bool
) -> Drawing:
    from statwright.reports.series_effects import SeriesEffect

    outcome = outcome_of(table := rows.table, pair.x, pair.y, subject)
    names = outcome, pair.x if outcome == pair.y else pair.y
    effect = SeriesEffect.of(table, *names, rows.fitted.get(names))
    said = effect.about(table, outcome, private=private)
    if chart := effect.chart(table, private=private):
        return Drawing(replace(chart, caption=said), notes=(chart.caption,))
    figure = draw(table, pair, subject, private=private).figure
    notes = ("The chart makes no allowance for time.",)
    return Drawing(replace(figure, caption=said), notes=notes)


def section(found: PairSearch, drawings: list[Drawing]) -> Section:
    blocks: list[Block] = [Text(_scope(found), "muted")]
    for number, (pair, drawing) in enumerate(zip(found.charted, drawings, strict=True), 1):
        caption = " ".join([f"{words.counted(pair.n, 'row')}.", *drawing.notes])
        figure = replace(drawing.figure, caption=caption)
        content = (Text(drawing.figure.caption), figure)
        title = f"{pair.x} and {pair.y}"
        blocks.append(Section(title, content, "card", f"pair-{number}", str(pair.cell)))
    looks = list(found.undone.items())
    for number, (pair, look) in enumerate(looks[:_MOST_SECOND_LOOKS], 1):
        blocks.append(look.card(f"{pair.x} and {pair.y}", f"reversal-{number}"))
    if rest := tuple(look.objection.finding for _, look in looks[_MOST_SECOND_LOOKS:]):
        title = f"{words.counted(len(rest), 'more link')} that another column undoes"
        blocks.append(Section(title, rest, "folded"))
    if len(found.strongest) > len(found.charted):
        rows = tuple((f"{r.x} and {r.y}", r.cell, cells.count(r.n)) for r in found.strongest)
        bars = tuple(pair.strength for pair in found.strongest)
        grid = Grid(("pair", "strength", "rows"), rows, bars=bars)
        blocks.append(Section(f"The strongest {len(rows)} pairs as a list", (grid,), "folded"))
    if found.strongest:
        timed = _IN_TIME * any(pair.measure == "changes" for pair in found.strongest)
        blocks.append(Text(f"{_METHOD}{timed} {found.scope}".strip(), "muted"))
    return Section("Relationships", tuple(blocks), "gallery", "relationships", page_only=True)


def _scope(found: PairSearch) -> str:
    tried = words.counted(found.n_pairs, "pair")
    limit = f" Only the first {MOST_COLUMNS:,} columns were searched." * bool(found.n_unsearched)
    if not found.n_pairs:
        return "There are no two measured columns that vary enough to compare."
    if any(own.doubts for own in found.honoured.values()):
        limit += " Pairs that depend on the question above are left out."
    if not found.strongest:
        return (
            f"Of {tried}, none reaches a strength of {WEAKEST} clear of chance, unless it holds by "
            f"construction.{limit}"
        )
    return (
        f"The strongest of {tried} tried, without those that hold by construction. Charts leave "
        f"out a pair that stronger ones already link, unless the opening tells of it.{limit}"
    )
