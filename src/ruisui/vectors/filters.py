"""What narrows the results of a query."""

import re
from collections.abc import Iterable
from numbers import Real
from typing import TYPE_CHECKING, TypeAlias, TypedDict

import numpy as np

from ruisui.arrays import Mask
from ruisui.errors import InputError, whole_number
from ruisui.progress import log
from ruisui.text.spelling import compose
from ruisui.vectors.terms import Key, listed

if TYPE_CHECKING:
    from ruisui.vectors.vectors import Vectors

Keys: TypeAlias = Key | Iterable[Key]


class Filters(TypedDict, total=False):
    """Each is the option of the same name in `ruisui similar --help`. A result must pass all that are not None."""

    only: Keys | None
    exclude: Keys | None
    limit: int | None
    regex: str | re.Pattern[str] | None
    min_score: float | None


def least_score(filters: Filters) -> float:
    score = filters.get("min_score")
    if score is not None and not (isinstance(score, Real) and np.isfinite(score)):
        raise InputError(f"The least score must be a number, such as 0.5, not {score!r}.")
    return -np.inf if score is None else score


def allowed_rows(vectors: "Vectors", filters: Filters) -> Mask | None:
    """Which words pass, or None if no filter is about words."""
    if unknown := filters.keys() - Filters.__optional_keys__:
        raise TypeError(f"There is no filter '{min(unknown)}'. Choose from: {', '.join(Filters.__annotations__)}.")
    only, exclude, limit, regex = (
        filters.get("only"),
        filters.get("exclude"),
        filters.get("limit"),
        filters.get("regex"),
    )
    if all(each is None for each in (only, exclude, limit, regex)):
        return None
    allowed = np.full(len(vectors), only is None)
    if only is not None:
        allowed[_rows(vectors, only, "choose from")] = True
    if exclude is not None:
        allowed[_rows(vectors, exclude, "exclude")] = False
    if limit is not None:
        whole_number("limit", limit)
        allowed[limit:] = False
    if regex is not None:
        search = _compile(regex).search
        allowed[allowed] = [search(vectors.words[row]) is not None for row in np.flatnonzero(allowed).tolist()]
    if not allowed.any():
        log.warning("None of the %s words passes the filters.", f"{len(vectors):,}")
    return allowed


def _rows(vectors: "Vectors", words: Keys, purpose: str) -> list[int]:
    found = [vectors.row(word) for word in listed(words)]
    if missing := found.count(None):
        log.info(f"Of the {len(found):,} words to {purpose}, the vocabulary lacks {missing:,}.")
    return [row for row in found if row is not None]


def _compile(regex: str | re.Pattern[str]) -> re.Pattern[str]:
    try:
        return re.compile(compose(regex) if isinstance(regex, str) else regex)
    except re.error as error:
        raise InputError(
            f"'{regex!s}' is not a regular expression: {error}. Write .* for any text, and \\ before a literal sign."
        ) from error
