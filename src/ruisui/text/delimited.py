"""The rows of a CSV or TSV file, as spreadsheets and programs save them."""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice, zip_longest
from typing import NamedTuple

from ruisui.errors import InputError
from ruisui.limits import MAX_CELL_LENGTH

SAMPLE_ROWS = 200

_DELIMITERS = "\t,;|"
_MOST_LINES_IN_TAB_CELL = 10_000
_EXCEL_HINT = re.compile(r'"?sep=(.)"?')
_PREAMBLE = re.compile(r'```|"?# ')
_DIGIT = re.compile(r"\d")


class Layout(NamedTuple):
    delimiter: str
    width: int | None
    """None if each row is a list of items of its own length, as baskets and click histories are."""


def read_rows(
    lines: Iterator[str], origin: str, default: str, column: str | None
) -> tuple[Layout, Iterator[list[str]]]:
    """The header, if there is one, and the rows. A title and blank lines are left out; a row of empty cells is []."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_LENGTH))
    head = list(islice(lines, SAMPLE_ROWS))
    for number, line in enumerate(head):
        if hint := _EXCEL_HINT.fullmatch(line):
            default = hint[1]
        elif line and not _PREAMBLE.match(line):
            break
        head[number] = ""
    layout = _layout(head, default, column)
    return layout, rows_of(chain(head, lines), layout, origin)


def is_header(first: Sequence[str], below: Sequence[Sequence[str]]) -> bool:
    """Whether a table's first row names its columns."""
    if names_numbers(first, below):
        return True
    columns = _columns(first, below)
    return all(
        _is_name(top) and (not top or top not in cells) and not _are_numbered([top, *cells]) for top, *cells in columns
    )


def names_numbers(first: Sequence[str], below: Sequence[Sequence[str]]) -> bool:
    """The surest sign of a header: a word on top of a column of numbers, ids or dates."""
    columns = enumerate(_columns(first, below))
    # pandas leaves the name of its index empty.
    return any((top or not n) and not _DIGIT.search(top) and _are_numbered(cells) for n, (top, *cells) in columns)


def _columns(first: Sequence[str], below: Sequence[Sequence[str]]) -> Iterator[tuple[str, ...]]:
    return islice(zip_longest(first, *below, fillvalue=""), len(first))


def _are_numbered(cells: Sequence[str]) -> bool:
    """Whether these are numbers, ids or dates. One word of a cell may lack a digit, as in `11 Mar 2024`."""
    filled = [cell.split() for cell in cells if cell.strip()]
    return bool(filled) and all(sum(not _DIGIT.search(word) for word in words) < min(len(words), 2) for words in filled)


def _is_name(cell: str) -> bool:
    return len(cell.split()) <= 3 and len(cell) <= 40 and not cell.endswith((".", "。"))


def _layout(head: list[str], default: str, column: str | None) -> Layout:
    """The layout that the most rows agree with. With none, each line is one cell."""
    first = next(filter(str.strip, head), "").strip().strip('"')
    best, best_agreement = Layout(default, 1), 0.0
    for delimiter in () if first == column else dict.fromkeys(default + _DELIMITERS):
        rows: list[list[str]] = []
        with suppress(csv.Error):
            rows.extend(row for row in csv.reader(head, delimiter=delimiter) if any(row))
        width, agreement = _width(rows) if any(len(row) > 1 for row in rows) else (1, 0)
        if width != 1 and agreement > best_agreement:
            best, best_agreement = Layout(delimiter, width), agreement
    return best


def _width(rows: list[list[str]]) -> tuple[int | None, float]:
    """How many columns these rows have, and the share of them that bears it out."""
    first, below = rows[0], rows[1:]
    ((usual, count),) = Counter(map(len, rows)).most_common(1)
    share = count / len(rows)
    later_cells = [cell for row in rows for cell in row[1:]]
    is_prose = 2 * sum(cell.startswith(" ") for cell in later_cells) > len(later_cells)

    are_baskets = not is_prose and _are_baskets(rows)

    # Rows that disagree with a header are an error to report, not a sign of another layout.
    agreement = sum(len(row) == len(first) for row in rows) / len(rows)
    is_headed = is_header(first, below) if agreement > 0.5 else names_numbers(first, below)
    if len(first) > 1 and is_headed and (agreement > 0.9 or not are_baskets):
        return len(first), max(agreement, 0.5)
    if is_prose:
        return 1, 0
    if are_baskets:
        return None, sum(len(row) > 1 for row in rows) / len(rows)
    if usual > 1 and share > 0.5:
        return usual, share
    return (len(first), 0.5) if all(re.fullmatch(r"[\w.-]*", cell) for cell in first) else (1, 0)


def _are_baskets(rows: list[list[str]]) -> bool:
    """Whether rows of many lengths hold short items that are alike, whatever their column."""
    items = [[cell for cell in row if cell] for row in rows]
    cells = list(chain(*items))
    if len(set(map(len, items))) < min(3, max(len(items), 2)) or not all(len(cell.split()) <= 4 for cell in cells):
        return False
    places = Counter(cell for cell, _ in {(cell, place) for row in items for place, cell in enumerate(row)})
    return _are_numbered(cells) or 3 * sum(places[cell] > 1 for cell in cells) > len(cells)


def rows_of(lines: Iterator[str], layout: Layout, origin: str) -> Iterator[list[str]]:
    delimiter, width = layout
    rows = _tab_rows(lines, width or 1) if delimiter == "\t" else _quoted_rows(lines, layout, origin)
    has_started = False
    for number, row in rows:
        if row in ([], ["```"]) or (row == [""] and delimiter == "\t"):
            continue
        if not any(map(str.strip, row)):
            yield []
        elif width is None:
            yield [item for item in map(str.strip, row) if item]
        elif width == 1:
            yield [delimiter.join(row)]
        elif any(map(str.strip, row[width:])):
            raise InputError(
                f"{origin}, line {number}: the row has {len(row)} cells, but the table has {width} columns. "
                f"Put quotes around each text that holds {delimiter!r}."
            )
        elif has_started := has_started or not _is_title(row, width):
            yield row if len(row) == width else (row + [""] * width)[:width]


def _is_title(row: list[str], width: int) -> bool:
    return len(row) < width or (width > 2 and not any(row[1:]))


def _quoted_rows(lines: Iterator[str], layout: Layout, origin: str) -> Iterator[tuple[int, list[str]]]:
    ended = (f"{line}\n" for line in lines)
    rows = csv.reader(ended, delimiter=layout.delimiter, skipinitialspace=layout.width != 1, strict=True)
    number = 1
    try:
        for row in rows:
            yield number, row
            number = rows.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{origin}, line {number}: a quoted cell does not end where it should ({error}). "
            "Close the quote, and double any quote inside the cell."
        ) from error


def _tab_rows(lines: Iterator[str], width: int) -> Iterator[tuple[int, list[str]]]:
    """Some programs quote cells between tabs and some never do, so a quote counts only if it makes a whole row."""
    numbered = enumerate(lines, 1)
    ahead: deque[tuple[int, str]] = deque()

    def lines_of_row(first: str) -> Iterator[str]:
        yield f"{first}\n"
        tabs = first.count("\t")
        for distance in range(_MOST_LINES_IN_TAB_CELL):
            if distance == len(ahead):
                ahead.extend(islice(numbered, 1))
            if distance == len(ahead):
                return
            line = ahead[distance][1]
            tabs += line.count("\t")
            if tabs >= width and line.count("\t") == width - 1 and not line.startswith("\t"):
                return  # it is a row of its own
            yield f"{line}\n"

    while entry := ahead.popleft() if ahead else next(numbered, None):
        number, line = entry
        row = line.split("\t")
        if line.startswith('"') or '\t"' in line:
            reader = csv.reader(lines_of_row(line), delimiter="\t", strict=True)
            with suppress(csv.Error):
                if len(quoted := next(reader)) >= width:
                    row = quoted
                    for _ in range(reader.line_num - 1):
                        ahead.popleft()
        yield number, row
