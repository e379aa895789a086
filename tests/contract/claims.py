"""What a conclusion claims, and whether the result's own values and tables bear it out.

Each check takes a stored result, and yields its faults. They go by the grammar of a claim, such as
"3 higher for a than for b", and know no verb's sentences.
"""

import re

import numpy as np

NUMBER = r"(?<![\w.])[-+]?\d+(?:,\d{3})*(?:\.\d+)?(?:e[-+]?\d+)?"
LABEL = r"(?:amber|birch|pine|quince|rowan|first|second|third|yes|no|[pqrxyzuv])\b"
_MONTH = r"(?:Jan|Feb|Ma|Apr|Ju|Aug|Sep|Oct|Nov|Dec)[a-z]+"
# Dates, the rest of a list, and row numbers, which the contract's cases leave out of their tables.
_NO_FIGURE = re.compile(rf"(?:\d+ to )?(?:\d+ )?{_MONTH} \d{{4}}|and \d+ more|\brow \d+")
# Any figure would be found by chance in a table that lists rows, or in a sentence that states it.
_LISTINGS = ("rows", "influence", "quantiles", "predictions", "draws", "curve", "steps")
_UP, _DOWN = ("higher", "rose", "above", "rises"), ("lower", "fell", "below", "falls")
_CENTRES = ("restricted_mean", "mean_rank", "estimate", "mean", "share", "median", "value")


def records(result):
    tables = (rows for name, rows in result["tables"].items() if name not in _LISTINGS)
    return [result["values"], *(row for rows in tables for row in rows)]


def numbers_in(*rows, named=""):
    cells = (cell for row in rows for name, cell in row.items() if re.search(named, name))
    flat = (x for cell in cells for x in (cell if isinstance(cell, list) else [cell]))
    return np.array([x for x in flat if type(x) in (int, float)], float)


def texts_in(result):
    return {cell for row in records(result) for cell in row.values() if isinstance(cell, str)}


def sentences(result):
    """Without what only looks like a figure, such as a bin's label."""
    text = _NO_FIGURE.sub("…", result["conclusion"])
    for row in records(result):
        text = text.replace(f"at {row.get('bin')}.", "at ….")
    return re.split(r"(?<=\.) ", text)


def rounds(written, numbers):
    digits, _, exponent = written.partition("e")
    step = 10.0 ** (int(exponent or 0) - len(digits.partition(".")[2]))
    return abs(numbers - float(written.replace(",", ""))) <= step * 0.500001


def forms(numbers, sentence):
    """The numbers, and what the sentence says that it makes of them, each with its sign."""
    found, logs = [numbers], numbers[abs(numbers) < 20]
    if re.search(r"%(?! CI)|points", sentence):
        found.append(100 * numbers)
    if re.search(r"% (higher|lower|less|more)", sentence):
        found += [100 * (numbers - 1), 100 * np.expm1(logs)]
    if re.search("times as high|ratio of ratios", sentence):
        found.append(np.exp(logs))
    if "chance that a case" in sentence:
        found.append(50 * (1 + numbers))
    if "η²" in sentence:
        found.append(numbers**2 / (1 + numbers**2))
    return np.hstack(found)


def signs(written, numbers, sentence):
    """Those of the numbers that this may be, or may be the size of."""
    held = forms(numbers, sentence)
    return set(np.sign(held[rounds(written, held) | rounds(written, abs(held))]))


def _counts(result):
    """How many rows a table has, how many different entries a field has, and all rows."""
    values = result["values"]
    counts = [len(x) for x in values.values() if isinstance(x, list)]
    counts += [0, 1, (values.get("n") or 0) + (values.get("n_dropped") or 0)]
    for rows in filter(None, result["tables"].values()):
        counts += [len(rows), *(len({str(row[field]) for row in rows}) for field in rows[0])]
    return counts


def figures(result, given=()):
    """Each is a rounding of one that the result holds, or of one that the user has ``given``."""
    alpha = [1 - level for level in numbers_in(result["values"], named="^level$")]
    held = np.hstack([numbers_in(*records(result)), _counts(result), alpha, given])
    chances = numbers_in(*records(result), named=r"^p_|_p_value")
    for sentence in sentences(result):
        for found in re.finditer(rf"(\bp [<=] )?({NUMBER})(% CI)?", sentence):
            clause, written, interval = found.groups()
            if clause == "p < ":
                is_held = (chances < float(written)).any()
            elif clause and len(chances):
                is_held = rounds(written, chances).any()
            elif interval:
                is_held = rounds(written, 100 * numbers_in(*records(result), named="level$")).any()
            else:
                is_held = signs(written, held, sentence)
            if not is_held:
                yield f"{found[0]} is not held"


def intervals(result):
    """The ends of each belong to one row of a table, or both to the values."""
    for sentence in sentences(result):
        ends = rf"(?:CI|limits|interval) ({NUMBER})%?(?: higher| lower)? to ({NUMBER})"
        for pair in re.findall(ends, sentence):
            rows = (numbers_in(row, named="low$|high$") for row in records(result))
            if not any(all(signs(end, row, sentence) for end in pair) for row in rows):
                yield f"no row has the interval {pair}"


def names(result):
    """A label that it names is one of the result's own."""
    held = " ".join(texts_in(result))
    for label in set(re.findall(r"amber|birch|pine|quince|rowan|\bs\d\d\b", result["conclusion"])):
        if label not in held:
            yield f"{label} is in no table"


def _centres(result):
    """For each table of groups: its labels, each with its figure. Missing is no label."""
    for name, rows in result["tables"].items():
        if rows and name not in _LISTINGS:
            key = next((k for k in ("group", "row", "column") if rows[0].get(k)), None)
            for field in (field for field in _CENTRES if key and field in rows[0]):
                for term in {row.get("term") for row in rows}:
                    own = [r for r in rows if r.get("term") == term and r[field] is not None]
                    own = [r for r in own if r[key] and "missing" not in str(r[key])]
                    if len(centres := {r[key]: r[field] for r in own}) == len(own) > 1:
                        yield centres


def _pairs(result):
    rows = result["values"], *result["tables"].get("pairs", ())
    return [row for row in rows if "first" in row and "estimate" in row]


def directions(result):
    """A rise is a positive figure, and the group that is called higher is so."""
    held, ways = numbers_in(*records(result)), "|".join(_UP + _DOWN)
    for sentence in sentences(result):
        gap = rf"({NUMBER})(?: percentage points)? (higher|lower) for ({LABEL}) than for ({LABEL})"
        for size, way, a, b in re.findall(gap, sentence):
            sign = 1 if way in _UP else -1
            paired = [
                row["estimate"] * (1 if row["first"] == a else -1)
                for row in _pairs(result)
                if {row["first"], row["second"]} == {a, b}
            ]
            apart = [own[a] - own[b] for own in _centres(result) if {a, b} <= own.keys()]
            found = signs(size, np.array(paired + apart), sentence) or set(np.sign(apart))
            if sign not in found:
                yield f"{a} is not {way} than {b}"
        after = rf"(?<!CI )(?<!to )({NUMBER})%? ({ways})\b(?! for| \(\d)"
        before = re.findall(rf"({ways}) by ({NUMBER}) \(", sentence)
        for size, way in [*re.findall(after, sentence), *(pair[::-1] for pair in before)]:
            if (1 if way in _UP else -1) not in signs(size, held, sentence):
                yield f"no figure of {size} is {way}"
        for way in re.findall(r"igher \w+ goes with (higher|lower)", sentence):
            if (result["values"]["estimate"] > 0) != (way in _UP):
                yield f"the estimate does not go {way}"


def superlatives(result):
    """What is called the highest, the lowest, the widest or the strongest is so in its table."""
    text, tables = result["conclusion"], result["tables"]
    group = rf"((?:{LABEL})(?: / {LABEL})?)"
    ends = re.findall(rf"(highest|lowest) for {group}", text)
    for low, high in re.findall(rf"runs from \S+ for {group} to \S+ for {group}", text):
        ends += [("lowest", low), ("highest", high)] * ("share with" not in text)
    for end, label in ends:
        pick = max if end == "highest" else min
        spreads = [{row["group"]: row["sd"] for row in tables["groups"]}] if "SD of" in text else []
        among = [own for own in spreads or _centres(result) if label in own]
        if not any(own[label] == pick(own.values()) for own in among):
            yield f"{label} is not the {end}"
    for a, b in re.findall(rf"for ({LABEL}) than for ({LABEL}) \([^)]*\), the widest", text):
        (term, *_) = (r.get("term") for r in _pairs(result) if {r["first"], r["second"]} == {a, b})
        own = [row for row in _pairs(result) if row.get("term") == term]
        sizes = {frozenset((row["first"], row["second"])): abs(row["estimate"]) for row in own}
        if sizes[frozenset((a, b))] < max(sizes.values()) * (1 - 1e-9):
            yield f"{a} and {b} are not the widest gap"
    for sentence in sentences(result):
        if re.search(
            r"strongest|largest \w+ difference|highest, at|most rows|most often", sentence
        ):
            written = re.search(NUMBER, re.sub(r".*most often", "", sentence))[0]
            if not any(signs(written, np.array([top]), sentence) for top in _greatest(result)):
                yield f"{written} is the greatest in no table"


def _greatest(result):
    for rows in filter(None, result["tables"].values()):
        yield from (
            abs(own).max() for f in rows[0] if len(own := numbers_in(*rows, named=f"^{f}$"))
        )


def stance(result):
    """The words and labels by which its first sentence takes a side."""
    first = sentences(result)[0]
    return re.findall(rf"\b(?:{'|'.join(_UP + _DOWN)})\b|amber|birch|(?<![\w(])-(?=\d)", first)


def faults(result, given=()):
    checks = intervals, names, directions, superlatives
    return [*figures(result, given), *(fault for check in checks for fault in check(result))]
