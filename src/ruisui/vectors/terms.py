"""What a query is made of: words and vectors, and the directions that they stand for."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np

from ruisui.arrays import Floats
from ruisui.errors import InputError, UnknownWordError
from ruisui.progress import log
from ruisui.vectors.units import has_direction, normalise

if TYPE_CHECKING:
    from ruisui.vectors.vectors import Vectors

Key: TypeAlias = str | int
"""A word. An integer is an item id, never a row number."""
Query: TypeAlias = Key | Floats | Iterable[Key | Floats]
"""A word or a vector, or several to be added together."""


class Term(NamedTuple):
    given: Key | Floats
    vector: Floats
    rows: list[int]
    """The word's row, or those of its parts. What was asked about is never an answer."""


def listed(items: Any) -> list[Any]:
    """The members of a collection. One word is a list of one, not of its characters."""
    return list(items) if isinstance(items, Iterable) and not isinstance(items, str | bytes) else [items]


def _addends(query: Query) -> list[Key | Floats]:
    """An array of numbers is one vector. Several come as a list, or as the rows of a matrix."""
    return [query] if isinstance(query, np.ndarray) and query.ndim == 1 and query.dtype.kind in "fiu" else listed(query)


def term_of(vectors: "Vectors", given: Key | Floats, quiet: bool = False) -> Term:
    if isinstance(given, np.ndarray):
        if given.shape != (vectors.dim,):
            raise InputError(f"A query vector must have shape ({vectors.dim},), not {given.shape}.")
        return Term(given, given, [])
    if (row := vectors.row(given)) is not None:
        return Term(given, vectors.matrix[row], [row])
    vector = vectors.infer(given).vector if quiet else vectors[given]
    return Term(given, vector, [row for row in map(vectors.row, vectors.tokenizer(str(given))) if row is not None])


def terms_of(vectors: "Vectors", query: Query) -> list[Term]:
    return [term_of(vectors, given) for given in _addends(query)]


def known_terms(vectors: "Vectors", queries: Sequence[Query]) -> list[list[Term] | None]:
    """Each query's terms, or None if a word of it has no vector. One warning covers all such words."""
    missing: dict[str, None] = {}
    inferred: dict[str, None] = {}

    def attempt(query: Query) -> list[Term] | None:
        terms = []
        for given in _addends(query):
            try:
                term = term_of(vectors, given, quiet=True)
            except UnknownWordError:
                term = None
            if term is None or not 0 < np.vdot(term.vector, term.vector) < np.inf:
                missing["a vector" if isinstance(given, np.ndarray) else str(given)] = None
                return None
            terms.append(term)
            if not isinstance(given, np.ndarray) and given not in vectors:
                inferred[str(given)] = None
        return terms

    found = list(map(attempt, queries))
    warn_of("Words outside the vocabulary were given inferred vectors", list(inferred))
    warn_of("Words with no usable vector have no neighbours", list(missing))
    return found


def warn_of(finding: str, words: list[str]) -> None:
    """One warning for any number of words, with the first few of them."""
    if words:
        examples = ", ".join(f"'{word:.60}'" for word in words[:3])
        log.warning(f"{finding} ({len(words):,}: {examples}{', …' * (len(words) > 3)}).")


def directions(terms: Sequence[Term]) -> Floats:
    units = normalise(np.array([term.vector for term in terms], np.float32))
    if not (usable := has_direction(units)).all():
        given = terms[int(usable.argmin())].given
        name = "The query" if isinstance(given, np.ndarray) else f"The vector of '{given}'"
        raise InputError(f"{name} is zero or not finite, so nothing is near it.")
    return units
