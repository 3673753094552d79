"""Reading analogy and similarity tests. The kind of a file is recognised from its content."""

import re
from collections.abc import Iterable, Sequence
from itertools import permutations
from pathlib import Path
from typing import TypeAlias

from ruisui.errors import InputError
from ruisui.evaluation.analogies import Analogies, Question
from ruisui.evaluation.ratings import holds_ratings, rated_pairs
from ruisui.evaluation.similarities import Pair
from ruisui.files import PathLike, is_hidden, is_notice
from ruisui.limits import MAX_QUESTIONS
from ruisui.text.rows import Table, read_table

Test: TypeAlias = tuple[str, Analogies | list[Pair]]
"""A name, and the questions or the rated pairs."""

_COLUMN_NAME = re.compile(r"(word|term)[ _]?[1-4a-d]|word|relation|answers?|lemma|features|form", re.IGNORECASE)
_NOT_TESTS = (".json", ".md", ".pdf")
_RATING = re.compile(r"-?\d+[.,]\d+")
_LAYOUTS = {2: "a word and its answers", 3: "a word, a relation and its answers", 4: "the four words of an analogy"}


def read_tests(paths: Iterable[PathLike], encoding: str | None, column: str | int | None) -> list[Test]:
    return [(Path(path).name or str(path), read_test(path, encoding, column)) for path in paths]


def read_test(path: PathLike, encoding: str | None = None, column: str | int | None = None) -> Analogies | list[Pair]:
    if Path(path).is_dir():
        return _read_folder(Path(path), encoding)
    table = read_table(path, encoding)
    return rated_pairs(table, column) if holds_ratings(table) else _questions(table)


def read_analogies(path: PathLike, encoding: str | None = None) -> Analogies:
    """Read questions by section from a Google-style file, a list of related pairs or a BATS folder."""
    test = read_test(path, encoding)
    if isinstance(test, list):
        raise InputError(f"{path} holds rated pairs, not analogies. Give it as a test of its own.")
    return test


def read_similarities(path: PathLike, encoding: str | None = None, column: str | int | None = None) -> list[Pair]:
    """Read rated pairs. `column` is the name or number, from 1, of the ratings, where there are several."""
    return rated_pairs(read_table(path, encoding), column)


def _read_folder(folder: Path, encoding: str | None) -> Analogies:
    sections: dict[str, list[Question]] = {}
    for file in sorted(folder.rglob("*")):
        is_aside = any(map(is_hidden, file.relative_to(folder).parts)) or is_notice(file.name)
        if file.is_file() and not is_aside and file.suffix.lower() not in _NOT_TESTS:
            for name, questions in read_analogies(file, encoding).items():
                sections.setdefault(name, []).extend(questions)
    if not sections:
        raise InputError(f"The folder {folder} has no test files. Give a BATS folder, or the files themselves.")
    return sections


def _questions(table: Table) -> Analogies:
    if table.width not in _LAYOUTS:
        raise InputError(
            f"{table.path} is not an analogy or similarity test: most of its lines have {table.width} columns. A line "
            "should hold four words, two words and a rating, or a word and its answers."
        )

    if table.width == 2 and all(map(_RATING.fullmatch, table.column(1))):
        raise InputError(f"{table.path} has one word and a number on each line. A similarity test needs two words.")

    def fits(cells: Sequence[str]) -> bool:
        return len(cells) == table.width and all(cells) and not all(map(_COLUMN_NAME.fullmatch, cells))

    rows = table.body(fits, _LAYOUTS[table.width])
    # Of three columns, the relation is the one that varies least: the second in SIGMORPHON, the third in UniMorph.
    relation = min((1, 2, 0), key=lambda n: len({row.cells[n] for row in rows})) if table.width == 3 else None
    unnamed = Path(table.path).name.partition(".")[0]
    groups: dict[str, list[list[str]]] = {}
    for _, section, cells in rows:
        name = (section or unnamed) if relation is None else cells[relation]
        groups.setdefault(name, []).append([cell for n, cell in enumerate(cells) if n != relation])
    if table.width == 4:
        return {name: [(a, b, c, d) for a, b, c, d in group] for name, group in groups.items()}

    count = sum(len(pairs) * (len(pairs) - 1) for pairs in groups.values())
    if not 0 < count <= MAX_QUESTIONS:
        raise InputError(
            f"{table.path} lists {len(rows):,} pairs, which make {count:,} questions; from 1 to {MAX_QUESTIONS:,} can "
            "be asked. Every two pairs of one relation make a question, so check the relations and their sizes."
        )
    return {name: [(a, b, c, d) for (a, b), (c, d) in permutations(pairs, 2)] for name, pairs in groups.items()}
