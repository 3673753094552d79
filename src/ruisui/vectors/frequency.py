"""How often each word was seen, whether or not its file says."""

import operator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ruisui.arrays import Floats
from ruisui.progress import log
from ruisui.vectors.vectors import Vectors

_TYPICAL_COUNT = 400.0
_HALF_TRUSTED_COUNT = 50


def likely_counts(vectors: Vectors) -> NDArray[np.float64]:
    """Other tools' files give only the order of the words, so guess by Zipf's law from a least count of 5."""
    if vectors.counts is not None:
        return np.maximum(vectors.counts, 1.0)
    keys = [word.lower() for word in vectors.words]
    if sum(map(operator.le, keys, keys[1:])) > max(0.9 * len(keys), 20):
        log.warning("The words are in alphabetical order, which hides their frequency. They are treated alike.")
        return np.full(len(keys), _TYPICAL_COUNT)
    return 5 * (len(keys) / np.arange(1, len(keys) + 1)) ** 1.3


def trust(counts: NDArray[Any]) -> Floats:
    """How much the vector of a word that was seen this often should count for in a mean, from 0 to 1."""
    return np.asarray(counts / (counts + _HALF_TRUSTED_COUNT), np.float32)
