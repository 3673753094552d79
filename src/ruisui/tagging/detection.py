"""What `tag run` was given: a word on each line, or running text, or a table with a column of texts."""

import re
from collections import Counter
from itertools import pairwise
from typing import TYPE_CHECKING, Literal

from ruisui.tagging.columns import ColumnFile

if TYPE_CHECKING:
    from ruisui.tagging.tagger import Tagger

_TABLES = re.compile(r"(?i)\.(csv|jsonl?|ndjson)(\.\w{2,3})?$")


def kind_of(file: ColumnFile, tagger: "Tagger") -> Literal["columns", "text", "table"]:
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
