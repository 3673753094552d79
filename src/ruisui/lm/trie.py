"""A back-off model as four arrays: the n-grams by order, and sorted within each."""

from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ruisui.arrays import Floats, Ids
from ruisui.errors import InputError
from ruisui.limits import MAX_LOG, MAX_NGRAMS, MAX_ORDER

ABSENT = -1  # the number of an n-gram that the trie lacks


class Level(NamedTuple):
    """One order, with its n-grams numbered from 0. The first two arrays go by context, the others by n-gram."""

    starts: Ids
    backoffs: Floats
    words: Ids
    logs: Floats


class Trie(NamedTuple):
    """The n-grams that add a word to number `i` are those from `starts[i]` to `starts[i + 1]`.

    A unigram's number is its word's id. The highest order is no context, so it has no starts or back-off weights.
    """

    sizes: Sequence[int]  # of each order
    starts: Ids
    backoffs: Floats  # log10
    words: Ids  # the last word of each n-gram
    logs: Floats  # log10 of that word's probability after the others

    @classmethod
    def join(cls, levels: Iterable[Level]) -> Self:
        sizes: list[int] = []
        starts, backoffs, words, logs = [], [], [], []
        for level in levels:
            if sum(sizes) + len(level.words) > MAX_NGRAMS:
                raise InputError(f"The model has over {MAX_NGRAMS:,} n-grams. Use --prune, or a lower --order.")
            starts.append(level.starts[1:] + sum(sizes))
            backoffs.append(level.backoffs[: None if sizes else 0])  # the unigrams' empty context is not stored
            words.append(level.words)
            logs.append(level.logs)
            sizes.append(len(level.words))
        return cls(sizes, _drain(starts), _drain(backoffs), _drain(words), _drain(logs))

    @property
    def offsets(self) -> list[int]:
        """Where each order starts, and where the last ends."""
        return list(accumulate(self.sizes, initial=0))

    def fault(self, vocabulary: int) -> str | None:
        """What would send a kernel out of bounds or make a score meaningless, if anything."""
        if not (1 <= len(self.sizes) <= MAX_ORDER and all(type(size) is int and size >= 0 for size in self.sizes)):
            return "its numbers of n-grams make no sense"
        offsets = self.offsets
        lengths = [len(self.starts) - 1, len(self.backoffs), len(self.words), len(self.logs), vocabulary]
        if lengths != [offsets[-2], offsets[-2], offsets[-1], offsets[-1], offsets[1]]:
            return "its arrays do not match its numbers of n-grams"
        if self.starts[offsets[:-1]].tolist() != offsets[1:] or (self.starts[1:] < self.starts[:-1]).any():
            return "its n-grams are out of order"
        if self.words.view(np.uint32).max() >= vocabulary:
            return "an n-gram has a word outside the vocabulary"
        for logs in self.logs, self.backoffs:
            if not -MAX_LOG <= logs.min(initial=0) <= logs.max(initial=0) <= MAX_LOG:
                return "a probability is out of range"
        return None


def _drain(parts: list[NDArray[Any]]) -> NDArray[Any]:
    """Concatenate, and let go of each part once it is copied."""
    whole = np.empty(sum(map(len, parts)), parts[0].dtype)
    end = len(whole)
    while parts:
        start = end - len(parts[-1])
        whole[start:end], end = parts.pop(), start
    return whole
