"""What training did to a matrix, as the rows that it touched, so that machines can send, merge and apply it."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ruisui.arrays import Counts, Floats
from ruisui.jit import kernel, simd
from ruisui.jit.simd import LANES
from ruisui.training.merging import Versions, merge, read, write


class _Rows(NamedTuple):
    addresses: Counts
    narrow: bool

    @classmethod
    def of(cls, matrix: NDArray[Any], rows: Counts | None = None) -> "_Rows":
        rows = np.arange(len(matrix)) if rows is None else rows
        return cls(matrix.ctypes.data + rows * matrix.strides[0], matrix.dtype == np.float16)


class Change(NamedTuple):
    rows: Counts
    steps: NDArray[Any]
    """How far each row moved, in 16 bits."""

    @classmethod
    def between(cls, before: NDArray[Any], after: NDArray[Any], parts: int) -> list["Change"]:
        """The change, with its rows dealt into parts that can be merged apart."""
        touched = np.flatnonzero((before.view(np.uint64) != after.view(np.uint64)).any(axis=1))
        changes = []
        for part in range(parts):
            rows = touched[touched % parts == part]
            steps = np.empty((len(rows), before.shape[1]), simd.NARROW)
            _sum(_Rows.of(steps), _Rows.of(after, rows), -1.0, _Rows.of(before, rows), steps.shape[1])
            changes.append(cls(rows, steps))
        return changes

    @classmethod
    def merged(cls, changes: Sequence["Change"], directions: Floats) -> "Change":
        """Changes that were made apart, merged as those of seeded threads are."""
        every = np.concatenate([change.rows for change in changes])
        order = np.argsort(every, kind="stable")
        rows, starts = np.unique(every[order], return_index=True)
        afters = np.concatenate([_Rows.of(change.steps).addresses for change in changes])[order]
        steps = np.zeros((1 + len(rows), changes[0].steps.shape[1]), simd.NARROW)  # the first stays at the origin
        targets, befores = _Rows.of(steps).addresses[1:], np.full(len(rows), steps.ctypes.data)
        merge(Versions(targets, befores, np.append(starts, len(every)), afters), steps, directions)
        return cls(rows, steps[1:])

    @property
    def nbytes(self) -> int:
        return self.rows.nbytes + self.steps.nbytes

    def apply(self, before: NDArray[Any], after: NDArray[Any]) -> None:
        """Set the changed rows of `after`, which may be `before` itself."""
        _sum(_Rows.of(after, self.rows), _Rows.of(before, self.rows), 1.0, _Rows.of(self.steps), after.shape[1])


@kernel
def _sum(results: _Rows, first: _Rows, weight: float, second: _Rows, width: int) -> None:
    for i in range(len(results.addresses)):
        for offset in range(0, width, LANES):
            term = read(second.addresses[i], offset, second.narrow) * weight
            write(results.addresses[i], offset, results.narrow, read(first.addresses[i], offset, first.narrow) + term)
