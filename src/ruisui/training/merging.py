"""Merge the changes that threads or machines made to the same rows, each without seeing the others'.

A plain sum overshoots on frequent words, where everyone makes the same correction, and a mean starves rare ones, where
each has something of its own to add. How far the changes agree tells the two cases apart, row by row.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ruisui.arrays import Counts, Floats
from ruisui.jit import inline, kernel, simd
from ruisui.jit.simd import LANES

_TINY = 1e-30


class Versions(NamedTuple):
    """Rows by address. `targets[i]` was `befores[i]`, and has become each of `afters[starts[i] : starts[i + 1]]`."""

    targets: Counts
    befores: Counts
    starts: Counts
    afters: Counts


def merge(versions: Versions, like: NDArray[Any], directions: Floats | None = None) -> None:
    """Set each target, in a matrix `like` this one. Agreement is judged apart along each orthonormal direction."""
    directions = np.empty((0, 0), np.float32) if directions is None else directions
    padded = np.zeros((len(directions) + 1, like.shape[1]), np.float32)  # the last row is for the sum
    padded[:-1, : directions.shape[1]] = directions
    _merge(versions, like.dtype == np.float16, padded, np.empty((2, len(directions))))


@inline
def kept_share(size_of_sum: float, sum_of_sizes: float, count: int) -> float:
    """How much of the sum of `count` changes to keep: all if they are unrelated, and their mean if they agree.

    If each corrects a share `a` of one error, then working in turn they would correct 1 - (1 - a)ⁿ of it, not na.
    Changes that correct it all have a correlation of a half, since each also brings as much noise as it removes.
    """
    correlation = (size_of_sum - sum_of_sizes) / ((count - 1) * abs(sum_of_sizes) + _TINY)
    corrected = min(max(2 * correlation, 0.01), 1.0) ** 2
    return (1 - (1 - corrected) ** count) / (count * corrected)


@kernel
def _merge(versions: Versions, narrow: bool, directions: Floats, notes: NDArray[np.float64]) -> None:
    targets, befores, starts, afters = versions
    width, total = directions.shape[1], simd.address(directions, len(directions) - 1)
    for i in range(len(targets)):
        before, first, stop = befores[i], starts[i], starts[i + 1]
        upcoming = min(i + 2, len(targets) - 1)
        squared_sum, squares = simd.zero(), simd.zero()
        for offset in range(0, width, LANES):
            simd.prefetch(befores[upcoming], (2 if narrow else 4) * offset)
            simd.prefetch(afters[starts[upcoming + 1] - 1], (2 if narrow else 4) * offset)
            summed = simd.zero()
            for j in range(first, stop):
                change = read(afters[j], offset, narrow) - read(before, offset, narrow)
                summed += change
                squares += change * change
            simd.store(total, offset, summed)
            squared_sum += summed * summed
        size_of_sum, sum_of_sizes = np.float64(simd.total(squared_sum)), np.float64(simd.total(squares))

        apart = len(directions) - 1 if stop - first > 1 else 0
        for k in range(apart):
            along = along_squares = 0.0
            for j in range(first, stop):
                length = _length_along(afters[j], before, simd.address(directions, k), width, narrow)
                along, along_squares = along + length, along_squares + length**2
            notes[0, k], notes[1, k] = along, kept_share(along**2, along_squares, stop - first)
            size_of_sum, sum_of_sizes = size_of_sum - along**2, sum_of_sizes - along_squares

        share = kept_share(size_of_sum, sum_of_sizes, stop - first)
        for offset in range(0, width, LANES):
            merged = read(before, offset, narrow) + simd.load(total, offset) * share
            for k in range(apart):
                merged += simd.load(simd.address(directions, k), offset) * (notes[0, k] * (notes[1, k] - share))
            write(targets[i], offset, narrow, merged)


@inline
def _length_along(after: int, before: int, direction: int, width: int, narrow: bool) -> float:
    products = simd.zero()
    for offset in range(0, width, LANES):
        products += (read(after, offset, narrow) - read(before, offset, narrow)) * simd.load(direction, offset)
    return float(simd.total(products))


@inline
def read(row: int, offset: int, narrow: bool) -> Any:
    return simd.load_narrow(row, offset) if narrow else simd.load(row, offset)


@inline
def write(row: int, offset: int, narrow: bool, register: Any) -> None:
    if narrow:
        simd.store_narrow(row, offset, register)
    else:
        simd.store(row, offset, register)
