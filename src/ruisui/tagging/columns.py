"""Files with a word on each line: CoNLL-U, and CoNLL's columns. Every line is kept, to be written back."""

import re
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, islice, pairwise, starmap
from pathlib import Path
from typing import NamedTuple

from ruisui.errors import InputError
from ruisui.files import PathLike, read_lines
from ruisui.tagging.spans import BRACKETS
from ruisui.text import conllu

_SAMPLE_LINES = 2_000
_SPACES = re.compile(" +")
_COMMENT = re.compile(r"#\s*[\w. ]+ = |# ?(newdoc|newpar|begin document|end document|id .+)\b")
_HEADER = re.compile(r"(?i)(\S+ )?(word|token|form)s? (\S+ ){0,5}(tag|label|pos|ner)s?")
_ALL_QUOTED = re.compile(r'"[^\t]+"(\t"[^\t]+")+')


class Row(NamedTuple):
    number: int
    cells: list[str]


@dataclass
class Block:
    """A sentence, with the lines around it that are not words. It may have no words."""

    first_line: int
    lines: list[str] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)

    def column(self, index: int) -> list[str]:
        return [row.cells[index] for row in self.rows]

    def compacted(self) -> "Block":
        """To keep: without its lines, and with one copy of each string."""
        return Block(self.first_line, [], [Row(number, list(map(sys.intern, cells))) for number, cells in self.rows])


class ColumnFile:
    """Its layout is known from its first lines, and the rest is read as it is needed, once."""

    def __init__(self, path: PathLike, encoding: str | None = None) -> None:
        self.path = path
        lines = read_lines(path, encoding)
        self.sample = list(islice(lines, _SAMPLE_LINES))
        self.lines = chain(self.sample, lines)
        self.is_conllu = conllu.is_conllu(Path(path).suffix.lower(), "\n".join(self.sample))

        filled = [line for line in self.sample if line.strip() and not is_marker(line)]
        plain = [line for line in filled if not line.startswith("#")] or filled
        self.delimiter = "\t" if 2 * sum("\t" in line.strip() for line in plain) > len(plain) else " "
        self.sample_rows = [self._cells(line) for line in plain]
        widths = Counter(map(len, self.sample_rows))
        self.width = max(widths, key=lambda width: (widths[width], width), default=0)
        self.has_roles = not self.is_conllu and any("(V*" in cell for row in self.sample_rows for cell in row[2:])
        firsts = [int(row[0]) if row[0].isdecimal() and len(row[0]) < 9 else -1 for row in self.sample_rows]
        self._numbers_words = (
            self.width > 1 and 2 in firsts and _mostly(firsts, lambda a, b: b in (0, 1) or b == a + 1 > 0)
        )
        self._numbers_sentences = (
            self.width > 2 and not self._numbers_words and _mostly(firsts, lambda a, b: a <= b >= 0)
        )
        self.word_column = int(self.is_conllu or self._numbers_words or self._numbers_sentences)
        self.tag_column = max(self.width - 1, self.word_column)
        if self.width == 2 and self.span_columns == [0]:
            self.word_column, self.tag_column = 1, 0

    @cached_property
    def span_columns(self) -> list[int]:
        columns = zip(*(row for row in self.sample_rows if len(row) == self.width), strict=True)
        return [n for n, cells in enumerate(columns) if 10 * sum(map(_is_span_tag, cells)) > 9 * len(cells)]

    @property
    def has_predicates(self) -> bool:
        """Whether a column marks the predicates, with or without role columns after it."""
        marks = sum(len(row) > 1 and row[-1] == "-" for row in self.sample_rows)
        return self.has_roles or (not self.is_conllu and 2 * marks > len(self.sample_rows))

    def __iter__(self) -> Iterator[Block]:
        block = Block(1)
        for number, line in enumerate(self.lines, 1):
            if block.rows and self._is_plain(line, plain := line.split(), len(block.rows)):
                block.lines.append(line)
                block.rows.append(Row(number, plain))
                continue
            line = line.removeprefix("\ufeff")  # of files that were joined
            if block.rows and self._starts_sentence(line, block):
                yield self._checked(block)
                block = Block(number)
            block.lines.append(line)
            if not line.strip(" \t\f\v") or is_marker(line):
                yield self._checked(block)
                block = Block(number + 1)
            elif cells := self._word_cells(line, number, len(block.rows)):
                block.rows.append(Row(number, cells))
        yield self._checked(block)

    def _is_plain(self, line: str, cells: list[str], place: int) -> bool:
        """Most lines are just the next word of a sentence, and this is far quicker than asking what else they are."""
        if self.delimiter.join(cells) != line or self._numbers_sentences:
            return False
        if self.is_conllu:
            return len(cells) == len(conllu.COLUMNS) and cells[0] == str(place + 1)
        return line[:1] not in '\ufeff"-'

    def _starts_sentence(self, line: str, block: Block) -> bool:
        """Even with no blank line before it."""
        if self.is_conllu:
            return conllu.starts_sentence(line)
        return self._numbers_sentences and bool(line.strip()) and self._cells(line)[0] != block.rows[0].cells[0]

    def _cells(self, line: str) -> list[str]:
        """Only ASCII spaces part cells, since a no-break or ideographic space may be a word or a part of one."""
        line = line.strip(" \t")
        if self.delimiter == "\t" and "\t" in line:
            cells = [cell.strip(" ") for cell in line.split("\t") if cell]
            return [cell[1:-1].replace('""', '"') for cell in cells] if _ALL_QUOTED.fullmatch(line) else cells
        return _SPACES.split(line.replace("\t", " "))

    def _word_cells(self, line: str, number: int, place: int) -> list[str] | None:
        if self.is_conllu:
            return conllu.word_cells(line, number, place, str(self.path))
        cells = self._cells(line)
        if number == 1 and _HEADER.fullmatch(" ".join(cells)):
            return None
        if line.startswith("#") and not place:  # `#` and `#hashtag` are words where they fit the columns
            fits = (self.has_roles or len(cells) == self.width) and not _COMMENT.match(line)
            if self.word_column or not ("\t" in line.strip() if self.delimiter == "\t" else fits):
                return None
        return cells

    def _checked(self, block: Block) -> Block:
        wanted = self.width
        if self.has_roles and block.rows:
            [(wanted, _)] = Counter(len(row.cells) for row in block.rows).most_common(1)
        for number, cells in () if self.is_conllu else block.rows:
            if len(cells) != wanted or len(cells) <= self.word_column:
                raise self.malformed(
                    number,
                    f"expected {wanted} columns, as on the other lines, but found {len(cells)}: {cells!s:.80}",
                )
        return block

    def malformed(self, number: int, fault: str) -> InputError:
        return InputError(f"{self.path}, line {number}: {fault}. Correct the line or remove its sentence.")

    def predicate_column(self, block: Block) -> int:
        """The column before the role columns. It has a lemma for each predicate, and `-` for other words."""
        column = len(block.rows[0].cells) - 1 if block.rows else 0
        while column > self.word_column + 1 and 2 * sum(map(_is_role, block.column(column))) > len(block.rows):
            column -= 1
        return column

    def predicates(self, block: Block) -> list[int]:
        return [place for place, lemma in enumerate(block.column(self.predicate_column(block))) if lemma != "-"]


def _is_role(cell: str) -> bool:
    return bool(BRACKETS.fullmatch(cell))


def is_marker(line: str) -> bool:
    return line.lstrip().startswith("-DOCSTART-")


def _is_span_tag(cell: str) -> bool:
    return cell == "O" or cell[:2] in ("B-", "I-")


def _mostly(numbers: list[int], follows: Callable[[int, int], bool]) -> bool:
    return sum(starmap(follows, pairwise([-1, *numbers]))) > 0.8 * len(numbers)
