"""Tables of sentence pairs and of labelled texts: which columns hold the texts, and which the labels."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ruisui.errors import InputError
from ruisui.progress import log
from ruisui.sentences.labels import number_of
from ruisui.sentences.records import Records, Source, read_records
from ruisui.text.delimited import is_header, names_numbers
from ruisui.text.tables import listed

_TEXT_NAME = re.compile(
    r"(#?[12] )?(sent(ence)?|text|string|question|query|phrase|review|[sq](?=[12]))s?[ _-]?([12ab]|left|right)?"
    r"|[ab]|first|second|left|right|source|target|original|paraphrase|premise|hypothesis|anchor|positive"
    r"|文[12]?",
    re.IGNORECASE,
)
_LABEL_NAME = re.compile(
    r"(gold[ _])?labels?|quality|(\w+[ _])?score|gold|similarity|sim|rating|class|category|sentiment|same|match|y"
    r"|ラベル|(is[ _])?(paraphrase|duplicate)",
    re.IGNORECASE,
)
_ID_NAME = re.compile(r"|(.*[ _#]|q)?id[ _]?\d?|idx|index|no\.?|#|unnamed.*", re.IGNORECASE)
_RUNNING_TEXT = re.compile(r"\S\s+\S|[\u0e00-\u0eff\u3040-\u30ff\u4e00-\u9fff]{4}")
_SAMPLE_ROWS = 2_000


class Examples(NamedTuple):
    origin: str
    texts: list[tuple[str, ...]]
    """One or two for each row."""
    labels: list[str] | None
    """Empty for a row that has none."""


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
            return self.is_numeric is False and all(re.fullmatch(r"\S*\d\S*", cell) for cell in self.cells)
        numbers = list(map(int, self.cells))
        counts_up = len(numbers) > 2 and numbers == list(range(numbers[0], numbers[0] + len(numbers)))
        return counts_up or max(numbers) > 100

    @property
    def promise(self) -> int:
        """How surely this holds texts: 3 by its name, 2 for running text, 1 for words, and 0 for anything else."""
        if self.is_numeric:
            return 0
        if _TEXT_NAME.fullmatch(self.name or ""):
            return 3
        if self.is_category or _LABEL_NAME.fullmatch(self.name or "") or (self.name is not None and self.is_id):
            return 0
        return 2 if 3 * sum(bool(_RUNNING_TEXT.search(cell)) for cell in self.cells) >= len(self.cells) > 0 else 1


def read_examples(
    source: Source, width: int | None, labelled: bool, columns: Sequence[str] = (), encoding: str | None = None
) -> Examples:
    """Rows of `width` texts, or of as many as there seem to be. `columns` names the texts and then the label."""
    records = read_records(source, encoding)
    origin, (names, rows) = records.origin, _split_header(records, columns)
    if not rows:
        return Examples(origin, [], None)
    table = _columns(names, rows)
    chosen = [_named(name, table, origin) for name in columns]
    width = width or _width(chosen or table)
    if len(chosen or table) < width:
        raise InputError(
            f"{origin} gives one column, which starts '{rows[0][0]:.60}', but a pair needs two. "
            "Put a tab between the two sentences of each line, or save the table as CSV."
        )
    texts = chosen[:width] or _texts(table, width, origin)
    label = None if not labelled else next(iter(chosen[width:]), None) or _label(table, texts, origin)
    if len(table) > width:
        roles = f"texts from column {' and '.join(map(_title, texts))}" + (
            f", labels from {_title(label)}" if label else ""
        )
        log.info(f"Read {len(rows):,} rows of {origin}: {roles}.")
    found = [tuple(row[column.place].strip() for column in texts) for row in rows]
    if width > 1 and (gaps := [number for number, pair in enumerate(found, 1) if not all(pair)]):
        log.warning(f"{origin} has an empty sentence in {len(gaps):,} of its pairs, first in pair {gaps[0]:,}.")
    return Examples(origin, found, [row[label.place].strip() for row in rows] if label else None)


def _split_header(records: Records, asked: Sequence[str]) -> tuple[Sequence[str] | None, list[list[str]]]:
    """A pair of short texts looks much like a header, and must not be lost as one. So a header needs a sure sign."""
    if records.names is not None or not records.rows or not records.may_have_header:
        return records.names, records.rows
    first, below = [cell.strip() for cell in records.rows[0]], records.rows[1:_SAMPLE_ROWS]
    known = [name for name in first if any(each.fullmatch(name) for each in (_TEXT_NAME, _LABEL_NAME, _ID_NAME))]
    tops = ((first[column.place], column) for column in _columns(None, below))
    is_headed = not any(number_of(name) is not None for name in first if not name.isalpha()) and (
        len(list(filter(None, known))) >= min(2, len(first))
        or any(name in first for name in asked if not name.isdecimal())
        or (is_header(first, below) and any(_heads(top, column, first, below) for top, column in tops))
    )
    return (first, records.rows[1:]) if is_headed else (None, records.rows)


def _heads(top: str, column: _Column, first: list[str], below: list[list[str]]) -> bool:
    if column.is_numeric or names_numbers(first, below):
        return bool(top) and number_of(top) is None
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


def _width(table: list[_Column]) -> int:
    promises = sorted((column.promise for column in table), reverse=True)
    is_single = (
        len(table) == 1
        or promises[1] == 0
        or (promises[1] == 1 < promises[0] and not any(column.is_numeric and not column.is_id for column in table))
    )
    return 1 if is_single else 2


def _texts(table: list[_Column], width: int, origin: str) -> list[_Column]:
    ranked = sorted(table, key=lambda column: (column.promise, not column.is_numeric, column.length), reverse=True)
    if len(ranked) > width and ranked[width].promise == ranked[width - 1].promise > 1:
        raise InputError(
            f"It is unclear which columns of {origin} hold the texts. Choose with --columns from {_choices(table)}."
        )
    return sorted(ranked[:width], key=lambda column: column.place)


def _label(table: list[_Column], texts: list[_Column], origin: str) -> _Column | None:
    rest = [column for column in table if column not in texts and column.cells]
    named = [column for column in rest if _LABEL_NAME.fullmatch(column.name or "")]
    likely = named or [column for column in rest if not column.is_id]
    if len(likely) > 1 and len(texts) == 2:
        likely = [column for column in likely if column.is_numeric] or likely
    if len(likely) > 1:
        raise InputError(
            f"It is unclear which column of {origin} holds the labels: {_choices(likely)}. "
            "Name the texts' columns and then the labels' with --columns."
        )
    return likely[0] if likely else None
