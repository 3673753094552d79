"""The space that refining works in: unit vectors, with what mere frequency explains set aside."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ruisui.arrays import Floats
from ruisui.vectors import Vectors
from ruisui.vectors.frequency import likely_counts
from ruisui.vectors.search import has_direction, inverse_norms, normalise

_OUTPUT_WEIGHT = 0.5  # or 1 beside n-grams, where only the outputs know meaning apart from spelling
_TREND_KEPT = 0.55  # the trend helps frequent words to win analogies, but makes all rare words look alike
_TREND_RIDGE = 50  # words' worth of doubt, so that a tiny vocabulary has no trend
_BLOCK = 4096


class Space(NamedTuple):
    units: Floats
    counts: NDArray[np.float64]
    lengths: Floats
    """How long each unit vector was."""
    frequency_terms: Floats
    trend: Floats
    """What was set aside is `frequency_terms @ trend`."""

    @classmethod
    def of(cls, vectors: Vectors) -> "Space":
        """A word with no direction is a zero row here, and stays one."""
        units = _centre(normalise(vectors.matrix))
        if "output" in vectors.originals:  # a second, partly independent estimate of each word
            outputs = _centre(normalise(vectors.originals["output"].astype(np.float32)))
            outputs *= ((1 if vectors.subwords else _OUTPUT_WEIGHT) * inverse_norms(outputs))[:, None]
            units *= inverse_norms(units)[:, None]
            units += outputs
            units *= inverse_norms(units)[:, None]
            _centre(units)

        counts = likely_counts(vectors)
        level = np.log(counts)
        level = (level - level.mean()) / (level.std() or 1)
        terms = (np.column_stack([level, level**2 - level.var()]) * has_direction(units)[:, None]).astype(np.float32)
        trend = np.linalg.solve(terms.T @ terms + _TREND_RIDGE * np.eye(2, dtype=np.float32), terms.T @ units)
        for start in range(0, len(units), _BLOCK):
            units[start : start + _BLOCK] -= terms[start : start + _BLOCK] @ trend
        lengths = np.sqrt(np.vecdot(units, units))
        units /= np.maximum(lengths, 1e-12)[:, None]
        return cls(units, counts, lengths, terms, trend)

    @property
    def trend_share(self) -> float:
        """How much of the vectors frequency explains: about 0.005 if they are well trained, and 0.04 if barely."""
        explained = np.vdot(self.frequency_terms.T @ self.frequency_terms, self.trend @ self.trend.T)
        return float(explained / np.vdot(self.lengths, self.lengths))

    def into_matrix(self) -> Floats:
        """Turn `units`, in place, into finished vectors of length 1."""
        for start in range(0, len(self.units), _BLOCK):
            block = slice(start, start + _BLOCK)
            trend = _TREND_KEPT * self.frequency_terms[block] @ self.trend
            self.units[block] = normalise(self.units[block] * self.lengths[block, None] + trend)
        return self.units


def _centre(units: Floats) -> Floats:
    present = has_direction(units)
    units -= (units.sum(axis=0, dtype=np.float64) / max(present.sum(), 1)).astype(np.float32)
    units[~present] = 0
    return units
