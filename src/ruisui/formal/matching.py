"""The first half of clustering: among all pairs of one shift, find the groups that make the same change.

Pairs of a group have the same character-count difference and the same distance, two of the three constraints.
"""

import numpy as np

from ruisui.arrays import Hashes, Ids
from ruisui.formal.grouping import SPREAD
from ruisui.formal.intrinsics import borrow
from ruisui.formal.lexicon import Lexicon
from ruisui.formal.subsequences import ONE, distance, lowest_bit
from ruisui.jit import inline, kernel

NO_FOCUS = -1

_BITS_PER_SEEN_KEY = 12
_BITS_PER_WANTED_KEY = 64


@kernel
def match_pairs(lexicon: Lexicon, shift: int, focus: int, keys: Hashes, pairs: Ids, scratch: Hashes) -> int:
    """Write the pairs that may be in a group, each with a key that only its group has. Return how many they are."""
    lexicon, keys, pairs, scratch = borrow((lexicon, keys, pairs, scratch))
    count = (
        _list_stem_pairs(lexicon, shift, keys, pairs, scratch)
        if lexicon.min_stem
        else _list_pairs(lexicon, shift, keys, pairs)
    )
    if shift == 0:
        count = _drop_reverses(keys, pairs, count)
    count = _sieve(keys, pairs, count, focus)
    characters, starts = lexicon.characters, lexicon.starts
    for i in range(count):
        keys[i] += SPREAD * np.uint64(distance(characters, starts, pairs[i, 0], pairs[i, 1], scratch))
    return count


@inline
def _list_pairs(lexicon: Lexicon, shift: int, keys: Hashes, pairs: Ids) -> int:
    """List the pairs of a shift, each with its hash difference as its key.

    With anagrams b and b', every a : b repeats the key of a : b', to no purpose. So a pair with one twin gets an odd
    key, which is no sign of a repeat. If an analogy needs that pair, two even keys agree as well.
    """
    hashes, twins, bucket_starts = lexicon.hashes, lexicon.twins, lexicon.bucket_starts
    count = np.uint64(0)
    for bucket in range(len(bucket_starts) - 1):
        other = (bucket + shift) % (len(bucket_starts) - 1)
        partners = range(np.uint64(bucket_starts[other]), np.uint64(bucket_starts[other + 1]))
        for a in range(bucket_starts[bucket], bucket_starts[bucket + 1]):
            origin, twin = hashes[a], twins[a]
            for b in partners:
                keys[count], pairs[count, 0], pairs[count, 1] = (hashes[b] - origin) | (twins[b] ^ twin), a, b
                count += ONE
    return np.int64(count)  # type: ignore[return-value]


@inline
def _list_stem_pairs(lexicon: Lexicon, shift: int, keys: Hashes, pairs: Ids, holders: Hashes) -> int:
    """List the pairs of a shift that share a stem. `holders` has, for each stem, a bit for each of 64 words."""
    hashes, stems, starts, bucket_starts = lexicon.hashes, lexicon.stems, lexicon.starts, lexicon.bucket_starts
    tail, count = lexicon.min_stem - 1, 0
    for bucket in range(len(bucket_starts) - 1):
        other = (bucket + shift) % (len(bucket_starts) - 1)
        for first in range(bucket_starts[other], bucket_starts[other + 1], 64):
            last = min(first + 64, bucket_starts[other + 1])
            for b in range(first, last):
                for i in range(starts[b], starts[b + 1] - tail):
                    holders[np.uint32(stems[np.uint64(i)])] |= ONE << np.uint64(b - first)
            for a in range(bucket_starts[bucket], bucket_starts[bucket + 1]):
                partners = np.uint64(0)
                for i in range(starts[a], starts[a + 1] - tail):
                    partners |= holders[np.uint32(stems[np.uint64(i)])]
                while partners:
                    b = first + lowest_bit(partners)
                    partners &= partners - ONE
                    keys[count], pairs[count, 0], pairs[count, 1] = hashes[b] - hashes[a], a, b
                    count += 1
            for i in range(starts[first], starts[last]):
                holders[np.uint32(stems[np.uint64(i)])] = 0
    return count


@inline
def _drop_reverses(keys: Hashes, pairs: Ids, count: int) -> int:
    """A shift of zero meets each pair both ways round. Only anagrams are needed so, and they always count."""
    kept = 0
    for i in range(count):
        if pairs[i, 0] != pairs[i, 1] and np.int64(keys[i]) >= 0:
            keys[kept], pairs[kept, 0], pairs[kept, 1] = keys[i] & ~ONE, pairs[i, 0], pairs[i, 1]
            kept += 1
    return kept


@inline
def _sieve(keys: Hashes, pairs: Ids, count: int, focus: int) -> int:
    """Keep the pairs whose key is repeated, or is that of a pair with the focus word, and a few others by chance."""
    seen = _bloom_filter(count, _BITS_PER_SEEN_KEY)
    repeats, repeat_count = np.empty(count, np.uint64), 0
    for i in range(count):
        key = keys[i]
        if focus == NO_FOCUS:
            slot, bits = _fingerprint(key, len(seen))
            if key & ONE:
                continue
            repeated = seen[slot] & bits == bits
            seen[slot] |= bits
        else:
            repeated = focus in (pairs[i, 0], pairs[i, 1])
        if repeated:
            repeats[repeat_count] = key
            repeat_count += 1
    wanted = _bloom_filter(repeat_count, _BITS_PER_WANTED_KEY)
    for key in repeats[:repeat_count]:
        slot, bits = _fingerprint(key, len(wanted))
        wanted[slot] |= bits
    kept = 0
    for i in range(count):
        slot, bits = _fingerprint(keys[i], len(wanted))
        if wanted[slot] & bits == bits:
            keys[kept], pairs[kept, 0], pairs[kept, 1] = keys[i] & ~ONE, pairs[i, 0], pairs[i, 1]
            kept += 1
    return kept


@inline
def _bloom_filter(keys: int, bits_per_key: int) -> Hashes:
    return np.zeros(_power_of_two(keys * bits_per_key // 64), np.uint64)


@inline
def _fingerprint(key: np.uint64, size: int) -> tuple[np.uint64, np.uint64]:
    """A word of a Bloom filter, and two bits in it."""
    bits = np.uint64(0)
    for _ in range(2):
        key >>= np.uint64(6)
        bits |= ONE << (key & np.uint64(63))
    return (key >> np.uint64(6)) & np.uint64(size - 1), bits


@inline
def _power_of_two(least: int) -> int:
    power = 1
    while power < least:
        power *= 2
    return power
