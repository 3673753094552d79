"""The rows that a search may return, and their exact ranking by cosine."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ruisui.arrays import Floats, Ids, Mask
from ruisui.vectors.search import best_columns, in_tiles
from ruisui.vectors.units import blocks, inverse_norms

_GATHER_COST = 4  # of copying a row out, in scans of it


@dataclass(frozen=True, eq=False)
class Candidates:
    """A matrix, searched where it lies, with no normalised copy."""

    matrix: Floats
    scales: Floats
    """What makes each row a unit. A NaN bars the row."""

    @classmethod
    def of(cls, matrix: Floats) -> "Candidates":
        """Every row that has a direction."""
        scales = inverse_norms(matrix)
        return cls(matrix, scales).within(scales > 0)

    def within(self, allowed: Mask) -> "Candidates":
        return Candidates(self.matrix, np.where(allowed, self.scales, np.float32("nan")))

    @cached_property
    def rows(self) -> Ids:
        return np.flatnonzero(self.scales > 0).astype(np.int32)

    def units(self, rows: Ids | slice) -> Floats:
        return self.matrix[rows] * self.scales[rows, None]

    def cosines(self, queries: Floats, rows: Ids | slice) -> Floats:
        if len(queries) > self.matrix.shape[1]:  # scale whichever is smaller
            return queries @ self.units(rows).T
        with np.errstate(invalid="ignore", over="ignore"):  # only in barred rows
            return queries @ self.matrix[rows].T * self.scales[rows]

    def nearest(self, queries: Floats, k: int) -> tuple[Ids, Floats]:
        """For each unit query, the `k` nearest rows and their cosines, best first. `k` is cut to the rows there are."""
        k = min(k, len(self.rows))

        def scan(tile: Floats) -> Ids:
            return best_columns(lambda block: self.cosines(tile, block), len(tile), len(self.matrix), k)[0]

        def gather(tile: Floats) -> Ids:
            def cosines(block: slice) -> Floats:
                rows = self.rows[block]
                return np.hstack([self.cosines(tile, rows[part]) for part in blocks(len(rows), tile.shape[1])])

            return self.rows[best_columns(cosines, len(tile), len(self.rows), k)[0]]

        search = gather if _GATHER_COST * len(self.rows) < len(self.matrix) else scan
        return in_tiles(lambda tile: self.rank(tile, search(tile)), queries, k)

    def rank(self, queries: Floats, shortlists: Ids) -> tuple[Ids, Floats]:
        """Sort each query's rows by cosine. Barred rows, and -1 for none, come last with the score NaN.

        A matrix product rounds differently for each shape. These scores do not depend on what else was in the batch.
        """
        scores = np.empty(shortlists.shape, np.float32)
        for some in blocks(len(queries), shortlists.shape[1] * queries.shape[1]):
            for part in blocks(shortlists.shape[1], queries.shape[1]):
                with np.errstate(invalid="ignore", over="ignore"):
                    scores[some, part] = np.vecdot(self.matrix[shortlists[some, part]], queries[some, None])
        scores *= np.where(shortlists < 0, np.nan, self.scales[shortlists])
        order = np.lexsort((shortlists, -scores))
        return np.take_along_axis(shortlists, order, axis=1), np.take_along_axis(scores, order, axis=1)
