"""The part of a set of word vectors that a tagger keeps: the commoner words, in fewer dimensions and bytes."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ruisui.arrays import Floats
from ruisui.errors import UnknownWordError
from ruisui.progress import log
from ruisui.text.spelling import fold, lower
from ruisui.vectors import Vectors
from ruisui.vectors.axes import principal_axes
from ruisui.vectors.units import normalise

_MOST_WORDS = 100_000
_MOST_INFERRED = 200  # each takes milliseconds
_WORDS_TO_FIT = 30_000
_DIM = 96
STEPS = 24  # of a stored byte, to one standard deviation
_PART = re.compile(r"[^\W_]{3,}")


@dataclass(frozen=True, eq=False)
class Pretrained:
    words: list[str]
    codes: NDArray[np.int8]
    """A row of zeros for unknown words, then one for each word. The last column tells how rare it is."""

    @classmethod
    def reduce(cls, vectors: Vectors | None, counts: Counter[str]) -> Self:
        """Keep the commonest words and those of the tagged text, which `counts` has, on their principal axes."""
        if vectors is None:
            return cls([], np.zeros((1, 0), np.int8))
        found = {form: vectors.row(form) for form in counts}
        _report(counts, [form for form, row in found.items() if row is not None])
        rows = sorted({*range(min(len(vectors), _MOST_WORDS)), *filter(None, found.values())})
        unknown = [form for form, times in counts.most_common() if found[form] is None and times > 1 and form.isalpha()]
        inferred = dict(_infer(vectors, unknown[:_MOST_INFERRED]))
        matrix = normalise(np.nan_to_num(np.vstack([vectors.matrix[rows], *inferred.values()]), posinf=0, neginf=0))
        rarity = np.log(10 + np.array([*rows, *[len(vectors)] * len(inferred)])) / 3
        codes = np.clip(np.rint(STEPS * np.column_stack([_principal(matrix), rarity])), -127, 127).astype(np.int8)
        words = [*(vectors.words[row] for row in rows), *inferred]
        return cls(list(map(fold, words)), np.pad(codes, ((1, 0), (0, 0))))

    @cached_property
    def _rows(self) -> dict[str, int]:
        return dict(zip(reversed(self.words), count(len(self.words), -1)))  # of two that fold alike, the commoner

    def row(self, form: str) -> int:
        """Failing the word, its last part stands in, as for `third-quarter` or `#london`."""
        find = self._rows.get
        row = find(form) or find(key := lower(form), 0)
        return row if row or key.isalpha() else find(["", *_PART.findall(key)][-1], 0)


def _report(counts: Counter[str], known: Iterable[str]) -> None:
    share = sum(counts[form] for form in known) / counts.total()
    if share < 0.3:
        log.warning(f"The vectors have only {share:.0%} of the tagged words. Check their language and their tokeniser.")
    else:
        log.info(f"The vectors have {share:.0%} of the tagged words.")


def _infer(vectors: Vectors, forms: Iterable[str]) -> Iterator[tuple[str, Floats]]:
    for form in forms:
        with suppress(UnknownWordError):
            yield lower(form), vectors.infer(form).vector


def _principal(matrix: Floats) -> Floats:
    """Half whitened, so that the first few axes do not drown the rest, and with a spread of 1."""
    centred = matrix - matrix[:_WORDS_TO_FIT].mean(axis=0)
    sample = centred[:_WORDS_TO_FIT]
    variances, axes = principal_axes(sample.T @ sample / len(sample), _DIM)
    reduced: Floats = centred @ np.ascontiguousarray(axes * np.maximum(variances, 1e-9) ** -0.25)
    reduced /= max(float(reduced[:_WORDS_TO_FIT].std()), 1e-9)
    return reduced
