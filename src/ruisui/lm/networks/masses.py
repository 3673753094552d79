"""How much probability an n-gram model gives to the most frequent words together."""

import numpy as np

from ruisui.arrays import Counts, Floats, Ids
from ruisui.jit import inline, kernel
from ruisui.lm.results import LN_10
from ruisui.lm.vocabulary import END


@kernel
def masses(order: int, starts: Ids, backoffs: Floats, words: Ids, logs: Floats, ids: Ids, size: int) -> Floats:
    """Before each id, the total probability of the ids below `size`."""
    unigrams = np.exp(LN_10 * logs[:size].astype(np.float64))
    everything, result = unigrams.sum(), np.empty(len(ids), np.float32)
    contexts = np.empty(order - 1, np.int64)  # the n-grams that end at the last word, longest first; -1 if absent
    last_counted = np.full(size, -1, np.int64)
    for place in range(len(ids)):
        _advance(starts, words, contexts, ids[place - 1] if place else END)
        total, weight, uncounted = 0.0, 1.0, everything
        for context in contexts[contexts >= 0]:
            for ngram in range(starts[context], starts[context + 1]):
                word = words[ngram]
                if word >= size:
                    break
                if last_counted[word] < place:  # a word's longest n-gram decides
                    last_counted[word] = place
                    total += weight * np.exp(LN_10 * logs[ngram])
                    uncounted -= unigrams[word]
            weight *= np.exp(LN_10 * backoffs[context])
        result[place] = total + weight * max(uncounted, 0.0)
    return result


@inline
def _advance(starts: Ids, words: Ids, contexts: Counts, word: int) -> None:
    for place in range(len(contexts) - 1):
        shorter, contexts[place] = contexts[place + 1], -1
        if word != END and shorter >= 0:
            start, stop = starts[shorter], starts[shorter + 1]
            ngram = start + np.searchsorted(words[start:stop], word)
            if ngram < stop and words[ngram] == word:
                contexts[place] = ngram
    contexts[-1:] = word
