"""Training with character n-grams: a word's input vector is the mean of its own row and its n-grams' rows."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ruisui.arrays import Counts, Floats, Ids
from ruisui.jit import kernel, simd, u64
from ruisui.jit.simd import LANES
from ruisui.training.sharing import Borrower
from ruisui.vectors.subwords import Subwords, character_ngrams

PASSAGE = 4096  # tokens for which words are trained apart from their n-grams
# A row takes its words' changes at once, and would overshoot. So they count for no more than this many in all.
_MOST_CHANGES = 4
_LEAST_KEPT = 0.5  # of a word's change. Its own row makes that up, if most of its n-grams are common.
_LONGEST_WORD = 100  # anything longer is an address or a blob, and its n-grams are noise
_AHEAD = u64(16)  # rows that are fetched before their turn


@dataclass(frozen=True)
class Composition:
    """The rows that make up each word: those of word w are `rows[starts[w] : starts[w + 1]]`."""

    starts: Counts
    rows: Ids
    shares: Floats
    """Each row's weight in its word's mean."""
    gains: Floats
    """How much of its word's change each row takes."""
    ngrams: dict[str, int]
    lengths: tuple[int, int]

    @classmethod
    def of(cls, words: Sequence[str], counts: NDArray[Any], shortest: int, longest: int) -> "Composition":
        """`counts` are of the tokens that survive subsampling."""
        names, parts, owners = _list_parts(words, shortest, longest)
        rows, weights = _assign_rows(parts, owners, counts)
        parts, owners = parts[kept := weights[parts] > 0], owners[kept]
        starts = np.append(0, np.cumsum(np.bincount(owners)))
        shares = weights[parts] / np.bincount(owners, weights[parts])[owners]

        in_passage = -np.expm1(-PASSAGE * counts / counts.sum())  # each word's chance
        gains, own = np.minimum(_MOST_CHANGES / np.bincount(parts, in_passage[owners])[parts], 1), starts[:-1]
        gains[own] += np.maximum(_LEAST_KEPT - np.bincount(owners, shares * gains), 0) / shares[own]

        named = zip(names, rows.tolist(), strict=True)
        ngrams = {name: row for name, row in named if row >= 0 and isinstance(name, str)}
        return cls(
            starts, rows[parts], shares.astype(np.float32), gains.astype(np.float32), ngrams, (shortest, longest)
        )

    def __len__(self) -> int:
        return int(self.rows.max()) + 1

    def word_vectors(self, matrix: NDArray[Any], dim: int) -> Floats:
        composed = simd.aligned_rows(len(self.starts) - 1, dim)
        _compose(Borrower(matrix).addresses(self.rows), self.shares, self.starts, composed, composed, dim)
        return composed

    def subwords(self, matrix: NDArray[Any], dim: int) -> Subwords:
        return Subwords(matrix[list(self.ngrams.values()), :dim].astype(np.float32), *self.lengths, list(self.ngrams))

    def places(self, words: Ids) -> tuple[Counts, Counts]:
        """Where in `rows` these words' parts are, end to end, and where in that each word's start."""
        sizes = self.starts[words + 1] - self.starts[words]
        starts = np.append(0, np.cumsum(sizes))
        return np.arange(starts[-1]) + np.repeat(self.starts[words] - starts[:-1], sizes), starts

    @contextmanager
    def composed(self, tokens: Ids, rows: Borrower, scratch: Floats, dim: int) -> Iterator[Counts]:
        """Yield the address of each token's vector. On exit, what was learned passes to the rows that made it up.

        A word is composed once however often it occurs, so this is for passages short enough that little goes stale.
        """
        words, slots = np.unique(tokens, return_inverse=True)
        places, starts = self.places(words)
        parts = rows.addresses(self.rows.take(places))
        before, after = scratch[: len(words)], scratch[len(words) : 2 * len(words)]
        _compose(parts, self.shares.take(places), starts, before, after, dim)
        yield after.ctypes.data + slots * after.strides[0]
        _hand_down(parts, self.gains.take(places), starts, before, after, dim)


def _list_parts(words: Sequence[str], shortest: int, longest: int) -> tuple[list[str | int], Ids, Counts]:
    """The distinct parts; each word's parts by number, itself and then its n-grams; and whose each of those is."""
    numbers: defaultdict[str | int, int] = defaultdict(count().__next__)
    sizes = np.empty(len(words), np.int64)

    def number_parts() -> Iterator[int]:
        for row, word in enumerate(words):
            ngrams = character_ngrams(word, shortest, longest) if len(word) <= _LONGEST_WORD else []
            parts: list[str | int] = [row, *ngrams]
            sizes[row] = len(parts)
            yield from map(numbers.__getitem__, parts)

    parts = np.fromiter(number_parts(), np.int32)
    return list(numbers), parts, np.repeat(np.arange(len(words)), sizes)


def _assign_rows(parts: Ids, owners: Counts, counts: NDArray[Any]) -> tuple[Ids, NDArray[np.float64]]:
    """Each part's row or -1, and how many parts it stands for, which is zero if another stands for it."""
    # An n-gram that only one word has would repeat that word's own row.
    useful = np.bincount(parts) > 1
    useful[parts[np.diff(owners, prepend=-1) > 0]] = True
    # N-grams that are in just the same words would all learn the same.
    signatures = np.zeros(len(useful), np.uint64)
    np.add.at(signatures, parts, np.random.default_rng(0).integers(2**64, size=len(counts), dtype=np.uint64)[owners])
    _, first, groups, sizes = np.unique(signatures[useful], return_index=True, return_inverse=True, return_counts=True)
    leaders = np.flatnonzero(useful)[first]
    # Frequent rows come first, since those are the ones that threads borrow.
    rank = np.argsort(np.argsort(-np.bincount(parts, counts[owners])[leaders], kind="stable"))
    rows, weights = np.full(len(useful), -1, np.int32), np.zeros(len(useful))
    rows[useful], weights[leaders] = rank[groups], sizes
    return rows, weights


@kernel
def _compose(parts: Counts, shares: Floats, starts: Counts, means: Floats, copies: Floats, dim: int) -> None:
    for word in range(len(means)):
        for offset in range(0, dim, LANES):
            mean = simd.zero()
            for j in range(u64(starts[word]), u64(starts[word + 1])):
                simd.prefetch(parts[min(j + _AHEAD, u64(len(parts) - 1))], 2 * offset)
                mean += simd.load_narrow(parts[j], offset) * shares[j]
            simd.store(simd.address(means, word), offset, mean)
            simd.store(simd.address(copies, word), offset, mean)


@kernel
def _hand_down(parts: Counts, gains: Floats, starts: Counts, before: Floats, after: Floats, dim: int) -> None:
    """Add each word's change to all its rows, as fastText does, though less of it to those that many words have."""
    for word in range(len(before)):
        for offset in range(0, dim, LANES):
            change = simd.load(simd.address(after, word), offset) - simd.load(simd.address(before, word), offset)
            for j in range(u64(starts[word]), u64(starts[word + 1])):
                simd.prefetch(parts[min(j + _AHEAD, u64(len(parts) - 1))], 2 * offset)
                row = parts[j]
                simd.store_narrow(row, offset, simd.load_narrow(row, offset) + change * gains[j])
