"""Why two sentences got their score."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from ruisui.arrays import Counts, Floats
from ruisui.files import PathLike
from ruisui.sentences.analysis import Analysis
from ruisui.sentences.pooling import distances

_PHRASE_DISTANCE = 0.5
_WORD_DISTANCE = 0.9
_RIVALS = 8  # that are tried for each node


class Match(NamedTuple):
    first: str
    second: str
    distance: float


class Side(NamedTuple):
    words: list[str]
    spans: Counts
    """Of the words, and then the phrases."""

    def text(self, node: int) -> str:
        return " ".join(self.words[slice(*self.spans[node])])


@dataclass(frozen=True, eq=False)
class Explanation:
    score: float
    first: Side
    second: Side
    distances: Floats
    """From each word and phrase of the first to each of the second: 0 if they are the same, 1.4 if unrelated."""
    pooled: Floats
    matches: list[Match]
    """In the first sentence's order. No word is in two."""
    unmatched: tuple[list[str], list[str]]

    @classmethod
    def of(cls, score: float, analysis: Analysis) -> Self:
        nodes, sentences = analysis.nodes(np.arange(2)), analysis.sentences
        first, second = (Side(sentences[n], nodes.spans[nodes.rows(n)] - sentences.starts[n]) for n in range(2))
        matrix = distances(nodes.vectors[nodes.rows(0)], nodes.vectors[nodes.rows(1)])
        free = [np.ones(len(side.words), bool) for side in (first, second)]
        found = []
        for a, b in _candidates(matrix, first.spans, second.spans):
            here, there = free[0][slice(*first.spans[a])], free[1][slice(*second.spans[b])]
            if here.all() and there.all():
                here[:] = there[:] = False
                found.append((first.spans[a, 0], Match(first.text(a), second.text(b), float(matrix[a, b]))))
        left = [[side.words[n] for n in np.flatnonzero(mask)] for side, mask in zip((first, second), free, strict=True)]
        pooled = nodes.compare(np.array([[0, 1]]))[0][0]
        return cls(score, first, second, matrix, pooled, [match for _, match in sorted(found)], (left[0], left[1]))

    def write_heat_map(self, path: PathLike) -> None:
        from ruisui.sentences.heat_map import write_heat_maps

        write_heat_maps([self], path)


def _candidates(matrix: Floats, first: Counts, second: Counts) -> list[tuple[int, int]]:
    """Pairs of nodes that are near enough to match, the long and close ones first."""
    rows = np.arange(len(matrix))[:, None]
    columns = np.argsort(matrix, axis=1, kind="stable")[:, :_RIVALS]
    near = matrix[rows, columns]
    sizes = np.diff(first)[rows, 0], np.diff(second)[columns, 0]
    gains = (_PHRASE_DISTANCE - near) * np.minimum(*sizes)
    a, rival = np.nonzero(near < np.where(np.maximum(*sizes) > 1, _PHRASE_DISTANCE, _WORD_DISTANCE))
    order = np.argsort(-gains[a, rival], kind="stable")
    return list(zip(a[order].tolist(), columns[a, rival][order].tolist(), strict=True))
