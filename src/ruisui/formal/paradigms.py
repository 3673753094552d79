"""Paradigm tables, or analogical grids: any four attested words at the corners of a rectangle form an analogy."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np

from ruisui import store
from ruisui.errors import InputError
from ruisui.files import PathLike
from ruisui.formal.analogy import TooManyAnalogiesError
from ruisui.formal.clustering import Clusters, choose_words, search_clusters
from ruisui.formal.search import Narrowing
from ruisui.formal.solver import solve
from ruisui.formal.tabling import Pairs, Table, build_tables
from ruisui.formal.wordlist import Words
from ruisui.limits import MAX_EQUATION_LENGTH
from ruisui.progress import log
from ruisui.spreadsheet import check_target, write_csv

_HEADER = ("grid", "saturation", "solved")
_STEMS_TRIED = (0, 2, 3, 4, 5, 6)
_MOST_PAIRS = 50_000
_VOTERS = 3


class Cell(NamedTuple):
    word: str
    attested: bool
    """False for a word that was made by solving, and is not in the list."""


@dataclass(frozen=True)
class Grid:
    """A row for each stem and a column for each form."""

    attested: Table
    """The words of the list, and `None` for each empty cell."""
    vocabulary: frozenset[str] = field(repr=False)

    @property
    def saturation(self) -> float:
        """The share of cells that are attested."""
        return 1 - sum(row.count(None) for row in self.attested) / (len(self.attested) * len(self.attested[0]))

    @cached_property
    def rows(self) -> list[list[Cell | None]]:
        """The table with its empty cells filled by solving. A cell that has no solution stays `None`."""
        return [
            [Cell(word, True) if word else self._solve(row, column) for column, word in enumerate(row)]
            for row in self.attested
        ]

    def _solve(self, row: list[str | None], column: int) -> Cell | None:
        """A few rows that have the form vote on it, since one alone may be irregular."""
        equations = (
            (a, b, c)
            for model in self.attested
            if (b := model[column])
            for a, c in islice(((a, c) for a, c in zip(model, row, strict=True) if a and c), 1)
            if max(len(a), len(b), len(c)) <= MAX_EQUATION_LENGTH
        )
        votes: Counter[str] = Counter()
        for equation in islice(equations, _VOTERS):
            votes.update(solve(*equation, k=1))
            if max(votes.values(), default=0) > _VOTERS / 2:
                break
        # A word of the list that is not in this cell already does not fit it.
        return next((Cell(x, False) for x, _ in votes.most_common(1) if x and x not in self.vocabulary), None)


def grids(
    words: Words,
    *,
    min_size: int = 3,
    min_saturation: float = 0.5,
    min_stem: int | None = None,
    draw: int | None = None,
    seed: int | None = None,
    threads: int = 0,
) -> list[Grid]:
    """Arrange words in grids, the one with the most words first.

    A grid has at least `min_size` rows or that many columns, and each of its rows and columns is at least
    `min_saturation` attested. `min_stem` is by default the least that keeps the search manageable.
    """
    if not 0 <= min_saturation <= 1:
        raise InputError(f"The least saturation is {min_saturation}, but it is a share. Give 0 to 1, such as 0.5.")
    listed = choose_words(words, draw, seed or 0)
    tables = build_tables(_largest(_search(listed, min_stem, threads)), min_size, min_saturation)
    tables.sort(key=lambda table: -sum(len(row) - row.count(None) for row in table))
    log.info("Made %s grids from %s words.", f"{len(tables):,}", f"{len(listed):,}")
    vocabulary = frozenset(listed)
    return [Grid(table, vocabulary) for table in tables]


def check_grids_target(path: PathLike) -> None:
    store.check_not_model(path)
    check_target(path, _HEADER, may_go_on=True)


def write_grids(found: Iterable[Grid], path: PathLike) -> None:
    """Write a CSV file with a line for each row of each grid. Its `solved` cell lists the columns filled by solving."""
    check_grids_target(path)
    found = list(found)
    width = max((len(grid.attested[0]) for grid in found), default=0)

    def lines() -> Iterator[list[str | int | float | None]]:
        yield [*_HEADER, *(f"form {column + 1}" for column in range(width))]
        for number, grid in enumerate(found, 1):
            saturation = round(grid.saturation, 3)
            for row in grid.rows:
                solved = ", ".join(f"form {i}" for i, cell in enumerate(row, 1) if cell and not cell.attested)
                words = [cell.word if cell else None for cell in row]
                yield [number, saturation, solved, *words, *[None] * (width - len(row))]

    write_csv(path, lines())


def _search(words: list[str], min_stem: int | None, threads: int) -> Clusters:
    for stem in _STEMS_TRIED[:-1] if min_stem is None else ():
        try:
            found = search_clusters(words, Narrowing(min_stem=stem, disjoint=True), threads)
        except TooManyAnalogiesError:
            continue
        if stem:
            log.warning("To leave out coincidences, words are paired only if they share %d characters in a run.", stem)
        return found
    stem = _STEMS_TRIED[-1] if min_stem is None else min_stem
    return search_clusters(words, Narrowing(min_stem=stem, disjoint=True), threads)


def _largest(found: Clusters) -> list[Pairs]:
    """Clusters by falling size. Of a long list's millions, the small ones are nearly all coincidences."""
    pairs, sizes, least = np.zeros((0, 2), np.int32), np.zeros(0, np.int64), 2
    for batch in found.batches():
        pairs, sizes = np.concatenate((pairs, batch.pairs)), np.concatenate((sizes, batch.sizes))
        while sizes[sizes >= least].sum() > max(_MOST_PAIRS, 2 * len(found.words)):
            least += 1
        pairs, sizes = pairs[np.repeat(sizes >= least, sizes)], sizes[sizes >= least]
    if least > 2:
        log.info("The grids are made from the %s clusters of %d pairs or more.", f"{len(sizes):,}", least)
    spelled = ((found.words[a], found.words[b]) for a, b in pairs.tolist())
    return sorted((list(islice(spelled, size)) for size in sizes.tolist()), key=len, reverse=True)
