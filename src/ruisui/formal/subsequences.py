"""Kernel helpers that compare words: common subsequences, by Hyyrö's bit-parallel recurrence, and common stems."""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from ruisui.arrays import Counts, Hashes, Ids
from ruisui.formal.intrinsics import WINDOW, places_of
from ruisui.jit import inline, kernel

ONE = np.uint64(1)
ALL = ~np.uint64(0)
LANES = 64
LANE_BITS = 32


@inline
def count_bits(bits: np.uint64) -> int:
    """LLVM turns this into one instruction."""
    bits -= (bits >> ONE) & np.uint64(0x5555555555555555)
    bits = (bits & np.uint64(0x3333333333333333)) + ((bits >> np.uint64(2)) & np.uint64(0x3333333333333333))
    bits = (bits + (bits >> np.uint64(4))) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return np.int64((bits * np.uint64(0x0101010101010101)) >> np.uint64(56))  # type: ignore[return-value]


@inline
def lowest_bit(bits: np.uint64) -> int:
    return int(trailing_zeros(np.int64(bits)))


@kernel  # as `inline`, its many copies would take seconds to compile
def distance(characters: Ids, starts: Counts, a: int, b: int, carries: Hashes) -> int:
    """Insertions and deletions between two words. `carries` has a zero for each character of `b`, and is left so."""
    start, end, others = starts[a], starts[a + 1], range(np.uint64(starts[b]), np.uint64(starts[b + 1]))
    common = 0
    for window in range(start, end, WINDOW):
        inside = _lowest_bits(end - window)
        row = inside
        for j in others:
            matched = row & places_of(characters[j], characters, window)
            total = row + matched
            if end - start > WINDOW:
                i = np.int64(j) - starts[b]
                total += carries[i]
                carries[i] = total >> np.uint64(WINDOW) if window + WINDOW < end else np.uint64(0)
            row = (total | (row - matched)) & inside
        common += count_bits(row ^ inside)
    return int(end - start + len(others) - 2 * common)


@inline
def toggle_lanes(characters: Ids, starts: Counts, pairs: Ids, places: Ids) -> None:
    """Enter where each character stands in each word, as `places[side, character, lane]`. A second call removes it."""
    for lane in range(len(pairs)):
        for side in range(2):
            start = starts[pairs[lane, side]]
            for i in range(min(starts[pairs[lane, side] + 1] - start, LANE_BITS)):
                places[side, characters[start + i], lane] ^= 1 << i


@inline
def match_lanes(characters: Ids, starts: Counts, word: int, places: Ids, rows: Ids) -> None:
    """Compare a word with all lanes at once. A lane's clear bits in `rows` count its longest common subsequence."""
    for lane in range(LANES):
        rows[lane] = -1
    for i in range(starts[word], starts[word + 1]):
        character = np.uint32(characters[i])
        for lane in range(LANES):
            matched = rows[lane] & places[character, lane]
            rows[lane] = (rows[lane] + matched) | (rows[lane] - matched)


@kernel
def share_stem(stems: Ids, starts: Counts, a: int, b: int, length: int) -> bool:
    """Whether two words have a run of `length` characters in common."""
    if length == 0:
        return True
    end, shared = starts[a + 1] - length + 1, np.uint64(0)
    for window in range(starts[a], end, WINDOW):
        for j in range(starts[b], starts[b + 1] - length + 1):
            shared |= places_of(stems[np.uint64(j)], stems, window) & _lowest_bits(end - window)
    return bool(shared)


@inline
def _lowest_bits(count: int) -> np.uint64:
    return (ONE << np.uint64(min(count, WINDOW))) - ONE
