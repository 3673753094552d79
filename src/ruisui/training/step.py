"""One step of negative sampling, for four input rows against any number of output rows.

A table of weights says what to learn. It has a line for each output and a column for each input: w > 0 for a pair that
was seen, w < 0 for noise, and 0 for no pair. With s = x·y, the step descends on  Σ |w| softplus(-sign(w) s).
"""

from typing import Any, NamedTuple

import numpy as np

from ruisui.arrays import Counts, Floats, Ids
from ruisui.jit import inline, simd, u64
from ruisui.jit.simd import LANES, LINE, QUAD, Quad, if_negative

TILE = 3  # outputs scored at once: 4 x 3 sums, three outputs and one input fill AVX2's 16 registers
BATCH = 48  # outputs scored before they are updated, few enough to still be in the nearest cache
BLOCK = 8 * QUAD  # positions whose contexts CBOW averages at once
_AHEAD = 16 * QUAD  # the most rows that are fetched for the next step


class Passage(NamedTuple):
    """A stretch of text as the kernels see it. Its length is a multiple of four, and rows are given by address."""

    inputs: Counts
    outputs: Counts
    first: Ids
    last: Ids
    """Position p's window is first[p] to last[p]. Within a step, or a block of CBOW, neither bound falls."""
    noise: Counts
    """A stream of output rows. A step takes some from the front, and the stream moves on by `turnover`."""
    turnover: int


class Scratch(NamedTuple):
    """One thread's working memory."""

    outputs: Counts
    weights: Floats
    scores: Floats
    ahead: Counts
    # The rest is for CBOW's blocks.
    rows: Floats
    sources: Counts
    windows: Counts
    shares: Floats
    sums: Floats

    @classmethod
    def allocate(cls, window: int, most_noise: int, width: int) -> "Scratch":
        outputs = 2 * window + QUAD + most_noise + LANES // QUAD  # weights are read a whole register at a time
        in_reach = 2 * window + BLOCK
        return cls(
            outputs=np.zeros(outputs, np.int64),
            weights=np.zeros((outputs, QUAD), np.float32),
            scores=np.zeros((BATCH, QUAD), np.float32),
            ahead=np.zeros(_AHEAD, np.int64),
            rows=simd.aligned_rows(2 * BLOCK + 1, width),
            sources=np.zeros(in_reach, np.int64),
            windows=np.zeros((in_reach, 4), np.int64),
            shares=np.zeros(in_reach, np.float32),
            sums=simd.aligned_rows(in_reach + 1, LANES),
        )


@inline
def quad(addresses: Counts, first: int) -> Quad:
    return addresses[first], addresses[first + 1], addresses[first + 2], addresses[first + 3]


@inline
def fill_tiles(count: int, noise: int) -> int:
    """Raise the number of noise rows until they and `count` other outputs fill whole tiles."""
    return noise + -(count + noise) % TILE


@inline
def look_ahead(passage: Passage, position: int, noise_end: int, scratch: Scratch, width: int) -> int:
    """List the memory that is next to enter a step, as spans of a narrow row's size."""
    count = 0
    for p in range(position, min(position + QUAD, len(passage.inputs))):
        scratch.ahead[count] = passage.outputs[p]
        scratch.ahead[count + 1] = passage.inputs[p]
        scratch.ahead[count + 2] = passage.inputs[p] + 2 * width
        count += 3
    for j in range(noise_end, min(noise_end + min(passage.turnover, _AHEAD - count), len(passage.noise))):
        scratch.ahead[count] = passage.noise[j]
        count += 1
    return count


@inline
def learn(inputs: Quad, changes: Quad, scratch: Scratch, count: int, ahead: int, width: int, rate: float) -> float:
    """Update the first `count` outputs, and return the loss before the step.

    The inputs' updates are put in `changes` or, if those are the inputs themselves, added to them.
    """
    outputs, scores = scratch.outputs, simd.address(scratch.scores, 0)
    for j in range(count, count + LANES // QUAD):  # the last register of weights reaches past `count`
        for i in range(QUAD):
            scratch.weights[u64(j), i] = 0
    loss = simd.zero()
    for first in range(0, count, BATCH):
        stop = min(first + BATCH, count)
        _score(inputs, outputs, first, stop, scores, width)

        for offset in range(0, QUAD * (stop - first), LANES):
            weights = simd.load(simd.address(scratch.weights, first), offset)
            gradient, cost = logistic(simd.load(scores, offset), weights)
            simd.store(scores, offset, gradient * rate)
            loss += cost

        # A slice of each input, and of its change, stays in registers while the outputs pass through.
        for offset in range(0, width, LANES):
            if first == 0 and 2 * offset % LINE == 0:
                for j in range(ahead):
                    simd.prefetch(scratch.ahead[j], 2 * offset)
            x = simd.load(inputs, offset)
            change = simd.zeros()
            for j in range(first, stop):
                output = outputs[u64(j)]
                gradients = simd.spread(scores, QUAD * (j - first))
                y = simd.load_narrow(output, offset)
                change += gradients * y
                simd.store_narrow(output, offset, simd.accumulate(y, gradients * x))
            if first == 0 and changes[0] != inputs[0]:
                simd.store(changes, offset, change)
            else:
                simd.add_to(changes, offset, change)
    return float(simd.total(loss))


@inline
def _score(inputs: Quad, outputs: Counts, first: int, stop: int, scores: int, width: int) -> None:
    for j in range(first, stop, TILE):
        a, b, c = simd.zeros(), simd.zeros(), simd.zeros()
        for offset in range(0, width, LANES):
            x = simd.load(inputs, offset)
            a += x * simd.load_narrow(outputs[j], offset)
            b += x * simd.load_narrow(outputs[j + 1], offset)
            c += x * simd.load_narrow(outputs[j + 2], offset)
        simd.store_sums(scores, QUAD * (j - first), a)
        simd.store_sums(scores, QUAD * (j - first + 1), b)
        simd.store_sums(scores, QUAD * (j - first + 2), c)


@inline
def logistic(score: Any, weight: Any) -> tuple[Any, Any]:
    """The direction of descent in the score, and the loss, both good to four places."""
    margin = if_negative(weight, 0.0 - score, score)
    size = if_negative(margin, 0.0 - margin, margin)
    t = if_negative(16.0 - size, 16.0, size) * (-1 / 32)
    decay = 1.0 + t * (1.0 + t * (1 / 2 + t * (1 / 6 + t * (1 / 24))))
    for _ in range(5):
        decay *= decay  # exp(-size) = exp(t) ** 32
    error = if_negative(margin, 1.0, decay) / (1.0 + decay)
    u = decay / (2.0 + decay)  # log(1 + decay) = 2 atanh(u)
    softplus = if_negative(margin, size, 0.0) + u * (2.0 + u * u * (2 / 3 + u * u * (2 / 5 + u * u * (2 / 7))))
    return weight * error, if_negative(weight, 0.0 - weight, weight) * softplus
