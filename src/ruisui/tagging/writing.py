"""A file of columns, written back with a tagger's predictions."""

from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

from ruisui.tagging.columns import Block, ColumnFile
from ruisui.tagging.decoder import gathered
from ruisui.tagging.spans import brackets_of
from ruisui.text import conllu

if TYPE_CHECKING:
    from ruisui.tagging.tagger import Tagger

_MISC = conllu.COLUMNS.index("misc")


def is_columns(file: ColumnFile, tagger: "Tagger") -> bool:
    """Whether a file has a word on each line, and not running text."""
    if file.is_conllu or file.has_roles:
        return True
    rows = [row for row in file.sample_rows if len(row) == file.width]
    if 3 * len(rows) <= 2 * len(file.sample_rows):
        return False
    if file.width > 1 and file.delimiter == " ":
        return _are_tags([row[-1] for row in rows], file.width, tagger)
    words = [row[file.word_column] for row in rows[:200]]
    singles = sum(word in tagger.decoder.lexicon or len(list(tagger.splitter.tokens(word))) <= 2 for word in words)
    return 3 * singles > 2 * len(words)


def _are_tags(cells: list[str], width: int, tagger: "Tagger") -> bool:
    """Spaces part both words and columns, so the lines must end in known tags, in capitals, or in a few values."""
    tally = Counter(cells)
    known = {name for task in tagger.tasks.values() for name in (*task.states, *task.labels) if name[:1].isalpha()}
    if len(cells) > 2:
        known |= {"_", "-", *(cell for cell in tally if cell.isupper() and cell[-1] not in ".!?")}
    has_few = width <= 4 and len(cells) >= max(50, 4 * len(tally), 2 * max(tally.values()))
    return has_few or 2 * sum(tally[cell] for cell in known) >= len(cells)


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
    filled[_MISC] = "|".join([*kept, *(f"{name}={tag}" for name, tag in tags.items())]) or "_"
    return filled
