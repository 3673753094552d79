"""Networks that label every phrase: the semi-supervised autoencoder (Socher and others 2011) and the matrix-vector one.

A phrase is labelled from its own vector and the sum of all the vectors in it, so that a poor tree costs little.
"""

from functools import partial
from typing import Literal, NamedTuple, Self, TypeAlias

import numpy as np

from ruisui.arrays import Counts, Floats
from ruisui.sentences import matrix_vector
from ruisui.sentences.autoencoder import plain_error
from ruisui.sentences.forest import Forest
from ruisui.sentences.network import Network, Passed, averaging, compose, cross_entropy, dropout, initial

Kind: TypeAlias = Literal["autoencoder", "matrix-vector"]

UNLABELLED = -1
_DIMS = {"autoencoder": 64, "matrix-vector": 24}
_DROPOUT = 0.35
_RECONSTRUCTION = 0.001  # more than this pulls the word vectors toward zero


class Sizes(NamedTuple):
    given: int
    """The dimension of the word vectors."""
    words: int
    traits: int
    classes: int
    dim: int | None = None


class Labeller(Network):
    """Its inputs are each token's vector, and the rows of a table that stand for it. The word's own row is first."""

    @classmethod
    def untrained(cls, kind: Kind, sizes: Sizes, random: np.random.Generator) -> Self:
        dim = sizes.dim or _DIMS[kind]
        weights = {
            "input": initial(random, sizes.given, dim, 0.1 * sizes.given**0.5),
            "traits": np.zeros((sizes.traits, dim), np.float32),
            "encoder": averaging(dim) + initial(random, 2 * dim, dim, 0.2),
            "hidden": initial(random, 2 * dim, 2 * dim),
            "output": initial(random, 2 * dim, sizes.classes, 0.3),
        }
        if kind == "autoencoder":
            return cls(weights | {"decoder": initial(random, dim, 2 * dim, 0.3)})
        return cls(weights | matrix_vector.initial_weights(random, sizes.words, dim))

    def logits(self, forest: Forest, units: Floats, rows: Counts) -> Floats:
        return self._logits(forest, self._nodes(forest, units, rows, None)[0], None)[0]

    def loss(
        self, forest: Forest, units: Floats, rows: Counts, classes: Counts, random: np.random.Generator | None
    ) -> float:
        """The cross-entropy of the nodes that have a class and, in the autoencoder, the error of decoding all."""
        nodes, through_nodes = self._nodes(forest, units, rows, random)
        logits, through_logits = self._logits(forest, nodes, random)
        of_logits, labelled = np.zeros_like(logits), classes != UNLABELLED
        loss, of_logits[labelled] = cross_entropy(logits[labelled], classes[labelled])
        gradient = through_logits(of_logits)
        if "decoder" in self.weights:
            weight = _RECONSTRUCTION * (int(labelled.sum()) + 1) / len(forest)
            error, of_nodes = plain_error(self, forest, nodes, weight)
            loss, gradient = loss + error, gradient + of_nodes
        through_nodes(gradient)
        return loss

    def _nodes(self, forest: Forest, units: Floats, rows: Counts, random: np.random.Generator | None) -> Passed:
        projected, through_input = self.affine("input", units)
        own, through_traits = self.embed("traits", rows)
        leaves, through_dropout = dropout(projected + own, _DROPOUT, random)
        if "factors" not in self.weights:
            nodes, through_trees = compose(forest, leaves, partial(self.tanh, "encoder"))
            return nodes, lambda gradient: through_input(through_traits(through_dropout(through_trees(gradient))))
        widened, through_matrices = matrix_vector.with_matrices(self, leaves, rows[:, 0])
        nodes, through_trees = compose(forest, widened, partial(matrix_vector.combine, self))

        def backward(gradient: Floats) -> Floats:
            of_nodes = np.zeros_like(nodes)
            of_nodes[:, : leaves.shape[1]] = gradient
            return through_input(through_traits(through_dropout(through_matrices(through_trees(of_nodes)))))

        return nodes[:, : leaves.shape[1]], backward

    def _logits(self, forest: Forest, nodes: Floats, random: np.random.Generator | None) -> Passed:
        sums, through_sums = _sums_below(forest, nodes)
        both, through_dropout = dropout(np.hstack([nodes, sums]), _DROPOUT, random)
        hidden, through_hidden = self.relu("hidden", both)
        logits, through_output = self.affine("output", hidden)

        def backward(gradient: Floats) -> Floats:
            of_nodes, of_sums = np.hsplit(through_dropout(through_hidden(through_output(gradient))), 2)
            return of_nodes + through_sums(of_sums)

        return logits, backward


def _sums_below(forest: Forest, nodes: Floats) -> Passed:
    """Over each node and all below it, divided by the square root of their number."""
    sums, scales = nodes.copy(), ((2 * forest.sizes[:, None] - 1) ** -0.5).astype(nodes.dtype)
    for level in forest.levels:
        sums[level] += sums[forest.children[level]].sum(axis=1)

    def backward(gradient: Floats) -> Floats:
        gradient = gradient * scales
        for level in reversed(forest.levels):
            gradient[forest.children[level]] += gradient[level, None]
        return gradient

    return sums * scales, backward
