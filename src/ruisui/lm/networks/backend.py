"""What the layers ask of an array library, so that they are written once for training and for scoring."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

Array: TypeAlias = Any
"""NumPy's or JAX's. Unless it is a weight, its first axes are time and lane."""
Arrays: TypeAlias = dict[str, Array]
Pair: TypeAlias = tuple[Array, Array]

NEVER = -1e4  # the log of zero, but finite, so that gradients are too


class Backend:
    """NumPy's, for scoring. `objective.py` has the one for training."""

    xp: Any = np

    def dot(self, values: Array, matrix: Array) -> Array:
        return (values.reshape(-1, len(matrix)) @ matrix).reshape(*values.shape[:-1], -1)

    def drop(self, values: Array) -> Array:
        return values

    def recur(
        self, cell: Callable[[Array, Array], Pair], inputs: Array, matrix: Array, keeps: Array, state: Pair
    ) -> tuple[Array, Pair]:
        """As `neural.recurrence.recur`."""
        outputs = []
        for given, keep in zip(inputs, keeps, strict=True):
            state = cell(np.tanh(given + (state[0] * keep) @ matrix), state[1] * keep)
            outputs.append(state[0])
        return np.stack(outputs), state

    def log_sum_exp(self, values: Array) -> Array:
        """Over the last axis."""
        highest = values.max(axis=-1, keepdims=True)
        shifted = values - highest
        return np.log(np.exp(shifted, out=shifted).sum(axis=-1)) + highest[..., 0]
