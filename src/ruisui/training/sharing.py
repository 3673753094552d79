"""A thread's view of a shared matrix: private copies of the rows that it has borrowed, and the rest in place.

Borrowing just the most frequent words' rows stops the cores from fighting over their cache lines, which can halve the
speed.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ruisui.arrays import Bytes, Counts, Ids
from ruisui.jit import kernel, simd
from ruisui.jit.simd import LANES
from ruisui.training.merging import read, write


class Borrower:
    def __init__(self, matrix: NDArray[Any], slots: Ids | None = None) -> None:
        """`slots` has a -1 for each of the first rows, which may be borrowed. It will say where their copies are."""
        self.slots = np.empty(0, np.int32) if slots is None else slots
        self._shared = matrix.view(np.uint8)
        self._narrow = matrix.dtype == np.float16
        # A copy is followed by the row as it was. Memory that is never used costs nothing.
        self.copies = simd.aligned_rows(2 * len(self.slots), self._shared.shape[1], np.uint8)
        self._rows = np.empty(0, np.int32)

    def borrow(self, rows: Ids) -> None:
        """Copy these rows, which must be distinct, in place of those borrowed before."""
        _borrow(self._shared, self.copies, self.slots, self._rows, rows)
        self._rows = rows

    def addresses(self, rows: Ids) -> Counts:
        """Where this thread reads and writes each of `rows`."""
        found = np.empty(len(rows), np.int64)
        _locate(self._shared, self.copies, self.slots, rows, found)
        return found

    def give_back(self) -> None:
        """Add the copies' changes to the matrix, without waiting for other threads or taking a lock."""
        _give_back(self._shared, self.copies, self._rows, self._narrow)


@kernel
def _borrow(shared: Bytes, copies: Bytes, slots: Ids, old: Ids, rows: Ids) -> None:
    for row in old:
        slots[row] = -1
    for slot in range(len(rows)):
        slots[rows[slot]] = slot
        source, upcoming = simd.address(shared, rows[slot]), simd.address(shared, rows[min(slot + 2, len(rows) - 1)])
        for offset in range(0, shared.shape[1] // 4, LANES):
            simd.prefetch(upcoming, 4 * offset)
            bits = simd.load(source, offset)
            simd.store(simd.address(copies, 2 * slot), offset, bits)
            simd.store(simd.address(copies, 2 * slot + 1), offset, bits)


@kernel
def _locate(shared: Bytes, copies: Bytes, slots: Ids, rows: Ids, found: Counts) -> None:
    for i in range(len(rows)):
        slot = slots[rows[i]] if rows[i] < len(slots) else -1
        found[i] = simd.address(shared, rows[i]) if slot < 0 else simd.address(copies, 2 * slot)


@kernel
def _give_back(shared: Bytes, copies: Bytes, borrowed: Ids, narrow: bool) -> None:
    """Add each row's change, less what others have meanwhile done in the same direction.

    `merging` needs every thread's change at once. Here they come one at a time, and only the others' sum is known.
    """
    width = shared.shape[1] // (2 if narrow else 4)
    for slot in range(len(borrowed)):
        row = simd.address(shared, borrowed[slot])
        after, before = simd.address(copies, 2 * slot), simd.address(copies, 2 * slot + 1)
        overlap, others_size = simd.zero(), simd.zero()
        for offset in range(0, width, LANES):
            others = read(row, offset, narrow) - read(before, offset, narrow)
            overlap += others * (read(after, offset, narrow) - read(before, offset, narrow))
            others_size += others * others
        repeated = min(1.0, max(0.0, simd.total(overlap) / (simd.total(others_size) + 1e-30)))
        for offset in range(0, width, LANES):
            others = read(row, offset, narrow) - read(before, offset, narrow)
            write(row, offset, narrow, read(after, offset, narrow) + others * (1.0 - repeated))
