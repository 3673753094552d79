"""The random choices of word2vec: which tokens to skip, how far each window reaches, and the noise words."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ruisui.arrays import Counts, Ids
from ruisui.jit import inline, kernel
from ruisui.jit.simd import QUAD

_ALWAYS = 2**31 - 1


def keep_shares(counts: Counts, sample: float) -> NDArray[np.float64]:
    """The share of each word's tokens that survives subsampling."""
    rarity = sample * counts.sum() / counts if sample else np.ones(len(counts))
    return np.minimum(1, np.sqrt(rarity) + rarity)


def keep_chances(counts: Counts, sample: float) -> Ids:
    """Each word's chance to survive subsampling, out of 2³¹. A line break's comes last, at index -1, and is zero."""
    return np.append(keep_shares(counts, sample) * _ALWAYS, 0).astype(np.int32)


def noise_stream(counts: Counts, random: np.random.Generator) -> Ids:
    """Words in random order, as often as their counts to the power 0.75. Any slice of it is a sample of noise."""
    ends = np.cumsum(counts**0.75)
    ends *= max(2**17, 12 * len(counts)) / ends[-1]
    places: Counts = np.diff(ends.round(), prepend=0).astype(np.int64)
    stream = np.repeat(np.arange(len(counts), dtype=np.int32), places)
    random.shuffle(stream)
    return stream


def draw_windows(ids: Ids, keep: Ids, window: int, seed: int, together: int = QUAD) -> tuple[Ids, Ids, Ids]:
    """Subsample `ids`, and give each token that is left the first and last position of its window.

    No window crosses a line break. Each run of `together` positions, a power of two, has one reach. The result is
    padded to whole steps with tokens whose window is empty.
    """
    tokens, first, last = np.empty((3, len(ids) + QUAD), np.int32)
    count = _draw_windows(ids, keep, window, together, np.uint64(seed), tokens, first, last)
    return tokens[:count], first[:count], last[:count]


@inline
def _advance(state: Any) -> Any:
    return state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)  # Knuth's generator


@inline
def _draw(state: Any) -> int:
    return np.int64(state >> np.uint64(33))  # type: ignore[return-value]


@kernel
def _draw_windows(
    ids: Ids, keep: Ids, window: int, together: int, state: Any, tokens: Ids, first: Ids, last: Ids
) -> int:
    count = line_start = 0
    for word in ids:  # without branches, which would be guessed wrong for every frequent word
        state = _advance(state)
        line_start = count if word < 0 else line_start
        tokens[count], first[count] = word, line_start
        count += _draw(state) < keep[word]
    while count % QUAD:
        tokens[count], first[count] = 0, count
        count += 1

    line_end, reach = count - 1, 0
    for p in range(count - 1, -1, -1):
        if p == count - 1 or (p + 1) & (together - 1) == 0:
            state = _advance(state)
            reach = 1 + (_draw(state) * window >> 31)
        line_start = first[p]
        first[p], last[p] = max(line_start, p - reach), min(line_end, p + reach)
        line_end = p - 1 if p == line_start else line_end
    return count
