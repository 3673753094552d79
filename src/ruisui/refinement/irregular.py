"""Find the irregular members of the strongest patterns: walking : walked :: telling : told."""

from collections.abc import Sequence

import numpy as np
from rapidfuzz.distance import LCSseq

from ruisui.arrays import Counts, Floats, Ids, Mask
from ruisui.refinement.links import Geometry, Links, may_link, pair_keys
from ruisui.vectors.search import nearest_others
from ruisui.vectors.units import paired_dots

_FREQUENT_WORDS = 12_000  # a rare word does not stay irregular
_STRONGEST_PATTERNS = 40
_LEAST_EXAMPLES = 20
_NEIGHBOURS = 16
_LEAST_SHARED_SPELLING = 0.3
_SAME_FUNCTION = 0.7  # the cosine between two patterns, such as …ed and …ied, that do one job
_BELIEF = 0.7


def add_irregular(links: Links, geometry: Geometry, words: Sequence[str], units: Floats, withheld: Counts) -> Links:
    """Add the pairs of look-alike neighbours that fill a gap in a pattern, and answer its analogy both ways."""
    units = units[:_FREQUENT_WORDS]
    is_frequent = links.pairs.max(axis=1) < len(units)
    examples = links.totals(is_frequent)
    strongest = np.argsort(-examples * geometry.consistency)[:_STRONGEST_PATTERNS]
    strongest = strongest[examples[strongest] >= _LEAST_EXAMPLES]
    if not len(strongest) or len(units) <= _NEIGHBOURS:
        return links

    neighbours, cosines = nearest_others(units, _NEIGHBOURS)
    rows = np.arange(len(units), dtype=np.int32)
    initials = np.array([word[:1] for word in words[: len(units)]], "U1")
    directions = geometry.directions[strongest]

    def fill_gaps(relation: int, along: Floats, same_function: Mask) -> tuple[Ids, Ids, Floats]:
        step = along.take(neighbours) * (geometry.lengths[relation] / 2)
        forward, backward = (neighbours[rows, np.argmax(scores, axis=1)] for scores in (cosines + step, cosines - step))
        pairs = np.column_stack([rows, forward])[(backward[forward] == rows) & (initials[forward] == initials)]

        filled = links.pairs.compress(same_function[links.relation], axis=0)
        pairs = pairs[~np.isin(pairs[:, 0], filled[:, 0]) & ~np.isin(pairs[:, 1], filled[:, 1])]
        regular = _traits(links.pairs.compress(is_frequent & (links.relation == relation), axis=0), units, along)
        traits = _traits(pairs, units, along)
        typical = (traits[0] > np.quantile(regular[0], 0.1)) & (traits[1] > np.quantile(regular[1], 0.2))
        return pairs[typical], np.full(typical.sum(), relation, np.int32), traits[1][typical]

    found = map(fill_gaps, strongest, directions @ units.T, directions @ geometry.directions.T > _SAME_FUNCTION)
    pairs, relations, agreement = map(np.concatenate, zip(*found, strict=True))
    alike = np.array([_look_alike(words[first], words[second]) for first, second in pairs.tolist()], bool)
    new = np.flatnonzero(alike & may_link(pairs, units, np.append(pair_keys(links.pairs), withheld)))
    new = new[np.argsort(-agreement[new])]
    new = new[np.unique(pair_keys(pairs[new]), return_index=True)[1]]  # each in the pattern that it fits best
    return links.extend(pairs[new], relations[new], np.full(len(new), _BELIEF, np.float32))


def _traits(pairs: Ids, units: Floats, along: Floats) -> tuple[Floats, Floats]:
    """Each pair's cosine, and the cosine between its offset and the direction that `along` measures."""
    first, second = pairs.T
    cosines = paired_dots(units, first, units, second)
    return cosines, (along[second] - along[first]) / np.sqrt(np.maximum(2 - 2 * cosines, 1e-6))


def _look_alike(first: str, second: str) -> bool:
    """A fair share of letters in the same order, and no digits."""
    enough = max(2, _LEAST_SHARED_SPELLING * max(len(first), len(second)))
    return LCSseq.similarity(first, second) >= enough and not any(map(str.isdigit, first + second))
