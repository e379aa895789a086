import gzip
import json
from collections import Counter
from itertools import combinations

import numpy as np
import polars as pl
import pytest
from helpers import Apart, codes, in_batches, tiny_budget

import statwright as sw
from statwright.analysis.rules.itemset_passes import Miner
from statwright.engine.parts import Parts
from statwright.numerics import itemset_counts
from statwright.numerics.baskets import Baskets
from statwright.numerics.itemsets import TooManyFound, mine
from statwright.readers.baskets import texts
from statwright.table import basket_parts
from statwright.table.basket_parts import BasketParts


def same(parted, whole):
    for part in ("values", "tables", "conclusion", "notes", "findings"):
        assert getattr(parted, part) == getattr(whole, part), part
    return parted


def both(data, rows=150, **options):
    return same(sw.rules(in_batches(data, rows), **options), sw.rules(data, **options))


def shopping(n=600):
    """Baskets of unequal sizes, in which jam goes with tea. The last third alone has figs."""
    rng = np.random.default_rng(4)
    held = rng.random((n, 12)) < rng.uniform(0.05, 0.4, (n, 1))
    held[:, 1] |= held[:, 0] & (rng.random(n) < 0.7)
    held[: 2 * n // 3, 2] = False
    names = ["tea", "jam", "fig", *(f"item {at}" for at in range(9))]
    return [[name for name, has in zip(names, row, strict=True) if has] for row in held]


def listed(found):
    return [found.items[m].tolist() for m in found.members], found.counts.tolist()


@pytest.mark.parametrize("capacity", [40, 1 << 17])
@pytest.mark.parametrize("kind", ["frequent", "closed", "maximal"])
@pytest.mark.parametrize(("n", "m", "share"), [(90, 9, 0.6), (5000, 150, 0.012)])
def test_mining_in_uneven_parts(n, m, share, kind, capacity, monkeypatch):
    monkeypatch.setattr(basket_parts, "_FEWEST_COUNTS", capacity * (1 + m // 3))
    monkeypatch.setattr(itemset_counts, "_MOST_WORDS", 1)
    monkeypatch.setattr(itemset_counts, "_GATHERING", 8 * (m < 10))
    held = np.random.default_rng(1).random((n, m)) < share
    held[:, 0], held[:, 1] = True, held[:, 2]
    whole = Baskets.of(*np.nonzero(held), n, m)
    ends = [0, 1, 1, n // 10, n]
    parts = Parts.made(Apart(tiny_budget()), 4, lambda at: whole.between(slice(*ends[at : at + 2])))
    miner = Miner(BasketParts(parts))
    for least, longest in [(4, None), (3, 3), (60, None), (n + 1, None)]:
        options = {"kind": kind, "longest": longest, "limit": 10**6}
        assert listed(miner.mine(least, **options)) == listed(mine(whole, least, **options))
    with pytest.raises(TooManyFound):
        miner.mine(3, kind=kind, longest=None, limit=m + 5)


def test_counts_are_those_of_counting_every_subset():
    baskets = shopping()
    subsets = Counter(c for b in baskets for k in (1, 2, 3) for c in combinations(sorted(b), k))
    found = both(pl.DataFrame({"bought": baskets}), itemsets=True, min_count=8, max_length=3)
    counts = {row["items"]: row["count"] for row in found.tables["itemsets"]}
    assert counts == {items: count for items, count in subsets.items() if count >= 8}


def orders():
    lines = [(at % 7, f"o{at // 7}", item) for at, b in enumerate(shopping()) for item in b]
    lines += [*lines[:40], (None, "o1", "tea"), (1, "o1", None)]
    frame = pl.DataFrame(lines, ["shop", "order", "item"], orient="row")
    return frame.sample(fraction=1, shuffle=True, seed=1)


def matrix():
    names, rng = (
        sorted({item for basket in shopping() for item in basket}),
        np.random.default_rng(2),
    )
    flags = [pl.Series(name, [name in basket for basket in shopping()]) for name in names]
    return pl.DataFrame([one.scatter(rng.choice(600, 20, replace=False), None) for one in flags])


LAYOUTS = {
    "orders": (orders, {"basket": ["shop", "order"], "item": "item"}),
    "matrix": (matrix, {}),
    "list": (lambda: pl.DataFrame({"bought": [*shopping(), None]}), {}),
    "bare": (lambda: pl.DataFrame({"bought": [";".join(b) or None for b in shopping()]}), {}),
    "table": (matrix, {"layout": "table", "max_length": 2}),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts(layout):
    make, options = LAYOUTS[layout]
    found = both(make(), **options)
    best = found.tables["rules"][0]
    assert best["supported"]
    assert {item[:3] for item in best["antecedent"] + best["consequent"]} == {"tea", "jam"}


def test_a_table_of_counts():
    counted = matrix().with_columns(n=pl.int_range(600) % 4)
    assert both(sw.read(counted, counts_in="n"), min_count=30).n_baskets == 900


def test_tests_that_take_several_passes(monkeypatch):
    whole = sw.rules(matrix(), min_count=5, without="fig", alpha=0.5)
    monkeypatch.setattr(basket_parts, "_MOST_COUNTS", 100)
    same(sw.rules(in_batches(matrix(), 300), min_count=5, without="fig", alpha=0.5), whole)


def test_the_chosen_threshold_and_the_refusal():
    data = pl.DataFrame({"bought": shopping()})
    assert both(data, limit=150).min_count > 6
    messages = []
    for table in (data, in_batches(data, 150)):
        with pytest.raises(sw.StatwrightError, match=r"min_count=\d+") as caught:
            sw.rules(table, min_count=2, limit=200)
        messages.append(str(caught.value))
    assert messages[0] == messages[1]


def test_the_usual_spelling_is_that_of_all_the_parts():
    data = pl.DataFrame({"bought": [["TEA", "NA"], ["TEA", "jam"]] * 10 + [["Tea", "jam"]] * 30})
    found = both(data, rows=20, itemsets=True)
    assert found.tables["itemsets"][0]["items"] == ("Tea",)
    assert codes(found) == ["label_variants", "missing_marker"]


def lines(mark=",", first=lambda at, basket: []):
    baskets = (basket for basket in shopping(200) if basket)
    return "".join(mark.join([*first(at, b), *b]) + "\n" for at, b in enumerate(baskets))


TEXTS = {
    "plain": (lines().encode(), {}),
    "no last line end": (lines("\t").strip().encode(), {}),
    "windows": (("sep=;\n" + lines(";") + "café;tea\n").replace("\n", "\r\n").encode("cp1252"), {}),
    "old mac": (lines().replace("\n", "\r").encode("utf-16"), {}),
    "late quotes": ((lines() + '"salt, coarse", Tea\n\n,\n').encode("utf-8-sig"), {}),
    "packed": (gzip.compress(lines().encode()), {}),
    "skipped": (lines().encode(), {"skip_rows": 90, "header_rows": 30, "layout": "lines"}),
    "numbered": (lines(first=lambda at, _: [str(at + 7)]).encode(), {"layout": "lines"}),
    "named": (lines(first=lambda at, _: [f"b{at}"]).encode(), {"layout": "lines"}),
    "named twice": (lines(first=lambda at, _: [f"b{at % 150}"]).encode(), {"layout": "lines"}),
    "counted": (lines(first=lambda _, basket: [str(len(basket))]).encode(), {}),
    "json": ("\n".join(map(json.dumps, shopping(200)[1:])).encode(), {"layout": "lines"}),
}


@pytest.fixture
def in_stretches(monkeypatch):
    """Mine a file as if it were too long, and count the backends that this took."""
    backends = []

    def backend(_):
        backends.append(Apart(tiny_budget(rows=100)))
        return backends[-1]

    def rules(path, **options):
        monkeypatch.setattr(texts, "holds", lambda *_: False)
        monkeypatch.setattr(texts, "backend_for", backend)
        found = sw.rules(path, **options)
        assert backends
        return found

    monkeypatch.setattr(texts, "_SAMPLE_BYTES", 800)
    return rules


@pytest.mark.parametrize("name", TEXTS)
def test_a_basket_on_each_line(name, tmp_path, in_stretches):
    content, options = TEXTS[name]
    (path := tmp_path / "baskets.txt").write_bytes(content)
    options = {"itemsets": True, "min_count": 1, "max_length": 2, "layout": "lines", **options}
    whole = sw.rules(path, **options)
    found = same(in_stretches(path, **options), whole)
    assert ("first cell" in found.notes[0]) == (name in ("numbered", "named", "counted"))
    assert found.n_items == {"windows": 13, "late quotes": 13, "named twice": 162}.get(name, 12)


def test_several_long_files_are_told_from_tables(tmp_path, in_stretches):
    paths = [tmp_path / name for name in ("a.txt", "empty.txt", "b.txt")]
    for path in paths:
        path.write_text("" if path.stem == "empty" else lines())
    whole = sw.rules(paths)
    same(in_stretches(paths), whole)
    matrix().write_csv(table := tmp_path / "matrix.csv")
    assert in_stretches(table).layout == "matrix"


def test_json_that_cannot_be_read_in_parts(tmp_path, in_stretches):
    (path := tmp_path / "baskets.json").write_text(json.dumps(shopping() * 10))
    with pytest.raises(sw.StatwrightError, match="Save a basket on each line"):
        sw.rules(path, memory="1MB")
    path.write_text('["tea", "jam"]\n' * 500 + "tea\n")
    with pytest.raises(sw.StatwrightError, match="no JSON list"):
        in_stretches(path, layout="lines")
