"""A table of texts with all its other columns, so that it can be written again without some rows."""

import csv
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from decimal import Decimal
from io import StringIO
from itertools import chain, takewhile
from pathlib import Path
from typing import Any, NamedTuple, Self

from ruisui.files import PathLike
from ruisui.sentences.records import Lines, cell_of, json_items, opened, parquet_items
from ruisui.text.delimited import SAMPLE_ROWS, read_rows
from ruisui.text.tables import SUFFIXES, as_list, choose_column, split_header
from ruisui.text.texts import read_texts

_NUMBER = re.compile(r"-?(0|[1-9]\d{0,14})(\.\d{1,6})?", re.ASCII)


class Table(NamedTuple):
    names: list[str]
    records: list[dict[str, Any]]
    column: str
    delimiter: str | None
    """None for JSON and Parquet."""
    header: list[str]
    """The lines above the records."""
    originals: Mapping[tuple[str, ...], str]
    """The first line of a TSV file that has these cells, since its quotes may or may not be part of them."""

    @classmethod
    def read(cls, path: PathLike, *, encoding: str | None = None, column: str | None = None) -> Self | None:
        """None unless this is one file of records, as its name or `column` shows."""
        suffixes = {suffix.lower() for suffix in Path(path).suffixes}
        if not (Path(path).is_file() or str(path) == "-") or (column is None and suffixes.isdisjoint(SUFFIXES)):
            return None
        source, delimiter, header, originals = opened(path, encoding), None, [], {}
        items = json_items(source) if isinstance(source, Lines) else parquet_items(path)
        if isinstance(source, Lines) and items is None:
            lines = list(source)
            (delimiter, width), found = read_rows(iter(lines), str(path), "," if ".csv" in suffixes else "\t", column)
            if width is None:
                return None
            rows, originals = list(found), _originals(lines, width) if delimiter == "\t" else {}
            start = [row for row in rows if row][:SAMPLE_ROWS]
            names, sample = split_header(start, column)
            above = start[: len(start) - len(sample)]
            header = list(takewhile(lambda line: line.startswith(("# ", '"# ')), lines))  # which `read_rows` skips
            header += [_joined(tuple(row), delimiter, originals) for row in above]
            below = rows[rows.index(above[-1]) + 1 :] if above else rows
            items = [dict(zip(names, row or [""] * width, strict=True)) for row in below]
        else:  # dates become text, and NaN null
            items = json.loads(json.dumps(items, default=str), parse_constant=lambda _: None)
        if not items or not all(isinstance(item, dict) for item in items):
            return None
        names = list(dict.fromkeys(chain.from_iterable(items)))
        samples = {name: [item.get(name) for item in items[:SAMPLE_ROWS]] for name in names}
        return cls(names, items, choose_column(samples, str(path), column), delimiter, header, originals)

    @property
    def texts(self) -> list[str]:
        values: Iterator[Any] = (record.get(self.column) for record in self.records)
        values = map(as_list, values) if self.delimiter else values
        return read_texts(value if isinstance(value, list) else cell_of(value) for value in values)

    def cells(self, row: int) -> list[str | Decimal]:
        """For a spreadsheet, in which a plain number must stay a number."""
        cells = (cell_of(self.records[row].get(name)) for name in self.names)
        return [Decimal(cell) if _NUMBER.fullmatch(cell) else cell for cell in cells]

    def lines(self, rows: Iterable[int]) -> Iterator[str]:
        """The header and these records, with the file's own delimiter, or else as JSON Lines."""
        records = (self.records[row] for row in rows)
        if self.delimiter is None:
            return (json.dumps(record, ensure_ascii=False) for record in records)
        return chain(self.header, (_joined(tuple(each.values()), self.delimiter, self.originals) for each in records))


def _originals(lines: list[str], width: int) -> dict[tuple[str, ...], str]:
    originals = {}
    for line in reversed(lines):
        with suppress(csv.Error):  # then its quotes are in its cells
            if len(cells := next(csv.reader([line], delimiter="\t", strict=True))) >= width:
                originals[tuple(cells[:width])] = line
    return originals


def _joined(cells: tuple[str, ...], delimiter: str, originals: Mapping[tuple[str, ...], str]) -> str:
    if cells in originals:
        return originals[cells]
    if delimiter == "\t" and not any("\t" in cell or "\n" in cell for cell in cells):
        return "\t".join(cells)  # many programs take a quote between tabs as it stands
    csv.writer(line := StringIO(), delimiter=delimiter, lineterminator="\n").writerow(cells)
    return line.getvalue()[:-1]
