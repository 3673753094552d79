"""The order in which an epoch visits the text, and the learning rate along the way."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from ruisui.arrays import Counts, Ids
from ruisui.text.encoding import BREAK, EncodedCorpus
from ruisui.training.settings import Settings

_LONGEST_PIECE = 32_768  # ids
_SHORTEST_SPAN = 512
_MOST_SPANS = 65_536  # on a large corpus, reads are long enough for a disk
_MOST_WORK = 2 * 10**9  # multiplications in a piece, so that Ctrl-C is answered whatever the settings
_LINE_END = np.array([BREAK], np.int32)


class Piece(NamedTuple):
    """Some ranges of the corpus, with the learning rate and the seed to train on them with."""

    spans: list[tuple[int, int]]
    rate: float
    seed: int

    @classmethod
    def join(cls, pieces: Sequence["Piece"]) -> "Piece":
        return pieces[0]._replace(spans=[span for piece in pieces for span in piece.spans])

    @property
    def size(self) -> int:
        return sum(stop - start for start, stop in self.spans)

    def read(self, corpus: EncodedCorpus) -> Ids:
        """The ranges' ids, with a line break after each."""
        return np.concatenate([part for span in self.spans for part in (corpus.read(*span), _LINE_END)])


NO_PIECE = Piece([(0, 0)], 0.0, 0)


def span_length(size: int, window: int, shortest: int) -> int:
    """Long enough that few windows are cut."""
    return max(shortest, 100 * window, size // _MOST_SPANS)


def shuffled_spans(size: int, length: int, random: np.random.Generator) -> Counts:
    """Starts and stops that cover a corpus, shuffled so that no topic has the last word.

    The cuts move from epoch to epoch, so that no pair of words is always split.
    """
    cuts = np.unique(np.append(np.arange(random.integers(length), size, length), [0, size]))
    return random.permutation(np.column_stack([cuts[:-1], cuts[1:]]))


def pieces(size: int, epoch: int, threads: int, settings: Settings, random: np.random.Generator) -> Iterator[Piece]:
    """An epoch's text, a thread's helping at a time. The rate falls to zero over the run."""
    affordable = _MOST_WORK // (settings.dim * settings.window * (2 + settings.negative))
    # Threads must merge many times an epoch, however small the corpus.
    length = max(min(_LONGEST_PIECE, max(size // (256 * threads), 1024), affordable), 2 * settings.window)
    span = min(length, span_length(size, settings.window, _SHORTEST_SPAN))
    spans = shuffled_spans(size, span, random)
    done = epoch * size
    for first in range(0, len(spans), length // span):
        rate = settings.lr * (1 - done / (settings.epochs * size))
        piece = Piece(spans[first : first + length // span].tolist(), rate, int(random.integers(2**63)))
        done += piece.size
        yield piece


def rounds_after(remaining: Iterator[Piece], length: int, done: float) -> Iterator[list[Piece]]:
    """An epoch's pieces, `length` at a time, less the rounds that its first `done` ids have covered."""
    reached = 0
    while some := list(islice(remaining, length)):
        reached += sum(piece.size for piece in some)
        if reached > done:
            yield some
