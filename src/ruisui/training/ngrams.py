"""Training with character n-grams: a word's input vector is the mean of its own row and its n-grams' rows."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count

import numpy as np

from ruisui.arrays import Counts, Floats, Ids
from ruisui.jit import kernel, simd
from ruisui.jit.simd import LANES
from ruisui.training.sharing import Borrower
from ruisui.vectors.subwords import Subwords, character_ngrams

_LONGEST_WORD = 100  # anything longer is an address or a blob, and its n-grams are noise


@dataclass(frozen=True)
class Composition:
    """The rows that make up each word: those of word w are `rows[starts[w] : starts[w + 1]]`."""

    starts: Counts
    rows: Ids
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
        # Frequent rows come first, since those are the ones that threads borrow.
        order = np.argsort(-np.bincount(parts, counts[owners]) * useful, kind="stable")
        rank = np.argsort(order).astype(np.int32)
        kept = useful[parts]
        starts = np.append(0, np.cumsum(np.bincount(owners[kept])))
        named = zip(numbers, rank.tolist(), useful.tolist(), strict=True)
        ngrams = {part: row for part, row, is_useful in named if is_useful and isinstance(part, str)}
        return cls(starts, rank[parts[kept]], ngrams, (shortest, longest))

    def __len__(self) -> int:
        return len(self.starts) - 1 + len(self.ngrams)

    def word_vectors(self, matrix: Floats) -> Floats:
        composed = simd.aligned_rows(len(self.starts) - 1, matrix.shape[1])
        _compose(Borrower(matrix).addresses(self.rows), self.starts, composed, composed)
        return composed

    def subwords(self, matrix: Floats, dim: int) -> Subwords:
        return Subwords(matrix[list(self.ngrams.values()), :dim], *self.lengths, list(self.ngrams))

    def parts(self, words: Ids) -> tuple[Ids, Counts]:
        """The rows of these words end to end, and where each word's start."""
        sizes = self.starts[words + 1] - self.starts[words]
        starts = np.append(0, np.cumsum(sizes))
        return self.rows[np.arange(starts[-1]) + np.repeat(self.starts[words] - starts[:-1], sizes)], starts

    @contextmanager
    def composed(self, tokens: Ids, rows: Borrower, scratch: Floats) -> Iterator[Counts]:
        """Yield the address of each token's vector. On exit, what was learned passes to the rows that made it up.

        A word is composed once however often it occurs, so this is for passages short enough that little goes stale.
        """
        words, slots = np.unique(tokens, return_inverse=True)
        numbers, starts = self.parts(words)
        parts = rows.addresses(numbers)
        before, after = scratch[: len(words)], scratch[len(words) : 2 * len(words)]
        _compose(parts, starts, before, after)
        yield after.ctypes.data + slots * after.strides[0]
        _hand_down(parts, starts, before, after)


@kernel
def _compose(parts: Counts, starts: Counts, means: Floats, copies: Floats) -> None:
    for word in range(len(means)):
        start, stop = starts[word], starts[word + 1]
        mean, share = simd.address(means, word), 1 / (stop - start)
        for j in range(start, stop):
            upcoming = parts[min(j + 4, len(parts) - 1)]
            for offset in range(0, means.shape[1], LANES):
                simd.prefetch(upcoming, 4 * offset)
                so_far = simd.load(mean, offset) if j > start else simd.zero()
                simd.store(mean, offset, so_far + simd.load(parts[j], offset) * share)
        for offset in range(0, means.shape[1], LANES):
            simd.store(simd.address(copies, word), offset, simd.load(mean, offset))


@kernel
def _hand_down(parts: Counts, starts: Counts, before: Floats, after: Floats) -> None:
    """Add each word's change to all its rows, as fastText does, so that their mean moves by as much."""
    for word in range(len(before)):
        old, new = simd.address(before, word), simd.address(after, word)
        for j in range(starts[word], starts[word + 1]):
            upcoming = parts[min(j + 4, len(parts) - 1)]
            for offset in range(0, before.shape[1], LANES):
                simd.prefetch(upcoming, 4 * offset)
                simd.add_to(parts[j], offset, simd.load(new, offset) - simd.load(old, offset))
