"""Groups of texts that say the same."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import AbstractContextManager, suppress
from typing import Any

import numpy as np

from ruisui.arrays import Floats, Ids
from ruisui.progress import bar
from ruisui.sentences.matcher import Matcher
from ruisui.sentences.wording import figures, wording
from ruisui.vectors import Vectors
from ruisui.vectors.units import blocks

LARGE = 100_000  # texts, from which an approximate index pays
_NEIGHBOURS = 6  # of each text, itself among them
_LEAST_COSINE = 0.7  # of two texts that are worth comparing


def find_leaders(matcher: Matcher, vectors: Vectors, min_score: float, exact: bool) -> dict[int, tuple[int, float]]:
    """For each row that repeats an earlier one: the first row of its group, and its score with that."""
    firsts: dict[str, int] = {}
    copies = {row: firsts.setdefault(wording(vectors.words[row]), row) for row in vectors.candidates.rows.tolist()}
    rows, near = list(firsts.values()), {}
    if min_score < 1:
        distinct = Vectors([vectors.words[row] for row in rows], vectors.matrix[rows])
        grouping = _Grouping(matcher, distinct if exact or len(rows) < LARGE else distinct.indexed(), min_score)
        near = {rows[n]: (rows[leader], score) for n, (leader, score) in grouping.leaders().items()}
    return {row: found for row, first in copies.items() if (found := near.get(first, (first, 1.0)))[0] != row}


def nearest(vectors: Vectors, units: Floats, k: int) -> tuple[Ids, Floats]:
    index, candidates = vectors.search_index, vectors.candidates
    return (index and index.nearest(candidates, units, k)) or candidates.nearest(units, k)


def limiting_threads(matcher: Matcher, vectors: Vectors) -> AbstractContextManager[Any]:
    if matcher.threads > 0 and len(vectors) >= LARGE:
        with suppress(ImportError):
            import faiss  # noqa: F401 (only a library that is loaded can be limited)
    return matcher.limiting_threads()


class _Grouping:
    def __init__(self, matcher: Matcher, vectors: Vectors, min_score: float) -> None:
        self._matcher, self._vectors, self._min_score = matcher, vectors, min_score
        self._texts = matcher.lexicon.split.clipped(vectors.words)
        self._figures = list(map(figures, vectors.words))
        self._scores: dict[tuple[int, int], float] = {}

    def leaders(self) -> dict[int, tuple[int, float]]:
        """In order, each text tries the leaders of the texts that it is linked to, and its whole component's first."""
        from scipy.sparse import coo_array
        from scipy.sparse.csgraph import connected_components

        links, count = self._alike(self._near_pairs()), len(self._texts)
        graph = coo_array((np.ones(len(links)), tuple(np.array(links, int).reshape(-1, 2).T)), (count, count))
        components = connected_components(graph, directed=False)[1]
        firsts = np.unique(components, return_index=True)[1][components].tolist()
        earlier = defaultdict(list)
        for first, row in [*links, *self._alike((first, row) for row, first in enumerate(firsts) if first != row)]:
            earlier[row].append(first)

        leaders: dict[int, tuple[int, float]] = {}
        for row in sorted(earlier):
            options = [(leaders.get(other, (other,))[0], row) for other in earlier[row]]
            ready = [pair for pair in options if self._scores.get(pair, 0) >= self._min_score]
            if found := ready or self._alike(options):
                leaders[row] = min(found)[0], self._scores[min(found)]
        return leaders

    def _near_pairs(self) -> list[tuple[int, int]]:
        pairs: list[tuple[int, int]] = []
        with bar("Finding candidates", len(self._texts), "texts") as advance:
            for block in blocks(len(self._texts), 128):
                near, cosines = nearest(self._vectors, self._vectors.matrix[block], _NEIGHBOURS)
                places, ranks = np.nonzero(cosines >= _LEAST_COSINE)
                found = zip((places + block.start).tolist(), near[places, ranks].tolist(), strict=True)
                pairs += [(min(pair), max(pair)) for pair in found if pair[0] != pair[1]]
                advance(len(near))
        return pairs

    def _alike(self, pairs: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
        """Those with the same numbers and a high enough score. None is scored twice."""
        matrix, texts = self._vectors.matrix, self._texts
        possible = [(a, b) for a, b in dict.fromkeys(pairs) if self._figures[a] == self._figures[b]]
        new = [(a, b) for a, b in possible if (a, b) not in self._scores and matrix[a] @ matrix[b] >= _LEAST_COSINE]
        self._scores.update(
            zip(new, self._matcher.scores([(texts[a], texts[b]) for a, b in new]).tolist(), strict=True)
        )
        return [pair for pair in possible if self._scores.get(pair, 0) >= self._min_score]
