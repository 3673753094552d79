"""Rows as directions, and blocks of them that stay in the cache."""

from collections.abc import Iterator

import numpy as np

from ruisui.arrays import Floats, Ids, Mask
from ruisui.threads import map_in_order

_BLOCK_VALUES = 1 << 20
_GATHERED_VALUES = 1 << 16  # two sets of gathered rows stay in a core's own cache


def inverse_norms(matrix: Floats) -> Floats:
    """One over each row's length, and zero for a row with no direction: all zero, NaN or infinite."""
    with np.errstate(all="ignore"):
        inverse: Floats = 1 / np.sqrt(np.vecdot(matrix, matrix))
    return np.where(inverse < np.inf, inverse, 0)


def has_direction(units: Floats) -> Mask:
    """Which rows are not zero."""
    return np.asarray(np.vecdot(units, units) != 0)  # several times faster than `any`


def normalise(matrix: Floats) -> Floats:
    """Rows of unit length. A row with no direction becomes zero."""
    scale = inverse_norms(matrix)
    with np.errstate(invalid="ignore"):
        units = matrix * scale[..., None]
    units[scale == 0] = 0
    return units


def blocks(rows: int, width: int = 1) -> Iterator[slice]:
    """Slices that cover `rows` rows of this width, each small enough to stay in the processor's cache."""
    step = max(_BLOCK_VALUES // width, 1)
    return (slice(start, start + step) for start in range(0, rows, step))


def paired_dots(left: Floats, left_rows: Ids, right: Floats, right_rows: Ids, threads: int = 1) -> Floats:
    """`left[i] · right[j]` for each i and j taken together, without holding all those rows."""
    dots = np.empty(len(left_rows), np.float32)
    step = _GATHERED_VALUES // left.shape[1] + 1

    def fill(share: int) -> None:
        for start in range(share * step, len(dots), threads * step):
            block = slice(start, start + step)
            np.vecdot(left.take(left_rows[block], axis=0), right.take(right_rows[block], axis=0), out=dots[block])

    list(map_in_order(fill, range(threads), threads))
    return dots
