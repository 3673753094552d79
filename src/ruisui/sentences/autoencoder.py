"""The recursive autoencoder (Bollegala, equations 7 and 8) and the unfolding one (Socher and others 2011)."""

from functools import partial
from typing import Literal, Self, TypeAlias

import numpy as np

from ruisui.arrays import Counts, Floats, Ids
from ruisui.progress import bar
from ruisui.sentences.forest import Forest
from ruisui.sentences.greedy import Chart
from ruisui.sentences.lexicon import Lexicon, Words
from ruisui.sentences.network import Network, Passed, add_rows, averaging, compose, unit_length
from ruisui.sentences.optimisers import lbfgs
from ruisui.sentences.tokens import Sentences
from ruisui.vectors.units import normalise

Objective: TypeAlias = Literal["unfolding", "plain"]

DIM = 64
_SAMPLE_TOKENS = 10_000
_LONGEST_SAMPLED = 50  # tokens of a sentence, since unfolding takes up to their square
_ROUNDS = 2
_ITERATIONS = 15
_DECAY = 1e-3
_BATCH_TOKENS = 4_000


class Autoencoder(Network):
    @classmethod
    def untrained(cls, lexicon: Lexicon, dim: int = DIM) -> Self:
        """A parent starts as the mean of its children, so that a phrase can be compared with a word."""
        projection = lexicon.projection(dim)
        encoder = averaging(projection.shape[1], 1)
        decoder = np.vstack([encoder[:-1].T * 0.7, np.zeros(len(encoder) - 1)], dtype=np.float32)
        return cls({"projection": projection, "encoder": encoder, "decoder": decoder})

    def leaves(self, words: Words) -> Floats:
        return normalise(words.units @ self.weights["projection"])

    def encode(self, pairs: Floats) -> Passed:
        """Equation 7. Parents have unit length, or the error could be cut by shrinking them."""
        squashed, through_tanh = self.tanh("encoder", pairs)
        parents, through_length = unit_length(squashed)
        return parents, lambda gradient: through_tanh(through_length(gradient))

    def depths(self, sentences: Sentences, words: Words) -> Ids:
        """Trees by greedy merging: the neighbours that are reconstructed best go first."""

        def propose(pairs: Floats, starts: Counts, gaps: Counts, stops: Counts) -> tuple[Floats, Floats]:
            parents = self.encode(pairs)[0]
            errors = (self.tanh("decoder", parents)[0] - pairs).reshape(len(pairs), 2, -1)
            left, right = np.vecdot(errors, errors).T
            # Each child counts for its words, or one long phrase would swallow the sentence a word at a time.
            return parents, -(left * (gaps - starts) + right * (stops - gaps)) / (stops - starts)

        leaves, depths = self.leaves(words), np.empty_like(sentences.ids)
        for rows in sentences.batches(_BATCH_TOKENS):
            some, places = sentences.take(rows)
            depths[places] = Chart(some.starts, leaves[some.ids], propose).finish()
        return depths

    def fit(
        self, sentences: Sentences, words: Words, depths: Ids | None, objective: Objective, random: np.random.Generator
    ) -> None:
        """Train on a sample of the sentences. Without `depths`, their trees are built anew for each round."""
        early = sentences.positions < _LONGEST_SAMPLED
        sentences, depths = sentences.keeping(early), None if depths is None else depths[early]
        rows = random.permutation(np.flatnonzero(sentences.lengths > 1))
        sample, places = sentences.take(rows[np.cumsum(sentences.lengths[rows]) <= _SAMPLE_TOKENS])
        leaves = self.leaves(words)[sample.ids]
        with bar("Training the autoencoder", _ROUNDS) as advance:
            for _ in range(_ROUNDS if len(sample) else 0):
                forest = Forest.of(self.depths(sample, words) if depths is None else depths[places])
                lbfgs(self, ("encoder", "decoder"), partial(self.loss, forest, leaves, objective), _ITERATIONS, _DECAY)
                advance(1)

    def loss(self, forest: Forest, leaves: Floats, objective: Objective) -> float:
        """The mean over phrases of their reconstruction error."""
        nodes, backward = compose(forest, leaves, self.encode)
        error = unfolding_error if objective == "unfolding" else plain_error
        loss, gradient = error(self, forest, nodes, 1 / (len(forest) - forest.leaves))
        backward(gradient)
        return loss


def plain_error(network: Network, forest: Forest, nodes: Floats, weight: float) -> tuple[float, Floats]:
    """Each phrase is decoded into its two children (equation 8). Gives the loss, and its gradient for the nodes."""
    children = forest.children[forest.phrases].ravel()
    decoded, backward = network.tanh("decoder", nodes[forest.phrases])
    errors = decoded.reshape(-1, nodes.shape[1]) - nodes[children]
    gradient = np.zeros_like(nodes)
    gradient[forest.phrases] = backward(2 * weight * errors.reshape(decoded.shape))
    add_rows(gradient, children, -2 * weight * errors)
    return weight * float(np.vdot(errors, errors)), gradient


def unfolding_error(network: Network, forest: Forest, nodes: Floats, weight: float) -> tuple[float, Floats]:
    """Each phrase is decoded all the way down, and its error is the mean over its words. Words get no gradient."""
    width, loss, steps = nodes.shape[1], 0.0, []
    targets, vectors = np.arange(forest.leaves, len(forest)), nodes[forest.phrases]
    shares = (weight / forest.sizes[targets]).astype(nodes.dtype)
    while len(targets):
        decoded, backward = network.tanh("decoder", vectors)
        decoded, targets, shares = decoded.reshape(-1, width), forest.children[targets].ravel(), shares.repeat(2)
        deeper = targets >= forest.leaves
        errors = decoded[~deeper] - nodes[targets[~deeper]]
        loss += float(np.vecdot(errors, errors) @ shares[~deeper])
        steps.append((backward, deeper, errors * (2 * shares[~deeper, None])))
        targets, vectors, shares = targets[deeper], decoded[deeper], shares[deeper]
    from_below = vectors
    for backward, deeper, from_words in reversed(steps):
        gradient = np.empty((len(deeper), width), nodes.dtype)
        gradient[deeper], gradient[~deeper] = from_below, from_words
        from_below = backward(gradient.reshape(-1, 2 * width))
    return loss, np.concatenate([np.zeros_like(nodes[: forest.leaves]), from_below])
