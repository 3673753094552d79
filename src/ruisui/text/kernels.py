"""The loops that touch every token. Id 0 stands for the end of a line."""

import numpy as np

from ruisui.arrays import Bytes, Counts, Hashes, Ids
from ruisui.jit import inline, kernel, u64

STRIDE = 8  # bytes that are read at once

_EACH_BYTE = u64(0x0101010101010101)


@kernel
def intern(
    text: Bytes, last_gap: int, line_end: int, slots: Hashes, spellings: Bytes, starts: Counts, size: int, ids: Ids
) -> tuple[int, int]:
    """Split `text` at bytes up to `last_gap`, and look each string up in an open-addressed table, adding new ones.

    A slot holds 32 bits of hash above an id. The text must end in `STRIDE` gaps, and the arrays must have room for all
    of it. Returns the number of ids written, and the table's new size.
    """
    one, half, stride = u64(1), u64(32), u64(STRIDE)
    mask = u64(len(slots) - 1)
    written = position = u64(0)
    while position <= u64(len(text) - STRIDE):
        # Most strings end within a stride, and so take no branch that depends on their length.
        first, hashed = position, u64(0)
        while True:
            tail = _stride_at(text, position)
            gaps = (tail - _EACH_BYTE * u64(last_gap + 1)) & ~tail & _EACH_BYTE << u64(7)
            before_gap = ((gaps & -gaps) >> u64(7)) - one
            tail &= before_gap
            hashed = (hashed ^ hashed >> half ^ tail) * u64(0x9E3779B97F4A7C15)
            if gaps:
                break
            position += stride
        whole = position - first
        position += (before_gap & _EACH_BYTE) * _EACH_BYTE >> u64(56)
        length = position - first
        if length:
            hashed >>= half
            place = hashed & mask
            while True:
                slot = slots[place]
                found = slot & u64(0xFFFFFFFF)
                if not slot:
                    start = u64(starts[size])
                    for i in range(length):
                        spellings[start + u64(i)] = text[first + u64(i)]
                    spellings[start + length] = 0
                    found = u64(size)
                    slots[place] = hashed << half | found
                    size += 1
                    starts[size] = start + length + one
                    break
                if slot >> half == hashed:
                    start, same = u64(starts[found]), u64(0)
                    while same < whole and _stride_at(spellings, start + same) == _stride_at(text, first + same):
                        same += stride
                    if (
                        same == whole
                        and _stride_at(spellings, start + same) & (before_gap << stride | u64(255)) == tail
                    ):
                        break
                place = (place + one) & mask
            ids[written] = found
            written += one
        if text[position] == line_end:
            ids[written] = 0
            written += one
        position += one
    return np.int64(written), size  # type: ignore[return-value]


@inline
def _stride_at(data: Bytes, start: np.uint64) -> np.uint64:
    """LLVM turns this into one load."""
    value = u64(0)
    for i in range(STRIDE):
        value |= u64(data[start + u64(i)]) << u64(8 * i)
    return value


@kernel
def substitute(ids: Ids, starts: Ids, replacements: Ids, previous: int, out: Ids) -> tuple[int, int]:
    """Replace each id by its run of `replacements`, which may be empty, and leave out lines that become blank.

    `previous` is the last id that was written before. Stops when `out` is full; returns the ids used and written.
    """
    line_end = replacements[0]
    written = 0
    for used in range(len(ids)):
        old = u64(ids[used])
        start, stop = starts[old], starts[old + u64(1)]
        if written + stop - start > len(out):
            return used, written
        for i in range(start, stop):
            new = replacements[u64(i)]
            out[u64(written)] = new
            written += (new != line_end) | (previous != line_end)
            previous = new
    return len(ids), written
