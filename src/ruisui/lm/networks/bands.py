"""The output layer: an adaptive softmax whose rows are the input vectors too.

One softmax, the head, covers the frequent words and one entry for each band of rarer ones. Each band has its own.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ruisui.arrays import Counts, Floats, Ids
from ruisui.lm.networks.backend import Backend
from ruisui.lm.vocabulary import UNKNOWN

_HEAD = 1_020  # words, so that with its bands the head is about a power of two
_GROWTH = 4
_SCORES = 1 << 21  # held at a time


@dataclass(frozen=True)
class Bands:
    """A table has a row for each of the `words`, most frequent first, and then one for each band."""

    words: int
    edges: tuple[int, ...]
    """Where the head ends, and then each band. Only a shortlist ends before the vocabulary does."""

    @classmethod
    def covering(cls, words: int) -> "Bands":
        edges, edge = [], _HEAD
        while 1.5 * edge < words:
            edges.append(edge)
            edge *= _GROWTH
        return cls(words, (*edges, words))

    @property
    def rows(self) -> int:
        return self.words + len(self.edges) - 1

    @property
    def head(self) -> Ids:
        return np.append(np.arange(self.edges[0]), np.arange(self.words, self.rows)).astype(np.int32)

    def band_of(self, ids: Ids) -> Ids:
        """Counting from 1, with 0 for the head."""
        return np.searchsorted(self.edges, ids, side="right").astype(np.int32)

    def place_in_head(self, ids: Ids) -> Ids:
        return np.where(ids < self.edges[0], ids, self.edges[0] - 1 + self.band_of(ids))

    def biases(self, counts: Counts) -> Floats:
        """Each row's log frequency, so that an untrained model is the unigram one. An unseen word counts once."""
        counts = np.maximum(counts, 1)
        return np.log([*counts, *(counts[start:stop].sum() for start, stop in pairwise(self.edges))], dtype=np.float32)


class Output:
    """Exact natural log probabilities. Scoring a word reads the head, and its own band if it has one."""

    def __init__(self, bands: Bands, table: Floats, counts: Counts) -> None:
        self._bands, biases = bands, bands.biases(counts)
        parts: list[Ids | slice] = [bands.head, *(slice(*band) for band in pairwise(bands.edges))]
        self._softmaxes = [(table[part], biases[part]) for part in parts]
        if len(parts) > 1 and not counts[UNKNOWN]:
            # Training never rewarded <unk>. By the last band's row, it is as likely here as a word that was seen once.
            self._softmaxes[0][0][UNKNOWN] = table[-1]

    def logs(self, predictors: Floats, targets: Ids) -> Floats:
        """Of one target for each predictor."""
        bands = self._bands
        logs, band_of = self._chosen(0, predictors, bands.place_in_head(targets)), bands.band_of(targets)
        for band, start in enumerate(bands.edges[:-1], 1):
            inside = band_of == band
            logs[inside] += self._chosen(band, predictors[inside], targets[inside] - start)
        return logs

    def all_logs(self, predictor: Floats) -> Floats:
        scores = (rows @ predictor + biases for rows, biases in self._softmaxes)
        head, *bands = (each - Backend().log_sum_exp(each) for each in scores)
        words = self._bands.edges[0]
        return np.concatenate([head[:words], *(entry + band for entry, band in zip(head[words:], bands, strict=True))])

    def _chosen(self, softmax: int, predictors: Floats, places: Ids) -> Floats:
        rows, biases = self._softmaxes[softmax]
        logs, step = np.empty(len(places), np.float32), max(_SCORES // len(rows), 32)
        for start in range(0, len(places), step):
            part = slice(start, start + step)
            scores = predictors[part] @ rows.T
            scores += biases
            logs[part] = scores[np.arange(len(scores)), places[part]] - Backend().log_sum_exp(scores)
        return logs
