"""Schwenk's shortlist: a network predicts the frequent words, and an n-gram model the others."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from ruisui.arrays import Floats, Ids
from ruisui.lm.model import LanguageModel
from ruisui.lm.networks.model import NeuralModel
from ruisui.lm.ngram import NgramModel

if TYPE_CHECKING:
    from ruisui.vectors import Vectors


class ShortlistModel(LanguageModel):
    """The n-gram model says how likely the shortlist is as a whole, and the network shares that among its words."""

    def __init__(self, neural: NeuralModel, ngrams: NgramModel, history: Mapping[str, Any]) -> None:
        super().__init__(neural.vocabulary, history)
        self.neural, self.ngrams = neural, ngrams
        self._size = neural.learned.bands.edges[-1]

    def info(self) -> dict[str, Any]:
        return {**self.neural.info(), **super().info(), "ngrams": list(self.ngrams.trie.sizes)}

    def vectors(self) -> "Vectors":
        return self.neural.vectors()

    def log_probabilities(self, ids: Ids) -> Floats:
        from ruisui.lm.networks.masses import masses

        logs, shares = self.ngrams.log_probabilities(ids), masses(self.ngrams.trie, ids, self._size)
        return np.where(ids < self._size, self.neural.log_probabilities(ids) + np.log10(shares), logs)

    def distribution(self, line: Ids) -> Floats:
        probabilities, listed = self.ngrams.distribution(line), slice(self._size)
        probabilities[listed] = probabilities[listed].sum() * self.neural.distribution(line)[listed]
        return probabilities
