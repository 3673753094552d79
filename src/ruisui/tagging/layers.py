"""The arithmetic of a trained network. One sentence is too few rows to repay NumPy's calls, or BLAS's packing."""

import numpy as np
from numpy.typing import NDArray

from ruisui.arrays import Floats, Ids
from ruisui.jit import inline, kernel, simd
from ruisui.jit.simd import LANES, QUAD

LEAST_VARIANCE = 1e-3
_PANEL = 2 * LANES  # columns. Their sums for four rows take eight registers, which every processor has to spare


def packed(matrix: Floats, bias: Floats) -> Floats:
    """A row for each panel of columns, in the order that a product reads it: the bias, and then the matrix's rows."""
    whole = np.pad(np.vstack([bias, matrix]), ((0, 0), (0, -len(bias) % _PANEL)))
    parts = np.hsplit(whole, whole.shape[1] // _PANEL)
    panels = simd.aligned_rows(len(parts), parts[0].size)
    panels[:, : parts[0].size] = [part.ravel() for part in parts]
    return panels


@kernel
def look_up(rows: Ids, words: Floats, affixes: Floats, codes: NDArray[np.int8], steps: int) -> Floats:
    """From `Lexicon.all_rows` to each word's own row, the sum of its affixes' and its vector, side by side."""
    dim = words.shape[1]
    x = np.empty((len(rows), 2 * dim + codes.shape[1]), np.float32)
    for word in range(len(rows)):
        for n in range(0, dim, LANES):
            total = simd.zero()
            for affix in range(1, rows.shape[1] - 1):
                total += simd.load(simd.address(affixes, rows[word, affix]), n)
            simd.store(simd.address(x, word), n, simd.load(simd.address(words, rows[word, 0]), n))
            simd.store(simd.address(x, word), dim + n, total)
        for n in range(codes.shape[1]):
            x[word, 2 * dim + n] = codes[rows[word, -1], n] * np.float32(1 / steps)
    return x


@kernel
def affine(x: Floats, panels: Floats, columns: int) -> Floats:
    """Four rows at a time. Past the end of `x`, its last row stands in."""
    y, sums = np.empty((len(x), columns), np.float32), np.empty((QUAD, len(panels) * _PANEL), np.float32)
    for first in range(0, len(x), QUAD):
        second, third, fourth = min(first + 1, len(x) - 1), min(first + 2, len(x) - 1), min(first + 3, len(x) - 1)
        for panel in range(len(panels)):
            a = b = c = d = simd.load(_halves(panels, panel), 0)
            for n in range(x.shape[1]):
                weights = simd.load(_halves(panels, panel), (n + 1) * _PANEL)
                a += weights * x[first, n]
                b += weights * x[second, n]
                c += weights * x[third, n]
                d += weights * x[fourth, n]
            simd.store(_halves(sums, 0), panel * _PANEL, a)
            simd.store(_halves(sums, 1), panel * _PANEL, b)
            simd.store(_halves(sums, 2), panel * _PANEL, c)
            simd.store(_halves(sums, 3), panel * _PANEL, d)
        for row in range(min(QUAD, len(x) - first)):
            for column in range(columns):
                y[first + row, column] = sums[row, column]
    return y


@kernel
def add_window(x: Floats, products: Floats, bias: Floats, before: Ids, after: Ids, step: int) -> Floats:
    """A residual layer over three words, each scaled to a variance of 1.

    A row of `products` ends with what its word gives to the word `step` later, to itself, and to that `step` earlier.
    """
    words, width = len(x), bias.shape[1]
    scales = np.empty(words, np.float32)
    for word in range(words):
        squares = simd.zero()
        for n in range(0, width, LANES):
            squares += simd.load(simd.address(x, word), n) * simd.load(simd.address(x, word), n)
        scales[word] = 1 / np.sqrt(simd.total(squares) / width + LEAST_VARIANCE)

    y, start = np.empty((words, width), np.float32), products.shape[1] - 3 * width
    for word in range(words):
        for n in range(0, width, LANES):
            total = simd.load(simd.address(bias, 0), n)
            total += simd.load(simd.address(products, word), start + width + n) * scales[word]
            if step <= before[word] and step <= word:
                total += simd.load(simd.address(products, word - step), start + n) * scales[word - step]
            if step <= after[word] and word + step < words:
                total += simd.load(simd.address(products, word + step), start + 2 * width + n) * scales[word + step]
            total = simd.load(simd.address(x, word), n) + simd.if_negative(total, 0.0, total)
            simd.store(simd.address(y, word), n, total)
    return y


@inline
def _halves(matrix: Floats, row: int) -> tuple[int, int]:
    start = simd.address(matrix, row)
    return start, start + LANES * matrix.itemsize
