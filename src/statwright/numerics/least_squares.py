"""Least squares by blocks of rows: a triangular factor, its rank, and exact residuals.

Matrices of data are held transposed, with a row for each column of the design, so that each
column is contiguous.
"""

import numpy as np

from statwright.numerics.arrays import Floats, Ints

_QR_ROWS = 1024
# Cholesky's factor loses twice the digits of the condition number, so at most four here.
_WELL_CONDITIONED = 100.0
_ROUNDING, _ALIASED = 2e-14, 1e-10
_SPLITTER = 2.0**27 + 1


def upper(matrix: Floats) -> Floats:
    """The R of a matrix's QR decomposition."""
    return np.asarray(np.linalg.qr(matrix, mode="r"))


def cholesky(matrix: Floats) -> Floats:
    """The upper triangle whose transpose times itself is this matrix."""
    return np.asarray(np.linalg.cholesky(matrix).T, dtype=np.float64)


def triangle(x: Floats) -> Floats:
    """The square upper triangle R of the data's QR decomposition."""
    size, n = x.shape
    if n >= 4 * _QR_ROWS and (quick := _by_cholesky(x)) is not None:
        return quick
    step = max(_QR_ROWS, 8 * size)
    if n > step:
        x = np.vstack([triangle(x[:, start : start + step]) for start in range(0, n, step)]).T
    found = upper(x.T)
    return np.vstack([found, np.zeros((size - len(found), size))])


def _by_cholesky(x: Floats) -> Floats | None:
    """Five times as fast as Householder's method, and as good only when columns are distinct.

    The first column is projected out beforehand, since an intercept is seldom distinct.
    """
    length = float(np.linalg.norm(x[0]))
    if not length or len(x) == 1:
        return None
    factor, first = np.zeros((len(x), len(x))), x[0] / length
    factor[0] = x @ first
    is_even = first.min() == first.max()
    rest = x[1:] - np.multiply.outer(factor[0, 1:], first[:1] if is_even else first)
    try:
        factor[1:, 1:] = cholesky(rest @ rest.T)
    except np.linalg.LinAlgError:
        return None
    return factor if condition(factor[1:, 1:]) < _WELL_CONDITIONED else None


def stacked(first: Floats, second: Floats) -> Floats:
    """The triangle of two sets of rows together, from the triangle of each."""
    return upper(np.vstack([first, second]))


def condition(factor: Floats) -> float:
    """The condition number once every column has length 1."""
    scaled = factor / np.linalg.norm(factor, axis=0)
    return float(np.linalg.cond(scaled)) if np.isfinite(scaled).all() else np.inf


def invert(factor: Floats) -> Floats:
    """The inverse of an upper triangle. Elimination never pivots on one, so it is substitution."""
    return np.asarray(np.linalg.inv(factor), dtype=np.float64)


def independent_columns(factor: Floats, magnitudes: Floats) -> tuple[Ints, Floats]:
    """The columns that earlier ones do not determine, and a relation for each of the others.

    Each relation is a row that the design maps to zero. A column is determined when what is left
    of it is no more than the rounding of the columns that make it up; ``magnitudes`` are their
    lengths before any shift. R's fixed 1e-7 would drop terms of a sound polynomial.
    """
    size = factor.shape[1]
    basis, inverse = np.zeros((size, len(factor))), np.zeros((size, size))
    kept, relations = list[int](), []
    for index, column in enumerate(factor.T):
        rank = len(kept)
        along = basis[:rank] @ column
        rest = column - along @ basis[:rank]
        again = basis[:rank] @ rest
        rest -= again @ basis[:rank]
        mix, length = inverse[:rank, :rank] @ (along + again), float(np.linalg.norm(rest))
        noise = _ROUNDING * (magnitudes[index] + abs(mix) @ magnitudes[kept])
        tolerance = noise + _ALIASED * np.linalg.norm(column)
        if length > tolerance:
            basis[rank] = rest / length
            inverse[:rank, rank], inverse[rank, rank] = -mix / length, 1 / length
            kept.append(index)
        else:
            mix[abs(mix) * np.linalg.norm(factor[:, kept], axis=0) <= 10 * tolerance] = 0
            relations.append(np.zeros(size))
            relations[-1][kept], relations[-1][index] = -mix, 1.0
    return np.array(kept, dtype=np.intp), np.reshape(relations, (-1, size))


def exact_residuals(x: Floats, y: Floats, beta: Floats) -> tuple[Floats, Floats]:
    """y − Xβ in twice the working precision, as a high and a low part."""
    products, errors = _two_product(x, -beta[:, None])
    high, low = _long_sum(np.vstack([y, products]))
    return _two_sum(high, low + errors.sum(axis=0))


def exact_gradient(x: Floats, residuals: tuple[Floats, Floats], weights: Floats | None) -> Floats:
    """XᵀWr in twice the working precision, as a row of high parts over a row of low parts."""
    high, low = residuals
    if weights is not None:
        high, error = _two_product(high, weights)
        low = low * weights + error
    products, errors = _two_product(x, high)
    total, rest = _long_sum(products.T)
    return np.array([total, rest + errors.sum(axis=1) + x @ low])


def add_exactly(first: Floats, second: Floats) -> Floats:
    """The sum of two values that ``exact_gradient`` gave."""
    high, error = _two_sum(first[0], second[0])
    return np.array([high, first[1] + second[1] + error])


def _two_sum(a: Floats, b: Floats) -> tuple[Floats, Floats]:
    """Knuth's sum and its rounding error."""
    total = a + b
    part = total - a
    return total, (a - (total - part)) + (b - part)


def _two_product(a: Floats, b: Floats) -> tuple[Floats, Floats]:
    """Dekker's product and its rounding error."""
    (a1, a2), (b1, b2) = _halves(a), _halves(b)
    product = a * b
    return product, ((a1 * b1 - product) + a1 * b2 + a2 * b1) + a2 * b2


def _halves(a: Floats) -> tuple[Floats, Floats]:
    scaled = a * _SPLITTER
    high = scaled - (scaled - a)
    return high, a - high


def _long_sum(rows: Floats) -> tuple[Floats, Floats]:
    """The rows added in pairs, and the sum of the rounding errors."""
    low = np.zeros(rows.shape[1])
    while len(rows) > 1:
        half = len(rows) // 2
        sums, errors = _two_sum(rows[:half], rows[half : 2 * half])
        low += errors.sum(axis=0)
        rows = np.vstack([sums, rows[2 * half :]]) if len(rows) % 2 else sums
    return rows.sum(axis=0), low
