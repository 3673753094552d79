"""Counting n-grams in sorted arrays, with no comparison sort and no hash table.

The occurrences of the (n-1)-grams are in order. Dealing them out by the word before each puts those of the n-grams in
order, as one pass of a radix sort does. Each carries the number of its (n-1)-gram, which is the n-gram's suffix.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ruisui.arrays import Ids
from ruisui.jit import kernel, u64
from ruisui.jit.prefetch import prefetch
from ruisui.lm.spans import gather, spans
from ruisui.lm.vocabulary import END

_AHEAD = 64  # occurrences


class Counted(NamedTuple):
    """The distinct n-grams of one order, sorted. Contexts and suffixes are n-grams of the order below."""

    starts: Ids  # where the n-grams of each context start, and where the last ends
    words: Ids  # the last word of each n-gram
    suffixes: Ids  # each n-gram without its first word
    counts: Ids


def count_ngrams(text: Ids, vocabulary: int, order: int, threads: int) -> Iterator[Counted]:
    """Yield each order in turn. The text has `END` before and after every line, and no n-gram crosses one."""
    # Each occurrence is the place of the word before it, and the number of its n-gram. At first they are all empty.
    places, ngrams = np.arange(1, len(text), dtype=np.int32), np.zeros(len(text) - 1, np.int32)
    for n in range(1, order + 1):
        firsts = gather(text, places, threads)
        sizes = tally(firsts, vocabulary)
        places, ngrams = _deal(firsts, sizes, places, ngrams)
        del firsts
        if n == 1:
            words = np.arange(vocabulary, dtype=np.int32)
            level = Counted(np.array([0, vocabulary], np.int32), words, np.zeros_like(words), sizes)
            ngrams, continued = np.repeat(words, sizes), sizes
        else:
            starts, suffixes, counts = _group(continued, ngrams)
            level = Counted(starts, gather(level.words, suffixes, threads), suffixes, counts)
            places, ngrams = places[sizes[END] :], ngrams[sizes[END] :]  # nothing comes before `<s>`
            continued = counts * (level.words != END)  # or after `</s>`
        if n == order:
            del places, ngrams, continued
        yield level


def tally(ids: Ids, size: int) -> Ids:
    """How often each id below `size` occurs."""
    counts = np.zeros(size, np.int32)
    for span in spans(len(ids)):
        _add_ones(ids[span], counts)
    return counts


def _deal(firsts: Ids, sizes: Ids, places: Ids, ngrams: Ids) -> tuple[Ids, Ids]:
    cursors = np.cumsum(sizes, dtype=np.int32) - sizes
    new_places, suffixes = np.empty_like(places), np.empty_like(ngrams)
    for span in spans(len(places)):
        _deal_span(firsts[span], places[span], ngrams[span], cursors, new_places, suffixes)
    return new_places, suffixes


def _group(continued: Ids, occurrences: Ids) -> tuple[Ids, Ids, Ids]:
    """Merge the equal suffixes under each context, and change each occurrence from its suffix to its n-gram."""
    starts = np.empty(len(continued) + 1, np.int32)
    suffixes, counts = np.empty_like(occurrences), np.empty_like(occurrences)  # pages left unwritten take no memory
    used = size = 0
    for span in spans(len(continued)):
        used, size = _group_span(continued[span], occurrences, used, size, starts[span], suffixes, counts)
    starts[-1] = size
    return starts, suffixes[:size], counts[:size]


@kernel
def _add_ones(ids: Ids, counts: Ids) -> None:
    for i in range(len(ids)):
        counts[u64(ids[i])] += 1


@kernel
def _deal_span(firsts: Ids, places: Ids, ngrams: Ids, cursors: Ids, new_places: Ids, suffixes: Ids) -> None:
    for i in range(len(firsts)):
        coming = cursors[u64(firsts[u64(min(i + _AHEAD, len(firsts) - 1))])]
        prefetch(new_places, coming)
        prefetch(suffixes, coming)
        word = u64(firsts[i])
        at = u64(cursors[word])
        cursors[word] += 1
        new_places[at], suffixes[at] = places[i] - 1, ngrams[i]


@kernel
def _group_span(
    continued: Ids, occurrences: Ids, used: int, size: int, starts: Ids, suffixes: Ids, counts: Ids
) -> tuple[int, int]:
    for context in range(len(continued)):
        starts[context] = size
        previous, count = -1, 0
        for _ in range(continued[context]):
            suffix = occurrences[u64(used)]
            is_new = suffix != previous
            size += is_new
            count = 1 if is_new else count + 1
            suffixes[u64(size - 1)], counts[u64(size - 1)], occurrences[u64(used)] = suffix, count, size - 1
            previous = suffix
            used += 1
    return used, size
