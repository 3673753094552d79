"""From counts to how much each context says about a word."""

import numpy as np
from scipy.sparse import csr_array

from ruisui.training.settings import Weighting
from ruisui.vectors.units import blocks

_SMOOTHING = 0.75  # as word2vec's noise is; without it, any rare context would look telling


def weigh(counts: csr_array, weighting: Weighting) -> csr_array:
    """Replace counts, in place, by pointwise mutual information or by its product with the count. Keep the positive."""
    if not counts.nnz:
        return counts
    pieces = list(blocks(counts.nnz))  # so that `totals` is the only temporary as long as the entries
    chances = sum(np.bincount(counts.indices[piece], counts.data[piece], counts.shape[1]) for piece in pieces)
    chances = (chances**_SMOOTHING / np.sum(chances**_SMOOTHING)).astype(np.float32)
    totals = np.repeat(counts.sum(axis=1), np.diff(counts.indptr))
    for piece in pieces:
        seen = counts.data[piece]
        information = np.log(np.maximum(seen / (totals[piece] * chances[counts.indices[piece]]), 1))
        seen[:] = information if weighting == "ppmi" else information * seen
    counts.eliminate_zeros()
    return counts
