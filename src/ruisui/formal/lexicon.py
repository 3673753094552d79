"""A word list as the arrays that the clustering kernels read."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ruisui.arrays import Counts, Hashes, Ids, Mask
from ruisui.formal.intrinsics import WINDOW
from ruisui.formal.letters import lay_out, starts_of

_WORDS_PER_BUCKET = 8
_WORDS_PER_BUCKET_WITH_STEMS = 48  # few of their pairs are listed, so the work space stays as small
_SLOTS_PER_WORD = 16


class Lexicon(NamedTuple):
    """Each character has a random number and each word their sum, so equal changes have equal differences.

    A second such sum, modulo the number of buckets, sorts the words into buckets. Two pairs that make the same
    change then span the same number of buckets: the pairs' *shift*.
    """

    ranks: Ids
    """Each word's place in the list that was given."""
    characters: Ids
    """All the words, end to end, each character as its place in the alphabet. Padding follows, for `places_of`."""
    starts: Counts
    stems: Ids
    """For each character, a number for the run of `min_stem` characters that it begins in its word, if any."""
    hashes: Hashes
    """All even, which leaves a bit of each difference free."""
    twins: Hashes
    """One for an anagram of an earlier word, else zero."""
    buckets: Ids
    bucket_starts: Counts
    containing: Hashes
    """For each character, modulo 64, a row of bits: the words that have it."""
    occupied: Mask
    """Whether half of some word's hash ends in these bits."""
    alphabet_size: int
    min_stem: int


def build_lexicon(words: Sequence[str], min_stem: int) -> Lexicon:
    """Index distinct words, none of them empty."""
    random = np.random.default_rng(0)
    alphabet, characters, starts = lay_out(words)
    lengths, alphabet_size = np.diff(starts), len(alphabet)
    numbers = 2 * random.integers(0, 2**63, alphabet_size, np.uint64)[characters]

    bucket_count = _prime_from(len(words) // (_WORDS_PER_BUCKET_WITH_STEMS if min_stem else _WORDS_PER_BUCKET))
    buckets = np.add.reduceat(random.integers(0, bucket_count, alphabet_size)[characters], starts[:-1]) % bucket_count
    ranks = np.argsort(buckets, kind="stable")
    hashes = np.add.reduceat(numbers, starts[:-1])[ranks]
    sorted_starts = starts_of(lengths[ranks])
    characters = characters[np.arange(len(characters)) + np.repeat(starts[ranks] - sorted_starts[:-1], lengths[ranks])]

    twins = np.ones(len(words), np.uint64)
    twins[np.unique(hashes, return_index=True)[1]] = 0
    occupied = np.zeros(1 << (_SLOTS_PER_WORD * len(words)).bit_length(), np.bool_)
    occupied[(hashes >> 1) & (len(occupied) - 1)] = True
    containing = np.zeros((64, -(-len(words) // 64) * 64), np.bool_)
    containing[characters % 64, np.repeat(np.arange(len(words)), lengths[ranks])] = True
    return Lexicon(
        ranks=ranks.astype(np.int32),
        characters=np.pad(characters, (0, WINDOW)),
        starts=sorted_starts,
        stems=np.pad(_number_stems(characters, sorted_starts, alphabet_size, min_stem), (0, WINDOW)),
        hashes=hashes,
        twins=twins,
        buckets=buckets[ranks].astype(np.int32),
        bucket_starts=starts_of(np.bincount(buckets, minlength=bucket_count)),
        containing=np.packbits(containing, axis=1, bitorder="little").view(np.uint64),
        occupied=occupied,
        alphabet_size=alphabet_size,
        min_stem=min_stem,
    )


def _number_stems(characters: Ids, starts: Counts, alphabet_size: int, min_stem: int) -> Ids:
    """Give equal runs equal numbers, extending them by a character at a time."""
    stems = np.zeros(len(characters), np.int32)
    places = np.flatnonzero(np.arange(len(characters)) + min_stem <= np.repeat(starts[1:], np.diff(starts)))
    for offset in range(min_stem if len(places) else 0):
        longer = stems[places].astype(np.int64) * alphabet_size + characters[places + offset]
        stems[places] = np.unique(longer, return_inverse=True)[1]
    return stems


def _prime_from(least: int) -> int:
    """An odd prime: it spreads the sums evenly, and only a shift of zero is its own reverse."""
    number = max(least, 3) | 1
    while any(number % divisor == 0 for divisor in range(3, int(number**0.5) + 1, 2)):
        number += 2
    return number
