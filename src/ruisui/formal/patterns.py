"""Find the changes of form that recur in a vocabulary, in time that is linear in its size.

Each word is cut into a stem and affixes in every allowed way. Words that share a stem are paired, and the pairs with
the same affixes make a pattern.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ruisui.arrays import Counts, Hashes, Ids
from ruisui.formal.changes import Change
from ruisui.formal.cuts import affixes_of, is_tight, shared_cuts, spell
from ruisui.formal.grouping import group
from ruisui.formal.letters import starts_of
from ruisui.jit import kernel
from ruisui.threads import map_in_order

MOST_PARTNERS = 32  # a word is paired with the most frequent words of its stem, which bounds the work
_CUTS_AT_ONCE = 1 << 16


class FormalPatterns(NamedTuple):
    pairs: Ids
    """Rows of the vocabulary, the shorter word first."""
    pattern: Ids
    """Each pair's pattern, numbered from 0."""
    examples: Ids
    """For each pattern, the word and the shape of both cuts of one of its pairs."""

    def change(self, pattern: int, words: Sequence[str]) -> Change:
        return Change(*(affixes_of(words[word], shape) for word, shape in self.examples[pattern].tolist()))


def find_patterns(words: Sequence[str], least_pairs: int, threads: int = 1) -> FormalPatterns:
    """The changes that link at least `least_pairs` pairs of `words`, which come most frequent first."""
    spelling = spell(words)
    (word, shape, affixes, rims), sizes = shared_cuts(spelling, threads)
    stem, stem_bounds = np.arange(len(sizes), dtype=np.int32).repeat(sizes), starts_of(sizes)
    # The cuts with the same affixes are of one kind. A kind that is too rare to make a pattern is -1.
    members, bounds = group(affixes, least_pairs)
    kind = np.full(len(word), -1, np.int32)
    kind[members] = np.arange(len(bounds) - 1, dtype=np.int32).repeat(np.diff(bounds))
    kind_rims = rims[members[bounds[:-1]]]

    def link(kinds: tuple[int, int]) -> tuple[Ids, Ids]:
        """The pairs of cuts that start from a range of kinds, pattern by pattern, and each pattern's size."""
        own = members[bounds[kinds[0]] : bounds[kinds[1]]]
        first, last = stem_bounds[stem[own]], stem_bounds[stem[own] + 1]
        last = np.where(own - first < MOST_PARTNERS, last, first + MOST_PARTNERS)
        links, tally = np.empty((np.sum(last - first) + 1, 3), np.int32), np.zeros(len(bounds), np.int64)
        links = links[: _link(own, first, last, word, kind, kind_rims, least_pairs, tally, links)]
        places, pattern_bounds = group((kind[links[:, 0]].astype(np.int64) << 32 | links[:, 2]).view(np.uint64), 1)
        return links[places, :2], np.diff(pattern_bounds)

    edges = np.flatnonzero(np.diff(bounds[:-1] // _CUTS_AT_ONCE, prepend=-1)).tolist()
    parts = [link((0, 0))]  # here, so that it compiles in the thread that Ctrl-C reaches
    parts += map_in_order(link, pairwise([*edges, len(bounds) - 1]), threads)
    links, pattern_sizes = map(np.concatenate, zip(*parts, strict=True))

    firsts = starts_of(pattern_sizes)[:-1]
    lengths = np.diff(spelling.starts)[word[links[firsts]]]
    # From short to long. Between equals the affixes decide, so that the order of the words does not.
    is_backward = np.where(np.equal(*lengths.T), np.greater(*affixes[links[firsts]].T), np.greater(*lengths.T))
    links = np.where(is_backward.repeat(pattern_sizes)[:, None], links[:, ::-1], links)
    pattern = np.arange(len(firsts), dtype=np.int32).repeat(pattern_sizes)
    return FormalPatterns(word[links], pattern, np.stack([word[links[firsts]], shape[links[firsts]]], axis=2))


@kernel
def _link(
    own: Ids, first: Counts, last: Counts, word: Ids, kind: Ids, rims: Hashes, least: int, tally: Counts, links: Ids
) -> int:
    """Pair each of `own` with the cuts of later kinds from its `first` to its `last`. Keep the changes that recur.

    `own` come kind by kind, so one kind's changes can be tallied in a small array, as in a sparse matrix product.
    A row of `links` gets the two cuts and the second's kind. Return the number of rows.
    """
    count = end = 0
    for n in range(len(own)):
        cut, ours = own[n], np.int64(kind[own[n]])
        for other in range(first[n], last[n]):
            links[end, 0], links[end, 1], links[end, 2] = cut, other, kind[other]
            end += (kind[other] > ours) & (word[other] != word[cut])
        if n + 1 < len(own) and kind[own[n + 1]] == ours:
            continue
        zero = ours << 32  # above any earlier kind's tally, so that none need be cleared
        for i in range(count, end):
            tally[links[i, 2]] = max(tally[links[i, 2]], zero) + 1
        for i in range(count, end):
            theirs = links[i, 2]
            is_kept = (tally[theirs] >= zero + least) & is_tight(rims[ours], rims[ours] ^ rims[theirs])
            links[count, 0], links[count, 1], links[count, 2] = links[i, 0], links[i, 1], theirs
            count += is_kept
        end = count
    return count
