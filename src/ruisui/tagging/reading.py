"""From files of columns, or sentences in memory, to datasets."""

import os
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, Self, TypeAlias

from ruisui.errors import InputError
from ruisui.files import PathLike
from ruisui.progress import log
from ruisui.tagging.columns import Block, ColumnFile
from ruisui.tagging.datasets import PREDICATES, VERB, Dataset, Example
from ruisui.tagging.notation import Notation
from ruisui.tagging.spans import BRACKETS, Span, spans_of, tags_of
from ruisui.text import conllu

Tagged: TypeAlias = PathLike | Iterable[Iterable[tuple[str, str]]]
"""A file, written [NAME=]FILE[:COLUMN,...], or sentences of (word, tag)."""
Data: TypeAlias = Tagged | Iterable[PathLike] | Mapping[str, Tagged]

_NAME = re.compile(r"([\w-]+)=(.+)")
_COLUMNS = re.compile(r"(.+):(\w+(?:,\w+)*)")


class Source(NamedTuple):
    path: PathLike
    name: str | None = None
    columns: Sequence[str] = ()

    @classmethod
    def parse(cls, given: PathLike) -> Self:
        """[NAME=]FILE[:COLUMN,...], unless a file has that very name."""
        path, name, columns = os.fspath(given), None, list[str]()
        if not os.path.exists(path) and (match := _NAME.fullmatch(path)):  # noqa: PTH110 (never raises)
            name, path = match.groups()
        if not os.path.exists(path) and (match := _COLUMNS.fullmatch(path)):  # noqa: PTH110
            path, columns = match[1], match[2].lower().split(",")
        if name and len(columns) > 1:
            raise InputError(f"{given} gives one name to several columns. Give the file once for each.")
        return cls(Path(path), name, columns)


def read(data: Data, encoding: str | None = None, tasks: Collection[str] = ()) -> Iterator[Dataset]:
    """A dataset for each column that is asked for. Role columns give two: the roles, and the predicates.

    A CoNLL-U file that names no column gives those that have the names of `tasks`, or else UPOS.
    """
    if isinstance(data, str | os.PathLike):
        yield from _read_file(Source.parse(data), encoding, tasks)
    elif isinstance(data, Mapping):
        for name, part in data.items():
            for dataset in read(part, encoding):
                yield dataset if dataset.name == PREDICATES else replace(dataset, name=name)
    elif (items := list[Any](data)) and all(isinstance(item, str | os.PathLike) for item in items):
        for path in items:
            yield from read(path, encoding, tasks)
    else:
        yield _from_memory(items)


def _from_memory(sentences: list[Any]) -> Dataset:
    examples = []
    for number, pairs in enumerate(map(list, sentences), 1):
        for pair in pairs:
            if not (isinstance(pair, tuple | list) and len(pair) == 2 and all(isinstance(s, str) and s for s in pair)):
                raise InputError(f"Sentence {number} has {pair!r:.60}. Give each sentence as (word, tag) strings.")
        if pairs:
            examples.append(Example([word for word, _ in pairs], [tag for _, tag in pairs]))
    return _dataset("the sentences given", examples, None, {})


def _read_file(source: Source, encoding: str | None, tasks: Collection[str]) -> Iterator[Dataset]:
    file = ColumnFile(source.path, encoding)
    blocks = [block.compacted() for block in file if block.rows]
    if not blocks or (not file.has_roles and file.tag_column == file.word_column):
        raise InputError(
            f"{file.path} has no tagged words. Write a word and its tag on each line, parted by a tab or a space, "
            "and a blank line after each sentence."
        )
    sentences = [block.column(file.word_column) for block in blocks]
    log.info(f"Read {len(blocks):,} sentences of {sum(map(len, sentences)):,} words from {file.path}.")
    if file.is_conllu:
        usual = [name for name in conllu.COLUMNS if name in tasks and not source.name] or ["upos"]
    else:
        usual = ["roles" if file.has_roles else str(file.tag_column + 1)]
    is_chosen = source.columns or file.is_conllu or file.has_roles
    if not is_chosen and file.span_columns and file.span_columns[-1] != file.tag_column:
        other = file.span_columns[-1] + 1
        log.warning(
            f"The last column of {file.path} is taken, though column {other} has spans. For those, give FILE:{other}."
        )
    for column in source.columns or usual:
        if column == "roles" and file.has_roles:
            yield from _roles(file, blocks, sentences, source.name or column)
            continue
        index = _index(file, column, min(len(block.rows[0].cells) for block in blocks))
        examples = [Example(words, block.column(index)) for words, block in zip(sentences, blocks, strict=True)]
        lines = {row.cells[index]: row.number for block in blocks[::-1] for row in block.rows[::-1]}
        if set(lines) == {"_"}:
            raise InputError(f"The column {column} of {file.path} is blank. Name another, as in {file.path}:5.")
        sample = " ".join(f"{row.cells[file.word_column]}/{row.cells[index]}" for row in blocks[0].rows[:5])
        log.info(f"With the tags of column {index + 1}, it starts: {sample:.120}")
        name = source.name or (conllu.COLUMNS[index] if file.is_conllu else None)
        yield _dataset(str(file.path), examples, name, lines)


def _index(file: ColumnFile, column: str, width: int) -> int:
    names = conllu.COLUMNS if file.is_conllu else ()
    index = names.index(column) if column in names else int(column) - 1 if column.isdecimal() else -1
    if not (0 <= index < width and index != file.word_column):
        choices = ", ".join(names[2:]) or f"a number up to {width}, other than the words' {file.word_column + 1}"
        raise InputError(f"{file.path} has no column of tags called '{column}'. Give {choices}.")
    return index


def _dataset(origin: str, examples: list[Example], name: str | None, lines: Mapping[str, int]) -> Dataset:
    """Tags that mark spans are taken as spans. `lines` has the line on which each tag first occurs."""
    if not examples:
        raise InputError("No tagged sentences were given. Give a file, or sentences of (word, tag).")
    counts = Counter(tag for example in examples for tag in example.tags)
    notation = Notation.of(counts)
    if notation is None:
        return Dataset(origin, "tags", examples, name)
    usual = {tag: notation.read(tag) or "" for tag in counts}
    if stray := next((tag for tag in counts if not usual[tag]), None):
        place = f"{origin}, line {lines[stray]}" if lines else origin.capitalize()
        raise InputError(f"{place}: {stray!r:.40} is not O or a tag such as B-X or I-X, as the rest are. Correct it.")
    sequences = [[usual[tag] for tag in example.tags] for example in examples]
    pairs = zip(examples, sequences, strict=True)
    in_iob2 = [Example(example.words, tags_of(spans_of(tags), len(tags))) for example, tags in pairs]
    return Dataset(origin, "spans", in_iob2, name, notation.fitted(sequences))


def _roles(file: ColumnFile, blocks: list[Block], sentences: list[list[str]], name: str) -> Iterator[Dataset]:
    frames, marked = [], []
    for block, words in zip(blocks, sentences, strict=True):
        predicates = file.predicates(block)
        columns = range(file.predicate_column(block) + 1, len(block.rows[0].cells))
        if len(predicates) != len(columns):
            fault = f"the sentence has {len(predicates)} predicates, but {len(columns)} columns of roles"
            raise file.malformed(block.rows[0].number, fault)
        for predicate, column in zip(predicates, columns, strict=True):
            frames.append(Example(words, tags_of(_bracketed(file, block, column), len(words)), predicate))
        marked.append(Example(words, tags_of((Span(place, place + 1, VERB) for place in predicates), len(words))))
    yield Dataset(str(file.path), "spans", marked, PREDICATES)
    yield Dataset(str(file.path), "roles", frames, name)


def _bracketed(file: ColumnFile, block: Block, column: int) -> Iterator[Span]:
    start, label = 0, None
    for place, (number, cells) in enumerate(block.rows):
        if cells[column] == "*":
            continue
        match = BRACKETS.fullmatch(cells[column])
        if not match or bool(match[1]) == bool(label):
            raise file.malformed(
                number, f"{cells[column]!r:.40} in column {column + 1} does not fit the brackets above"
            )
        if match[1]:
            start, label = place, match[1]
        if match[2] and label:
            yield Span(start, place + 1, label)
            label = None
    if label:
        raise file.malformed(block.rows[start].number, f"({label}* in column {column + 1} is never closed")
