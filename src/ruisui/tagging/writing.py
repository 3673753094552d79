"""A file of columns, written back with a tagger's predictions."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ruisui.tagging.columns import Block, ColumnFile, is_marker
from ruisui.tagging.decoder import gathered
from ruisui.tagging.spans import brackets_of
from ruisui.text import conllu

if TYPE_CHECKING:
    from ruisui.tagging.tagger import Tagger

_LINES = 20_000  # at a time
_MISC = conllu.COLUMNS.index("misc")


def tagged_columns(file: ColumnFile, tagger: "Tagger", fill: bool = False) -> Iterator[str]:
    """The file's text in pieces, with one more column for each task, and for each predicate.

    With `fill`, CoNLL-U keeps its ten columns: a task that is named after one fills it, and the rest go in MISC.
    """
    names = tagger.names(of_roles=False)
    for blocks in gathered(file, lambda block: len(block.lines), _LINES):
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
