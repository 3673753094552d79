"""The best path through each sentence."""

import numpy as np

from ruisui.arrays import Floats, Ids
from ruisui.jit import kernel, simd
from ruisui.jit.simd import LANES


def padded(transitions: Floats) -> Floats:
    """With rows of whole registers."""
    rows = simd.aligned_rows(*transitions.shape)
    rows[:, : len(rows)] = transitions
    return rows


@kernel
def best_paths(scores: Floats, transitions: Floats, before: Ids, after: Ids) -> Ids:
    """A state for each row of `scores`, which is used up. The last state of the `padded` transitions is either end.

    Going forward it keeps only the best totals, which vectorises, and finds their sources on the way back.
    """
    words, states = scores.shape
    best = np.empty((1, transitions.shape[1]), np.float32)
    top = np.float32(0)  # of the last word's totals. It is taken off, so that a long sentence loses no precision
    for word in range(words):
        for state in range(best.shape[1]):
            best[0, state] = -np.inf if before[word] else transitions[states, state]
        for source in range(states if before[word] else 0):
            total = scores[word - 1, source] - top
            for offset in range(0, states, LANES):
                option = simd.load(simd.address(transitions, source), offset) + total
                old = simd.load(simd.address(best, 0), offset)
                simd.store(simd.address(best, 0), offset, simd.if_negative(old - option, option, old))
        top = np.float32(-np.inf)
        for state in range(states):
            scores[word, state] += best[0, state]
            top = max(top, scores[word, state])

    path = np.empty(words, np.int32)
    for word in range(words - 1, -1, -1):
        following = path[word + 1] if after[word] else states
        path[word], highest = 0, np.float32(-np.inf)
        for state in range(states):
            onward = scores[word, state] + transitions[state, following]
            if onward > highest:
                path[word], highest = state, onward
    return path
