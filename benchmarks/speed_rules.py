"""Mining beside pyfim and mlxtend: ``speed_rules.py [FOLDER] [--quick]``.

FOLDER holds chess.dat.gz, mushroom.dat.gz and retail.dat.gz from the FIMI repository, and
groceries.txt from R's arules. Without it only the generated set is timed. ``--quick`` leaves out
mlxtend.

Times are processor times, up to all itemsets with their counts in each library's own form: arrays
here, tuples in pyfim and a frame in mlxtend. mlxtend's fpgrowth starts from a one-hot frame, so it
is set against our search, which starts from numbered items. pyfim, at the better of its fpgrowth
and eclat, starts from lists of names, so it is set against our search with the numbering.
"""

import gzip
import json
import subprocess
import sys
import time
import zlib
from dataclasses import replace
from pathlib import Path
from statistics import geometric_mean

from harness import PEER_PYTHON, STATWRIGHT, measure, scratch

MIN_COUNTS = {
    "chess.dat.gz": (2557, 2238, 1918),
    "mushroom.dat.gz": (2438, 1625, 813),
    "retail.dat.gz": (882, 177, 89),
    "groceries.txt": (99, 20, 10),
    "sparse.txt": (1000, 500, 100),
}


def write_sparse(path):
    """100,000 baskets of about 10 in 1,000 items, from overlapping patterns as in IBM's Quest."""
    import numpy as np

    rng = np.random.default_rng(1)
    popularity = rng.dirichlet(np.ones(1000))
    patterns = [rng.choice(1000, 1 + rng.poisson(3), p=popularity) for _ in range(2000)]
    picks = iter(rng.choice(2000, 500_000, p=rng.dirichlet(np.ones(2000))))
    with path.open("w") as file:
        for count in 1 + rng.poisson(2.2, 100_000):
            items = np.concatenate([patterns[next(picks)] for _ in range(count)])
            kept = items[rng.random(len(items)) < 0.8]
            print(*sorted({items[0], *kept}), sep=",", file=file)


def load(path):
    if path.suffix == ".gz":
        return [line.split() for line in gzip.decompress(path.read_bytes()).decode().splitlines()]
    return [line.split(",") for line in path.read_text().splitlines()]


def timed(work, repeats):
    times = []
    for _ in range(repeats):
        found, start = None, time.process_time()
        found = work()
        times.append(time.process_time() - start)
    return min(times), found


def ours(baskets, least):
    from statwright.numerics.itemsets import mine
    from statwright.readers.baskets.lists import from_lists
    from statwright.readers.options import ReadOptions
    from statwright.table.table import Source

    numbering, data = timed(lambda: from_lists(baskets, Source("", ""), ReadOptions()), 3)
    # A copy, so that no repeat finds the counts of an earlier one.
    search, found = timed(lambda: mine(replace(data.baskets.whole), least, limit=10**7), 3)
    seconds, names = {"mlxtend": search, "pyfim": numbering + search}, data.items
    rows = (row for members in found.members for row in found.items[members].tolist())
    return seconds, zip(([names[at] for at in row] for row in rows), found.counts, strict=True)


def pyfim(baskets, least):
    import fim

    seconds = timed(lambda: fim.eclat(baskets, supp=-least), 3)[0]
    other, found = timed(lambda: fim.fpgrowth(baskets, supp=-least), 3)
    # pyfim omits an item that is in every basket. No file here has two.
    everywhere = set(baskets[0]).intersection(*baskets)
    return min(seconds, other), found + [((item,), len(baskets)) for item in everywhere]


def mlxtend(baskets, least):
    import pandas
    from mlxtend.frequent_patterns import fpgrowth
    from mlxtend.preprocessing import TransactionEncoder

    encoder, n = TransactionEncoder(), len(baskets)
    frame = pandas.DataFrame(encoder.fit_transform(baskets), columns=encoder.columns_)
    seconds, found = timed(lambda: fpgrowth(frame, (least - 0.5) / n, use_colnames=True), 1)
    return seconds, zip(found["itemsets"], (found["support"] * n).round(), strict=True)


def report(tool, path, least):
    """The time, the number of itemsets, and a checksum of them all with their counts."""
    seconds, found = globals()[tool](load(Path(path)), int(least))
    sums = [zlib.crc32(f"{sorted(items)} {int(count)}".encode()) for items, count in found]
    print(json.dumps([seconds, len(sums), sum(sums)]))


def run(tool, path, least):
    python = sys.executable if tool == "ours" else PEER_PYTHON
    line = [python, __file__, "--one", tool, str(path), str(least)]
    return json.loads(subprocess.run(line, stdout=subprocess.PIPE, check=True).stdout)


def compare(paths, peers):
    ratios = {name: [] for name in peers}
    print(f"| Data | Count | Itemsets | Search | From names | {' | '.join(peers)} | Command |")
    for path in paths:
        for least in MIN_COUNTS[path.name]:
            seconds, *found = run("ours", path, least)
            cells = [path.name.partition(".")[0], f"{least:,}", f"{found[0]:,}"]
            cells += [f"{own:.3f} s" for own in seconds.values()]
            for name in peers:
                theirs, *their_found = run(name, path, least)
                if their_found != found:
                    sys.exit(f"{name} disagrees on {path.name} at {least}: {their_found}, {found}")
                ratios[name].append(theirs / seconds[name])
                cells.append(f"{theirs:.3f} s")
            whole = measure([*STATWRIGHT, "rules", path, "--itemsets", "--min-count", least], 1)
            print(f"| {' | '.join(cells)} | {whole} |", flush=True)
    for name, target in peers.items():
        ratio = geometric_mean(ratios[name])
        verdict = "met" if ratio >= target else "NOT MET"
        print(f"{ratio:.2f}× as fast as {name} (target {target:g}×, {verdict})")


if sys.argv[1:2] == ["--one"]:
    report(*sys.argv[2:])
else:
    with scratch() as folder:
        write_sparse(sparse := Path(folder, "sparse.txt"))
        given = [Path(word) for word in sys.argv[1:] if word != "--quick"]
        files = [path / name for path in given for name in list(MIN_COUNTS)[:-1]]
        compare(
            [*files, sparse], {"pyfim": 0.5} | ({} if "--quick" in sys.argv else {"mlxtend": 20})
        )
