"""Finding n-grams in the trie.

Nearly every read here misses the cache. So a window of searches advances in step, each asking for its next read a
round ahead, and no branch depends on what was read.
"""

import numpy as np

from ruisui.arrays import Floats, Ids
from ruisui.jit import kernel, u64
from ruisui.jit.prefetch import prefetch
from ruisui.lm.trie import ABSENT
from ruisui.lm.vocabulary import END

_WINDOW = 512  # tokens; their searches stay in the first-level cache
_SIGN = 31  # shifting by this gives all ones for a negative number, and otherwise 0


@kernel
def extend(starts: Ids, words: Ids, contexts: Ids, wanted: Ids) -> Ids:
    """The n-gram that adds each wanted word to its context, or `ABSENT`."""
    count = len(contexts)
    lows, lengths, pending = np.empty(count, np.int32), np.empty(count, np.int32), np.empty(count, np.int32)
    for i in range(count):
        prefetch(starts, contexts[i])
    for i in range(count):
        low = starts[u64(contexts[i])]
        # A context's words are distinct and sorted, so a frequent word, whose id is low, lies near the start.
        length = min(starts[u64(contexts[i] + 1)] - low, wanted[i] + 1)
        lows[i], lengths[i] = low, length
        prefetch(words, low + (length >> 1))
    left = 0
    for i in range(count):
        pending[u64(left)] = i
        left += lengths[i] > 1
    while left:
        searches, left = left, 0
        for search in range(searches):
            at = u64(pending[search])
            half = lengths[at] >> 1
            low = lows[at] + (half & (words[u64(lows[at] + half)] - wanted[at] - 1) >> _SIGN)
            length = lengths[at] - half
            lows[at], lengths[at], pending[u64(left)] = low, length, at
            prefetch(words, low + (length >> 1))
            left += length > 1
    for i in range(count):
        is_there = len(words) > 0 and (lengths[i] > 0) & (words[u64(lows[i] * lengths[i])] == wanted[i])
        lows[i] |= is_there - 1
    return lows


@kernel
def score(order: int, starts: Ids, backoffs: Floats, words: Ids, logs: Floats, ids: Ids) -> Floats:
    """The log probability of each id: that of its longest n-gram, plus the weights of the longer contexts."""
    scores = np.empty(len(ids), np.float32)
    room = min(len(ids), _WINDOW + order)
    longest, weights = np.empty(room, np.int32), np.empty(room, np.float32)
    places, contexts, wanted = np.empty(room, np.int32), np.empty(room, np.int32), np.empty(room, np.int32)
    for start in range(0, len(ids), _WINDOW):
        first, stop = max(start - order + 1, 0), min(start + _WINDOW, len(ids))
        previous = END  # wrong for a later window, but only as far as its overlap
        active = stop - first
        for i in range(active):
            word = ids[u64(first + i)]
            if u64(word) >= starts[0]:
                raise IndexError("A word's id is outside the vocabulary.")
            longest[i], weights[i], places[i], contexts[i], wanted[i] = word, 0, i, previous, word
            previous = word
        for _ in range(1, order):
            if not active:
                break
            found = extend(starts, words, contexts[:active], wanted[:active])
            for i in range(active):
                contexts[i] &= found[i] >> _SIGN  # only a failed search needs its context's weight
                prefetch(backoffs, contexts[i])
            active = 0
            for i in range(len(found)):
                place, is_found = u64(places[i]), found[i] != ABSENT
                longest[place] = max(longest[place], found[i])
                weights[place] = (weights[place] + backoffs[u64(contexts[i])]) * np.float32(1 - is_found)
                # An n-gram that was found is the context of the next word, at the next order.
                goes_on = is_found & (wanted[i] != END) & (first + places[i] + 1 < stop)
                at, after = u64(active), places[i] + goes_on
                places[at], contexts[at], wanted[at] = after, found[i], ids[u64(first + after)]
                active += goes_on
        for i in range(stop - first):
            prefetch(logs, longest[i])
        for i in range(start - first, stop - first):
            scores[u64(first + i)] = logs[u64(longest[u64(i)])] + weights[u64(i)]
    return scores
