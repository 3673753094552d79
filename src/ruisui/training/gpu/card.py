"""The crew that trains on a GPU. Threads draw the next rounds while the card works on this one."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from statistics import fmean
from typing import NamedTuple

import numpy as np
from numba import cuda

from ruisui.arrays import Floats, Ids
from ruisui.errors import InputError
from ruisui.text.encoding import EncodedCorpus
from ruisui.threads import map_in_order
from ruisui.training.gpu.kernel import POSITIONS, THREADS, blocks_a_multiprocessor, kernel_for
from ruisui.training.model import Model
from ruisui.training.sampling import draw_windows, keep_shares
from ruisui.training.schedule import Piece, pieces, rounds_after
from ruisui.training.settings import Settings
from ruisui.training.worker import Score

_PIECES_A_ROUND = 32
_DRAWING_THREADS = 2
_FEWEST_STEPS = 16_000  # that a block takes in a run; a short run gets fewer blocks
_STEADY = (1.0, 1.0)  # the most that an input's and an output's rate, times its predictions under way, may be
_HEAVIEST_NOISE = 2  # the draws that one of skip-gram's noise words may stand for
_CBOW_NOISE = 2


class _Draw(NamedTuple):
    piece: Piece
    tokens: Ids
    first: Ids
    last: Ids


def check_card() -> None:
    if not cuda.is_available():
        raise InputError(
            "--device cuda found no NVIDIA GPU that it can use. Check that nvidia-smi lists one, and that "
            "CUDA_VISIBLE_DEVICES does not hide it; or leave out --device."
        )


class Card:
    def __init__(self, corpus: EncodedCorpus, model: Model) -> None:
        self._corpus, self._model = corpus, model
        settings = model.settings
        _check_memory(model)
        self._matrices = [cuda.to_device(np.array(each[:, : settings.dim], np.float32)) for each in model.matrices]

        kept = model.vocabulary.counts * keep_shares(model.vocabulary.counts, settings.sample)
        resident = cuda.get_current_device().MULTIPROCESSOR_COUNT * blocks_a_multiprocessor(settings.dim)
        blocks = max(min(resident, int(settings.epochs * kept.sum()) // (POSITIONS * _FEWEST_STEPS)), 1)
        self._rate_limits = cuda.to_device(self._limit_rates(blocks * POSITIONS * kept / kept.sum()))
        self._noise = cuda.to_device(model.noise), cuda.to_device(_noise_counts(settings))
        with warnings.catch_warnings(action="ignore"):  # that few blocks leave the card idle
            self._kernel = kernel_for(settings.dim)[blocks, THREADS]

    def close(self) -> None:
        self._matrices.clear()

    def fetch(self) -> None:
        """Copy what the card has learned into the model."""
        for matrix, learned in zip(self._model.matrices, self._matrices, strict=True):
            matrix[:, : self._model.settings.dim] = learned.copy_to_host()

    def rounds(self, epoch: int, done: float) -> Iterator[Callable[[], Score]]:
        with closing(map_in_order(self._draw, self._pieces(epoch, done), _DRAWING_THREADS)) as draws:
            for draw in draws:
                yield partial(self._train, draw)

    def _pieces(self, epoch: int, done: float) -> Iterator[Piece]:
        size, random = len(self._corpus), np.random.default_rng([self._model.seed, 1 + epoch])
        for some in rounds_after(pieces(size, epoch, 1, self._model.settings, random), _PIECES_A_ROUND, done * size):
            yield Piece.join(some)._replace(rate=fmean(each.rate for each in some))

    def _draw(self, piece: Piece) -> _Draw:
        ids, model = piece.read(self._corpus), self._model
        return _Draw(piece, *draw_windows(ids, model.keep, model.settings.window, piece.seed, POSITIONS))

    def _train(self, draw: _Draw) -> Score:
        piece, settings, totals = draw.piece, self._model.settings, cuda.to_device(np.zeros((2, THREADS)))
        if len(draw.tokens):
            self._kernel(
                *self._matrices,
                self._rate_limits,
                *map(cuda.to_device, draw[1:]),
                *self._noise,
                piece.seed % len(self._model.noise),
                settings.negative,
                settings.method == "cbow",
                np.float32(piece.rate),
                totals,
            )
        loss, predictions = totals.copy_to_host().sum(axis=1)
        return Score(float(loss), int(predictions), piece.size / len(self._corpus))

    def _limit_rates(self, under_way: Floats) -> Floats:
        """The highest rate for each input and each output row, given how many positions have its word at a time.

        Blocks do not see each other's changes in time. On a frequent word's row they would all make the same
        correction, and the sum would overshoot.
        """
        draw = self._draw(next(self._pieces(0, 0)))
        contexts = max((draw.last - draw.first).sum() / max(len(draw.tokens), 1), 1)
        uses = [contexts, 1 if self._model.settings.method == "cbow" else contexts]
        return (np.divide(_STEADY, uses)[:, None] / under_way).astype(np.float32)


def _noise_counts(settings: Settings) -> Ids:
    """How many noise words a step shares, by the most contexts that one of its positions has."""
    negative, contexts = settings.negative, np.arange(2 * settings.window + 1)
    if settings.method == "cbow":  # neighbouring contexts overlap, so shared noise pushes them all one way
        return np.full(len(contexts), max(negative + 10, _CBOW_NOISE * negative), np.int32)
    return np.array(np.ceil(negative * np.maximum(contexts / _HEAVIEST_NOISE, 1)), np.int32)


def _check_memory(model: Model) -> None:
    needed = sum(4 * matrix.size for matrix in model.matrices) + model.noise.nbytes
    if needed > (free := cuda.current_context().get_memory_info().free):
        raise InputError(
            f"{len(model.inputs):,} words of {model.settings.dim:,} dimensions need {needed / 1e9:,.1f} GB, and the "
            f"GPU has {free / 1e9:,.1f} GB free. Raise --min-count, lower --dim, or leave out --device."
        )
