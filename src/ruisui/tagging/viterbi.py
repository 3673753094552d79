"""The best path through each sentence."""

import numpy as np

from ruisui.arrays import Floats, Ids
from ruisui.jit import kernel
from ruisui.tagging.network import Layout


def best_paths(scores: Floats, transitions: Floats, layout: Layout) -> Ids:
    """A state for each row of `scores`, which is used up. `transitions` ends with the row and column of the ends."""
    scores[layout.before == 0] += transitions[-1, :-1]
    scores[layout.after == 0] += transitions[:-1, -1]
    path = np.empty(len(scores), np.int32)
    _viterbi(scores, np.ascontiguousarray(transitions[:-1, :-1]), layout.before, path)
    return path


@kernel
def _viterbi(scores: Floats, transitions: Floats, before: Ids, path: Ids) -> None:
    """Going forward it keeps only the best totals, which vectorises, and finds their sources on the way back."""
    words, states = scores.shape
    best = np.empty(states, np.float32)
    for word in range(1, words):
        if before[word]:
            top = scores[word - 1].max()  # taken off, so that a long sentence loses no precision
            best[:] = -np.inf
            for source in range(states):
                total = scores[word - 1, source] - top
                for state in range(states):
                    option = total + transitions[source, state]
                    best[state] = option if option > best[state] else best[state]
            for state in range(states):
                scores[word, state] += best[state]

    for word in range(words - 1, -1, -1):
        if word + 1 < words and before[word + 1]:
            for state in range(states):
                scores[word, state] += transitions[state, path[word + 1]]
        path[word] = scores[word].argmax()
