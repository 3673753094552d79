"""The second half of clustering: within a group of pairs, link those that form an analogy, and cover the links.

The last constraint, d(A, C) = d(B, D), is not transitive. So a group is a graph, and a cluster is a clique of it.
Listing every maximal clique takes exponential time; a greedy cover holds each link and takes polynomial time.
A set of pairs is a row of bits.
"""

from typing import NamedTuple

import numpy as np

from ruisui.arrays import Counts, Hashes, Ids, Mask
from ruisui.formal.intrinsics import borrow
from ruisui.formal.lexicon import Lexicon
from ruisui.formal.matching import NO_FOCUS
from ruisui.formal.subsequences import (
    ALL,
    LANE_BITS,
    LANES,
    ONE,
    count_bits,
    distance,
    lowest_bit,
    match_lanes,
    toggle_lanes,
)
from ruisui.jit import inline, kernel

_FEWEST_FOR_LANES = 6
_NONE = -1


class Cover(NamedTuple):
    """Which cliques to write."""

    min_size: int
    focus: int
    disjoint: bool
    """Use each pair once, and so cover the main patterns only."""
    stop: Mask
    """Set from another thread to end the work early."""


@kernel
def cover_groups(lexicon: Lexicon, pairs: Ids, bounds: Ids, cover: Cover, scratch: Hashes, places: Ids) -> Ids:
    """Return rows of (first word, second word, whether the pair ends its cluster). A group of two passes unchecked."""
    lexicon, pairs, cover, scratch, places = borrow((lexicon, pairs, cover, scratch, places))
    written, length = np.zeros((len(pairs), 3), np.int32), 0
    clique = np.zeros(len(pairs), np.int64)
    for g in range(len(bounds) - 1):
        group = pairs[bounds[g] : bounds[g + 1]]
        if len(group) == 2:
            if _has_focus(group, 0, cover) or _has_focus(group, 1, cover):
                clique[0], clique[1] = 0, 1
                written, length = _write(group, clique[:2], written, length)
            continue

        # A first pass links the pairs with a few, only to put them in order.
        for is_first_pass in (True, False):
            if not is_first_pass or len(group) >= _FEWEST_FOR_LANES:
                links = _link(lexicon, group, LANES if is_first_pass else len(group), cover, scratch, places)
                group = _most_linked_first(group, links) if is_first_pass else group
        uncovered = links.copy()
        reverses = _find_reverses(group, lexicon.hashes[group[0, 0]] == lexicon.hashes[group[0, 1]])
        sets = np.zeros((3, links.shape[1]), np.uint64)
        unused = sets[2]
        unused[:] = ALL
        for seed in range(len(group)):
            while _has_focus(group, seed, cover) and _has(unused, seed) and not cover.stop[0]:
                members = clique[: _grow(links, uncovered, seed, max(3, cover.min_size), clique, sets)]
                if len(members) == 1:
                    break
                if len(members) >= cover.min_size:
                    written, length = _write(group, members, written, length)
                _mark(uncovered, members, cover.disjoint, sets)
                if len(reverses):
                    for i in range(len(members)):
                        members[i] = reverses[members[i]]
                    _mark(uncovered, members, cover.disjoint, sets)
    return written[:length]


@inline
def _link(lexicon: Lexicon, group: Ids, columns: int, cover: Cover, scratch: Hashes, places: Ids) -> Hashes:
    """For each pair, those among the first `columns` pairs with which it forms an analogy."""
    characters, starts = lexicon.characters, lexicon.starts
    columns = min(columns, len(group))
    links = np.zeros((len(group), (columns + LANES - 1) // LANES), np.uint64)
    rows = np.zeros((2, LANES), np.int32)
    growth = _length(starts, group[0, 1]) - _length(starts, group[0, 0])
    for tile in range(links.shape[1]):
        lanes = group[tile * LANES : min((tile + 1) * LANES, columns)]
        in_lanes = np.uint64(0)  # the others are compared one by one
        if len(lanes) >= _FEWEST_FOR_LANES:
            for lane in range(len(lanes)):
                fits = max(_length(starts, lanes[lane, 0]), _length(starts, lanes[lane, 1])) <= LANE_BITS
                in_lanes |= np.uint64(fits) << np.uint64(lane)
        toggle_lanes(characters, starts, lanes[: LANES if in_lanes else 0], places)
        for i in range(len(group)):
            a, b = group[i, 0], group[i, 1]
            linked = np.uint64(0)
            if in_lanes:
                match_lanes(characters, starts, a, places[0], rows[0])
                match_lanes(characters, starts, b, places[1], rows[1])
                for lane in range(LANES):
                    gained = count_bits(np.uint64(rows[0, lane])) - count_bits(np.uint64(rows[1, lane]))
                    linked |= np.uint64(gained == growth) << np.uint64(lane)
                linked &= in_lanes
            rest = ~in_lanes & (ALL >> np.uint64(LANES - len(lanes)))
            while rest and not cover.stop[0]:
                lane = lowest_bit(rest)
                rest &= rest - ONE
                c, d = lanes[lane, 0], lanes[lane, 1]
                if a != c and distance(characters, starts, a, c, scratch) == distance(
                    characters, starts, b, d, scratch
                ):
                    linked |= ONE << np.uint64(lane)
            if i // LANES == tile:
                linked &= ~(ONE << np.uint64(i % LANES))
            links[i, tile] = linked
        toggle_lanes(characters, starts, lanes[: LANES if in_lanes else 0], places)
        if cover.stop[0]:
            break
    return links


@inline
def _most_linked_first(group: Ids, links: Hashes) -> Ids:
    """Typical pairs go first, so that the first clique is the group's main pattern."""
    ordered, count = np.zeros((len(group), 2), np.int32), 0
    for degree in range(min(len(group), LANES), -1, -1):
        for i in range(len(group)):
            if count_bits(links[i, 0]) == degree:
                ordered[count, 0], ordered[count, 1] = group[i, 0], group[i, 1]
                count += 1
    return ordered


@inline
def _find_reverses(group: Ids, anagrams: bool) -> Counts:
    """A group of anagrams holds each pair both ways round, and a cluster is not to be written again reversed."""
    reverses = np.zeros(len(group) if anagrams else 0, np.int64)
    for i in range(len(reverses)):
        while group[reverses[i], 0] != group[i, 1] or group[reverses[i], 1] != group[i, 0]:
            reverses[i] += 1
    return reverses


@inline
def _grow(links: Hashes, uncovered: Hashes, seed: int, least: int, clique: Counts, sets: Hashes) -> int:
    """Grow a clique from an uncovered link of the seed, by pairs that cover more links, or up to `least` by any."""
    candidates, useful, unused = sets[0], sets[1], sets[2]
    for w in range(len(candidates)):
        candidates[w], useful[w] = unused[w], 0
    member, count = seed, 0
    while member != _NONE:
        clique[count] = member
        count += 1
        for w in range(len(candidates)):
            candidates[w] &= links[member, w]
            useful[w] |= uncovered[member, w]
        member = _first_in_both(candidates, uncovered[seed])
        if member == _NONE and count > 1:
            member = _first_in_both(candidates, useful)
            if member == _NONE and count < least:
                member = _first_in_both(candidates, candidates)
    return count


@inline
def _mark(uncovered: Hashes, members: Counts, disjoint: bool, sets: Hashes) -> None:
    others, unused = sets[0], sets[2]
    others[:] = ALL
    for member in members:
        others[member // 64] &= ~(ONE << np.uint64(member % 64))
    for member in members:
        for w in range(len(others)):
            uncovered[member, w] &= others[w]
    if disjoint:
        for w in range(len(others)):
            unused[w] &= others[w]


@inline
def _write(group: Ids, members: Counts, written: Ids, length: int) -> tuple[Ids, int]:
    if length + len(members) > len(written):
        full, written = written, np.zeros((2 * (length + len(members)), 3), np.int32)
        for i in range(length):
            for column in range(3):
                written[i, column] = full[i, column]
    for member in members:
        written[length, 0], written[length, 1] = group[member, 0], group[member, 1]
        length += 1
    written[length - 1, 2] = 1
    return written, length


@inline
def _first_in_both(first: Hashes, second: Hashes) -> int:
    for w in range(len(first)):
        if first[w] & second[w]:
            return 64 * w + lowest_bit(first[w] & second[w])
    return _NONE


@inline
def _has(members: Hashes, member: int) -> bool:
    return bool(members[member // 64] >> np.uint64(member % 64) & ONE)


@inline
def _has_focus(group: Ids, pair: int, cover: Cover) -> bool:
    return bool(cover.focus == NO_FOCUS or cover.focus == group[pair, 0] or cover.focus == group[pair, 1])


@inline
def _length(starts: Counts, word: int) -> int:
    return int(starts[word + 1] - starts[word])
