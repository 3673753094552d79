"""The default refinement: give all the pairs of a pattern one offset. docs/refinement.md has the reasoning."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ruisui.arrays import Counts, Floats
from ruisui.progress import log
from ruisui.refinement.evidence import formal_links
from ruisui.refinement.irregular import add_irregular
from ruisui.refinement.links import Geometry, Links, may_link, measure, pair_keys
from ruisui.refinement.relations import supplied_links
from ruisui.refinement.solve import solve
from ruisui.refinement.space import Space
from ruisui.vectors import Vectors
from ruisui.vectors.patterns import Pattern, real_share

_STRENGTH = 1.8  # of a sure pair, against the anchor of a word seen _UNIT_COUNT times
_SUPPLIED_STRENGTH = 0.3
_UNIT_COUNT = 100
_SEPARATION = 0.85  # the share of their distance that a pair keeps. Forms that collapse crowd out real neighbours
_FULL_CONSISTENCY = 0.2
_UNDERTRAINED = 0.04  # Space.trend_share
_UNDERTRAINED_FIRMNESS = 2.2


def refine(
    vectors: Vectors, supplied: Sequence[tuple[str, str, str]], withheld: Sequence[tuple[str, str]], threads: int
) -> Vectors:
    """Refine by the patterns of the vocabulary and the `supplied` relations, never linking a `withheld` pair."""
    space = Space.of(vectors, threads)
    barred = _keys(vectors, withheld)
    links = formal_links(vectors.words, space.units, space.counts, barred, threads)
    geometry = measure(links, space.units, space.counts, threads)
    links = add_irregular(links, geometry, vectors.words, space.units, barred)
    given = supplied_links(vectors, supplied)
    links = links.join(given.select(may_link(given.pairs, space.units, barred)))
    if not len(links.pairs):
        log.info("No change of form has a consistent meaning in these vectors, so refining leaves them as they are.")
        return vectors

    geometry = measure(links, space.units, space.counts, threads)
    weights, offsets = _targets(links, geometry)
    anchors = _anchors(links, weights, space)
    solve(space.units, anchors, links.pairs, weights, links.relation, offsets, threads)
    matrix = space.into_matrix(threads)
    patterns = f"{len(links.relations):,} pattern{'s' * (len(links.relations) > 1)}"
    log.info(f"Refined with {len(links.pairs):,} pairs in {patterns}.")
    subwords = vectors.subwords and vectors.subwords.following(vectors.matrix, matrix)
    return replace(vectors, matrix=matrix, subwords=subwords, patterns=_patterns(links, geometry, matrix))


def _keys(vectors: Vectors, pairs: Sequence[tuple[str, str]]) -> Counts:
    rows = [(vectors.row(first), vectors.row(second)) for first, second in pairs]
    return pair_keys(np.array([pair for pair in rows if None not in pair], np.int32).reshape(-1, 2))


def _targets(links: Links, geometry: Geometry) -> tuple[Floats, Floats]:
    """Each pair's weight, and each relation's offset.

    A pattern is doubted if it is inconsistent, and so is a pair that starts much further apart than its fellows (good :
    goo). A supplied relation is never doubted: if it is inconsistent, its pairs are just drawn together.
    """
    is_supplied = np.array([isinstance(relation, str) for relation in links.relations])
    sureness = np.clip(geometry.consistency / _FULL_CONSISTENCY, 0, 1)
    share = real_share(links.totals(links.belief), links.candidates)
    usual_cosine = np.maximum(1 - geometry.lengths**2 / 2, 1e-6)
    nearness = np.clip(geometry.cosines / usual_cosine[links.relation], 0, 1) ** 2
    weights = np.where(
        is_supplied[links.relation],
        np.interp(sureness, [0, 1], [_SUPPLIED_STRENGTH, _STRENGTH])[links.relation],
        (_STRENGTH * share * sureness)[links.relation] * links.belief * nearness,
    )
    length = _SEPARATION * geometry.lengths * np.where(is_supplied, sureness, 1)
    return weights.astype(np.float32), geometry.directions * length[:, None]


def _anchors(links: Links, weights: Floats, space: Space) -> Floats:
    """Rare words move and frequent ones stay. Where rare words are barely trained, a family's head is firmer still."""
    words = len(space.counts)
    as_head = np.bincount(links.pairs.min(axis=1), weights, words)
    in_all = np.bincount(links.pairs.ravel(), weights.repeat(2), words)
    firmness = np.interp(space.trend_share, [0, _UNDERTRAINED], [1, _UNDERTRAINED_FIRMNESS])
    return np.asarray(
        np.sqrt(space.counts / _UNIT_COUNT) * firmness ** (as_head / np.maximum(in_all, 1e-9)), np.float32
    )


def _patterns(links: Links, geometry: Geometry, matrix: Floats) -> list[Pattern]:
    sizes = links.totals()
    offsets = links.offset_sums(matrix, np.reciprocal(sizes)[links.relation])
    order = np.lexsort((links.pairs.max(axis=1), links.relation))
    pairs = np.split(links.pairs[order], np.cumsum(sizes, dtype=np.int64)[:-1])
    patterns = map(Pattern, links.relations, pairs, links.candidates.tolist(), geometry.consistency.tolist(), offsets)
    return sorted(patterns, key=lambda pattern: -len(pattern.pairs))
