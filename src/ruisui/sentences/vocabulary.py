"""The rows of a table that a network learns for the words, or other strings, of its training text."""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from typing import Self

import numpy as np

from ruisui.arrays import Counts


class Vocabulary:
    """Row 0 stands for every string that has none of its own."""

    def __init__(self, keys: Iterable[str]) -> None:
        self.keys = list(keys)

    @classmethod
    def of(cls, keys: Iterable[str], counts: Iterable[int], least: int = 1) -> Self:
        totals: Counter[str] = Counter()
        for key, count in zip(keys, counts, strict=True):
            totals[key] += count
        return cls([key for key, total in totals.items() if total >= least])

    def __len__(self) -> int:
        return len(self.keys) + 1

    def rows(self, keys: Iterable[str]) -> Counts:
        return np.array([self._index.get(key, 0) for key in keys], np.int64)

    @cached_property
    def _index(self) -> dict[str, int]:
        return {key: row for row, key in enumerate(self.keys, 1)}
