"""Tables of sentence pairs and of labelled texts: which columns hold the texts, and which the labels."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from ruisui.arrays import Floats
from ruisui.errors import InputError
from ruisui.progress import log
from ruisui.sentences.labels import canonical, number_of, numbers_of
from ruisui.sentences.records import Records, Source, read_records
from ruisui.text.delimited import is_header
from ruisui.text.tables import listed

_TEXT_NAME = re.compile(
    r"(#?[12] )?(sent(ence)?|text|string|question|query|phrase|review|[sq](?=[12]))s?[ _-]?([12ab]|left|right)?"
    r"|[ab]|first|second|left|right|source|target|original|paraphrase|premise|hypothesis|anchor|positive"
    r"|answer|文[12]?",
    re.IGNORECASE,
)
_LABEL_NAME = re.compile(
    r"(gold[ _])?labels?|quality|(\w+[ _])?score|gold|similarity|sim|rating|class|category|sentiment|same|match|y"
    r"|ラベル|(is[ _])?(paraphrase|duplicate)",
    re.IGNORECASE,
)
_ID_NAME = re.compile(r"|(.*[ _#]|q)?id[ _]?\d?|idx|index|no\.?|#|unnamed.*", re.IGNORECASE)
_RUNNING_TEXT = re.compile(r"\S\s+\S|[\u0e00-\u0eff\u3040-\u30ff\u4e00-\u9fff]{4}")
_SENTENCE = re.compile(r"(\S+\s+){5}|\s\S+[.!]$|。$")
_LETTERS = re.compile(r"[^\W\d_]{2}|^[^\W\d_]")
_OTHER_NAME = re.compile("title|body|old|new|before|after|input|output|reference|candidate|date|user", re.IGNORECASE)
_SAMPLE_ROWS = 2_000


class Examples(NamedTuple):
    origin: str
    texts: list[tuple[str, ...]]
    """One or two for each row."""
    labels: list[str] | None
    """Empty for a row that has none."""

    def rated(self) -> tuple[list[tuple[str, ...]], Floats]:
        """The pairs that have a label and both texts, as a row of totals has not; and their labels as numbers."""
        numbers = numbers_of(self.labels or [], self.origin)
        rows = [row for row in np.flatnonzero(~np.isnan(numbers)) if all(self.texts[row])]
        return [self.texts[row] for row in rows], numbers[rows]


class _Column(NamedTuple):
    place: int
    name: str | None
    cells: list[str]
    """A sample of those that are not empty."""

    @property
    def is_numeric(self) -> bool:
        return bool(self.cells) and 10 * sum(number_of(cell) is not None for cell in self.cells) >= 8 * len(self.cells)

    @property
    def length(self) -> float:
        return sum(map(len, self.cells)) / max(len(self.cells), 1)

    @property
    def is_category(self) -> bool:
        return self.length < 25 and 5 * len(set(self.cells)) <= len(self.cells) > 0 and len(set(self.cells)) <= 200

    @property
    def is_id(self) -> bool:
        if self.name is not None:
            return bool(_ID_NAME.fullmatch(self.name))
        if not all(map(str.isdecimal, self.cells)) or not self.cells or self.length > 18:
            is_unique = not self.is_numeric and len(set(self.cells)) == len(self.cells)
            return is_unique and all(re.fullmatch(r"[^\s\d]*\d\S*", cell) for cell in self.cells)
        numbers = list(map(int, self.cells))
        counts_up = len(numbers) > 2 and numbers == list(range(numbers[0], numbers[0] + len(numbers)))
        return counts_up or max(numbers) > 100

    @property
    def promise(self) -> int:
        """How surely this holds texts: 3 by its name, 2 for running text, 1 for words, and 0 for anything else."""
        if self.is_numeric or (self.cells and not any(map(_LETTERS.search, self.cells))):
            return 0
        if _TEXT_NAME.fullmatch(self.name or ""):
            return 3
        if self.is_category or _LABEL_NAME.fullmatch(self.name or "") or self.is_id:
            return 0
        return 2 if 3 * sum(bool(_RUNNING_TEXT.search(cell)) for cell in self.cells) >= len(self.cells) > 0 else 1


def read_examples(
    source: Source,
    width: int | None,
    labelled: bool,
    columns: Sequence[str] = (),
    encoding: str | None = None,
    allow_single: bool = False,
) -> Examples:
    """Rows of `width` texts, or of as many as there seem to be. `columns` names the texts and then the label."""
    records = read_records(source, encoding)
    origin, (names, rows) = records.origin, _split_header(records, columns)
    if not rows:
        return Examples(origin, [], None)
    table = _columns(names, rows)
    chosen = [_named(name, table, origin) for name in columns]
    width = min(width, len(table)) if width and allow_single else width or _width(chosen or table, origin)
    if len(chosen or table) < width:
        raise InputError(
            f"{origin} gives one column, which starts '{rows[0][0]:.60}', but a pair needs two. "
            "Put a tab between the two sentences of each line, or save the table as CSV."
        )
    texts = chosen[:width] or _texts(table, width, origin)
    label = None if not labelled else next(iter(chosen[width:]), None) or _label(table, texts, origin)
    if len(table) > width:
        labels = f", labels from {_title(label)}" if label else ""
        log.info(f"Read {len(rows):,} rows of {origin}: texts from column {' and '.join(map(_title, texts))}{labels}.")
    found = [tuple(row[column.place].strip() for column in texts) for row in rows]
    if width > 1 and (gaps := [number for number, pair in enumerate(found, 1) if not all(pair)]):
        log.warning(f"{origin} has an empty sentence in {len(gaps):,} of its pairs, first in pair {gaps[0]:,}.")
    return Examples(origin, found, [canonical(row[label.place]) for row in rows] if label else None)


def _split_header(records: Records, asked: Sequence[str]) -> tuple[Sequence[str] | None, list[list[str]]]:
    top = next((n for n, row in enumerate(records.rows) if any(row)), None)
    if records.may_have_header and top is not None:
        first = [cell.strip() for cell in records.rows[top]]
        if _is_header(first, records.rows[top + 1 : _SAMPLE_ROWS], asked):
            log.info(f"Took {listed(first)} as the header of {records.origin}.")
            return first, records.rows[top + 1 :]
    return records.names, records.rows


def _is_header(first: list[str], below: list[list[str]], asked: Sequence[str]) -> bool:
    """A pair of short texts looks much like a header, and must not be lost as one. So a header needs a sure sign."""
    if any(name in first for name in asked if not name.isdecimal()):
        return True
    if any(_SENTENCE.search(name) or (not name.isalpha() and number_of(name) is not None) for name in first):
        return False
    known = [
        name
        for name in first
        if name and any(each.fullmatch(name) for each in (_TEXT_NAME, _LABEL_NAME, _ID_NAME, _OTHER_NAME))
    ]
    return len(known) >= min(2, len(first)) or (
        is_header(first, below) and any(_heads(first[column.place], column) for column in _columns(None, below))
    )


def _heads(top: str, column: _Column) -> bool:
    if column.is_numeric or column.is_id:
        return bool(top) and number_of(top) is None and not (column.is_id and re.search(r"\d", top))
    return column.is_category and top not in column.cells


def _columns(names: Sequence[str] | None, rows: list[list[str]]) -> list[_Column]:
    sample = rows[:: len(rows) // _SAMPLE_ROWS + 1]
    return [
        _Column(place, names[place] if names else None, list(filter(None, map(str.strip, cells))))
        for place, cells in enumerate(zip(*sample, strict=True))
    ]


def _title(column: _Column) -> str:
    return f"'{column.name}'" if column.name else str(column.place + 1)


def _choices(table: Iterable[_Column]) -> str:
    return listed(column.name or str(column.place + 1) for column in table)


def _named(name: str, table: list[_Column], origin: str) -> _Column:
    matches = [column for column in table if (column.name or "").casefold() == name.strip().casefold()]
    if not (matches := matches or [column for column in table if str(column.place + 1) == name.strip()]):
        raise InputError(f"{origin} has no column '{name}'. Choose with --columns from {_choices(table)}.")
    return matches[0]


def _width(table: list[_Column], origin: str) -> int:
    """Whether rows are pairs or single texts."""
    best, *others = sorted(table, key=lambda column: (column.promise, column.length), reverse=True)
    if not others or not others[0].promise:
        return 1
    second, has_numbers = others[0], any(column.is_numeric and not column.is_id for column in table)
    if best.promise == second.promise and (best.promise == 3 or len(table) == 2 or best.length < 3 * second.length):
        return 2
    if second.promise == 1 and (best.promise == 3 or not has_numbers):  # single words: labels, or users' names
        return 1
    raise InputError(
        f"It is unclear whether {origin} holds pairs or labelled texts. Give --task compare or --task classify."
    )


def _texts(table: list[_Column], width: int, origin: str) -> list[_Column]:
    ranked = sorted(table, key=lambda column: (column.promise, not column.is_numeric, column.length), reverse=True)
    if len(ranked) > width and ranked[width].promise == ranked[width - 1].promise > 1:
        raise InputError(
            f"It is unclear which columns of {origin} hold the texts. Choose with --columns from {_choices(table)}."
        )
    if len(ranked) > width and ranked[width - 1].is_numeric:
        raise InputError(
            f"{origin} has too few columns of text: {_title(ranked[width - 1])} holds numbers. Check the file, or "
            f"choose with --columns from {_choices(table)}."
        )
    return sorted(ranked[:width], key=lambda column: column.place)


def _label(table: list[_Column], texts: list[_Column], origin: str) -> _Column | None:
    rest = [column for column in table if column not in texts and column.cells]
    named = [column for column in rest if _LABEL_NAME.fullmatch(column.name or "")]
    likely = named or [column for column in rest if not column.is_id]
    if rest == table[-1:] and rest[0].name is None:  # ids come first, so these are labels, whatever they look like
        likely = rest
    if len(likely) > 1 and len(texts) == 2:
        likely = [column for column in likely if column.is_numeric] or likely
    if len(likely) > 1:
        raise InputError(
            f"It is unclear which column of {origin} holds the labels: {_choices(likely)}. "
            "Name the texts' columns and then the labels' with --columns."
        )
    return likely[0] if likely else None
