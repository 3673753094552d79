"""CoNLL-U, the format of the Universal Dependencies treebanks and of most parsers' output."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ruisui.errors import InputError

SUFFIX = ".conllu"
COLUMNS = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")

_START = re.compile(r"(\s*#.*\n)*+\s*1(-\d+)?(\t[^\t\n]+){9}\t*(\n|\Z)")
_NOT_A_WORD = re.compile(r"\d+[-.]\d+")  # a contraction's span, or an elided word


class Word(NamedTuple):
    form: str
    head: int | None
    """The head's place in the sentence, from 0. None for the root, and in a sentence that was not parsed."""
    relation: str


def is_conllu(suffix: str, start: str) -> bool:
    return suffix == SUFFIX or bool(_START.match(start))


def text_of(sentence: list[Word]) -> str:
    return " ".join(word.form for word in sentence) + "\n"


def read_sentences(lines: Iterable[str], origin: str) -> Iterator[list[Word]]:
    rows: list[tuple[int, list[str]]] = []
    for number, line in enumerate(lines, 1):
        if rows and (not line.strip() or starts_sentence(line)):
            yield _sentence(rows, origin)
            rows = []
        if cells := word_cells(line, number, len(rows), origin):
            rows.append((number, cells))
    if rows:
        yield _sentence(rows, origin)


def starts_sentence(line: str) -> bool:
    """Files that were joined may lack the blank line before it."""
    return line.split(maxsplit=1)[:1] == ["1"]


def word_cells(line: str, number: int, place: int, origin: str) -> list[str] | None:
    """The cells of the word that is due at `place` in its sentence, or None for a line that is not a word."""
    line = line.strip()
    cells = [cell.strip() for cell in line.split("\t")] if "\t" in line else line.split()
    if not line or line.startswith("#") or _NOT_A_WORD.fullmatch(cells[0]):
        return None
    if len(cells) != len(COLUMNS) or cells[0] != str(place + 1):
        raise InputError(
            f"Line {number:,} of {origin} should be word {place + 1} of a CoNLL-U sentence, in "
            f"{len(COLUMNS)} columns split by tabs, but it has {len(cells)} and starts {line[:30]!r}."
        )
    return cells


def _sentence(rows: list[tuple[int, list[str]]], origin: str) -> list[Word]:
    places = {"_": None, "0": None} | {cells[0]: place for place, (_, cells) in enumerate(rows)}
    for number, cells in rows:
        if cells[6] not in places:
            raise InputError(
                f"Line {number:,} of {origin} has the head {cells[6]!r:.30}, but its sentence has {len(rows)} words. "
                "The file may be cut short."
            )
    return [Word(cells[1], places[cells[6]], cells[7]) for _, cells in rows]
