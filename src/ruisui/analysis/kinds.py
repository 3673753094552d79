"""Tell apart two forms of one word, two spellings of it, and two words. No language's affixes are known here."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from os.path import commonprefix
from typing import NamedTuple

import numpy as np
import regex
from rapidfuzz.distance import OSA, Indel

from ruisui.arrays import Floats, Ids, Mask
from ruisui.formal.changes import SHORTEST_STEM, stem_worth
from ruisui.formal.patterns import find_patterns
from ruisui.refinement.links import pair_keys
from ruisui.text.spelling import fold, lower
from ruisui.vectors.units import normalise

_LEAST_PAIRS = 3  # of neighbours, that make a change of form a pattern
_LEAST_SHARE = 0.1  # of all the pairs with that change, that must be neighbours
_PREFIX_SWAP_SHARE = 0.05  # of the largest pattern. Bantu plurals swap prefixes, but so do import and export
_PAIRS_FOR_A_DIRECTION = 20
_ALONG_A_DIRECTION = 0.3  # the cosine at which tell : told does the job of …ed
_BEYOND_CHANCE = 3.5  # standard deviations of a random cosine, which is the higher bar in few dimensions
_LEAST_LIKENESS = 0.5  # the share of letters that irregular forms have in common
_MOST_FUNCTION_WORDS = 100
_FUNCTION_SHARE = 0.005  # of a smaller vocabulary
_ID_SHARE = 0.9  # of keys with digits, above which they are item ids, whose forms mean nothing
_LONGEST_ENDING = 3
_SHORTEST_SLIP = 5  # letters. A shorter word is one edit from many others

_JOINERS = regex.compile(r"(?<=\w)[-\s._'・]+(?=\p{L})|(?<=\p{L})[-\s._'・]+(?=\w)|(?<=\p{Katakana}{3})ー$")
_TO_HIRAGANA = {code: code - 0x60 for code in range(ord("ァ"), ord("ヶ") + 1)}
_ACCENTS = regex.compile(r"(?<=\p{Latin})\p{M}+")
_NUMBER = regex.compile(r"\d+")
_HAN = regex.compile(r"\p{Han}")
_MEANINGFUL = regex.compile(r"\p{Han}|\d+")  # change one of these, and it is another word


class Resemblance(NamedTuple):
    """For each pair, at most one holds."""

    is_word: Mask
    """Two words in their own right."""
    is_inflection: Mask
    is_spelling: Mask
    is_slip: Mask
    """One edit apart, in a way that no other pairs are: a typing slip (wirless), or an accident (baron : byron)."""


def resemblance(words: Sequence[str], units: Floats, pairs: Ids) -> Resemblance:
    """Judge pairs of neighbours by their forms. `words` come most frequent first."""
    numbers = np.array([" ".join(_NUMBER.findall(word)) for word in words], object)
    if np.mean(numbers != "") > _ID_SHARE:
        return Resemblance(np.ones(len(pairs), bool), *np.zeros((3, len(pairs)), bool))

    plain = list(map(_plain, words))
    cores = np.array([" ".join(_MEANINGFUL.findall(word)) for word in plain], object)
    may_vary = cores[pairs[:, 0]] == cores[pairs[:, 1]]
    forms = [(plain[first], plain[second]) for first, second in pairs.tolist()]
    is_same = _mask(first == second for first, second in forms)
    is_edit = may_vary & ~is_same & _mask(_is_inner_edit(*pair) for pair in forms)

    may_be_regular = may_vary & ~is_same & ~is_edit
    is_regular, directions = _patterns(words, units, pairs, may_be_regular)
    is_regular |= may_be_regular & _mask(_share_a_stem(*pair) for pair in forms)
    is_irregular = is_edit | may_be_regular & _mask(_look_alike(*pair) for pair in forms)
    is_irregular[is_irregular.copy()] = _lie_along(units[pairs[is_irregular]], directions)

    is_edit &= ~is_irregular
    edits = [_edit(*forms[place]) for place in np.flatnonzero(is_edit)]
    seen, is_slip = Counter(edits), is_edit.copy()
    is_slip[is_edit] = [seen[edit] < _LEAST_PAIRS for edit in edits]
    is_inflection = is_regular | is_irregular
    # 64gb is near 128gb, and `the` near `of`, but nobody wants the one in a search for the other.
    are_amounts = (numbers[pairs] != "").all(axis=1) & (numbers[pairs[:, 0]] != numbers[pairs[:, 1]])
    are_grammar = pairs.max(axis=1) < min(_MOST_FUNCTION_WORDS, _FUNCTION_SHARE * len(words))
    is_word = ~(is_inflection | is_same | is_edit | are_amounts | are_grammar)
    return Resemblance(is_word, is_inflection, is_same | is_edit & ~is_slip, is_slip)


def _mask(values: Iterable[bool]) -> Mask:
    return np.fromiter(values, bool)


def _lie_along(ends: Floats, directions: Floats) -> Mask:
    """Which pairs of vectors differ in one of the directions, or its opposite."""
    cosines = np.abs(normalise(ends[:, 1] - ends[:, 0]) @ directions.T).max(axis=1, initial=0)
    return np.asarray(cosines > max(_ALONG_A_DIRECTION, _BEYOND_CHANCE / ends.shape[2] ** 0.5))


def _plain(word: str) -> str:
    """Without case, width, hyphens, the kind of kana or a final long vowel: Wi-Fi is wifi, and リンゴ is りんご."""
    return _JOINERS.sub("", lower(fold(word)).casefold()).translate(_TO_HIRAGANA)


def _share_a_stem(first: str, second: str) -> bool:
    """What needs no pattern, as in a small vocabulary: sofa : sofas, and the same kanji before other kana."""
    if first[:1] == second[:1] and _HAN.search(first):
        return True
    stem, longer = sorted((first, second), key=len)
    return longer.startswith(stem) and len(stem) > SHORTEST_STEM and len(longer) - len(stem) <= _LONGEST_ENDING


def _look_alike(first: str, second: str) -> bool:
    return first[:1] == second[:1] and Indel.normalized_similarity(first, second) >= _LEAST_LIKENESS


def _is_inner_edit(first: str, second: str) -> bool:
    """Whether two words differ in accents, or by one edit that adds no affix: colour, color; centre, center."""
    if not (first + second).isascii():
        bare = (_ACCENTS.sub("", unicodedata.normalize("NFD", word)) for word in (first, second))
        first, second = (unicodedata.normalize("NFC", word) for word in bare)
    if (edits := OSA.distance(first, second, score_cutoff=1)) != 1:
        return edits == 0
    if len(first) == len(second) and _HAN.search(first):
        return False  # 行なう is 行う with one more kana written out, but 集める is not 集まる
    keeps_ends = first[:1] == second[:1] and (first[-1] == second[-1] or sorted(first) == sorted(second))
    return keeps_ends and min(map(stem_worth, (first, second))) >= _SHORTEST_SLIP


def _endings(first: str, second: str) -> tuple[str, str]:
    """What two words have after the start that they share."""
    shared = len(commonprefix([first, second]))  # noqa: RUF071 (these are no paths)
    return first[shared:], second[shared:]


def _edit(first: str, second: str) -> frozenset[str]:
    """What differs, with the letter before it: o and ou."""
    ours, theirs = _endings(first, second)
    before = first[: len(first) - len(ours)][-1:]
    return frozenset(before + middle[::-1] for middle in _endings(ours[::-1], theirs[::-1]))


def _patterns(words: Sequence[str], units: Floats, pairs: Ids, eligible: Mask) -> tuple[Mask, Floats]:
    """Which pairs show a change that recurs among neighbours, and the directions of the commonest changes."""
    found = find_patterns(words, _LEAST_PAIRS)
    keys = pair_keys(found.pairs)
    are_near = np.isin(keys, pair_keys(pairs[eligible]))
    support = np.bincount(found.pattern[are_near], minlength=len(found.examples))
    real, suffixes, directions = [], set(), []
    for pattern in np.flatnonzero(support >= np.maximum(_LEAST_PAIRS, _LEAST_SHARE * np.bincount(found.pattern))):
        before, after = found.change(int(pattern), words)
        if before.prefix and after.prefix and support[pattern] < _PREFIX_SWAP_SHARE * support.max():
            continue
        real.append(pattern)
        if support[pattern] >= _PAIRS_FOR_A_DIRECTION:
            first, second = found.pairs[are_near & (found.pattern == pattern)].T
            directions.append((units[second] - units[first]).sum(axis=0))
        if before[:2] == after[:2]:
            suffixes.add(frozenset([before.suffix, after.suffix]))

    is_regular = np.isin(pair_keys(pairs), keys[np.isin(found.pattern, real)])
    # These stems are too short to show a pattern, but can follow one: go : goes, なる : なり.
    is_regular |= _mask(
        words[a][:1] == words[b][:1] and frozenset(_endings(words[a], words[b])) in suffixes for a, b in pairs.tolist()
    )
    return is_regular & eligible, normalise(np.array(directions, np.float32).reshape(-1, units.shape[1]))
