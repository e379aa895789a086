"""Text files with a random mixture of the habits that people's files have."""

import random

LABELS = ["north", "south", "Größe", "it's", "", " ", "New York"]
QUOTED = ['"a{s}b"', '"two\nlines"', '"say ""hi"""', '"x\n\n{s}\n"', '""', '="007"', "'=1"]
LOOSE = ['5" nail', '"a" b', '"a \\"b\\" c"', ' "x"', '"open']


def messy_file(seed):
    """The bytes, and options to read them with."""
    rng = random.Random(seed)

    def sometimes(share=0.2):
        return rng.random() < share

    s = rng.choice(",,,;\t|")
    mark = "," if s == ";" else "."
    labels = LABELS[: rng.choice([2, 7])] + QUOTED * sometimes(0.4)
    labels += [rng.choice(LOOSE)] * sometimes()
    gaps, header = rng.choice([0, 0, 0.3]), s.join(["site", "n", "kg"])
    numbers = [(rng.randint(1, 99), rng.randint(1, 99) / 4) for _ in range(rng.choice([4, 30, 90]))]

    def row(label, *values):
        cells = ["" if sometimes(gaps) else str(value).replace(".", mark) for value in values]
        return s.join([label.format(s=s), *cells])

    lines = [row(rng.choice(labels), *values) for values in numbers]
    sums = [sum(column) for column in zip(*numbers, strict=True)]
    if named := sometimes(0.1):
        step = rng.choice([0, 1, 1, 2])
        lines = [f"{1 + at * step}{s}{line}" for at, line in enumerate(lines)]
    for extra in ("", s * 2, header, f"east{s}3", f"east{s}1{s}2{s}3", f"west{s}1{s}2{s}"):
        for _ in range(rng.choice([1, 12]) * sometimes(0.03 if named else 0.12)):
            lines.insert(rng.randint(0, len(lines)), extra)
    if sometimes(0.1):
        lines.insert(0, row("Total", *sums))
    elif sometimes(0.3):
        lines.append(row(rng.choice(["Total", "All", ""]), *rng.choice([sums, sums, (1, 1)])))
    lines += ["Source: the farm, the office, the shop, the mill"] * sometimes()
    lines += ["", f"item{s}price", *[f"seed{s}4"] * rng.choice([2, 40])] * sometimes(0.1)
    lines += [""] * rng.choice([0, 0, 0, 1, 40])
    top = [f"sep={s}"] * sometimes(0.1) + ["Harvest", ""] * sometimes()
    top += [header] * sometimes(0.9) + [f"{s}-{s}(kg)"] * sometimes(0.1)
    end = rng.choice(["\n"] * 4 + ["\r\n", "\r\n", "\r", "\r\r\n"])
    text = end.join(top + lines) + rng.choice([end] * 6 + ["", end + "\x1a", end + "\0\0"])
    encoding = rng.choice(["utf-8"] * 5 + ["utf-8-sig", "utf-16", "cp1252", "gb18030"])
    options = [{"keep_rows": True}, {"skip_rows": 9}, {"header_rows": 0}, {"encoding": "utf-8"}]
    return text.encode(encoding), rng.choice([{}] * 12 + options + [{"encoding": encoding}])
