"""Scoring word pairs against people's ratings."""

import math
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ruisui.arrays import Floats
from ruisui.errors import UnknownWordError
from ruisui.evaluation.lookup import Lookup
from ruisui.evaluation.results import SimilarityResult
from ruisui.vectors import Vectors
from ruisui.vectors.units import normalise

Pair: TypeAlias = tuple[str, str, float]
"""Two words and their rating."""


def score_similarities(
    vectors: Vectors,
    pairs: Sequence[Pair],
    *,
    infer: bool = False,
    limit: int | None = None,
    keep_case: bool = False,
    name: str = "similarities",
) -> SimilarityResult:
    """Correlate cosines with ratings. `infer` adds a figure for all pairs, in which one with no evidence scores 0."""
    lookup = Lookup(vectors, limit, keep_case)

    @cache
    def unit(word: str) -> Floats:
        if rows := lookup.rows(word):
            return normalise(lookup.matrix[rows[:1]]).ravel()
        if infer:
            with suppress(UnknownWordError):
                return normalise(vectors.infer(word).vector[None]).ravel()
        return np.zeros(vectors.dim, np.float32)

    ratings = np.array([rating for _, _, rating in pairs])
    cosines = np.array([unit(a) @ unit(b) for a, b, _ in pairs])
    covered = np.array([bool(lookup.rows(a) and lookup.rows(b)) for a, b, _ in pairs], bool)
    count = int(covered.sum())
    on_covered = _spearman(ratings[covered], cosines[covered])
    if not infer:
        return SimilarityResult(name, on_covered, count, len(pairs))
    scored = sum(bool(unit(a).any() and unit(b).any()) for a, b, _ in pairs)
    return SimilarityResult(name, on_covered, count, len(pairs), _spearman(ratings, cosines), scored - count)


def _spearman(first: NDArray[Any], second: NDArray[Any]) -> float:
    """The correlation of ranks. Importing SciPy's would take longer than all the rest of a test."""
    x, y = _centred_ranks(first), _centred_ranks(second)
    spread = math.sqrt((x @ x) * (y @ y))
    return float(x @ y) / spread if spread else math.nan


def _centred_ranks(values: NDArray[Any]) -> NDArray[np.float64]:
    _, positions, ties = np.unique(values, return_inverse=True, return_counts=True)
    ranks: NDArray[np.float64] = ties.cumsum() - (ties + len(values)) / 2  # tied values share their mean rank
    return ranks[positions]
