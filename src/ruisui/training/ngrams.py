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

_LONGEST_WORD = 100  # anything longer is an address or a blob, and its n-grams are noise
_AHEAD = u64(16)  # rows that are fetched before their turn


@dataclass(frozen=True)
class Composition:
    """The rows that make up each word: those of word w are `rows[starts[w] : starts[w + 1]]`."""

    starts: Counts
    rows: Ids
    shares: Floats
    """Each row's weight in its word's mean."""
    ngrams: dict[str, int]
    lengths: tuple[int, int]

    @classmethod
    def of(cls, words: Sequence[str], counts: Counts, shortest: int, longest: int) -> "Composition":
        numbers: defaultdict[str | int, int] = defaultdict(count().__next__)
        sizes = np.empty(len(words), np.int64)

        def number_parts() -> Iterator[int]:
            for row, word in enumerate(words):
                ngrams = character_ngrams(word, shortest, longest) if len(word) <= _LONGEST_WORD else []
                parts: list[str | int] = [row, *ngrams]
                sizes[row] = len(parts)
                yield from map(numbers.__getitem__, parts)

        parts = np.fromiter(number_parts(), np.int32)
        owners = np.repeat(np.arange(len(words)), sizes)
        # An n-gram that only one word has would repeat that word's own row.
        useful = np.bincount(parts) > 1
        useful[parts[np.cumsum(sizes) - sizes]] = True
        # N-grams that are in just the same words would all learn the same, so one row stands for them.
        signatures = np.zeros(len(useful), np.uint64)
        np.add.at(signatures, parts, np.random.default_rng(0).bit_generator.random_raw(len(words))[owners])
        _, leaders, groups, members = np.unique(
            signatures[useful], return_index=True, return_inverse=True, return_counts=True
        )
        leaders = np.flatnonzero(useful)[leaders]
        # Frequent rows come first, since those are the ones that threads borrow.
        rank = np.argsort(np.argsort(-np.bincount(parts, counts[owners])[leaders], kind="stable")).astype(np.int32)
        rows, weights = np.full(len(useful), -1, np.int32), np.zeros(len(useful))
        rows[useful], weights[leaders] = rank[groups], members

        parts, owners = parts[kept := weights[parts] > 0], owners[kept]
        shares = weights[parts] / np.bincount(owners, weights[parts])[owners]
        named = zip(numbers, rows.tolist(), strict=True)
        ngrams = {part: row for part, row in named if row >= 0 and isinstance(part, str)}
        starts = np.append(0, np.cumsum(np.bincount(owners)))
        return cls(starts, rows[parts], shares.astype(np.float32), ngrams, (shortest, longest))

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
        _hand_down(parts, starts, before, after, dim)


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
def _hand_down(parts: Counts, starts: Counts, before: Floats, after: Floats, dim: int) -> None:
    """Add each word's change to all its rows, as fastText does, so that their mean moves by as much."""
    for word in range(len(before)):
        for offset in range(0, dim, LANES):
            change = simd.load(simd.address(after, word), offset) - simd.load(simd.address(before, word), offset)
            for j in range(u64(starts[word]), u64(starts[word + 1])):
                simd.prefetch(parts[min(j + _AHEAD, u64(len(parts) - 1))], 2 * offset)
                row = parts[j]
                simd.store_narrow(row, offset, simd.load_narrow(row, offset) + change)
