"""Compare two models: rotate one onto the other, and rank the words whose use changed."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ruisui.analysis.noise import Noise, against_noise
from ruisui.analysis.rotation import procrustes, rotate
from ruisui.arrays import Floats, Ids, Mask
from ruisui.errors import InputError, UnknownWordError, whole_number
from ruisui.progress import log
from ruisui.refinement.space import Space
from ruisui.threads import thread_count
from ruisui.vectors import Vectors, check_vectors
from ruisui.vectors.frequency import trust
from ruisui.vectors.terms import Key, warn_of
from ruisui.vectors.units import blocks, inverse_norms, normalise

_ANCHORS = 20_000  # the most frequent shared words, which settle the rotation
_SUSPECT = 3  # the score above which a word has no say in the rotation
_UNTRAINED_LENGTH = 0.05  # of the median
_LEAST_WORDS = 10
_WORDS_A_DIMENSION = 4  # with fewer, a rotation can be bent to fit any word


class Shift(NamedTuple):
    """How one word differs between two models."""

    word: str
    score: float
    """How many standard deviations `drift` is above `expected`."""
    drift: float
    """One minus the cosine between the word's two vectors."""
    expected: float
    """The drift of a word of this frequency that did not change."""
    before: list[str]
    after: list[str]
    """Its neighbours in each model."""


class _Comparison(NamedTuple):
    cosines: Floats
    noise: Noise
    weights: Floats
    """How far each anchor can be trusted to have stayed put."""


@dataclass(frozen=True, eq=False, repr=False)
class Alignment:
    before: Vectors
    after: Vectors
    words: list[str]
    """The words that both models have. `scores`, `drift` and `expected` give each one's figures, as in `Shift`."""
    scores: NDArray[np.float64]
    drift: Floats
    expected: NDArray[np.float64]
    rotation: Floats
    """`before.matrix @ rotation` lies in the space of `after`."""

    def __repr__(self) -> str:
        return f"<Alignment: {len(self.words):,} shared words, median drift {np.median(self.drift):.2f}>"

    @cached_property
    def _index(self) -> dict[str, int]:
        return {word: place for place, word in enumerate(self.words)}

    def changes(self, k: int = 30, neighbours: int = 5) -> list[Shift]:
        """The `k` words that changed most, beyond what their frequency explains."""
        whole_number("k", k)
        return self._shifts(np.argsort(-self.scores, kind="stable")[:k].tolist(), neighbours)

    def change(self, word: Key, neighbours: int = 5) -> Shift:
        """How one word changed."""
        row = self.before.row(word)
        if row is None or self.before.words[row] not in self._index:
            side = "first" if row is None else "second"
            raise UnknownWordError(f"'{word}' has no vector in the {side} model. It may be absent or too rare there.")
        return self._shifts([self._index[self.before.words[row]]], neighbours)[0]

    def _shifts(self, places: list[int], neighbours: int) -> list[Shift]:
        words = [self.words[place] for place in places]
        figures = (each[places].tolist() for each in (self.scores, self.drift, self.expected))
        near = (
            [[word for word, _ in found] for found in model.similar_each(words, neighbours)]
            for model in (self.before, self.after)
        )
        return list(map(Shift, words, *figures, *near))

    def rotated(self) -> Vectors:
        """The whole first model, turned into the space of the second."""
        if self.before.dim > self.after.dim:
            log.warning(
                f"The rotated model keeps {self.after.dim} of its {self.before.dim} dimensions, so its neighbours will "
                "differ a little. To lose nothing, rotate the second model onto the first."
            )
        return rotate(self.before, self.rotation)


def align(before: Vectors, after: Vectors) -> Alignment:
    """Match up the words that two models share, and measure each one's change against the noise of training."""
    check_vectors(before)
    check_vectors(after)
    first, second = _shared_rows(before, after)
    # Refining links other pairs in each run, which is noise here. But like must be compared with like.
    are_whole = all("input" in each.originals for each in (before, after))
    spaces = ([Space.of(each, thread_count()) for each in _versions(model, are_whole)] for model in (before, after))
    cosines, noise, weights = max(
        (_compare(one, first, other, second) for one, other in product(*spaces)),
        key=lambda comparison: float(comparison.cosines.mean()),
    )
    anchors = normalise(before.matrix[first[:_ANCHORS]]), normalise(after.matrix[second[:_ANCHORS]])
    rotation = procrustes(*anchors, weights)
    words = [before.words[row] for row in first.tolist()]
    drift, expected = np.maximum(1 - cosines, 0), 1 - noise.expected
    log.info(
        f"The models have {len(before):,} and {len(after):,} words, and share {len(words):,}. "
        f"Their median drift is {np.median(drift):.2f}. Scores up to about 5 arise by chance."
    )
    return Alignment(before, after, words, noise.scores, drift, expected, rotation)


def _shared_rows(before: Vectors, after: Vectors) -> tuple[Ids, Ids]:
    second = np.array([after.index.get(word, -1) for word in before.words], np.int32)
    first = np.flatnonzero(second >= 0).astype(np.int32)
    first = first[_is_trained(before)[first] & _is_trained(after)[second[first]]]
    if len(first) < _LEAST_WORDS:
        raise InputError(
            f"The models share {len(first)} words, and at least {_LEAST_WORDS} are needed. One begins with "
            f"{before.words[:3]} and the other with {after.words[:3]}. Train both with the same tokeniser and case."
        )
    return first, second[first]


def _is_trained(vectors: Vectors) -> Mask:
    """A word that always stands alone on its line keeps its short, random starting vector, however frequent it is."""
    shortness = inverse_norms(np.asarray(vectors.originals.get("input", vectors.matrix), np.float32))
    is_usable = shortness > 0
    if is_usable.any():
        is_usable &= shortness * _UNTRAINED_LENGTH < np.median(shortness[is_usable])
    if not is_usable.all():
        unusable = [vectors.words[row] for row in np.flatnonzero(~is_usable)]
        warn_of("Words whose vectors are next to zero, or not finite, were left out", unusable)
    return is_usable


def _versions(vectors: Vectors, unrefined_only: bool) -> list[Vectors]:
    """A model as it was trained, and as another tool would see it."""
    if not vectors.originals:
        return [vectors]
    return [vectors.unrefined()] + ([] if unrefined_only else [replace(vectors, originals={})])


def _compare(before: Space, first: Ids, after: Space, second: Ids) -> _Comparison:
    counts = 2 / (1 / before.counts[first] + 1 / after.counts[second])  # variances add, and each goes as 1 / count
    (source, first), (target, second) = _narrowed(before.units, first), _narrowed(after.units, second)
    anchors = source[first[:_ANCHORS]], target[second[:_ANCHORS]]

    def measure(rows: slice, weights: Floats) -> tuple[Floats, Noise]:
        rotation, cosines = procrustes(*anchors, weights), np.empty(len(first[rows]), np.float32)
        for block in blocks(len(cosines), source.shape[1]):
            turned = source[first[rows][block]] @ rotation
            cosines[block] = np.vecdot(turned, target[second[rows][block]]) * inverse_norms(turned)
        return cosines, against_noise(cosines, counts[rows])

    # The second fit is without the words that the first shows to have moved.
    weights = trust(counts[:_ANCHORS])
    weights *= measure(slice(_ANCHORS), weights)[1].scores < _SUSPECT
    return _Comparison(*measure(slice(None), weights), weights)


def _narrowed(units: Floats, rows: Ids) -> tuple[Floats, Ids]:
    """Only as many of the principal directions as these words can pin down, and the words' rows in that."""
    width = len(rows) // _WORDS_A_DIMENSION
    if width >= units.shape[1]:
        return units, rows
    axes = np.linalg.svd(units[rows], full_matrices=False).Vh[:width]
    return normalise(units[rows] @ axes.T), np.arange(len(rows), dtype=np.int32)
