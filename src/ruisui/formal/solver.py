"""Solving a : b :: c : x from the strings alone.

Cut the four strings into as many pieces each, some empty, so that every piece of `a` equals that of `b` while `x`
takes `c`'s, or equals that of `c` while `x` takes `b`'s:

    M a nn ·  :  M ä nn er  ::  L a nd ·  :  L ä nd er

The two kinds of piece alternate. Fewer pieces make a better solution.
"""

import unicodedata
from collections import Counter
from collections.abc import Iterator
from itertools import islice, permutations, zip_longest
from typing import TypeAlias

from rapidfuzz.distance import Indel

from ruisui.errors import InputError
from ruisui.formal.analogy import check, normalised
from ruisui.limits import MAX_EQUATION_LENGTH

_MOST_PIECES = 16
_SPARE_PIECES = 3  # past the fewest that make any cut

# The search is cut off here, for each number of pieces. Only long, repetitive strings get so far.
_MAX_CUTS = 300
_MAX_STEPS = 5000
_LONGEST_TO_PERMUTE = 7

Reach: TypeAlias = list[list[int]]
"""For a piece that begins at `i` in `a` and at `j` in the string that it equals, `reach[i][j]` is the furthest start
in the string that `x` copies from which the cut can be finished, or -1."""


def solve(a: str, b: str, c: str, k: int = 10) -> list[str]:
    """Up to `k` strings x such that a : b :: c : x, best first. An empty list means that there is no solution."""
    if k < 1:
        raise InputError(f"k is {k}, but it is the number of solutions to give. Ask for 1 or more.")
    a, b, c = (normalised(string, MAX_EQUATION_LENGTH) for string in (a, b, c))
    characters = Counter(b + c)
    characters.subtract(a)
    if min(characters.values(), default=0) < 0:
        return []

    pieces_of: dict[str, int] = {}
    for pieces, cuts in _cuts_by_pieces(a, b, c):
        for x in _solutions_among(cuts, a, b, c):
            pieces_of.setdefault(x, pieces)
        # Two pieces more than the best is only ever a coincidence.
        if len(pieces_of) >= k or pieces > min(pieces_of.values(), default=pieces):
            break
    if not pieces_of and characters.total() <= _LONGEST_TO_PERMUTE:
        orders = map("".join, permutations(characters.elements()))
        pieces_of = dict.fromkeys(_solutions_among(orders, a, b, c), _MOST_PIECES)
    if len(pieces_of) < 2:
        return list(pieces_of)
    return sorted(pieces_of, key=lambda x: (pieces_of[x], _misalignment(a, b, c, x), x))[:k]


def _solutions_among(strings: Iterator[str], a: str, b: str, c: str) -> Iterator[str]:
    along, across = Indel.distance(a, b), Indel.distance(a, c)
    composed = {unicodedata.normalize("NFC", string) for string in strings}
    return (
        x for x in composed if Indel.distance(b, x) == across and Indel.distance(c, x) == along and check(a, b, c, x)
    )


def _misalignment(a: str, b: str, c: str, x: str) -> tuple[int, int]:
    """Laid side by side, from the start or from the end, `b` and `x` should differ only as `a` and `c` do."""
    counts = []
    for step in (1, -1):
        known = set(zip_longest(a[::step], c[::step]))
        counts.append(sum(p != q and (p, q) not in known for p, q in zip_longest(b[::step], x[::step])))
    return min(counts), sum(counts)


def _cuts_by_pieces(a: str, b: str, c: str) -> Iterator[tuple[int, Iterator[str]]]:
    """From the fewest pieces up, the strings that the cuts give."""
    sides = (b, c)
    ends = [[[-1] * (len(side) + 1) for _ in range(len(a) + 1)] for side in sides]
    ends[0][-1][-1], ends[1][-1][-1] = len(c), len(b)
    reaches = [[_widen(a, side, end) for side, end in zip(sides, ends, strict=True)]]
    most = _MOST_PIECES
    while len(reaches) <= most:
        if any(reach[0][0] >= 0 for reach in reaches[-1]):
            most = min(most, len(reaches) + _SPARE_PIECES)
            yield len(reaches), islice(_cuts(a, sides, reaches), _MAX_CUTS)
        reaches.append([_widen(a, sides[s], _hand_over(reaches[-1][1 - s], len(sides[s]))) for s in (0, 1)])


def _widen(a: str, equal: str, reach: Reach) -> Reach:
    """Let the piece begin earlier, as far back as the two strings agree."""
    for i in reversed(range(len(a))):
        row, below, j = reach[i], reach[i + 1], equal.find(a[i])
        while j >= 0:
            row[j] = max(row[j], below[j + 1])
            j = equal.find(a[i], j + 1)
    return reach


def _hand_over(following: Reach, length: int) -> Reach:
    """The reach of a piece that is empty in `a`, from that of the next piece, in which the strings swap roles."""
    reach = []
    for furthest in following:
        row: list[int] = []
        for k in reversed(range(len(furthest))):
            if furthest[k] >= len(row):
                row += [k] * (furthest[k] + 1 - len(row))
        reach.append(row + [-1] * (length + 1 - len(row)))
    return reach


def _cuts(a: str, sides: tuple[str, str], reaches: list[list[Reach]]) -> Iterator[str]:
    """The strings that the cuts into `len(reaches)` pieces give. The tables rule out every dead end."""
    seen: set[tuple[int, int, int, int, int, str]] = set()

    def finish(pieces: int, side: int, i: int, j: int, k: int, prefix: str) -> Iterator[str]:
        equal, copied = sides[side], sides[1 - side]
        if pieces == 1:
            yield prefix + copied[k:]
            return
        longest = 0
        while i + longest < len(a) and a[i + longest] == equal[j + longest : j + longest + 1]:
            longest += 1
        for length in range(longest, -1, -1):
            following = reaches[pieces - 2][1 - side][i + length]
            for end in [end for end in range(k, len(copied) + 1) if following[end] >= j + length]:
                if len(seen) == _MAX_STEPS:
                    return
                state = (pieces - 1, 1 - side, i + length, end, j + length, prefix + copied[k:end])
                if state not in seen:
                    seen.add(state)
                    yield from finish(*state)

    for side in (0, 1):
        if reaches[-1][side][0][0] >= 0:
            yield from finish(len(reaches), side, 0, 0, 0, "")
