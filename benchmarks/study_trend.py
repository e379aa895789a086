"""False alarms and power in the search for seasons, breaks and unusual periods."""

import numpy as np

from statwright.numerics.series.decomposition import decomposed

TITLE = "Seasons and breaks"
METHOD = """
Each cell is the share of 200 monthly series, of 36 and of 96 months, in which the search behind
`trend` reports the thing. The noise has an SD of 1. The first series have neither a season nor a
break, and the last four have what their names say. Heavy tails do hold unusual values.
"""
SERIES, LENGTHS = 200, (36, 96)


def carried(rng, n, share):
    noise = rng.normal(size=n + 50)
    for at in range(1, len(noise)):
        noise[at] += share * noise[at - 1]
    return noise[50:]


def noisy(signal):
    return lambda rng, t: 50 + signal(t) + rng.normal(size=len(t))


KINDS = {
    "White noise": noisy(lambda t: 0),
    "AR(1) of 0.5": lambda rng, t: 50 + carried(rng, len(t), 0.5),
    "AR(1) of 0.85": lambda rng, t: 50 + carried(rng, len(t), 0.85),
    "Random walk": lambda rng, t: 100 + rng.normal(size=len(t)).cumsum(),
    "Random walk under noise": lambda rng, t: noisy(
        lambda t: 0.4 * rng.normal(size=len(t)).cumsum()
    )(rng, t),
    "Steady growth, 5% noise": lambda rng, t: 50 * np.exp(2 * t + 0.05 * rng.normal(size=len(t))),
    "S-shaped trend": noisy(lambda t: 20 / (1 + np.exp(5 - 10 * t))),
    "A rise and a fall": noisy(lambda t: 6 * np.sin(5 * t)),
    "Poisson counts of 3, rising to 12": lambda rng, t: rng.poisson(3 + 9 * t).astype(float),
    "Poisson counts of 0.5": lambda rng, t: rng.poisson(0.5, len(t)).astype(float),
    "Heavy tails (t with 3 df)": lambda rng, t: rng.standard_t(3, len(t)),
    "A step of 3": noisy(lambda t: 3 * (t > 0.6)),
    "A step of 5": noisy(lambda t: 5 * (t > 0.6)),
    "A season of ±1.5": noisy(lambda t: 1.5 * np.sin(np.arange(len(t)) * np.pi / 6)),
    "One spike of 6": noisy(lambda t: 6 * (np.arange(len(t)) == 20)),
}


def shares(draw, n, rng):
    models = [decomposed(draw(rng, np.linspace(0, 1, n)), [12]).model for _ in range(SERIES)]
    found = [[m.harmonics, m.breaks, m.harmonics or m.breaks, m.spikes] for m in models]
    return np.mean([[bool(one) for one in row] for row in found], axis=0)


def run():
    rng, rows = np.random.default_rng(7), []
    for name, draw in KINDS.items():
        each = np.transpose([shares(draw, n, rng) for n in LENGTHS])
        cells = (" / ".join(f"{share:.1%}" for share in pair) for pair in each)
        headers = ("Season", "Break", "Either", "Unusual period")
        rows.append({"Series": name} | dict(zip(headers, cells, strict=True)))
    return rows
