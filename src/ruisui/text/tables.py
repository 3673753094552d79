"""The one column of a CSV, TSV, JSON Lines or Parquet file that holds its texts or token lists."""

import json
import re
from ast import literal_eval
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from itertools import chain, islice, tee
from typing import Any, TypeAlias

from ruisui.errors import InputError, MissingExtraError, RuisuiError
from ruisui.files import Source, reading
from ruisui.limits import MAX_JSON_LENGTH
from ruisui.progress import log
from ruisui.text.delimited import SAMPLE_ROWS, is_header, names_numbers, read_rows

Reader: TypeAlias = Callable[[Iterator[str], str, str | None], Iterator[Any]]

PARQUET_SUFFIXES = (".parquet", ".pq")
SUFFIXES = (".csv", ".tsv", ".json", ".jsonl", ".ndjson", *PARQUET_SUFFIXES)

_DECODER = json.JSONDecoder(strict=False)
_JSON_START = re.compile(r"""\s*(\{\s*"[^"\n]*"\s*:|\[\s*\{\s*"|\[\s*"[^"\n]*"\s*[,\]]|\[\s*\d+\s*,[\d, ]+\]\n)""")
_HEADER_START = re.compile(r'[\w "]{0,40}([\t,;][\w"][\w "]{0,40})+\n')
_RUNNING_TEXT = re.compile(r"\S[ \t\n\u3000]+\S|[\u0e00-\u0eff\u3040-\u30ff\u4e00-\u9fff]{4}")
# Values with spaces in them: 11 Mar 2024, 3/11/24 10:00 AM and 1 200,5.
_VALUE = re.compile(
    r"(?=.{8,32}$)(?=.*(\b(19|20)\d\d\b|\d:\d\d))(?![\d ]+$)[\W\d]*(?:[^\W\d]{1,9}+[\W\d]*){0,3}|[\d ]+[.,]\d+"
)
_LIST = re.compile(r"""\[(\s*['"].*['"]\s*|[\d,\s]*)\]""", re.DOTALL)
_LIST_ITEM = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|\d+""")


def reader_for(suffix: str, start: str, column: str | None) -> Reader | None:
    """The reader for a text file with this suffix and start, or `None` if it is no table."""
    if suffix in (".csv", ".tsv"):
        return partial(_read_delimited, default="," if suffix == ".csv" else "\t")
    if suffix in (".jsonl", ".ndjson"):
        return _read_json if re.match(r"\s*\[\s*\{", start) else _read_json_lines
    if suffix == ".json" or _JSON_START.match(start):
        return _read_json
    return partial(_read_delimited, default="\t") if column is not None or _starts_table(start) else None


def _starts_table(start: str) -> bool:
    """Whether text with no telling suffix, such as standard input, has a header over ids and texts."""
    if _HEADER_START.match(start):
        with suppress(InputError, ValueError):
            layout, rows = read_rows(iter(start.split("\n")), "", "\t", None)
            first, *below = islice(filter(None, rows), 20)
            has_texts = any(_mostly(_is_document, cells) for cells in zip(*below, strict=True))
            return layout.width not in (None, 1) and has_texts and names_numbers(first, below)
    return False


def listed(names: Iterable[str]) -> str:
    return ", ".join(f"'{name:.40}'" for name in islice(names, 40))


def choose_column(samples: Mapping[str, Sequence[Any]], origin: str, column: str | None) -> str:
    """The column that was asked for, by name or position, or else the only one that can be meant."""
    names = list(samples)
    if column is not None:
        if matches := [name for name in names if name == column] or [name for name in names if _alike(name, column)]:
            return matches[0]
        if str(column).isdecimal() and 1 <= int(column) <= len(names):
            return names[int(column) - 1]
        raise InputError(f"{origin} has no column '{column}'. Choose one with --column: {listed(names)}.")
    candidates = names if len(names) == 1 else [name for name, cells in samples.items() if _mostly(_is_document, cells)]
    if len(candidates) != 1:
        raise InputError(f"It is unclear which column of {origin} to read. Choose one with --column: {listed(names)}.")
    log.info(f"Reading the column '{candidates[0]}' of {origin}.")
    return candidates[0]


def _alike(name: str, column: str) -> bool:
    return name.strip().casefold() == str(column).strip().casefold()


def _mostly(test: Callable[[Any], bool], cells: Sequence[Any]) -> bool:
    filled = [cell for cell in cells if cell is not None and cell != ""]
    return bool(filled) and 3 * sum(map(test, filled)) >= len(filled)


def _is_document(cell: Any) -> bool:
    if not isinstance(cell, str):
        return isinstance(cell, list) and all(isinstance(token, str | int) for token in cell)
    return bool(_RUNNING_TEXT.search(cell) or _LIST.fullmatch(cell)) and not _VALUE.fullmatch(cell.strip())


def _read_delimited(lines: Iterator[str], origin: str, column: str | None, default: str) -> Iterator[Any]:
    layout, rows = read_rows(lines, origin, default, column)
    if layout.width is None:
        if column is not None:
            raise InputError(f"{origin} has no columns: each row is a list of items. Leave out --column.")
        log.info(f"Reading each row of {origin} as a list of items.")
        yield from rows
        return
    rows, ahead = tee(rows)
    start = list(islice(filter(None, ahead), SAMPLE_ROWS))
    del ahead  # or every row would be kept for it
    names, sample = split_header(start, column)
    if sample:
        columns = dict(zip(names, zip(*sample, strict=True), strict=True))
        position = names.index(choose_column(columns, origin, column))
        for _ in range(len(start) - len(sample)):
            next(filter(None, rows))
        for cell in (row[position] if row else "" for row in rows):
            yield as_list(cell)


def split_header(rows: list[list[str]], column: str | None) -> tuple[list[str], list[list[str]]]:
    """The names of the columns, which are their numbers if there is no header, and the rows below it."""
    if len(rows) > 2 and not all(rows[0]) and all(rows[1]) and names_numbers(rows[1], rows[2:]):
        rows = rows[1:]  # a row that only groups the columns
    first, *below = rows or [[]]
    is_asked_for = column is not None and not str(column).isdecimal() and any(_alike(cell, column) for cell in first)
    if not (is_asked_for or is_header(first, below)):
        return [str(position) for position in range(1, len(first) + 1)], rows
    return [
        name if name and name not in first[:n] else f"{name} (column {n + 1})".strip() for n, name in enumerate(first)
    ], below


def as_list(cell: str) -> Any:
    """The tokens of a cell such as `['a', 'b']`, which is how pandas saves a list. Other cells stay text."""
    if cell.startswith("[") and _LIST.fullmatch(cell) and not _LIST_ITEM.sub("", cell[1:-1]).strip(", \n"):
        with suppress(ValueError, SyntaxError):  # item by item, since an array is saved without commas
            return [(literal_eval if item[0] == "'" else json.loads)(item) for item in _LIST_ITEM.findall(cell)]
    return cell


def _read_json(lines: Iterator[str], origin: str, column: str | None) -> Iterator[Any]:
    """Read one JSON array of documents, or JSON Lines under another name."""
    head = list(islice(filter(str.strip, lines), 2))
    lines = chain(head, lines)
    if not head or (len(head) == 2 and _is_json(head[0])):
        return _read_json_lines(lines, origin, column)
    parts, length = [], 0
    for line in lines:
        parts.append(line)
        if (length := length + len(line)) > MAX_JSON_LENGTH:
            raise InputError(f"{origin} is one JSON value of over {MAX_JSON_LENGTH:,} characters. Use JSON Lines.")
    value = _parse("\n".join(parts), origin, 1)
    if isinstance(value, dict) and column not in value:
        kinds = {isinstance(part[0], dict) for part in value.values() if part and isinstance(part, list)}
        if len(kinds) > 1 and column is None:
            raise InputError(
                f"{origin} may be one document, or hold a list of them: it has {listed(value)}. "
                "Name the field of the text with --column."
            )
        value = records_in(value, origin)
    return _read_records(iter(value if isinstance(value, list) else [value]), origin, column)


def records_in(whole: dict[str, Any], origin: str) -> list[Any]:
    """The records of a file such as {"data": [records]}. An object that holds none is one itself."""
    lists = {name: part for name, part in whole.items() if part and isinstance(part, list) and type(part[0]) is dict}
    if len(lists) > 1:
        raise InputError(f"{origin} has several lists of records: {listed(lists)}. Save each as a file of its own.")
    return next(iter(lists.values()), [whole])


def _is_json(line: str) -> bool:
    with suppress(InputError):
        _parse(line, "", 1)
        return True
    return False


def _read_json_lines(lines: Iterator[str], origin: str, column: str | None) -> Iterator[Any]:
    records = (_parse(line, origin, number) for number, line in enumerate(lines, 1) if line.strip())
    return _read_records(records, origin, column)


def _parse(text: str, origin: str, line: int) -> Any:
    try:
        return _DECODER.decode(text.removeprefix("\ufeff"))
    except (ValueError, RecursionError) as error:
        line += getattr(error, "lineno", 1) - 1
        raise InputError(
            f"{origin}, line {line}: this is not valid JSON ({getattr(error, 'msg', 'too large or deep')}). "
            "The file may be cut short; repair or remove the line."
        ) from error


def _read_records(records: Iterator[Any], origin: str, column: str | None) -> Iterator[Any]:
    sample = list(islice(records, SAMPLE_ROWS))
    fields: dict[str, list[Any]] = {}
    for record in sample:
        for name, value in record.items() if isinstance(record, dict) else ():
            fields.setdefault(name, []).append(value)
    chosen = choose_column(fields, origin, column) if fields else None
    for record in chain(sample, records):
        value = record.get(chosen) if chosen is not None and isinstance(record, dict) else record
        yield str(value) if isinstance(value, int) and not isinstance(value, bool) else value


def read_parquet(file: Source, column: str | None) -> Iterator[Any]:
    with opening_parquet(file) as table:
        if not table.metadata.num_rows:
            return
        samples: dict[str, list[Any]] = {name: [] for name in table.schema_arrow.names}
        if column is None:
            samples = next(table.iter_batches(SAMPLE_ROWS, use_threads=False)).to_pydict()
        for batch in table.iter_batches(1024, columns=[choose_column(samples, str(file), column)], use_threads=False):
            yield from batch.column(0).to_pylist()


@contextmanager
def opening_parquet(file: Source) -> Iterator[Any]:
    """Yield PyArrow's `ParquetFile`, and explain what goes wrong in reading it."""
    try:
        import pyarrow
        from pyarrow.parquet import ParquetFile
    except ImportError as error:
        raise MissingExtraError("Reading Parquet", "parquet") from error

    with reading(file) as stream:
        try:
            yield ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
        except RuisuiError:
            raise
        except (pyarrow.ArrowException, OSError, UnicodeDecodeError) as error:
            raise InputError(f"Cannot read {file} as Parquet; it may be damaged or cut short. {error}") from error
