"""The distances between all words and phrases of two sentences, and their dynamic min-pooling."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ruisui.arrays import Counts, Floats, Ids
from ruisui.jit import inline, kernel
from ruisui.sentences.autoencoder import Autoencoder
from ruisui.sentences.forest import Forest
from ruisui.sentences.network import compose
from ruisui.sentences.overlap import either_way
from ruisui.sentences.tokens import Sentences

CELLS = 15
_FARTHEST = np.float32(2**0.5)  # that of unrelated unit vectors
_MATCHED = 0.5
SUMMARIES = 4


@dataclass(frozen=True, eq=False)
class Nodes:
    """Each sentence's words, and then its phrases. Sentence `n` has the rows from `starts[n]` to `starts[n + 1]`."""

    vectors: Floats
    spans: Counts
    starts: Counts

    @classmethod
    def of(cls, sentences: Sentences, leaves: Floats, depths: Ids, autoencoder: Autoencoder) -> Self:
        """`leaves` has a row for each form."""
        forest = Forest.of(depths)
        vectors = compose(forest, leaves[sentences.ids], autoencoder.encode)[0]
        order, starts = forest.by_sentence(sentences.starts)
        return cls(vectors[order], forest.spans[order], starts)

    def rows(self, sentence: int) -> slice:
        return slice(self.starts[sentence], self.starts[sentence + 1])

    def compare(self, pairs: Counts) -> tuple[Floats, Floats]:
        """For each pair, the pooled matrix, and for each of its sentences `summarise`'s figures."""
        pooled = np.full((len(pairs), CELLS, CELLS), _FARTHEST, np.float32)
        summaries = np.zeros((len(pairs), 2, SUMMARIES), np.float32)
        starts = self.starts.tolist()
        for n, (a, b) in enumerate(pairs.tolist()):
            if starts[a] < starts[a + 1] and starts[b] < starts[b + 1]:
                cosines = self.vectors[starts[a] : starts[a + 1]] @ self.vectors[starts[b] : starts[b + 1]].T
                _reduce(cosines, pooled[n], summaries[n])
        return pooled, summaries


def distances(first: Floats, second: Floats) -> Floats:
    """The whole matrix that is pooled, between two sentences' nodes."""
    return np.asarray(np.sqrt(np.maximum(2 - 2 * first @ second.T, 0)))


def pooled_cells(pooled: Floats) -> Floats:
    """The cells, each plus its mirror image: for a linear model, that is training on each pair transposed as well."""
    down, across = np.triu_indices(CELLS)
    return pooled[:, down, across] + pooled[:, across, down]


def pooled_minima(pooled: Floats) -> Floats:
    """The least cell of each row and column, in place and sorted. A phrase that has moved still shows in these."""
    least = np.stack([pooled.min(axis=2), pooled.min(axis=1)], axis=1)
    return np.hstack([least.sum(axis=1), either_way(np.sort(least))])


@kernel
def _reduce(cosines: Floats, pooled: Floats, summaries: Floats) -> None:
    """The nodes are units, so the least distance is at the greatest cosine, and only those few need a square root."""
    rows, columns = cosines.shape
    in_rows, in_columns = np.full(rows, np.float32(-1)), np.full(columns, np.float32(-1))
    for row in range(rows):
        for column in range(columns):
            in_rows[row] = max(in_rows[row], cosines[row, column])
            in_columns[column] = max(in_columns[column], cosines[row, column])
    summarise(in_rows, summaries[0])
    summarise(in_columns, summaries[1])
    for down in range(len(pooled)):
        top, bottom = window(down, len(pooled), rows)
        in_columns[:] = -1
        for row in range(top, bottom):
            for column in range(columns):
                in_columns[column] = max(in_columns[column], cosines[row, column])
        for across in range(len(pooled)):
            left, right = window(across, len(pooled), columns)
            nearest = in_columns[left]
            for column in range(left + 1, right):
                nearest = max(nearest, in_columns[column])
            pooled[down, across] = distance(nearest)


@inline
def distance(cosine: float) -> float:
    return float(np.sqrt(max(2 - 2 * cosine, 0.0)))


@inline
def window(cell: int, cells: int, nodes: int) -> tuple[int, int]:
    """The nodes that a cell covers. The remainder is spread evenly, and too few nodes are each doubled until enough."""
    copies = 1
    while nodes * copies < cells:
        copies *= 2
    first, last = cell * nodes * copies // cells, (cell + 1) * nodes * copies // cells - 1
    return first // copies, last // copies + 1


@inline
def summarise(nearest: Floats, figures: Floats) -> None:
    """For the words and then the phrases: the share that has a match, and the mean cosine to the nearest node."""
    words = (len(nearest) + 1) // 2
    for node in range(len(nearest)):
        kind, count = (0, words) if node < words else (2, words - 1)
        figures[kind] += (distance(nearest[node]) < _MATCHED) / count
        figures[kind + 1] += nearest[node] / count
    if words == 1:
        figures[2], figures[3] = figures[0], figures[1]
