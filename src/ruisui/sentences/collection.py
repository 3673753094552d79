"""Search and near-duplicates in many texts: cheap vectors find candidates, and the matcher scores those."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ruisui.arrays import Counts, Floats, Ids
from ruisui.errors import InputError
from ruisui.files import PathLike
from ruisui.progress import bar, log
from ruisui.sentences.matcher import Matcher
from ruisui.sentences.records import read_texts
from ruisui.text.reading import Corpus
from ruisui.vectors import Vectors
from ruisui.vectors.search import blocks

DUPLICATE = 0.9
_LARGE = 100_000
_SHORTLIST = 30
_NEIGHBOURS = 6  # of each text, itself among them
_LEAST_COSINE = 0.7  # of two texts that are worth comparing as duplicates


class Hit(NamedTuple):
    row: int
    """From 0."""
    text: str
    score: float


@dataclass(frozen=True, eq=False, repr=False)
class Collection:
    KIND: ClassVar[str] = "sentence collection"

    matcher: Matcher
    vectors: Vectors
    """Its words are the texts."""

    @classmethod
    def of(cls, matcher: Matcher, texts: Corpus, *, encoding: str | None = None, column: str | None = None) -> Self:
        """A text for each line of a file, record of a table or item of a list."""
        read = read_texts(texts, encoding, column)
        collection = cls(matcher, Vectors(read, matcher.units(read)))
        if not len(collection.vectors.candidates.rows):
            raise InputError(
                f"The collection has {len(read):,} lines, and no word in any. Check that it is the right file."
            )
        log.info(f"Read {len(read):,} texts.")
        return collection

    @property
    def texts(self) -> list[str]:
        return self.vectors.words

    @property
    def is_large(self) -> bool:
        """Whether an approximate index would pay."""
        return len(self) >= _LARGE

    def info(self) -> dict[str, Any]:
        index = self.vectors.search_index
        return {**self.matcher.info(), "kind": self.KIND, "texts": len(self), "index": index and index.to_json()}

    def __len__(self) -> int:
        return len(self.texts)

    def __repr__(self) -> str:
        return f"<Collection: {len(self):,} texts>"

    def indexed(self, seed: int | None = None) -> Self:
        """This collection with an approximate index, which needs the `index` extra."""
        return replace(self, vectors=self.vectors.indexed(seed=seed))

    def save(self, path: PathLike) -> None:
        """The file holds the matcher too."""
        from ruisui.sentences import saving

        saving.save(self, path)

    def search(self, query: str, k: int = 10) -> list[Hit]:
        """The `k` texts most like `query`, best first. A query with no words finds none."""
        if k < 1:
            raise InputError(f"k is {k}. Ask for 1 result or more.")
        unit = self.matcher.units([query])
        if not unit.any():
            return []
        rows = _nearest(self.vectors, unit, max(_SHORTLIST, 2 * k))[0][0].tolist()
        scores = self.matcher.scores([(query, self.texts[row]) for row in rows]).tolist()
        hits = [Hit(row, self.texts[row], score) for row, score in zip(rows, scores, strict=True)]
        return sorted(hits, key=lambda hit: (-hit.score, hit.row))[:k]

    def duplicates(self, threshold: float = DUPLICATE, *, exact: bool = False) -> list[list[Hit]]:
        """Groups of texts, each of which scores at least `threshold` with its group's first, the earliest.

        So a chain of small differences never joins two texts that are unlike. Texts with no words are in no group.
        A large collection gets an approximate index for the purpose, unless `exact` is set.
        """
        from scipy.sparse import coo_array
        from scipy.sparse.csgraph import connected_components

        if not 0 < threshold <= 1:
            raise InputError(f"The threshold is {threshold}. Give a score above 0 and up to 1, such as {DUPLICATE}.")
        scores: dict[tuple[int, int], float] = {}
        links = self._near_pairs(exact)
        links = links[self._scores(links, scores) >= threshold]
        graph = coo_array((np.ones(len(links)), tuple(links.T)), (len(self), len(self)))
        components, waiting = connected_components(graph, directed=False)[1], np.unique(links)

        groups: dict[int, list[Hit]] = {}
        while len(waiting):  # in each component, the first text that waits takes all that are like it
            _, firsts, places = np.unique(components[waiting], return_index=True, return_inverse=True)
            pairs = np.column_stack([waiting[firsts][places], waiting])
            found = self._scores(pairs, scores)
            for (first, row), score in zip(pairs.tolist(), found.tolist(), strict=True):
                if score >= threshold:
                    groups.setdefault(first, []).append(Hit(row, self.texts[row], score))
            waiting = waiting[found < threshold]
        return [group for _, group in sorted(groups.items()) if len(group) > 1]

    def _near_pairs(self, exact: bool) -> Counts:
        """Each text with its first exact copy, and each of those with its nearest others. The earlier comes first."""
        firsts: dict[str, int] = {}
        copies = [(firsts.setdefault(self.texts[row], row), row) for row in self.vectors.candidates.rows.tolist()]
        rows, found = np.array(list(firsts.values())), [np.array(copies)]
        distinct = Vectors(list(firsts), self.vectors.matrix[rows])
        distinct = distinct if exact or len(distinct) < _LARGE else distinct.indexed()
        with bar("Finding candidates", len(rows), "texts") as advance:
            for block in blocks(len(rows), 128):
                near, cosines = _nearest(distinct, distinct.matrix[block], _NEIGHBOURS)
                places, ranks = np.nonzero(cosines >= _LEAST_COSINE)
                found.append(np.column_stack([rows[block][places], rows[near[places, ranks]]]))
                advance(len(near))
        pairs = np.unique(np.sort(np.concatenate(found)), axis=0)
        return np.asarray(pairs[pairs[:, 0] != pairs[:, 1]])

    def _scores(self, pairs: Counts, known: dict[tuple[int, int], float]) -> NDArray[np.float64]:
        """Only a pair that is new, and near enough, is compared."""
        matrix, keys = self.vectors.matrix, [(a, b) for a, b in pairs.tolist()]
        known |= {(a, b): 1.0 for a, b in keys if self.texts[a] == self.texts[b]}
        new = [(a, b) for a, b in keys if (a, b) not in known and matrix[a] @ matrix[b] >= _LEAST_COSINE]
        known.update(
            zip(new, self.matcher.scores([(self.texts[a], self.texts[b]) for a, b in new]).tolist(), strict=True)
        )
        return np.array([known.get(key, 0) for key in keys])


def _nearest(vectors: Vectors, units: Floats, k: int) -> tuple[Ids, Floats]:
    index, candidates = vectors.search_index, vectors.candidates
    return (index and index.nearest(candidates, units, k)) or candidates.nearest(units, k)
