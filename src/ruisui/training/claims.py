"""Share a matrix repeatably. Threads say which rows they will train; one trains each in place, and the rest a copy."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ruisui.arrays import Bytes, Counts, Ids, Mask
from ruisui.jit import kernel, simd
from ruisui.training.merging import Versions, merge
from ruisui.training.sharing import Borrower


class Claims:
    """All threads `stake`, then all `borrow`, then all train, and then all `merge`."""

    def __init__(self, matrix: NDArray[Any], threads: int) -> None:
        self._matrix = matrix
        self._marks = np.zeros((threads, len(matrix)), bool)
        self._slots = np.full((threads, len(matrix)), -1, np.int32)
        self._claimed = [np.empty(0, np.int32)] * threads
        self.borrowers = [Borrower(matrix, slots) for slots in self._slots]
        self._copies = np.array([borrower.copies.ctypes.data for borrower in self.borrowers])
        self._borrowed = [0] * threads

    def stake(self, thread: int, rows: Ids) -> None:
        distinct = np.empty(len(rows), np.int32)
        self._claimed[thread] = distinct[: _stake(self._marks[thread], self._claimed[thread], rows, distinct)]

    def borrow(self, thread: int) -> None:
        lost = np.empty_like(self._claimed[thread])
        self._borrowed[thread] = count = _find_lost(self._marks, thread, self._claimed[thread], lost)
        self.borrowers[thread].borrow(lost[:count])

    def merge(self, thread: int) -> None:
        """Merge the rows that this thread trained in place with the others' copies of them."""
        claimed = self._claimed[thread]
        targets, befores, starts = np.zeros((3, len(claimed) + 1), np.int64)
        found = Versions(targets, befores, starts, np.empty(len(claimed) + sum(self._borrowed), np.int64))
        stride = self.borrowers[thread].copies.strides[0]
        count = _find_versions(self._matrix.view(np.uint8), self._slots, self._copies, stride, thread, claimed, found)
        merge(found._replace(targets=targets[:count]), self._matrix)


@kernel
def _stake(marks: Mask, old: Ids, rows: Ids, distinct: Ids) -> int:
    for row in old:
        marks[row] = False
    count = 0
    for row in rows:
        distinct[count] = row
        count += not marks[row]
        marks[row] = True
    return count


@kernel
def _find_lost(marks: Mask, thread: int, claimed: Ids, lost: Ids) -> int:
    count = 0
    for row in claimed:
        winner = row % len(marks)  # each row asks a different thread first, so that all borrow as much
        while not marks[winner, row]:
            winner = winner + 1 if winner + 1 < len(marks) else 0
        lost[count] = row
        count += winner != thread
    return count


@kernel
def _find_versions(
    matrix: Bytes, slots: Ids, copies: Counts, stride: int, thread: int, claimed: Ids, found: Versions
) -> int:
    count = 0
    for row in claimed:
        if slots[thread, row] >= 0:
            continue
        first = last = found.starts[count]
        for other in range(len(slots)):
            if slots[other, row] >= 0:
                last += 1
                found.afters[last] = copies[other] + 2 * slots[other, row] * stride
        if last > first:
            found.targets[count] = found.afters[first] = simd.address(matrix, row)
            found.befores[count] = found.afters[last] + stride
            count += 1
            found.starts[count] = last + 1
    return count
