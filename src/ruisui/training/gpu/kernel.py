"""Skip-gram and CBOW as one CUDA kernel, after FULL-W2V (Randall, Allen and Ge, 2021).

A block of threads walks along its own stretch of text, eight positions a step. Each position has a mean of input rows,
which predicts some output rows: for skip-gram its own word predicts its window, and for CBOW the reverse. The means and
their changes stay in registers while the output rows pass through in batches, and all eight share the noise words.
The loss is that of `step.py`.

A thread has two parts to play. It holds one column of every row, in each slice of `THREADS` columns; and it fills one
cell of the table that pairs a batch's rows with the step's positions.

All device code is in this file, since Numba's cache would not notice a change to another.
"""

import math
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, cast

from numba import cuda, float32, uint32

Function = TypeVar("Function", bound=Callable[..., Any])

POSITIONS = 8
BATCH = 16
THREADS = POSITIONS * BATCH
MOST_REPEATS = 3  # a word that fills a step would take all its changes at once, and overshoot
_SKEW = 4  # puts the same column of neighbouring rows in different banks of shared memory
_REGISTERS = 65_536  # of a multiprocessor


def _inline(function: Function) -> Function:
    return cast(Function, cuda.jit(device=True, forceinline=True)(function))


def blocks_a_multiprocessor(dim: int) -> int:
    """As many as leave each thread the registers for its columns."""
    return min(max(12 // math.ceil(dim / THREADS), 2), 4)


def kernel_for(dim: int) -> Any:
    return _kernel(math.ceil(dim / THREADS), min(_REGISTERS // (THREADS * blocks_a_multiprocessor(dim)), 255))


@cache
def _kernel(slices: int, registers: int) -> Any:
    """An array can live in registers only if its size is known when compiling."""
    tile_shape = POSITIONS + BATCH, THREADS + _SKEW

    def train(
        inputs: Any,
        outputs: Any,
        rate_limits: Any,
        tokens: Any,
        first: Any,
        last: Any,
        noise: Any,
        noise_counts: Any,
        noise_start: int,
        negative: int,
        is_cbow: bool,
        rate: float,
        totals: Any,
    ) -> None:
        rows = cuda.shared.array(BATCH, uint32)
        table = cuda.shared.array((BATCH, POSITIONS), float32)
        tile = cuda.shared.array(tile_shape, float32)
        batch = cuda.local.array((BATCH, slices), float32)
        means = cuda.local.array((POSITIONS, slices), float32)
        changes = cuda.local.array((POSITIONS, slices), float32)
        j, i = cuda.threadIdx.x // POSITIONS, cuda.threadIdx.x % POSITIONS
        loss, predictions = float32(0), 0

        steps = (len(tokens) + POSITIONS - 1) // POSITIONS
        for step in range(steps * cuda.blockIdx.x // cuda.gridDim.x, steps * (cuda.blockIdx.x + 1) // cuda.gridDim.x):
            start, stop = step * POSITIONS, min((step + 1) * POSITIONS, len(tokens))
            low, high, widest = start, stop, 0
            for p in range(start, stop):
                low, high, widest = min(low, first[p]), max(high, last[p] + 1), max(widest, last[p] - first[p])
            here = start + i
            window = (first[here], last[here]) if here < stop else (first[start], first[start])
            contexts = window[1] - window[0]
            sources, targets = ((low, high), (start, stop)) if is_cbow else ((start, stop), (low, high))
            seen = min(contexts, 1) if is_cbow else contexts
            share = float32(1) / float32(max(contexts, 1) if is_cbow else 1)
            predictions += seen

            _clear(means)
            for front in range(sources[0], sources[1], BATCH):
                count = min(sources[1] - front, BATCH)
                _post(rows, tokens[min(front + j, sources[1] - 1)])
                _fetch(inputs, rows, count, batch)
                _fill(table, share * _is_linked(front + j, here, window, is_cbow))
                _gather(table, batch, count, means)

            _clear(changes)
            drawn = noise_counts[widest]
            for front in range(targets[0], targets[1] + drawn, BATCH):
                count = min(targets[1] + drawn - front, BATCH)
                if front + j < targets[1]:
                    row, weight = tokens[front + j], _is_linked(front + j, here, window, not is_cbow)
                else:
                    row = noise[(noise_start + step * noise_counts[-1] + front + j - targets[1]) % len(noise)]
                    weight = float32(-negative * seen * (j < count)) / float32(drawn)
                _post(rows, row)
                _fetch(outputs, rows, count, batch)
                gradient, cost = _logistic(_score(means, batch, tile, outputs.shape[1]), weight)
                loss += cost
                _fill(table, gradient)
                _gather(table, batch, count, changes)
                _scatter(table, means, count, outputs, rows, rate, rate_limits[1])

            for front in range(sources[0], sources[1], BATCH):
                row, repeats = tokens[min(front + j, sources[1] - 1)], 0
                for p in range(sources[0], sources[1]):
                    repeats += tokens[p] == row
                share = float32(MOST_REPEATS) / float32(max(repeats, MOST_REPEATS))
                _post(rows, row)
                _fill(table, share * _is_linked(front + j, here, window, is_cbow))
                _scatter(table, changes, min(sources[1] - front, BATCH), inputs, rows, rate, rate_limits[0])

        cuda.atomic.add(totals, (0, cuda.threadIdx.x), loss)
        cuda.atomic.add(totals, (1, cuda.threadIdx.x), predictions * (j == 0))

    try:
        return cuda.jit(max_registers=registers, cache=True)(train)
    except RuntimeError:  # with nowhere to write, each run compiles
        return cuda.jit(max_registers=registers)(train)


@_inline
def _is_linked(place: int, here: int, window: tuple[int, int], as_context: bool) -> Any:
    """1 if a position with this window uses the word at `place`, as a context or else as its own; otherwise 0."""
    is_in_window = window[0] <= place <= window[1] and window[0] < window[1]
    return float32(is_in_window and (place != here) == as_context)


@_inline
def _logistic(score: Any, weight: Any) -> tuple[Any, Any]:
    """The direction of descent in the score, and the loss."""
    margin = score if weight > 0 else -score
    softplus = max(-margin, float32(0)) + math.log1p(math.exp(-abs(margin)))
    return weight / (float32(1) + math.exp(margin)), abs(weight) * softplus


@_inline
def _clear(vectors: Any) -> None:
    for i in range(POSITIONS):
        for part in range(vectors.shape[1]):
            vectors[i, part] = 0


@_inline
def _post(rows: Any, row: int) -> None:
    """Begin a batch, once every thread has done with the last."""
    cuda.syncthreads()
    rows[cuda.threadIdx.x // POSITIONS] = row
    cuda.syncthreads()


@_inline
def _fill(table: Any, cell: Any) -> None:
    table[cuda.threadIdx.x // POSITIONS, cuda.threadIdx.x % POSITIONS] = cell
    cuda.syncthreads()


@_inline
def _fetch(matrix: Any, rows: Any, count: int, batch: Any) -> None:
    for j in range(BATCH):
        for part in range(batch.shape[1]):
            column = part * THREADS + cuda.threadIdx.x
            batch[j, part] = matrix[rows[j], column] if j < count and column < matrix.shape[1] else float32(0)


@_inline
def _score(means: Any, batch: Any, tile: Any, dim: int) -> Any:
    """The product of this thread's pair, whose columns the others hand over a slice at a time."""
    thread, score = cuda.threadIdx.x, float32(0)
    for part in range(batch.shape[1]):
        for i in range(POSITIONS):
            tile[i, thread] = means[i, part]
        for j in range(BATCH):
            tile[POSITIONS + j, thread] = batch[j, part]
        cuda.syncthreads()
        for eighth in range(min(dim - part * THREADS + BATCH - 1, THREADS) // BATCH):
            for offset in range(BATCH):
                column = uint32(eighth * BATCH + offset)
                score += tile[thread % POSITIONS, column] * tile[POSITIONS + thread // POSITIONS, column]
        cuda.syncthreads()
    return score


@_inline
def _gather(table: Any, batch: Any, count: int, vectors: Any) -> None:
    """vectors += table.T @ batch"""
    for j in range(BATCH):
        if j < count:
            for i in range(POSITIONS):
                for part in range(batch.shape[1]):
                    vectors[i, part] += table[j, i] * batch[j, part]


@_inline
def _scatter(table: Any, vectors: Any, count: int, matrix: Any, rows: Any, rate: float, rate_limits: Any) -> None:
    """matrix[rows] += rates * (table @ vectors). The additions are atomic, so no other block's is lost."""
    for j in range(count):
        row = rows[j]
        row_rate = min(rate, rate_limits[row])
        for part in range(vectors.shape[1]):
            column, change = part * THREADS + cuda.threadIdx.x, float32(0)
            for i in range(POSITIONS):
                change += table[j, i] * vectors[i, part]
            if column < matrix.shape[1]:
                cuda.atomic.add(matrix, (row, column), row_rate * change)
