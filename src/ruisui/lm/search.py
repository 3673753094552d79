"""Finding a text's n-grams in the trie, with NumPy alone. `lookup.py` does the same in kernels, for much text."""

from collections.abc import Iterator

import numpy as np

from ruisui.arrays import Counts, Floats, Ids
from ruisui.lm.trie import ABSENT, Trie
from ruisui.lm.vocabulary import END, check_ids


def score(trie: Trie, ids: Ids) -> Floats:
    """The log probability of each id: that of its longest n-gram, plus the weights of the longer contexts."""
    longest, weights = ids.copy(), np.zeros(len(ids), np.float32)
    for places, contexts, found in by_order(trie, ids):
        longest[places] = np.maximum(longest[places], found)
        weights[places] = np.where(found == ABSENT, weights[places] + trie.backoffs[contexts], 0)
    return trie.logs[longest] + weights


def by_order(trie: Trie, ids: Ids) -> Iterator[tuple[Counts, Ids, Ids]]:
    """From bigrams up, yield the places whose context the trie has, those contexts, and the n-grams or `ABSENT`."""
    check_ids(ids, trie.sizes[0])
    places, contexts = np.arange(len(ids)), np.append(np.int32(END), ids)[:-1]
    for _ in trie.sizes[1:]:
        wanted = ids[places]
        found = _extend(trie, contexts, wanted)
        yield places, contexts, found
        goes_on = (found != ABSENT) & (wanted != END) & (places + 1 < len(ids))
        places, contexts = places[goes_on] + 1, found[goes_on]


def _extend(trie: Trie, contexts: Ids, wanted: Ids) -> Ids:
    """A binary search for each wanted word among those of its context, all in step."""
    lows = trie.starts[contexts]
    lengths = trie.starts[contexts + 1] - lows
    for _ in range(int(lengths.max(initial=0)).bit_length()):
        halves = lengths >> 1
        lows += halves * (trie.words.take(lows + halves, mode="clip") <= wanted)
        lengths -= halves
    return np.where((lengths > 0) & (trie.words.take(lows, mode="clip") == wanted), lows, ABSENT)
