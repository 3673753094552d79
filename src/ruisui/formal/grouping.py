"""Bring equal keys together, several times faster than sorting them."""

import numpy as np

from ruisui.arrays import Hashes, Ids
from ruisui.jit import kernel

SPREAD = np.uint64(0x9E3779B97F4A7C15)


def group(keys: Hashes, least: int) -> tuple[Ids, Ids]:
    """The places of keys that occur `least` times, group by group in order of appearance, and the groups' bounds."""
    slots = np.zeros(2 << len(keys).bit_length(), np.int32)
    leaders, sizes, places, bounds = (np.zeros(len(keys) + 1, np.int32) for _ in range(4))
    groups = _group(keys, least, slots, leaders, sizes, places, bounds)
    return places[: bounds[groups]], bounds[: groups + 1]


@kernel
def _group(keys: Hashes, least: int, slots: Ids, leaders: Ids, sizes: Ids, places: Ids, bounds: Ids) -> int:
    mask = np.uint64(len(slots) - 1)
    for i in range(len(keys)):
        slot = keys[i] * SPREAD >> np.uint64(32) & mask
        while slots[slot] and keys[slots[slot] - 1] != keys[i]:
            slot = slot + np.uint64(1) & mask
        if not slots[slot]:
            slots[slot] = i + 1  # one more than the group's first place, so that zero is free
        leaders[i] = slots[slot] - 1
        sizes[leaders[i]] += 1

    groups, free = 0, slots  # where each leader's next member goes
    for i in range(len(keys)):
        leader = leaders[i]
        if sizes[leader] >= least:
            if leader == i:
                free[i], bounds[groups + 1] = bounds[groups], bounds[groups] + sizes[i]
                groups += 1
            places[free[leader]] = i
            free[leader] += 1
    return groups
