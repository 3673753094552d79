"""Scoring word pairs against people's ratings."""

import math
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ruisui.errors import UnknownWordError
from ruisui.evaluation.lookup import Lookup
from ruisui.evaluation.results import SimilarityResult
from ruisui.vectors import Vectors
from ruisui.vectors.units import has_direction, normalise, paired_dots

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
    places = {word: n for n, word in enumerate(dict.fromkeys(word for a, b, _ in pairs for word in (a, b)))}
    matrix, is_known = np.zeros((len(places), vectors.dim), np.float32), np.zeros(len(places), bool)
    for word, place in places.items():
        if rows := lookup.rows(word):
            matrix[place], is_known[place] = lookup.matrix[rows[0]], True
        elif infer:
            with suppress(UnknownWordError):
                matrix[place] = vectors.infer(word).vector

    units = normalise(matrix)
    first, second = np.array([(places[a], places[b]) for a, b, _ in pairs], np.int32).reshape(-1, 2).T
    ratings, cosines = np.array([rating for _, _, rating in pairs]), paired_dots(units, first, units, second)
    covered = is_known[first] & is_known[second]
    count = int(covered.sum())
    on_covered = _spearman(ratings[covered], cosines[covered])
    if not infer:
        return SimilarityResult(name, on_covered, count, len(pairs))
    scored = int(np.sum(has_direction(units)[first] & has_direction(units)[second]))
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
