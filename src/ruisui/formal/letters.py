"""Words as arrays."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ruisui.arrays import Counts, Ids


def lay_out(words: Sequence[str]) -> tuple[list[str], Ids, Counts]:
    """The words' alphabet, their letters end to end as places in it, and where each word starts."""
    code_points = np.frombuffer("".join(words).encode("utf-32-le", "surrogatepass"), np.uint32)
    is_used = np.bincount(code_points) > 0
    letters = (np.cumsum(is_used, dtype=np.int32) - 1)[code_points]
    lengths = np.fromiter(map(len, words), np.int64, len(words))
    return list(map(chr, np.flatnonzero(is_used).tolist())), letters, starts_of(lengths)


def starts_of(lengths: NDArray[Any]) -> Counts:
    """Where each of some runs starts when they lie end to end, and then where the last ends."""
    return np.concatenate(([0], np.cumsum(lengths)))
