"""Nearest words and analogies, from a query's terms to its neighbours."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from itertools import groupby, islice
from math import inf, sqrt
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ruisui.arrays import Floats, Ids
from ruisui.errors import InputError, whole_number
from ruisui.progress import bar
from ruisui.vectors.filters import Filters, allowed_rows, least_score
from ruisui.vectors.search import AnalogyMethod, analogy_scores, best_columns, check_method
from ruisui.vectors.terms import Key, Query, Term, directions, known_terms, listed, term_of, terms_of
from ruisui.vectors.units import normalise

if TYPE_CHECKING:
    from ruisui.vectors.vectors import Vectors

_BATCH_TERMS = 8192  # whose directions are held at once
_QUIET_QUERIES = 1000  # fewer are not worth setting up a progress bar
_LEAST_LENGTH = 1e-5  # a sum of units that is shorter than this is rounding error


class Neighbour(NamedTuple):
    word: str
    score: float


def similarity(vectors: "Vectors", first: Key, second: Key) -> float:
    one, other = term_of(vectors, first), term_of(vectors, second)
    a, b = np.asarray(one.vector, np.float32), np.asarray(other.vector, np.float32)
    if 0 < (squares := float(np.vdot(a, a)) * float(np.vdot(b, b))) < inf:
        return float(np.vdot(a, b)) / sqrt(squares)
    return float(np.dot(*directions([one, other])))  # which says what is wrong


def similar_each(
    vectors: "Vectors",
    queries: Iterable[Query],
    k: int,
    plus: Query,
    minus: Query,
    approximate: bool,
    skip_unknown: bool,
    filters: Filters,
) -> list[list[Neighbour]]:
    search = _Search(vectors, k, filters, approximate)
    added, subtracted = terms_of(vectors, plus), terms_of(vectors, minus)
    if skip_unknown:
        sums = known_terms(vectors, listed(queries))
    else:
        sums = [terms_of(vectors, query) for query in listed(queries)]
    if [] in sums:
        raise InputError("A query is an empty list. Give it at least one word.")
    results: list[list[Neighbour]] = [[] for _ in sums]
    known = {place: terms + added for place, terms in enumerate(sums) if terms}
    progress = bar("Searching", len(known), "queries") if len(known) > _QUIET_QUERIES else nullcontext(lambda _: None)
    with progress as advance:
        for batch in _batches(known):
            for place, neighbours in zip(batch, search.similar(list(batch.values()), subtracted), strict=True):
                results[place] = neighbours
            advance(len(batch))
    return results


def _batches(sums: dict[int, list[Term]]) -> Iterator[dict[int, list[Term]]]:
    """Sums of about one length go together, since a batch is searched as deep as its longest needs."""

    def size(place: int) -> int:
        return 1 << (len(sums[place]) - 1).bit_length()

    for terms, places in groupby(sorted(sums, key=size), size):
        while batch := {place: sums[place] for place in islice(places, _BATCH_TERMS // terms + 1)}:
            yield batch


def analogy(
    vectors: "Vectors", a: Key, b: Key, c: Key, k: int, method: AnalogyMethod, filters: Filters
) -> list[Neighbour]:
    check_method(method)
    search, terms = _Search(vectors, k, filters), terms_of(vectors, [a, b, c])
    return search.similar([terms[1:]], terms[:1])[0] if method == "3cosadd" else search.multiplied(terms)


class _Search:
    """What the queries of one call share."""

    def __init__(self, vectors: "Vectors", k: int, filters: Filters, approximate: bool = False) -> None:
        whole_number("k", k)
        if approximate and vectors.search_index is None:
            raise InputError(
                "These vectors have no index for approximate search. Build one with `ruisui index`, or with indexed()."
            )
        self._index = vectors.search_index if approximate else None
        self._words, self._k, self._least_score = vectors.words, min(k, len(vectors)), least_score(filters)
        allowed = allowed_rows(vectors, filters)
        self._candidates = vectors.candidates if allowed is None else vectors.candidates.within(allowed)

    def similar(self, sums: Sequence[list[Term]], subtracted: list[Term]) -> list[list[Neighbour]]:
        queries = _add_up(sums, subtracted)
        always = _rows(subtracted)
        asked = [_rows(terms) | always for terms in sums]
        depth = self._k + max(map(len, asked))
        found = self._index.nearest(self._candidates, queries, depth) if self._index else None
        rows, scores = found or self._candidates.nearest(queries, depth)
        return list(map(self._neighbours, rows, scores, asked))

    def multiplied(self, terms: list[Term]) -> list[Neighbour]:
        units, asked = directions(terms), _rows(terms)

        def scores_of(block: slice) -> Floats:
            to_a, to_b, to_c = (self._candidates.cosines(unit[None], block) for unit in units)
            return analogy_scores(to_a, to_b, to_c, "3cosmul")

        (rows,), (scores,) = best_columns(scores_of, 1, len(self._words), self._k + len(asked))
        return self._neighbours(rows[rows >= 0], scores[rows >= 0], asked)

    def _neighbours(self, rows: Ids, scores: Floats, asked: set[int]) -> list[Neighbour]:
        found = zip(rows.tolist(), scores.tolist(), strict=True)
        kept = (
            Neighbour(self._words[row], score)
            for row, score in found
            if row not in asked and score >= self._least_score
        )
        return list(islice(kept, self._k))


def _add_up(sums: Sequence[list[Term]], subtracted: list[Term]) -> Floats:
    """The direction of each sum. Every term counts alike, whatever its length."""
    units = directions([term for terms in sums for term in terms])
    if len(units) == len(sums) and not subtracted:
        return units
    totals = np.add.reduceat(units, np.cumsum([0, *map(len, sums[:-1])]))
    if subtracted:
        totals -= directions(subtracted).sum(axis=0)
    lengths = np.linalg.norm(totals, axis=1)
    if lengths.min() < _LEAST_LENGTH:
        words = ", ".join(f"'{term.given!s:.60}'" for term in [*sums[lengths.argmin()], *subtracted][:5])
        raise InputError(f"The terms of a query cancel out ({words}), so nothing is near it. Subtract another word.")
    return normalise(totals)


def _rows(terms: list[Term]) -> set[int]:
    return {row for term in terms for row in term.rows}
