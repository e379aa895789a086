"""Bins for histograms. Each holds its lower edge, and the last holds its upper edge too."""

import math

import numpy as np

from statwright.core.frozen import frozen
from statwright.numerics.arrays import CACHED, Floats, Ints, slices
from statwright.numerics.quantiles import quantiles
from statwright.numerics.tally import Tally

_CALENDAR = (
    *(("s", count) for count in (1, 10, 60, 600, 3600, 6 * 3600)),
    *(("D", count) for count in (1, 7)),
    *(("M", count) for count in (1, 3, 6)),
    *(("Y", count) for count in (1, 2, 5, 10, 20, 50, 100, 500)),
)
_MOST_HEAPED = 2000
# The fewest decimals that write some values, and their common divisor in the last of those.
Step = tuple[int, int] | None
_DAYS_IN = {"s": 1 / 86_400, "D": 1.0, "M": 30.44, "Y": 365.25}


@frozen(eq=False)
class Bins:
    """Ascending ``edges``. A ``step`` above 0 says that the values lie on multiples of it."""

    edges: Floats
    step: float = 0.0

    def __len__(self) -> int:
        return len(self.edges) - 1

    @property
    def drawn_edges(self) -> Floats:
        """Half a step down, so that a bar stands over the values that it holds."""
        return self.edges - self.step / 2

    @property
    def centres(self) -> Floats:
        return self.drawn_edges[:-1] / 2 + self.drawn_edges[1:] / 2

    def counts(self, tally: Tally) -> Floats:
        top = self.edges[-1] if self.step else np.nextafter(self.edges[-1], np.inf)
        return np.diff(tally.count_below(np.append(self.edges[:-1], top)))

    def place(self, values: Floats) -> Ints:
        """Each value's bin, or -1 for one that is missing or outside. The bins must be equal."""
        low, high = self.drawn_edges[[0, -1]]
        places = np.fmin(np.fmax(values, low), high)
        outside = np.flatnonzero(places != values)
        places /= 2
        places -= low / 2
        places *= len(self) * (1 - 1e-15) / (high / 2 - low / 2)
        whole = places.astype(np.intp)
        whole[outside] = -1
        return whole


def resolution(tally: Tally) -> float:
    """The step on which all values lie, such as 1, 25 or 0.1; or 0 if there is none."""
    if not len(tally) or _decimal_step(np.array([tally.low, tally.high])) is None:
        return 0.0
    found = tally.over_blocks(lambda block, _: _decimal_step(block.values), _common_step)
    if found is None or max(-tally.low, tally.high) > 10.0 ** (13 - found[0]):
        return 0.0
    # Two or three values have a large common divisor by chance.
    return float((found[1] if len(tally) > 3 else 1) / 10 ** found[0])


def _decimal_step(ordered: Floats) -> Step:
    for decimals in range(5):
        if max(-ordered[0], ordered[-1]) > 10.0 ** (13 - decimals):
            break
        step = 0
        for rows in (slice(None, None, max(1, len(ordered) // 64)), *slices(len(ordered), CACHED)):
            whole = np.rint(ordered[rows] * 10**decimals)
            if not np.array_equal(whole / 10**decimals, ordered[rows]):
                break
            if step != 1:
                step = math.gcd(step, int(np.gcd.reduce(whole.astype(np.int64))))
        else:
            return decimals, step
    return None


def _common_step(first: Step, second: Step) -> Step:
    if first is None or second is None:
        return None
    decimals = max(first[0], second[0])
    return decimals, math.gcd(*(size * 10 ** (decimals - own) for own, size in (first, second)))


def grain(tally: Tally) -> float:
    """The least gap between the values that hold nine cases in ten: 1 if most are rounded to 1."""
    if len(tally) > _MOST_HEAPED:
        return 0.0
    tally = tally.loaded()
    order = np.argsort(-tally.counts, kind="stable")
    usual = np.sort(order[: np.searchsorted(tally.counts[order].cumsum(), 0.9 * tally.n) + 1])
    values = tally.values[usual] if len(usual) > 3 else tally.values
    return 2 * float(np.diff(values / 2).min()) if len(values) > 3 else 0.0


def round_step(size: float, digits: tuple[float, ...] = (1, 2, 5)) -> float:
    """The least of these digits times a power of ten that is at least ``size``."""
    exponent = math.floor(math.log10(size))
    steps = (float(f"{digit}e{exponent}") for digit in (*digits, 10))
    return next(step for step in steps if step >= size * (1 - 1e-9))


def round_ticks(low: float, high: float, most: int) -> Floats:
    """At most this many round numbers between the ends."""
    step = round_step((high / 2 - low / 2) / most * 2 * (1 + 1e-6))
    return _multiples(step, math.ceil(low / step), math.floor(high / step))


def _multiples(width: float, first: int, last: int) -> Floats:
    """As they would be typed, so that a value of 0.3 is on the edge 0.3."""
    return np.array([float(f"{width * k:.15g}") for k in range(first, last + 1)])


def suggested_count(tally: Tally, most: int) -> int:
    """The larger of Freedman and Diaconis's number of bins and Sturges's."""
    q1, q3 = quantiles(tally, [0.25, 0.75]).tolist()
    half_range = tally.high / 2 - tally.low / 2
    by_spread = half_range / (q3 - q1) * tally.n ** (1 / 3) if q3 > q1 else most
    return math.ceil(min(most, max(1.5 * by_spread, math.log2(tally.n) + 1)))


def round_bins(tally: Tally, most: int = 60) -> Bins:
    """Equal bins of a round width, each with room for equally many of the possible values."""
    low, high = tally.low, tally.high
    step = resolution(tally)
    half_range = high / 2 - low / 2
    if step and half_range * 2 < min(most, 24) * step:
        width = step
    else:
        least = max(max(-low, high) * 1e-13, grain(tally) * (1 - 1e-6)) or 1.0
        size = max(half_range / suggested_count(tally, most) * 2, least, 1e-300)
        width = round_step(size, (1, 2, 2.5, 5) if size > 5 * step else (1, 2, 5))
    if step and not math.isclose(width / step, round(width / step)):
        width = step * math.ceil(width / step)
    first, last = math.floor(low / width) - 1, math.floor(high / width) + 2
    edges = np.clip(_multiples(width, first, last), -1.7e308, 1.7e308)
    start = np.searchsorted(edges, low, side="right") - 1
    stop = np.searchsorted(edges, high, side="right" if step else "left")
    return Bins(edges[start : max(stop, start + 1) + 1], step)


def counted_bins(tally: Tally, count: int) -> Bins:
    """This many equal bins. Whole numbers get the nearest whole width that needs no more."""
    low, high = tally.low, tally.high
    if tally.is_whole and max(-low, high) < 1e15:
        width = math.ceil((high - low + 1) / count)
        return Bins(low + width * np.arange(math.ceil((high - low + 1) / width) + 1.0), 1.0)
    if low == high:
        return round_bins(tally)
    edges = np.array([float(f"{edge:.14g}") for edge in np.linspace(low, high, count + 1)])
    return Bins(np.unique([low, *edges[1:-1].clip(low, high), high]))


def fine_bins(tally: Tally, most: int) -> Bins:
    """Equal bins for a grid of cells: as many as allowed, whether or not their width is round."""
    low, high = tally.low, tally.high
    step = resolution(tally)
    if not step:
        return (
            Bins(np.linspace(low / 2, high / 2, most + 1) * 2) if low < high else round_bins(tally)
        )
    steps = round((high - low) / step) + 1
    each = math.ceil(steps / most)
    return Bins(low + step * each * np.arange(math.ceil(steps / each) + 1.0), step)


def calendar_bins(tally: Tally, most: int = 60) -> Bins:
    """Bins of whole hours, days, weeks, months or years, for dates held as days since 1970."""
    low, high = tally.low, tally.high
    # Bins narrower than the usual gap between dates would be empty by turns.
    # Among many dates that gap is narrower than any bin.
    gap = 1.0 if len(tally) == 1 else 0.0
    if 1 < len(tally) <= 2 * most:
        gap = float(np.median(np.diff(tally.loaded().values)))
    wanted = max((high - low) / min(most, 2 * suggested_count(tally, most)), 0.95 * gap)
    unit, count = next(((u, c) for u, c in _CALENDAR if c * _DAYS_IN[u] >= wanted), _CALENDAR[-1])
    ends = np.rint(np.array([low, high]) * 86_400_000).astype(np.int64).astype("datetime64[ms]")
    first, last = ends.astype(f"datetime64[{unit}]").astype(np.int64).tolist()
    # Weeks start on Monday, and decades on a multiple of ten.
    first -= (first + {"D": 3, "Y": 1970}.get(unit, 0)) % count
    edges = np.arange(first, last + count + 1, count).astype(f"datetime64[{unit}]")
    return Bins(edges.astype("datetime64[s]").astype(np.int64) / 86_400)


def without_far_tails(tally: Tally) -> Tally:
    """The bulk of the values, if extreme ones would squeeze it into a quarter of a chart."""
    if tally.n < 10:
        return tally
    share = max(0.01, 1 / (tally.n - 1))
    low, high = (quantiles(tally, [share, 1 - share]) / 4).tolist()
    first, last = tally.low / 4, tally.high / 4
    if low == high or high - low > (last - first) / 4:
        return tally
    margin = (high - low) / 4
    return tally.between(4 * (low - margin), 4 * (high + margin))
