"""The two tasks that only teach the shared table of words: the ranking language model, and related pairs."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import jax
import numpy as np

from ruisui.arrays import Floats
from ruisui.errors import InputError
from ruisui.neural.step import Batch, Rows
from ruisui.neural.window import WindowNetwork, ranking_loss
from ruisui.progress import log
from ruisui.tagging.lexicon import UNKNOWN, Lexicon
from ruisui.tagging.network import TABLE_DIM, Array
from ruisui.text.encoding import EncodedCorpus
from ruisui.training import ranking
from ruisui.training.ranking_windows import GROUP, Windows
from ruisui.training.settings import Settings

_GROUPS = 16
_CORRUPTIONS = 8
_WINDOW = 2
_WEIGHT = 0.2  # of a window or a pair, against a tagged word


@dataclass(frozen=True)
class RankingLoss:
    """The hinge cost of `train --method ranking`, with a network of its own among the tagger's weights."""

    name: str
    context_words: int

    def start(self, random: np.random.Generator) -> dict[str, Floats]:
        network = WindowNetwork.random(TABLE_DIM, self.context_words, TABLE_DIM, random)
        return {f"{self.name}/{part}": weight for part, weight in network._asdict().items()}

    def __call__(self, weights: Mapping[str, Array], rows: Rows, counted: Array) -> tuple[jax.Array, jax.Array]:
        network = WindowNetwork(*(weights[f"{self.name}/{part}"] for part in WindowNetwork._fields))
        total, count = ranking_loss(network, rows, counted)
        return total * _WEIGHT / _CORRUPTIONS, count * _WEIGHT / _CORRUPTIONS


class RankingTask:
    loss = RankingLoss("ranking", 2 * _WINDOW)

    def __init__(self, corpus: EncodedCorpus, lexicon: Lexicon) -> None:
        settings = Settings(window=_WINDOW, negative=_CORRUPTIONS, sample=1e-3)
        ranking.check(corpus, settings)
        self._windows = Windows(corpus, settings, _GROUPS)
        self._rows = np.append(lexicon.rows(corpus.words), np.int32(UNKNOWN))  # the last is for the padding

    def batches(self, random: np.random.Generator) -> Iterator[Batch]:
        for batch in self._windows.epoch(random):
            lookups = tuple(self._rows[ids] for ids in batch.lookups["words"])
            yield batch._replace(loss=self.loss, lookups={"words": lookups})


class PairTask:
    """A word is the whole context of its relative, which must rank above random words."""

    loss = RankingLoss("pairs", 1)

    def __init__(self, pairs: Sequence[tuple[str, str, str]], lexicon: Lexicon) -> None:
        rows = lexicon.rows(word for pair in pairs for word in pair[:2]).reshape(-1, 2)
        rows = rows[(rows != UNKNOWN).all(axis=1) & (rows[:, 0] != rows[:, 1])]
        if not len(rows):
            raise InputError(
                f"None of the {len(pairs):,} pairs has a word of the tagged text. Check the columns and the language."
            )
        log.info(f"Using {len(rows):,} of the {len(pairs):,} pairs given. The rest are far from the tagged text.")
        self._pairs = np.vstack([rows, rows[:, ::-1]])

    def batches(self, random: np.random.Generator) -> Iterator[Batch]:
        for _ in range(1 + len(self._pairs) // (_GROUPS * GROUP)):
            first, second = random.choice(self._pairs, (GROUP, _GROUPS)).T
            corruptions = random.choice(self._pairs[:, 0], (_GROUPS, _CORRUPTIONS))
            counted = second[..., None] != corruptions[:, None]
            yield Batch(self.loss, {"words": (first[..., None], second, corruptions)}, counted, 0)
