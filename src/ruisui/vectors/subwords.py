"""Character n-gram vectors, which give a vector to a word that was never seen."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ruisui.arrays import Floats
from ruisui.vectors.units import normalise

_WORDS_TO_FIT = 50_000


def character_ngrams(word: str, shortest: int, longest: int) -> list[str]:
    """The n-grams of `<word>`. As in fastText, a boundary mark alone is not one."""
    marked = f"<{word}>"
    return [
        marked[start : start + length]
        for length in range(shortest, min(longest, len(marked)) + 1)
        for start in (range(len(marked) - length + 1) if length > 1 else range(1, len(marked) - 1))
    ]


def fasttext_hash(ngram: str) -> int:
    """32-bit FNV-1a, with fastText's quirk that bytes are signed."""
    digest = 2166136261
    for byte in memoryview(ngram.encode(errors="surrogatepass")).cast("b"):
        digest = (digest ^ byte) * 16777619 & 0xFFFFFFFF
    return digest


@dataclass(frozen=True, eq=False)
class Subwords:
    matrix: Floats
    shortest: int
    longest: int
    ngrams: list[str] | None = None
    """The n-gram of each row, or None where n-grams are hashed onto the rows as fastText does."""
    projection: Floats | None = None
    """After refining: the affine map from a composed vector's direction into the refined space."""

    @cached_property
    def _index(self) -> dict[str, int]:
        return {ngram: row for row, ngram in enumerate(self.ngrams or ())}

    def rows(self, word: str) -> list[int]:
        """The rows of those n-grams of `word` that have one."""
        ngrams = character_ngrams(word, self.shortest, self.longest)
        if self.ngrams is None:
            return [fasttext_hash(ngram) % len(self.matrix) for ngram in ngrams]
        return [self._index[ngram] for ngram in ngrams if ngram in self._index]

    def compose(self, rows: list[int]) -> Floats:
        mean: Floats = self.matrix[rows].mean(axis=0)
        return mean if self.projection is None else _with_bias(mean) @ self.projection

    def following(self, before: Floats, after: Floats) -> "Subwords":
        """These n-grams, for words that have moved from `before` to `after`. The best linear fit takes them along."""
        sample = slice(None, None, len(before) // _WORDS_TO_FIT + 1)
        inputs = _with_bias(before[sample])
        # The ridge pulls toward the identity, which is the right guess for a vocabulary too small to fit.
        identity = np.eye(inputs.shape[1], dtype=np.float32)
        projection = np.linalg.solve(inputs.T @ inputs + identity, inputs.T @ after[sample] + identity[:, :-1])
        return replace(self, projection=projection.astype(np.float32))


def _with_bias(vectors: Floats) -> Floats:
    return np.insert(normalise(vectors), vectors.shape[-1], 1, axis=-1)
