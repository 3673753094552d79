"""The matrix-vector network's composition (Socher and others 2012), in which each word also acts on its neighbour.

A node's row holds its vector and then its matrix.
"""

import numpy as np

from ruisui.arrays import Counts, Floats
from ruisui.sentences.network import Network, Passed, Weights, averaging

RANK = 3


def initial_weights(random: np.random.Generator, words: int, dim: int) -> Weights:
    """Every matrix starts near the identity."""
    factors = random.normal(0, 0.02, (words, (2 * RANK + 1) * dim)).astype(np.float32)
    return {"factors": factors, "blend": averaging(dim)[:-1]}


def with_matrices(network: Network, vectors: Floats, rows: Counts) -> Passed:
    """A word's matrix is U V + diag(1 + a), where U and V have low rank."""
    count, dim = vectors.shape
    factors, through_table = network.embed("factors", rows)
    parts = factors.reshape(count, 2 * RANK + 1, dim)
    u, v = parts[:, :RANK], parts[:, RANK:-1]
    leaves = np.hstack([vectors, (u.mT @ v).reshape(count, dim * dim)])
    leaves[:, dim :: dim + 1] += 1 + parts[:, -1]

    def backward(gradient: Floats) -> Floats:
        of_matrices = gradient[:, dim:].reshape(count, dim, dim)
        of_parts = [v @ of_matrices.mT, u @ of_matrices, gradient[:, None, dim :: dim + 1]]
        through_table(np.concatenate(of_parts, axis=1).reshape(count, -1))
        return gradient[:, :dim]

    return leaves, backward


def combine(network: Network, pairs: Floats) -> Passed:
    """For children (a, A) and (b, B): p = tanh(W [Ba; Ab]) and P = W_M [A; B]."""
    blend = network.weights["blend"]
    count, dim = len(pairs), blend.shape[1]
    children = pairs.reshape(count, 2, 1 + dim, dim)
    vectors, matrices = children[:, :, :1], children[:, :, 1:]
    stacked = matrices.reshape(count, 2 * dim, dim)
    parents = np.empty((count, 1 + dim, dim), pairs.dtype)
    parents[:, 0], through_encoder = network.tanh("encoder", (vectors @ matrices[:, ::-1].mT).reshape(count, -1))
    np.matmul(blend.T, stacked, out=parents[:, 1:])

    def backward(gradient: Floats) -> Floats:
        of_parents, of_children = gradient.reshape(parents.shape), np.empty_like(children)
        of_acted = through_encoder(of_parents[:, 0]).reshape(vectors.shape)
        network.gradients["blend"] += (stacked @ of_parents[:, 1:].mT).sum(axis=0)
        of_children[:, :, :1] = of_acted @ matrices[:, ::-1]
        of_children[:, :, 1:] = (blend @ of_parents[:, 1:]).reshape(matrices.shape) + (of_acted.mT * vectors)[:, ::-1]
        return of_children.reshape(pairs.shape)

    return parents.reshape(count, -1), backward
