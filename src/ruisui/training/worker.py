"""One thread's work on a model: the random choices for a piece of text, and then the kernel."""

import math
from collections.abc import Iterable
from contextlib import nullcontext
from typing import NamedTuple

import numpy as np

from ruisui.arrays import Ids
from ruisui.jit import simd
from ruisui.text.encoding import EncodedCorpus
from ruisui.training import cbow, skipgram
from ruisui.training.model import Model
from ruisui.training.ngrams import PASSAGE
from ruisui.training.sampling import draw_windows
from ruisui.training.schedule import Piece
from ruisui.training.sharing import Borrower
from ruisui.training.step import BLOCK, TILE, Passage, Scratch

# The kernel; a step's noise rows; the steps that a noise word stays for; and the positions that have one reach.
_METHODS = {
    "skipgram": (skipgram.skipgram, skipgram.noise_rows, 6, simd.QUAD),
    "cbow": (cbow.cbow, cbow.noise_rows, 1, BLOCK),
}


class Score(NamedTuple):
    """A summed loss, the predictions that it is the sum of, and the share of the text that they were made on."""

    loss: float = 0.0
    predictions: int = 0
    share: float = 0.0

    @classmethod
    def total(cls, scores: Iterable["Score"]) -> "Score":
        return cls(*map(sum, zip(*scores, strict=True)))


class Draw(NamedTuple):
    """A piece with its random choices made: the tokens that are kept, their windows, and the noise words."""

    piece: Piece
    tokens: Ids
    first: Ids
    last: Ids
    noise: Ids


class Worker:
    def __init__(self, corpus: EncodedCorpus, model: Model, borrowers: list[Borrower]) -> None:
        settings = model.settings
        self.borrowers = borrowers
        self._corpus, self._model = corpus, model
        self._kernel, noise_rows, noise_life, self._together = _METHODS[settings.method]
        self._most_noise = noise_rows(settings.negative, 2 * settings.window) + TILE
        self._turnover = math.ceil(noise_rows(settings.negative, settings.window + 1) / noise_life)
        self._scratch = Scratch.allocate(settings.window, self._most_noise, settings.dim)
        self._composed = simd.aligned_rows(2 * PASSAGE if model.composition else 0, settings.dim)

    def draw(self, piece: Piece) -> Draw:
        model = self._model
        ids = piece.read(self._corpus)
        tokens, first, last = draw_windows(ids, model.keep, model.settings.window, piece.seed, self._together)
        draws = len(tokens) // simd.QUAD * self._turnover + self._most_noise
        noise = model.noise.take(piece.seed % len(model.noise) + np.arange(draws), mode="wrap")
        return Draw(piece, tokens, first, last, noise)

    def rows_of(self, draw: Draw) -> tuple[Ids, Ids]:
        """The input rows and the output rows that training on a draw will touch."""
        composition = self._model.composition
        inputs = composition.rows[composition.places(np.unique(draw.tokens))[0]] if composition else draw.tokens
        return inputs, np.concatenate([draw.tokens, draw.noise])

    def train(self, draw: Draw) -> Score:
        composition, settings, tokens = self._model.composition, self._model.settings, draw.tokens
        width = math.ceil(settings.dim / simd.LANES) * simd.LANES
        input_rows, output_rows = self.borrowers
        outputs, noise = output_rows.addresses(tokens), output_rows.addresses(draw.noise)

        loss, predictions = 0.0, 0
        length = PASSAGE if composition else len(tokens) + 1
        for start in range(0, len(tokens) or 1, length):
            part = slice(start, start + length)
            low, high = (np.clip(bound[part] - start, 0, length - 1) for bound in (draw.first, draw.last))
            with (
                composition.composed(tokens[part], input_rows, self._composed, settings.dim)
                if composition
                else nullcontext(input_rows.addresses(tokens[part]))
            ) as inputs:
                stream = noise[start // simd.QUAD * self._turnover :]
                passage = Passage(inputs, outputs[part], low, high, stream, self._turnover)
                result = self._kernel(passage, self._scratch, settings.negative, width, draw.piece.rate)
            loss, predictions = loss + result[0], predictions + result[1]
        return Score(loss, predictions, draw.piece.size / max(len(self._corpus), 1))
