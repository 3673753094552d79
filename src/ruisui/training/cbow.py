"""CBOW: the mean of the words around a position predicts the word at it.

A block of positions takes three passes. Running sums give every context's mean, without adding a word again for each
of its windows. Then each step learns four positions that lie apart: neighbours could not share their noise words, which
would push the same context words four times. Last, as in word2vec, each word of a context gets all of its mean's
change.
"""

import numpy as np

from ruisui.jit import inline, kernel, simd, u64
from ruisui.jit.simd import LANES, QUAD, Quad
from ruisui.training.step import BLOCK, Passage, Scratch, fill_tiles, learn, look_ahead

# A word that fills a block would take all its changes at once, and overshoot. Ordinary text seldom gets near this.
MOST_REPEATS = 3

_MEANS, _CHANGES, _ZEROS = 0, BLOCK, 2 * BLOCK  # where each starts in `Scratch.rows`
_TARGET, _OWN, _BEGIN, _END = range(4)  # the columns of `Scratch.windows`


@inline
def noise_rows(negative: int, contexts: int) -> int:
    return negative


@kernel
def cbow(passage: Passage, scratch: Scratch, negative: int, width: int, rate: float) -> tuple[float, int]:
    """Train on a passage. Return the summed loss, and the number of positions that had a context."""
    noise = fill_tiles(QUAD, negative)
    loss, predictions = 0.0, 0
    for start in range(0, len(passage.inputs), BLOCK):
        stop = min(start + BLOCK, len(passage.inputs))
        _average(passage, start, stop, scratch, width)

        apart = (stop - start) // QUAD
        for step in range(apart):
            drawn = (start // QUAD + step) * passage.turnover
            for j in range(noise):
                scratch.outputs[u64(QUAD + j)] = passage.noise[u64(drawn + j)]
            for i in range(QUAD):
                p = u64(start + step + i * apart)
                has_context = passage.last[p] > passage.first[p]
                predictions += has_context
                scratch.outputs[i], scratch.weights[i, i] = passage.outputs[p], has_context
                for j in range(noise):
                    scratch.weights[u64(QUAD + j), i] = has_context * (-negative / noise)
            means, changes = _spaced(scratch, _MEANS + step, apart), _spaced(scratch, _CHANGES + step, apart)
            ahead = look_ahead(passage, stop + QUAD * (step + 2), drawn + noise, scratch, width)
            loss += learn(means, changes, scratch, QUAD + noise, ahead, width, rate)

        _hand_out(passage, start, stop, scratch, width)
    return loss, predictions


@inline
def _average(passage: Passage, start: int, stop: int, scratch: Scratch, width: int) -> None:
    low, high = passage.first[start], passage.last[stop - 1] + 1
    for j in range(low, high):
        scratch.sources[u64(j - low)] = passage.inputs[u64(j)]
    for p in range(start, stop):
        first, last, i = passage.first[u64(p)], passage.last[u64(p)], u64(p - start)
        scratch.windows[i, _TARGET] = simd.address(scratch.rows, _MEANS + p - start)
        scratch.windows[i, _OWN] = passage.inputs[u64(p)]
        scratch.windows[i, _BEGIN], scratch.windows[i, _END] = LANES * (first - low), LANES * (last + 1 - low)
        scratch.shares[i] = 1 / max(last - first, 1)
    _sum_windows(scratch, high - low, stop - start, width, np.True_)


@inline
def _hand_out(passage: Passage, start: int, stop: int, scratch: Scratch, width: int) -> None:
    low, high = passage.first[start], passage.last[stop - 1] + 1
    for p in range(stop - start):
        scratch.sources[p] = simd.address(scratch.rows, _CHANGES + p)
    begin = end = start  # the positions whose windows hold word j
    for j in range(low, high):
        while passage.last[u64(begin)] < j:
            begin += 1
        while end < stop and passage.first[u64(end)] <= j:
            end += 1
        i = u64(j - low)
        scratch.windows[i, _TARGET] = passage.inputs[u64(j)]
        scratch.windows[i, _OWN] = simd.address(scratch.rows, _CHANGES + j - start if start <= j < stop else _ZEROS)
        scratch.windows[i, _BEGIN], scratch.windows[i, _END] = LANES * (begin - start), LANES * (end - start)
        repeats = 0
        for other in range(u64(low), u64(high)):
            repeats += passage.inputs[other] == passage.inputs[u64(j)]
        scratch.shares[i] = min(MOST_REPEATS / repeats, 1)
    _sum_windows(scratch, stop - start, high - low, width, np.False_)


@inline
def _sum_windows(scratch: Scratch, sources: int, windows: int, width: int, replace: np.bool) -> None:
    """Sum each window of source rows, less its own row. A share of that replaces its target, or is added to it."""
    sums, table = simd.address(scratch.sums, 0), scratch.windows
    for offset in range(0, width, LANES):
        total = simd.zero()
        for j in range(sources):
            total += simd.load(scratch.sources[j], offset)
            simd.store(sums, LANES * (j + 1), total)
        for i in range(windows):
            total = simd.load(sums, table[i, _END]) - simd.load(sums, table[i, _BEGIN])
            total = (total - simd.load(table[i, _OWN], offset)) * scratch.shares[i]
            if replace:
                simd.store(table[i, _TARGET], offset, total)
            else:
                simd.add_to(table[i, _TARGET], offset, total)


@inline
def _spaced(scratch: Scratch, first: int, apart: int) -> Quad:
    row, gap = simd.address(scratch.rows, first), apart * scratch.rows.strides[0]
    return row, row + gap, row + 2 * gap, row + 3 * gap
