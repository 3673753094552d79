"""Tell the real pairs of a pattern (car : cars) from the accidents (new : news), by their vectors."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ruisui.arrays import Counts, Floats, Ids, Mask
from ruisui.formal.grouping import group
from ruisui.formal.patterns import find_patterns
from ruisui.refinement.links import Links, may_link, measure, pair_keys
from ruisui.vectors.patterns import SCEPTICISM, real_share
from ruisui.vectors.units import paired_dots

_LEAST_PAIRS = 5
_LEAST_SHARE = 0.1  # of a pattern's pairs that must be real
_LEAST_BELIEF = 0.5
_GRADES = 11  # of cosine, each half as likely by chance as the one before
_ROUNDS = 12
_LENGTHS = 9  # of words; the longer ones count as one
_STRANGER = 17  # rows from a word to one of like frequency that has nothing to do with it

_LEAST_ACCIDENTS, _AMPLE_ACCIDENTS = 500, 20_000
_SPELLING_SHOWS = (0.4, 0.8)  # how far accidents stand above strangers, in strangers' spreads: not at all, and fully
_SPELLING_DISCOUNT = 0.55

_FALSE_DISCOVERIES = 0.2
# Consistency times the root of the number of pairs. It passes even where there are too few patterns to compare.
_BEYOND_CHANCE = 1.5


def formal_links(
    words: Sequence[str], units: Floats, counts: NDArray[np.float64], withheld: Counts, threads: int = 1
) -> Links:
    """The pairs whose forms and vectors are both related. `withheld` holds the keys of pairs to leave out."""
    found = find_patterns(words, _LEAST_PAIRS + 1, threads)
    usable = may_link(found.pairs, units, withheld)
    pairs, pattern = found.pairs.compress(usable, axis=0), found.pattern[usable]
    candidates = np.bincount(pattern, minlength=len(found.examples))
    grades, spelling = _grade(pairs, candidates[pattern] <= _LEAST_PAIRS + 2, units, threads)
    lengths = np.minimum(*np.fromiter(map(len, words), np.int64, len(words))[pairs.T])
    belief = _weigh(grades, pattern, lengths)
    share = real_share(np.bincount(pattern, belief, len(candidates)), candidates)

    kept = np.flatnonzero((belief > _LEAST_BELIEF) & (share[pattern] > _LEAST_SHARE))
    # Two words can be cut in several ways (stop|ped, sto|p|p|ed). They belong to the pattern with the most support.
    support = np.bincount(pattern[kept], belief[kept], len(share)) * share
    kept = kept[np.argsort(-support[pattern[kept]], kind="stable")]
    kept = kept[np.unique(pair_keys(pairs[kept]), return_index=True)[1]]
    kept = kept[np.bincount(pattern[kept])[pattern[kept]] >= _LEAST_PAIRS]

    used, relation = np.unique(pattern[kept], return_inverse=True)
    changes = [found.change(index, words) for index in used]
    belief *= 1 - _SPELLING_DISCOUNT * spelling
    links = Links(pairs[kept], relation.astype(np.int32), belief[kept], changes, candidates[used])
    return links.select(_is_consistent(links, units, counts, threads)[links.relation])


def _is_consistent(links: Links, units: Floats, counts: NDArray[np.float64], threads: int) -> Mask:
    """Which patterns' offsets agree more than chance explains. Item ids that look alike are near, but do not.

    Turning pairs round at random shows what chance does. The bar is the lowest that few of those patterns would pass.
    """
    turned = np.random.default_rng(0).random((len(links.pairs), 1)) < 0.5
    scrambled = replace(links, pairs=np.where(turned, links.pairs[:, ::-1], links.pairs))
    real, by_chance = (
        measure(each, units, counts, threads).consistency * np.sqrt(links.totals()) for each in (links, scrambled)
    )
    bars = np.sort(real)
    passing = len(bars) - np.arange(len(bars))
    passing_by_chance = len(bars) - np.searchsorted(np.sort(by_chance), bars)
    safe = bars[(bars > 0) & (passing_by_chance + 1 <= _FALSE_DISCOVERIES * passing)]
    return np.asarray(real >= min(safe.min(initial=np.inf), _BEYOND_CHANCE))


def _grade(pairs: Ids, in_rare_pattern: Mask, units: Floats, threads: int = 1) -> tuple[Counts, float]:
    """How unlikely each pair's cosine is between unrelated words, which is what lets one setting suit any vectors.

    Vectors built from character n-grams are near whenever words look alike. That shows in the rarest patterns, which
    are nearly all accidents. The second result is how far that is so, from 0 to 1, and chance is raised to match.
    """
    if not len(pairs):
        return np.zeros(0, np.int64), 0
    cosines = paired_dots(units, pairs[:, 0], units, pairs[:, 1], threads)
    first, second = pairs[:: len(pairs) // 100_000 + 1].T
    strangers = paired_dots(units, first, units, (second + _STRANGER) % len(units), threads)
    bounds = np.quantile(strangers, 1 - 0.5 ** np.arange(1, _GRADES))
    spelling = 0.0
    if (accidents := in_rare_pattern.sum()) >= _LEAST_ACCIDENTS:
        # A small vocabulary has so few accidents that only the least related of these pairs are sure to be any.
        level = np.interp(np.log(accidents), np.log([_LEAST_ACCIDENTS, _AMPLE_ACCIDENTS]), [0.05, 0.5])
        (usual, low, middle), (raised_usual, raised_low, raised_middle) = (
            np.quantile(each, [level, 0.1, 0.5]) for each in (strangers, cosines[in_rare_pattern])
        )
        spread = max(middle - low, 1e-6)
        spelling = float(np.interp((raised_usual - usual) / spread, _SPELLING_SHOWS, [0, 1]))
        raised = raised_middle + (bounds - middle) * (raised_middle - raised_low) / spread
        bounds += spelling * (raised - bounds)
    return np.searchsorted(bounds, cosines), spelling


def _weigh(grades: Counts, pair_patterns: Ids, lengths: Counts) -> Floats:
    """The probability that each pair is real, by expectation maximisation.

    Grades are a mixture of chance's, which are known, and real pairs', which all patterns have in common. The prior
    odds are the pattern's times those of the shorter word's length, since short words look alike by accident.
    """
    sorts = np.minimum(lengths, _LENGTHS - 1) * _GRADES + grades  # a length and a grade, as one number
    patterns = int(pair_patterns.max(initial=0)) + 1
    # Pairs that agree in all three ways are one cell, which leaves far fewer to go through.
    places, bounds = group((pair_patterns.astype(np.int64) << 32 | sorts).view(np.uint64), 1)
    seen, examples = np.diff(bounds), places[bounds[:-1]]
    pattern, sort = pair_patterns[examples].astype(np.intp), sorts[examples]
    by_length = np.bincount(sort // _GRADES * patterns + pattern, seen, _LENGTHS * patterns).reshape(_LENGTHS, patterns)

    grade = np.arange(_GRADES)
    if_accident, if_real = 0.5 ** np.minimum(grade + 1, _GRADES - 1), grade**2 / np.sum(grade**2)
    pattern_odds, length_odds = np.full(patterns, 0.1), np.ones((_LENGTHS, 1))
    for _ in range(_ROUNDS):
        odds = pattern_odds[pattern] * (length_odds * if_real / if_accident).take(sort)
        belief = odds / (1 + odds)
        real = seen * belief
        real_by_sort = np.bincount(sort, real, _LENGTHS * _GRADES).reshape(_LENGTHS, _GRADES)
        if_real = real_by_sort.sum(axis=0) / (real_by_sort.sum() + 1e-9)
        exposed = (by_length * length_odds / (1 + pattern_odds * length_odds)).sum(axis=0)
        pattern_odds = np.bincount(pattern, real, patterns) / (exposed + SCEPTICISM)
        exposed = (by_length * pattern_odds / (1 + pattern_odds * length_odds)).sum(axis=1)
        length_odds = ((real_by_sort.sum(axis=1) + 1) / (exposed + 1))[:, None]
        # Only the product is determined. This keeps SCEPTICISM to scale.
        length_odds *= 2 / length_odds[by_length.any(axis=1)].max(initial=1e-9)
    beliefs = np.empty(len(grades), np.float32)
    beliefs[places] = belief.repeat(seen)
    return beliefs
