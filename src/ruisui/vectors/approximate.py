"""An index for approximate search, which sets its own effort by testing itself against exact search."""

from bisect import bisect_left
from dataclasses import dataclass, replace
from functools import cached_property
from math import ceil, log10
from numbers import Real
from typing import Any

import numpy as np
from xxhash import xxh3_64_hexdigest

from ruisui.arrays import Floats, Ids, Mask
from ruisui.errors import InputError
from ruisui.progress import log
from ruisui.vectors.candidates import Candidates
from ruisui.vectors.cells import Cells
from ruisui.vectors.search import nearest
from ruisui.vectors.units import blocks

DEPTH = 11  # ten neighbours, and the word itself
_GROUP = 400  # trials
_STANDARD_ERRORS = 3
_CELLS_SHARE = 0.8  # of the misses that are allowed, those left to the choice of cells. The codes get the rest
_RANK_COST = 150  # of ranking one shortlisted row, in rows of an exact search
_LEAST_KEPT = 0.9  # of the words. A narrower filter takes neighbours from further out than was tested
_MOST_BARRED = 0.25  # of one query's shortlist, for the same reason
_TIE = 1e-6


@dataclass(frozen=True, eq=False)
class SearchIndex:
    matrix: Floats
    digest: str
    """Of `matrix`, as it was when the index was built."""
    cells: Cells
    probes: int
    shortlist: int
    recall: float
    """At 10, as measured."""

    @classmethod
    def of(cls, candidates: Candidates, recall: float, seed: int) -> "SearchIndex":
        if not (isinstance(recall, Real) and 0 < recall < 1):
            raise InputError(f"The recall must be above 0 and below 1, as 0.95 is, not {recall!r}. Exact search has 1.")
        if not len(candidates.rows):
            raise InputError("There is nothing to index: no word has a vector that is finite and not zero.")
        random = np.random.default_rng(seed)
        cells, trials = Cells.of(candidates, random), _Trials(candidates, random)
        index = cls(candidates.matrix, _digest(candidates.matrix), cells, trials.probes(cells, recall), 2 * DEPTH, 1.0)
        while found := index._search(candidates, trials.queries, trials.depth):
            hits = trials.hits(found[1])
            if trials.assured(hits) >= recall:
                index = replace(index, recall=float(hits[:, 1:].mean()))
                log.info(f"The index found {index.recall:.1%} of the ten nearest to {len(hits):,} sampled words.")
                return index
            index = replace(index, shortlist=ceil(1.5 * index.shortlist))
        log.warning("An index would be no faster than exact search on these vectors, so searches will stay exact.")
        return index

    def is_current(self) -> bool:
        """False if the matrix has been changed in place."""
        return _digest(self.matrix) == self.digest

    @cached_property
    def _was_current(self) -> bool:
        return self.is_current()

    def nearest(self, candidates: Candidates, queries: Floats, k: int) -> tuple[Ids, Floats] | None:
        """As `candidates.nearest`, or None where an exact search is the better way."""
        if not self._was_current:
            raise InputError("The vectors were changed after their index was built. Build it again with indexed().")
        return self._search(candidates, queries, k) if len(candidates.rows) >= _LEAST_KEPT * self._size else None

    @cached_property
    def _size(self) -> int:
        return int(np.count_nonzero(self.cells.homes >= 0))

    def _search(self, candidates: Candidates, queries: Floats, k: int) -> tuple[Ids, Floats] | None:
        further = max(k / DEPTH, 1)
        length = ceil(self.shortlist * further)
        if length * _RANK_COST > len(candidates.rows):
            return None
        probes = min(ceil(self.probes * further**0.5), len(self.cells.centroids))
        rows, scores = np.empty((len(queries), k), np.int32), np.empty((len(queries), k), np.float32)
        doubtful = np.empty(len(queries), bool)
        for some in blocks(len(queries), length):
            ranked, cosines = candidates.rank(queries[some], self.cells.shortlist(queries[some], probes, length))
            rows[some], scores[some] = ranked[:, :k], cosines[:, :k]
            barred = np.isnan(cosines) & (ranked >= 0)
            doubtful[some] = np.isnan(cosines[:, k - 1]) | (barred.mean(axis=1) > _MOST_BARRED)
        rows[doubtful], scores[doubtful] = candidates.nearest(queries[doubtful], k)
        return rows, scores

    def to_json(self) -> dict[str, Any]:
        return {
            "cells": len(self.cells.centroids),
            "probes": self.probes,
            "shortlist": self.shortlist,
            "recall": self.recall,
        }


def _digest(matrix: Floats) -> str:
    return xxh3_64_hexdigest(matrix.data)


class _Trials:
    """Words with their true neighbours, in groups: from the first 1,000 words, the first 10,000, and so on to all.

    Frequent words are the ones that people ask about, and often the hardest, but an even draw would miss them.
    """

    def __init__(self, candidates: Candidates, random: "np.random.Generator") -> None:
        count = len(candidates.rows)
        self._group = min(_GROUP, count)
        ranges = [*(10**power for power in range(3, round(log10(count)))), count]
        drawn = np.concatenate([random.choice(words, self._group, replace=False) for words in ranges])
        self.queries = candidates.units(candidates.rows[drawn])
        self._rows, self._scores = candidates.nearest(self.queries, DEPTH)
        self.depth = self._rows.shape[1]

    def hits(self, scores: Floats) -> Mask:
        """Judged by score, since any of several equal vectors will do."""
        return scores >= self._scores[:, -1:] - _TIE

    def assured(self, hits: Mask) -> float:
        """The worst group's recall, even if this sample was lucky. A word's finding itself does not count."""
        recalls = hits[:, -(DEPTH - 1) :].mean(axis=1).reshape(-1, self._group)
        return float(np.min(recalls.mean(axis=1) - _STANDARD_ERRORS * recalls.std(axis=1) / self._group**0.5))

    def probes(self, cells: Cells, recall: float) -> int:
        """How many of the nearest cells hold enough of the true neighbours."""
        count = len(cells.centroids)
        places = np.argsort(nearest(self.queries, cells.centroids, count)[0])
        needed = np.take_along_axis(places, cells.homes[self._rows], axis=1)
        wanted = 1 - _CELLS_SHARE * (1 - recall)
        return bisect_left(range(count), wanted, lo=1, key=lambda probes: self.assured(needed < probes))
