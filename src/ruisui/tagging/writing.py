"""A file of columns, written back with a tagger's predictions."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import TYPE_CHECKING, Literal

from ruisui.tagging.columns import Block, ColumnFile, is_marker
from ruisui.tagging.decoder import gathered
from ruisui.tagging.spans import brackets_of
from ruisui.text import conllu

if TYPE_CHECKING:
    from ruisui.tagging.tagger import Tagger

_TABLES = re.compile(r"(?i)\.(csv|jsonl?|ndjson)(\.\w{2,3})?$")
_MISC = conllu.COLUMNS.index("misc")


def kind_of(file: ColumnFile, tagger: "Tagger") -> Literal["columns", "text", "table"]:
    """Whether a file has a word on each line, or running text, or a table with a column of texts."""
    if file.is_conllu or file.has_roles:
        return "columns"
    rows = [row for row in file.sample_rows if len(row) == file.width]
    if _TABLES.search(str(file.path)) or (rows and file.sample[0].startswith('{"')):
        return "table"
    if 3 * len(rows) <= 2 * len(file.sample_rows):
        return "text"
    if file.delimiter == "\t":
        return "table" if 2 * sum(any(cell.count(" ") > 1 for cell in row) for row in rows) > len(rows) else "columns"
    if file.width > 1:
        return "columns" if _has_sentences(file, len(rows)) or _are_tags(rows, tagger) else "text"
    words = [row[0] for row in rows[:200]]
    singles = sum(word in tagger.decoder.lexicon or len(list(tagger.splitter.tokens(word))) <= 2 for word in words)
    return "columns" if 3 * singles > 2 * len(words) else "text"


def _has_sentences(file: ColumnFile, rows: int) -> bool:
    """Whether lines that are all of one width come in runs, with a blank line after each."""
    ends = sum(bool(line.strip()) and not below.strip() for line, below in pairwise(file.sample))
    return rows == len(file.sample_rows) and 0 < 2 * ends < rows


def _are_tags(rows: list[list[str]], tagger: "Tagger") -> bool:
    """Spaces part both words and columns, so the lines must end in known tags, in capitals, or in a few values."""
    tally = Counter(row[-1] for row in rows)
    known = {name for task in tagger.tasks.values() for name in (*task.states, *task.labels) if name[:1].isalpha()}
    if len(rows) > 2:
        known |= {"_", "-", *(cell for cell in tally if len(rows[0]) == 2 and cell.isupper())}
    has_few = len(rows[0]) <= 4 and len(rows) >= max(50, 4 * len(tally), 2 * max(tally.values()))
    return has_few or 2 * sum(tally[cell] for cell in known) >= len(rows)


def tagged_columns(file: ColumnFile, tagger: "Tagger", fill: bool = False) -> Iterator[str]:
    """The file's text in pieces, with one more column for each task, and for each predicate.

    With `fill`, CoNLL-U keeps its ten columns: a task that is named after one fills it, and the rest go in MISC.
    """
    names = tagger.names(of_roles=False)
    for blocks in gathered(file, lambda block: len(block.lines)):
        sentences = [block.column(file.word_column) for block in blocks]
        added: list[dict[str, list[str]]] = [{} for _ in blocks]
        for name, results in zip(names, tagger.tag_all(sentences, names), strict=True):
            for columns, tags in zip(added, results, strict=True):
                columns[name] = tags
        for name in tagger.names(of_roles=True):
            given = [file.predicates(block) for block in blocks] if file.has_predicates else None
            for columns, words, roles in zip(added, sentences, tagger.roles(sentences, given, name), strict=True):
                if given is None:
                    columns[name] = [word if place in roles else "-" for place, word in enumerate(words)]
                for number, spans in enumerate(roles.values(), 1):
                    columns[f"{name}{number}"] = brackets_of(spans, len(words))
        yield "".join(_rewritten(file, block, columns, fill) for block, columns in zip(blocks, added, strict=True))


def _rewritten(file: ColumnFile, block: Block, columns: dict[str, list[str]], fill: bool) -> str:
    lines = block.lines.copy()
    if lines and is_marker(lines[-1]) and len(lines[-1].split()) == file.width > 1:  # conlleval wants even rows
        lines[-1] = file.delimiter.join([lines[-1].rstrip(), *"O" * len(columns)])
    for (number, cells), tags in zip(block.rows, zip(*columns.values(), strict=True), strict=False):
        place = number - block.first_line
        if fill:
            lines[place] = "\t".join(_filled(cells, dict(zip(columns, tags, strict=True))))
        else:
            lines[place] = ("\t" if file.width == 1 else file.delimiter).join([lines[place].rstrip(" \t"), *tags])
    return "\n".join([*lines, ""])


def _filled(cells: list[str], tags: dict[str, str]) -> list[str]:
    filled = [
        tags.pop(name, cell) if 1 < n < _MISC else cell
        for n, (name, cell) in enumerate(zip(conllu.COLUMNS, cells, strict=True))
    ]
    kept = [part for part in cells[_MISC].split("|") if part != "_" and part.partition("=")[0] not in tags]
    filled[_MISC] = "|".join([*kept, *(f"{name}={tag.replace('|', ',')}" for name, tag in tags.items())]) or "_"
    return filled
