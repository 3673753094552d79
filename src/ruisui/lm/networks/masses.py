"""How much probability an n-gram model gives to the most frequent words together."""

import numpy as np

from ruisui.arrays import Floats, Ids
from ruisui.jit import kernel
from ruisui.lm.lookup import extend
from ruisui.lm.results import LN_10
from ruisui.lm.trie import ABSENT, Trie
from ruisui.lm.vocabulary import END, check_ids


def masses(trie: Trie, ids: Ids, size: int) -> Floats:
    """Before each id, the total probability of the ids below `size`."""
    check_ids(ids, trie.sizes[0])
    contexts = np.full((len(ids), len(trie.sizes) - 1), ABSENT, np.int32)  # longest first
    contexts[:, -1:] = np.append(END, ids)[:-1, None]
    for column in reversed(range(contexts.shape[1] - 1)):
        before = np.flatnonzero((contexts[:-1, column + 1] != ABSENT) & (ids[:-1] != END))
        contexts[before + 1, column] = extend(trie.starts, trie.words, contexts[before, column + 1], ids[before])
    return _add_up(trie.starts, trie.backoffs, trie.words, trie.logs, contexts, size)


@kernel
def _add_up(starts: Ids, backoffs: Floats, words: Ids, logs: Floats, contexts: Ids, size: int) -> Floats:
    unigrams = np.exp(LN_10 * logs[:size].astype(np.float64))
    everything, totals = unigrams.sum(), np.empty(len(contexts), np.float32)
    last_counted = np.full(size, -1, np.int64)
    for place in range(len(contexts)):
        total, weight, uncounted = 0.0, 1.0, everything
        for context in contexts[place]:
            if context == ABSENT:
                continue
            for ngram in range(starts[context], starts[context + 1]):
                word = words[ngram]
                if word >= size:
                    break
                if last_counted[word] < place:  # a word's longest n-gram decides
                    last_counted[word] = place
                    total += weight * np.exp(LN_10 * logs[ngram])
                    uncounted -= unigrams[word]
            weight *= np.exp(LN_10 * backoffs[context])
        totals[place] = total + weight * max(uncounted, 0.0)
    return totals
