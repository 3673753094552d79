"""The matrices that training changes, and the tables that its random choices come from."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ruisui.arrays import Floats
from ruisui.jit import simd
from ruisui.text.vocabulary import Vocabulary
from ruisui.training.ngrams import Composition
from ruisui.training.sampling import keep_chances, keep_shares, noise_stream
from ruisui.training.settings import Settings
from ruisui.vectors import Vectors

_NGRAM_LENGTHS = (3, 6)
_ROWS_AT_ONCE = 256


class Model:
    """What all threads share."""

    def __init__(self, vocabulary: Vocabulary, settings: Settings, seed: int) -> None:
        self.vocabulary, self.settings, self.seed = vocabulary, settings, seed
        words, counts, random = vocabulary.words, vocabulary.counts, np.random.default_rng(seed)
        self.keep = keep_chances(counts, settings.sample)
        self.noise = noise_stream(counts, random)
        kept = counts * keep_shares(counts, settings.sample)
        self.composition = Composition.of(words, kept, *_NGRAM_LENGTHS) if settings.subwords else None
        # Outputs and n-grams are most of the memory traffic, and 16 bits are enough for them.
        rows, dim = len(self.composition or words), settings.dim
        self.inputs = simd.aligned_rows(rows, dim, simd.NARROW if self.composition else np.float32)
        self.outputs = simd.aligned_rows(len(words), dim, simd.NARROW)
        for start in range(0, rows, _ROWS_AT_ONCE):
            some = self.inputs[start : start + _ROWS_AT_ONCE, :dim]
            some[:] = (random.random(some.shape, np.float32) - 0.5) * (2 / dim)

    @property
    def matrices(self) -> list[NDArray[Any]]:
        return [self.inputs, self.outputs]

    def restore(self, matrices: Iterable[NDArray[Any]]) -> None:
        for matrix, saved in zip(self.matrices, matrices, strict=True):
            matrix[:] = saved

    def finish(self) -> Vectors:
        """The trained vectors. They take over the model's memory, so training cannot go on."""
        vocabulary, dim, composition = self.vocabulary, self.settings.dim, self.composition
        return Vectors(
            vocabulary.words,
            _unpad(composition.word_vectors(self.inputs, dim) if composition else self.inputs, dim),
            vocabulary.counts,
            vocabulary.tokenizer,
            subwords=composition.subwords(self.inputs, dim) if composition else None,
            originals={"output": _unpad(self.outputs, dim)},
        )


def _unpad(matrix: Floats, dim: int) -> Floats:
    """Close up the rows where they are: a copy would be the run's peak of memory."""
    packed = matrix.reshape(-1)[: len(matrix) * dim].reshape(-1, dim)
    for start in range(0, len(matrix), _ROWS_AT_ONCE):
        packed[start : start + _ROWS_AT_ONCE] = matrix[start : start + _ROWS_AT_ONCE, :dim]
    return packed
