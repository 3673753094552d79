"""The space that refining works in: unit vectors, with what mere frequency explains set aside."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ruisui.arrays import Floats
from ruisui.threads import Outcome, map_in_order
from ruisui.vectors import Vectors
from ruisui.vectors.frequency import likely_counts
from ruisui.vectors.units import blocks, has_direction, normalise

_OUTPUT_WEIGHT = 0.5  # or 1 beside n-grams, where only the outputs know meaning apart from spelling
_TREND_KEPT = 0.55  # the trend helps frequent words to win analogies, but makes all rare words look alike
_TREND_RIDGE = 50  # words' worth of doubt, so that a tiny vocabulary has no trend
_BLOCKS_AT_ONCE = 4  # the arrays that a step has in use


class Space(NamedTuple):
    units: Floats
    counts: NDArray[np.float64]
    lengths: Floats
    """How long each unit vector was."""
    frequency_terms: Floats
    trend: Floats
    """What was set aside is `frequency_terms @ trend`."""

    @classmethod
    def of(cls, vectors: Vectors, threads: int = 1) -> "Space":
        """A word with no direction is a zero row here, and stays one."""
        units = np.empty_like(vectors.matrix)
        centred = _Centred(vectors.matrix.__getitem__, units, threads)
        if "output" in vectors.originals:  # a second, partly independent estimate of each word
            stored, weight = vectors.originals["output"], 1 if vectors.subwords else _OUTPUT_WEIGHT
            inputs, outputs = (
                centred,
                _Centred(lambda rows: stored[rows].astype(np.float32), np.empty_like(units), threads),
            )
            centred = _Centred(lambda rows: normalise(inputs[rows]) + weight * normalise(outputs[rows]), units, threads)

        counts = likely_counts(vectors)
        level = np.log(counts)
        level = (level - level.mean()) / (level.std() or 1)
        terms = (np.column_stack([level, level**2 - level.var()]) * centred.present[:, None]).astype(np.float32)
        # These sums are not left to BLAS, whose own threads would fight ours.
        moments = _by_blocks(lambda rows: np.einsum("wt,wd->td", terms[rows], centred[rows]), units, threads)
        trend = np.linalg.solve(terms.T @ terms + _TREND_RIDGE * np.eye(2, dtype=np.float32), sum(moments))

        def set_trend_aside(rows: slice) -> Floats:
            rest = centred[rows] - np.einsum("wt,td->wd", terms[rows], trend)
            lengths: Floats = np.sqrt(np.vecdot(rest, rest))
            np.divide(rest, np.maximum(lengths, 1e-12)[:, None], out=units[rows])
            return lengths

        return cls(units, counts, np.concatenate(_by_blocks(set_trend_aside, units, threads)), terms, trend)

    @property
    def trend_share(self) -> float:
        """How much of the vectors frequency explains: about 0.005 if they are well trained, and 0.04 if barely."""
        explained = np.vdot(self.frequency_terms.T @ self.frequency_terms, self.trend @ self.trend.T)
        return float(explained / np.vdot(self.lengths, self.lengths))

    def into_matrix(self, threads: int = 1) -> Floats:
        """Turn `units`, in place, into finished vectors of length 1."""

        def finish(rows: slice) -> None:
            trend = np.einsum("wt,td->wd", _TREND_KEPT * self.frequency_terms[rows], self.trend)
            self.units[rows] = normalise(self.units[rows] * self.lengths[rows, None] + trend)

        _by_blocks(finish, self.units, threads)
        return self.units


class _Centred:
    """Directions less their mean, a block of rows at a time. The directions themselves are written to `units`."""

    def __init__(self, vectors_of: Callable[[slice], Floats], units: Floats, threads: int) -> None:
        self._units, self.present = units, np.empty(len(units), bool)

        def fill(rows: slice) -> Floats:
            units[rows] = block = normalise(vectors_of(rows))
            self.present[rows] = has_direction(block)
            return np.asarray(block.sum(axis=0))

        total = np.sum(_by_blocks(fill, units, threads), axis=0, dtype=np.float64)
        self._mean = (total / max(self.present.sum(), 1)).astype(np.float32)

    def __getitem__(self, rows: slice) -> Floats:
        block: Floats = self._units[rows] - self._mean
        block[~self.present[rows]] = 0
        return block


def _by_blocks(work: Callable[[slice], Outcome], matrix: Floats, threads: int) -> list[Outcome]:
    """Each block is small enough for several steps to find it in the cache."""
    return list(map_in_order(work, blocks(max(len(matrix), 1), _BLOCKS_AT_ONCE * matrix.shape[1]), threads))
