"""Rows as directions, and blocks of them that stay in the cache."""

from collections.abc import Iterator

import numpy as np

from ruisui.arrays import Floats, Mask

_BLOCK_VALUES = 1 << 20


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
