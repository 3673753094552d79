"""Count the words near each word."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array, vstack

from ruisui.arrays import Counts, Floats, Ids
from ruisui.jit import kernel, u64
from ruisui.progress import bar
from ruisui.text.encoding import BREAK, EncodedCorpus
from ruisui.threads import map_in_order
from ruisui.training.counting.totals import Total
from ruisui.training.sampling import keep_shares
from ruisui.training.settings import Settings

_TOKENS_AT_ONCE = 1 << 25
_PAIRS_AT_ONCE = 1 << 22
_MOST_CONTEXTS = 30_000  # the most frequent words; more add little but time


def count_windows(corpus: EncodedCorpus, settings: Settings) -> csr_array:
    """What word2vec's sampling gives on average: near words count more, and very frequent ones less."""
    keep = keep_shares(corpus.counts, settings.sample).astype(np.float32)
    window, total = settings.window, Total()
    with bar("Counting", int(corpus.counts.sum()), "words") as advance:
        for start in range(0, len(corpus), _TOKENS_AT_ONCE):
            stop = min(start + _TOKENS_AT_ONCE, len(corpus))
            margins = max(window - start, 0), max(stop + window - len(corpus), 0)
            ids = np.pad(corpus.read(max(start - window, 0), stop + window), margins, constant_values=BREAK)
            total.add(_count_chunk(ids, keep, settings, advance))
    return total.result()


def _count_chunk(ids: Ids, keep: Floats, settings: Settings, advance: Callable[[float], None]) -> csr_array:
    """Count around all `ids` but the margins. A word's windows go together, so that its sums stay in the cache."""
    window, contexts = settings.window, min(len(keep), _MOST_CONTEXTS)
    places, starts = _occurrences(ids[window:-window], len(keep))

    def count(words: tuple[int, int]) -> csr_array:
        first, last = words
        own = starts[first : last + 1]
        room = np.minimum(2 * window * np.diff(own), contexts).sum() + 1
        values, columns, ends = np.empty(room, np.float32), np.empty(room, np.int32), np.zeros(len(own), np.int32)
        _count(ids, places, own, window, np.zeros(contexts, np.int64), values, columns, ends)
        values, columns = values[: ends[-1]], columns[: ends[-1]].copy()
        values = values * keep[columns] * np.repeat(keep[first:last] / window, np.diff(ends))
        advance(int(own[-1] - own[0]))
        return csr_array((values, columns, ends), (last - first, contexts))

    cuts = np.flatnonzero(np.diff(starts[:-1] * 2 * window // _PAIRS_AT_ONCE, prepend=-1))
    parts = list(map_in_order(count, pairwise([*cuts.tolist(), len(keep)]), settings.threads))
    return vstack(parts)


def _occurrences(ids: Ids, words: int) -> tuple[Ids, Counts]:
    """The places of `ids`, word by word, and where each word's start. Transposing a matrix is a counting sort."""
    entries = np.ones(len(ids), bool), ids - BREAK, np.arange(len(ids) + 1, dtype=np.int32)
    by_word = csr_array(entries, (len(ids), words + 1)).tocsc()
    return by_word.indices, by_word.indptr[1:].astype(np.int64)


@kernel
def _count(
    ids: Ids, places: Ids, starts: Counts, window: int, sums: Counts, values: Floats, columns: Ids, ends: Ids
) -> None:
    """Fill a sparse row for each word of `starts`. A context counts `window` when adjacent, and 1 when furthest."""
    count = 0
    for word in range(len(starts) - 1):
        for occurrence in range(starts[word], starts[word + 1]):
            for direction in range(-1, 2, 2):
                place = places[occurrence] + window
                for nearness in range(window, 0, -1):
                    place += direction
                    if ids[u64(place)] == BREAK:
                        break
                    context = np.uint32(ids[u64(place)])
                    if context < len(sums):
                        columns[u64(count)] = context
                        count += sums[context] == 0
                        sums[context] += nearness
        for entry in range(ends[word], count):
            values[entry], sums[columns[entry]] = sums[columns[entry]], 0
        ends[word + 1] = count
