"""Word vectors retrained by composition (Tsubaki and others), so that what they compose predicts rated similarity.

A sentence is the weighted sum of its words. Two are compared by the cosine of those sums, and by how well each word of
one is matched by some word of the other. The gradient of both reaches every word's vector and weight.
"""

from collections.abc import Callable
from typing import Self

import numpy as np

from ruisui.arrays import Counts, Floats
from ruisui.sentences.alignment import Comparison, Meanings
from ruisui.sentences.lexicon import Words
from ruisui.sentences.network import Network, Weights, unit_length
from ruisui.sentences.optimisers import adam
from ruisui.sentences.tokens import Sentences
from ruisui.sentences.vocabulary import Vocabulary

_EPOCHS = 4
_BATCH_PAIRS = 128
_RATES = {"shifts": 4e-3, "emphases": 1.5e-2, "stretch": 1e-2, "emphasis": 2e-2, "verdict": 1e-1}


class Retraining(Network):
    """What training adds to word vectors. `stretch` and `emphasis` apply to every word, seen in training or not."""

    def __init__(self, weights: Weights, vocabulary: Vocabulary) -> None:
        super().__init__(weights)
        self.vocabulary = vocabulary

    @classmethod
    def untrained(cls, dim: int, vocabulary: Vocabulary | None = None) -> Self:
        vocabulary = vocabulary or Vocabulary([])
        shapes = {"shifts": (len(vocabulary), dim), "emphases": (len(vocabulary), 1), "stretch": (2, dim)}
        weights = {name: np.zeros(shape, np.float32) for name, shape in (shapes | {"emphasis": (dim + 2, 1)}).items()}
        return cls(weights | {"verdict": np.array([[2], [2], [2], [-4]], np.float32)}, vocabulary)

    def meanings(self, words: Words) -> Meanings:
        return self._meanings(words.units, words.weights, self.vocabulary.rows(words.keys))[0]

    def fit(
        self, sentences: Sentences, words: Words, pairs: Counts, targets: Floats, random: np.random.Generator
    ) -> None:
        """`targets` run from 0 to 1."""
        rows = self.vocabulary.rows(words.keys)

        def learn(batch: Counts) -> float:
            some, used = sentences.take(pairs[batch].ravel())[0].compacted()
            return self.loss(some, words.units[used], words.weights[used], rows[used], targets[batch])

        steps = len(pairs) // _BATCH_PAIRS + 1
        batches = [batch for _ in range(_EPOCHS) for batch in np.array_split(random.permutation(len(pairs)), steps)]
        adam(self, learn, batches, _RATES, "Retraining the word vectors")

    def loss(self, sentences: Sentences, units: Floats, weights: Floats, rows: Counts, targets: Floats) -> float:
        """The cross-entropy for sentences 0 and 1, 2 and 3, and so on."""
        meanings, through_words = self._meanings(units, weights, rows)
        comparison = Comparison(sentences, meanings, np.arange(len(sentences)).reshape(-1, 2))
        logits, through_verdict = self.affine("verdict", comparison.similarities)
        through_words(comparison.backward(through_verdict(1 / (1 + np.exp(-logits)) - targets[:, None])))
        return float(np.sum(np.logaddexp(0, logits[:, 0]) - targets * logits[:, 0]))

    def _meanings(self, units: Floats, weights: Floats, rows: Counts) -> tuple[Meanings, Callable[[Meanings], None]]:
        shifts, through_shifts = self.embed("shifts", rows)
        emphases, through_emphases = self.embed("emphases", rows)
        stretch, offset = self.weights["stretch"]
        moved, through_length = unit_length(units * (1 + stretch) + offset / 10 + shifts)
        emphasis, through_emphasis = self.affine("emphasis", np.column_stack([units, np.log(weights) / 3]))
        weights = weights * np.exp(emphasis + emphases)[:, 0]

        def backward(gradient: Meanings) -> None:
            of_moved, of_logs = through_length(gradient.units), (gradient.weights * weights)[:, None]
            through_shifts(of_moved)
            through_emphases(of_logs)
            through_emphasis(of_logs)
            self.gradients["stretch"] += np.einsum("ij,ij->j", of_moved, units), of_moved.sum(axis=0) / 10

        return Meanings(moved, weights), backward
