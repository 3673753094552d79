"""What a worker does: count and encode its shard of the text, train on it, and merge its part of the rows."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import ray
from numpy.typing import NDArray

from ruisui import __version__
from ruisui.arrays import Counts, Floats, Ids
from ruisui.errors import InputError
from ruisui.text.encoding import EncodedCorpus, write_tokens
from ruisui.text.idfile import IdFile
from ruisui.text.tokenizer import Tokenizer
from ruisui.text.vocabulary import Vocabulary
from ruisui.training.changes import Change
from ruisui.training.model import Model
from ruisui.training.settings import Settings
from ruisui.training.team import Team
from ruisui.training.worker import Score

Changes = Sequence[Change]
"""One for each of a model's matrices."""


class Count(NamedTuple):
    words: list[str]
    counts: Counts
    documents: int


class Shard:
    def __init__(self, number: int, workers: int, release: str) -> None:
        self._number, self._workers, self._release = number, workers, release
        self._ids = IdFile()
        self._team: Team | None = None

    def count(self, blocks: list[Any], tokenizer: Tokenizer, threads: int) -> Count:
        if self._release != __version__:
            raise InputError(f"A worker has ruisui {__version__}. Install {self._release} on every machine.")
        tally = write_tokens(map(ray.get, blocks), tokenizer, threads, self._ids)
        return Count(tally.table.spell(range(1, tally.table.size)), tally.counts[1:], tally.documents)

    def encode(self, vocabulary: Vocabulary, places: Ids) -> None:
        """`places` gives each counted word's place in the vocabulary."""
        self._corpus = EncodedCorpus.of(vocabulary, np.insert(places, 0, -1), self._ids)

    def begin(self, settings: Settings, seed: int, matrices: list[NDArray[Any]]) -> None:
        if self._team:
            self._team.close()
        self._model = Model(self._corpus, settings, seed)
        self._model.restore(matrices)
        self._agreed = [matrix.copy() for matrix in self._model.matrices]
        self._team = Team(self._corpus, self._model)
        self._epoch = -1

    def train(self, epoch: int, start: float, stop: float) -> Score:
        """Train from one share of an epoch to another."""
        assert self._team
        if epoch != self._epoch:
            random = np.random.default_rng([self._model.seed, 1 + epoch, 1 + self._number])
            self._epoch, self._pieces = epoch, list(self._team.pieces(epoch, random))
        return self._team.train(self._pieces[int(len(self._pieces) * start) : int(len(self._pieces) * stop)])

    def changes(self) -> tuple[Any, ...]:
        """The bytes of the round's changes, and then each worker's part of them."""
        pairs = zip(self._agreed, self._model.matrices, strict=True)
        parts = list(zip(*(Change.between(before, after, self._workers) for before, after in pairs), strict=True))
        return sum(change.nbytes for part in parts for change in part), *parts

    def merge(self, directions: list[Floats], *from_each: Changes) -> Changes:
        return list(map(Change.merged, zip(*from_each, strict=True), directions))

    def apply(self, *parts: Changes) -> None:
        """Put the merged changes in place of this worker's own."""
        for changes in parts:
            for change, agreed, matrix in zip(changes, self._agreed, self._model.matrices, strict=True):
                change.apply(agreed, matrix)
                change.apply(agreed, agreed)
