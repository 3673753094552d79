"""Every allowed way to cut words into a stem and affixes. Stems and affixes are compared by 64-bit hash."""

from collections.abc import Sequence
from functools import partial
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from ruisui.arrays import Counts, Hashes, Ids
from ruisui.formal.changes import LONGEST_AFFIX, LONGEST_INFIX, LONGEST_WORD, SHORTEST_STEM, Affixes, worth
from ruisui.formal.grouping import SPREAD, group
from ruisui.formal.letters import lay_out, starts_of
from ruisui.jit import inline, kernel, u64
from ruisui.threads import map_in_order

# Each shape is the infix's place, or 0 for none, and the lengths of the prefix, the infix and the suffix.
# An affix that comes alone may be longer.
_SHAPES = np.array(
    [(0, p, 0, s) for p, s in product(range(LONGEST_AFFIX + 1), repeat=2) if min(p, s) == 0 or max(p, s) <= 3]
    + list(product(range(1, LONGEST_WORD), [0], range(LONGEST_INFIX + 1), range(4)))
)
_TOP_BITS = u64(0x8000_8000_8000_8000)
_APART = u64(pow(int(SPREAD), LONGEST_WORD, 2**64))  # moves a hash past any other in the same word


class Spelling(NamedTuple):
    """The words end to end, with running totals from which the worth, digits and hash of any stretch follow."""

    letters: Ids
    """With one to spare at the end, where a rim that is not there may be read."""
    starts: Counts
    worths: Counts
    digits: Counts
    sums: Hashes
    """Of each letter's number times a power of `SPREAD`, which `inverses` takes out again."""
    inverses: Hashes


class Cuts(NamedTuple):
    """The cuts of one stem stand together, in the order of their words."""

    word: Ids
    shape: Ids
    affixes: Hashes
    rims: Hashes
    """The affixes' four letters that touch the stem, in 16 bits each. Zero is none."""


def spell(words: Sequence[str]) -> Spelling:
    alphabet, letters, starts = lay_out([word if len(word) <= LONGEST_WORD else "" for word in words])
    traits = np.array([(worth(letter), letter.isdigit()) for letter in alphabet], np.int64).reshape(-1, 2)
    numbers = np.random.default_rng(0).integers(2**64, size=len(alphabet), dtype=np.uint64)
    powers, inverses = (np.full(len(letters) + 1, pow(int(SPREAD), n, 2**64), np.uint64).cumprod() for n in (1, -1))
    sums = np.pad(np.cumsum(numbers[letters] * powers[:-1]), (1, 0))
    worths, digits = starts_of(traits[letters, 0]), starts_of(traits[letters, 1])
    return Spelling(np.pad(letters, (0, 1)), starts, worths, digits, sums, inverses)


def shared_cuts(spelling: Spelling, threads: int) -> tuple[Cuts, Ids]:
    """The cuts whose stem recurs, and how many each stem has."""
    # Stems that are broken at different places cannot match, so each place is a smaller job of its own.
    longest = int(np.diff(spelling.starts).max(initial=0))
    parts = [_shared_at(spelling, longest)]  # there are none, but it compiles in the thread that Ctrl-C reaches
    parts += map_in_order(partial(_shared_at, spelling), range(longest), threads, ahead=longest)
    cuts, sizes = zip(*parts, strict=True)
    return Cuts(*map(np.concatenate, zip(*cuts, strict=True))), np.concatenate(sizes)


def affixes_of(word: str, shape: int) -> Affixes:
    place, prefix, infix, suffix = _SHAPES[shape].tolist()
    return Affixes(word[:prefix], word[place : place + infix], word[len(word) - suffix :])


def _shared_at(spelling: Spelling, place: int) -> tuple[Cuts, Ids]:
    rows, shapes = np.flatnonzero(np.diff(spelling.starts) > place), np.flatnonzero(_SHAPES[:, 0] == place)
    *columns, stems = (np.empty(len(rows) * len(shapes), kind) for kind in ("i4", "i4", "u8", "u8", "u8"))
    cuts = Cuts(*columns)
    places, bounds = group(stems[: _cut(spelling, rows, shapes, cuts, stems)], 2)
    # Most stems are only part of a longer one, which all of their words have too.
    rims, sizes = cuts.rims.take(places), np.diff(bounds)
    varies = np.bitwise_or.reduceat(rims ^ rims[bounds[:-1]].repeat(sizes), bounds[:-1])
    is_whole = is_tight(rims[bounds[:-1]], varies)
    places = places.compress(is_whole.repeat(sizes))
    return Cuts._make(column.take(places) for column in cuts), sizes[is_whole]


@inline
def is_tight(rims: Any, differences: Any) -> Any:
    """Whether no letter of a rim is the same in other cuts, so that their stem could not be longer."""
    return _present(rims) & ~_present(differences) == 0


@inline
def _present(rims: Any) -> Any:
    """The top bit of each quarter that is not zero."""
    return ((rims & ~_TOP_BITS) + ~_TOP_BITS | rims) & _TOP_BITS


@kernel
def _cut(spelling: Spelling, rows: Counts, shapes: Counts, cuts: Cuts, stems: Hashes) -> int:
    """Cut each word to each shape that leaves it a stem. Return the number of cuts."""
    word, shape, affixes, rims = cuts
    letters, starts, worths, digits, sums, inverses = spelling
    count = 0
    for row in rows:
        for n in shapes:
            # A word is: prefix [a, b), stem [b, c), infix [c, d), more stem [d, e), suffix [e, f).
            a, f = u64(starts[row]), u64(starts[row + 1])
            b, e = a + u64(_SHAPES[n, 1]), f - u64(_SHAPES[n, 3])
            c = b + u64(_SHAPES[n, 0])
            d = c + u64(_SHAPES[n, 2])
            if np.int64(d) >= np.int64(e) or worths[c] - worths[b] + worths[e] - worths[d] < SHORTEST_STEM:
                continue
            if digits[f] - digits[a] > digits[c] - digits[b] + digits[e] - digits[d]:
                continue  # a change of digits counts things; it does not inflect them
            word[count], shape[count] = row, n
            stems[count] = (sums[c] - sums[b]) * inverses[b] * _APART + (sums[e] - sums[d]) * inverses[d]
            digest = (sums[b] - sums[a]) * inverses[a] + u64(b < c)
            digest = digest * _APART + (sums[d] - sums[c]) * inverses[c]
            affixes[count] = digest * _APART + (sums[f] - sums[e]) * inverses[e]
            before, after = (letters[np.int64(b) - 1] + 1) * (a < b), (letters[e] + 1) * (e < f)
            # Two empty infixes are alike: that stem is found whole.
            opening, closing = (letters[c] + 2) * (c < d) + (b < c), (letters[np.int64(d) - 1] + 1) * (c < d)
            rims[count] = before ^ opening << 16 ^ closing << 32 ^ after << 48
            count += 1
    return count
