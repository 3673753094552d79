"""From a sparse matrix of words by contexts to non-negative factors, by scikit-learn."""

import warnings
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from sklearn.decomposition import NMF, LatentDirichletAllocation
from sklearn.exceptions import ConvergenceWarning
from sklearn.preprocessing import normalize

from ruisui.arrays import Floats
from ruisui.progress import bar
from ruisui.training.settings import Settings

_FITTED_WORDS = 10_000  # the most frequent words find the factors; the others are only expressed in them
_STRONGEST = 150  # contexts of a word that a topic model sees, since its time goes with their number
_PLACED_AT_ONCE = 4096


def factors(weights: csr_array, rank: int, settings: Settings, random: np.random.RandomState) -> Floats:
    method = {"nmf": _nmf, "plsi": _plsi, "lda": _lda}[settings.method]
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # --epochs is a budget
        return np.asarray(method(weights, rank, settings.epochs, random), np.float32)


def _nmf(weights: csr_array, rank: int, epochs: int, random: np.random.RandomState) -> Any:
    model = NMF(rank, init="nndsvd", max_iter=epochs, random_state=random)
    return _fit_and_place(model, normalize(weights, copy=False), random) * np.linalg.norm(model.components_, axis=1)


def _plsi(weights: csr_array, rank: int, epochs: int, random: np.random.RandomState) -> Any:
    """NMF under the Kullback-Leibler divergence has PLSI's objective."""
    model = NMF(rank, solver="mu", beta_loss="kullback-leibler", max_iter=epochs, random_state=random)
    return _root_shares(_fit_and_place(model, _strongest(weights), random) * model.components_.sum(axis=1))


def _lda(weights: csr_array, rank: int, epochs: int, random: np.random.RandomState) -> Any:
    model = LatentDirichletAllocation(
        rank, learning_method="online", max_iter=epochs, max_doc_update_iter=20, batch_size=500, random_state=random
    )
    return _root_shares(_fit_and_place(model, _strongest(weights), random))


def _fit_and_place(model: Any, weights: csr_array, random: np.random.RandomState) -> Any:
    words, placed = weights.shape[0], []
    with bar("Factorising"):
        model.fit(weights[random.permutation(min(words, max(_FITTED_WORDS, model.n_components)))])
    with bar("Placing", words, "words") as advance:
        for start in range(0, words, _PLACED_AT_ONCE):
            placed.append(model.transform(weights[start : start + _PLACED_AT_ONCE]))
            advance(_PLACED_AT_ONCE)
    return np.concatenate(placed)


def _root_shares(topics: Any) -> Any:
    """The cosine of two words is then the Bhattacharyya coefficient of their distributions over topics."""
    return np.sqrt(normalize(topics, "l1"))


def _strongest(weights: csr_array) -> csr_array:
    """Thin out the rows, in place."""
    for row in np.flatnonzero(np.diff(weights.indptr) > _STRONGEST):
        values = weights.data[weights.indptr[row] : weights.indptr[row + 1]]
        values[np.argpartition(values, -_STRONGEST)[:-_STRONGEST]] = 0
    weights.eliminate_zeros()
    return weights
