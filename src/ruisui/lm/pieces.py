"""A table of the pieces of text between spaces. It never changes, so any number of threads can read it.

Pieces are known by a 64-bit hash alone, which makes a look-up one read. It is one-to-one up to eight bytes.
"""

from collections.abc import Sequence

import numpy as np

from ruisui.arrays import Bytes, Counts, Hashes, Ids
from ruisui.jit import inline, kernel, u64
from ruisui.jit.prefetch import prefetch
from ruisui.lm.vocabulary import END, MISSING, SKIPPED, UNSURE

_NEWLINE = ord("\n")
_AHEAD = 16  # pieces
_HIGH_BITS = np.uint64(0x8080808080808080)
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


class PieceTable:
    def __init__(self, pieces: Sequence[str], ids: Ids, last_gap: str = " ") -> None:
        """Every character up to `last_gap` separates pieces, so none of these may have one, or be empty."""
        self._last_gap = ord(last_gap)
        _, _, hashes, _ = _split(last_gap.join(pieces).encode(), self._last_gap)
        self._slots = np.zeros((2 << len(ids).bit_length(), 2), np.uint64)  # a hash and an id
        _fill(hashes, ids, self._slots)

    def look_up(self, text: bytes, trust_ascii: bool) -> tuple[Ids, str]:
        """The id of each piece that is not `SKIPPED`, with `END` for each newline.

        Any other piece is `UNSURE`, and has a line in the string. With `trust_ascii`, one in ASCII is `MISSING`.
        """
        ids, unsure = _look_up(*_split(text, self._last_gap), trust_ascii, self._slots)
        return ids, unsure.tobytes().decode()


def _split(data: bytes, last_gap: int) -> tuple[Bytes, Counts, Hashes, Hashes]:
    padded = data + bytes(8)
    text = np.frombuffer(padded, np.uint8)[: len(data) + 1]
    eights: Hashes = np.ndarray(len(text), "<u8", padded, strides=1)  # the eight bytes from each place on
    gaps = np.flatnonzero(text <= last_gap)
    return text, gaps, *_hash(eights, gaps)


@kernel
def _hash(eights: Hashes, gaps: Counts) -> tuple[Hashes, Hashes]:
    """For the piece before each gap: its hash, which is 0 if it is empty, and a number that is 0 if it is ASCII."""
    hashes, high_bits = np.empty(len(gaps), np.uint64), np.empty(len(gaps), np.uint64)
    start = 0
    for piece, stop in enumerate(gaps):
        hashed = bits = u64(0)
        while start < stop:
            chunk = eights[u64(start)] << u64(8 * max(start + 8 - stop, 0))
            bits |= chunk
            hashed = (hashed ^ chunk) * _MULTIPLIER
            hashed = (hashed ^ hashed >> u64(32)) * _MULTIPLIER
            hashed ^= hashed >> u64(32)
            start += 8
        hashes[piece], high_bits[piece], start = hashed, bits & _HIGH_BITS, stop + 1
    return hashes, high_bits


@inline
def _place(slots: Hashes, hashed: np.uint64) -> np.uint64:
    """The slot that has this hash, or the empty one where it belongs."""
    mask = u64(len(slots) - 1)
    place = hashed & mask
    while slots[place, 0] != hashed and slots[place, 0]:
        place = (place + u64(1)) & mask
    return place


@kernel
def _fill(hashes: Hashes, ids: Ids, slots: Hashes) -> None:
    for piece in range(len(ids)):
        place = _place(slots, hashes[piece])
        slots[place, 0], slots[place, 1] = hashes[piece], ids[piece]


@kernel
def _look_up(
    text: Bytes, gaps: Counts, hashes: Hashes, high_bits: Hashes, trust_ascii: bool, slots: Hashes
) -> tuple[Ids, Bytes]:
    ids, unsure = np.empty(2 * len(gaps), np.int32), np.empty(len(text), np.uint8)
    count = copied = start = 0
    for piece, stop in enumerate(gaps):
        prefetch(slots, 2 * (np.int64(hashes[u64(min(piece + _AHEAD, len(gaps) - 1))]) & (len(slots) - 1)))
        if start < stop:
            place = _place(slots, hashes[piece])
            found = np.int64(slots[place, 1]) if slots[place, 0] else MISSING
            if found == MISSING and (high_bits[piece] or not trust_ascii):
                found = UNSURE
                for at in range(start, stop):
                    unsure[u64(copied + at - start)] = text[u64(at)]
                copied += stop - start + 1
                unsure[copied - 1] = _NEWLINE
            ids[u64(count)] = found
            count += found != SKIPPED
        ids[u64(count)] = END
        count += text[u64(stop)] == _NEWLINE
        start = stop + 1
    return ids[:count], unsure[:copied]
