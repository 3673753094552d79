"""Two sentences compared by their words' vectors: the sums of them, and each word with its nearest in the other."""

from typing import NamedTuple

import numpy as np

from ruisui.arrays import Counts, Floats, Ids, Mask
from ruisui.jit import kernel
from ruisui.sentences.network import add_rows, unit_length
from ruisui.sentences.overlap import either_way
from ruisui.sentences.tokens import Sentences

_LEVELS = (0.3, 0.5, 0.7, 0.95)  # of the cosine, from related to the same
_UNMATCHED = 0.4


class Meanings(NamedTuple):
    """A unit vector and a weight for each of some words."""

    units: Floats
    weights: Floats

    def sums(self, sentences: Sentences) -> Floats:
        sums = np.zeros((len(sentences), self.units.shape[1]), self.units.dtype)
        self.add_to(sums, sentences.owners, sentences.ids)
        return sums

    def add_to(self, sums: Floats, rows: Counts, ids: Ids) -> None:
        _add_scaled(sums, rows, self.units, ids.astype(np.int64), self.weights[ids])


class Comparison:
    def __init__(self, sentences: Sentences, meanings: Meanings, pairs: Counts) -> None:
        self._sentences, self._meanings, self._pairs = sentences, meanings, pairs
        self._sums, self._through_length = unit_length(meanings.sums(sentences))
        tokens = sentences.take(pairs.ravel())[0]
        self._sides, self._words = tokens.owners, tokens.ids.astype(np.int64)
        self._partners, self._cosines = _nearest(self._words, tokens.starts, meanings.units)
        self._weights = meanings.weights[self._words]
        self._matched = self._mean(self._cosines, self._weights)
        self._order = np.argsort(self._matched, axis=1)

    @property
    def similarities(self) -> Floats:
        """For each pair: the cosine of the sums, and how well the worse and the better matched sentence is matched."""
        cosines = np.vecdot(self._sums[self._pairs[:, 0]], self._sums[self._pairs[:, 1]])
        return np.column_stack([cosines, np.take_along_axis(self._matched, self._order, 1)])

    @property
    def features(self) -> Floats:
        """The similarities, and finer figures that have no gradient."""
        cosines, weights = self._cosines, self._weights
        means = [self._mean(cosines > level, weights) for level in _LEVELS]
        means += [self._mean(cosines**2, weights), self._mean(cosines, weights**0), self._mean(cosines, weights**2)]
        masses = [np.log1p(self._total(weights * share)) for share in (1, np.abs(1 - cosines), cosines < _UNMATCHED)]
        return np.hstack([self.similarities, either_way(np.stack(means + masses, axis=2))])

    def backward(self, gradient: Floats) -> Meanings:
        """From the gradient of the similarities to that of the meanings."""
        (units, weights), ids = self._meanings, self._sentences.ids.astype(np.int64)
        of_units, of_sums = np.zeros_like(units), np.zeros_like(self._sums)
        others = self._sums[self._pairs[:, ::-1].ravel()]
        add_rows(of_sums, self._pairs.ravel(), others * gradient[:, :1].repeat(2, axis=0))
        _add_scaled(of_units, ids, self._through_length(of_sums), self._sentences.owners, weights[ids])
        of_weights = np.vecdot(of_units, units) / weights

        of_matched = np.take_along_axis(gradient[:, 1:], self._order, 1) / (self._total(self._weights) + 1e-9)
        of_tokens = of_matched.ravel()[self._sides]
        _add_scaled(of_units, self._words, units, self._partners, of_tokens * self._weights)
        _add_scaled(of_units, self._partners, units, self._words, of_tokens * self._weights)
        np.add.at(of_weights, self._words, of_tokens * (self._cosines - self._matched.ravel()[self._sides]))
        return Meanings(of_units, of_weights)

    def _total(self, values: Floats) -> Floats:
        """Over the tokens of each sentence of each pair."""
        return np.bincount(self._sides, values, self._pairs.size).astype(values.dtype).reshape(-1, 2)

    def _mean(self, values: Floats | Mask, weights: Floats) -> Floats:
        return self._total(weights * values) / (self._total(weights) + 1e-9)


@kernel
def _add_scaled(target: Floats, to_rows: Counts, source: Floats, from_rows: Counts, scales: Floats) -> None:
    for n in range(len(scales)):
        row, value, scale = target[to_rows[n]], source[from_rows[n]], scales[n]
        for column in range(len(row)):
            row[column] += scale * value[column]


@kernel
def _nearest(words: Counts, starts: Counts, units: Floats) -> tuple[Counts, Floats]:
    partners, cosines = words.copy(), np.full(len(words), -1, units.dtype)
    for side in range(0, len(starts) - 1, 2):
        for a in range(starts[side], starts[side + 1]):
            first = units[words[a]]
            for b in range(starts[side + 1], starts[side + 2]):
                second, cosine = units[words[b]], units.dtype.type(0)
                for column in range(len(first)):
                    cosine += first[column] * second[column]
                if cosine > cosines[a]:
                    cosines[a], partners[a] = cosine, words[b]
                if cosine > cosines[b]:
                    cosines[b], partners[b] = cosine, words[a]
    return partners, cosines
