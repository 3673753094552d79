"""From a sparse matrix of words by contexts to short vectors, by randomised SVD (Halko, Martinsson and Tropp 2011)."""

from math import ceil

import numpy as np
from scipy.linalg import lu, qr, svd
from scipy.sparse import csr_array, sparray

from ruisui.arrays import Floats
from ruisui.progress import bar
from ruisui.threads import map_in_order
from ruisui.training.settings import Settings

_SPARE_FACTORS = 10
_COLUMNS_AT_ONCE = 64
_VALUE_POWER = 0.25  # whole singular values would let the first few factors decide every cosine


def factors(weights: csr_array, rank: int, settings: Settings, random: np.random.RandomState) -> Floats:
    """As scikit-learn's `randomized_svd`, whose sparse products, nearly all of the work, would use one core."""
    width = min(rank + _SPARE_FACTORS, *weights.shape)
    with bar("Factorising", 2 * settings.epochs + 2) as advance:

        def times(sparse: sparray, dense: Floats) -> Floats:
            parts = np.array_split(dense, min(max(settings.threads, ceil(width / _COLUMNS_AT_ONCE)), width), axis=1)
            product = np.hstack(list(map_in_order(sparse.dot, parts, settings.threads)))
            advance(1)
            return product

        basis = random.normal(size=(weights.shape[1], width)).astype(np.float32)
        for side in [weights, weights.T] * settings.epochs:
            basis = lu(times(side, basis), permute_l=True, overwrite_a=True)[0]  # keeps the columns apart
        basis = qr(times(weights, basis), mode="economic", overwrite_a=True)[0]
        _, values, turn = svd(times(weights.T, basis), full_matrices=False)
    return np.asarray(basis @ (turn[:rank].T * values[:rank] ** _VALUE_POWER))
