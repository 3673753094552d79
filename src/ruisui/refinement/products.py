"""Products over pairs of rows. SciPy's sparse matrices would take longer to import than to use."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ruisui.arrays import Floats, Ids
from ruisui.jit import kernel
from ruisui.threads import map_in_order

_VALUES_AT_ONCE = 1 << 23


class Sparse:
    """A matrix with `height` rows, given by its entries. Those in the same place add up."""

    def __init__(self, height: int, rows: NDArray[Any], columns: NDArray[Any], values: NDArray[Any]) -> None:
        self._height = height
        self._entries = np.array(rows, np.int32), np.array(columns, np.int32), np.array(values, np.float32)

    def __matmul__(self, dense: Floats) -> Floats:
        product = np.zeros((self._height, dense.shape[1]), np.float32)
        _add_products(*self._entries, np.ascontiguousarray(dense), product)
        return product


def paired_dots(left: Floats, left_rows: Ids, right: Floats, right_rows: Ids, threads: int = 1) -> Floats:
    """`left[i] · right[j]` for each i and j taken together."""
    dots, step = np.empty(len(left_rows), np.float32), _VALUES_AT_ONCE // left.shape[1] + 1

    def fill(start: int) -> None:
        some = slice(start, start + step)
        _fill_dots(left, left_rows[some].astype(np.int32), right, right_rows[some].astype(np.int32), dots[some])

    fill(len(dots))  # nothing, but it compiles in the thread that Ctrl-C reaches
    starts = range(0, len(dots), step)
    list(map_in_order(fill, starts, threads) if len(starts) > 1 else map(fill, starts))
    return dots


@kernel
def _add_products(rows: Ids, columns: Ids, values: Floats, dense: Floats, product: Floats) -> None:
    for n in range(len(rows)):
        row, column, value = rows[n], columns[n], values[n]
        for i in range(dense.shape[1]):
            product[row, i] += value * dense[column, i]


@kernel
def _fill_dots(left: Floats, left_rows: Ids, right: Floats, right_rows: Ids, dots: Floats) -> None:
    for n in range(len(dots)):
        one, other, dot = left_rows[n], right_rows[n], np.float32(0)
        for i in range(left.shape[1]):
            dot += left[one, i] * right[other, i]
        dots[n] = dot
