"""The rows of a table as strings, from a file or from Python."""

import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias, cast

from ruisui.errors import InputError
from ruisui.files import PathLike, read_lines
from ruisui.progress import log
from ruisui.text.delimited import SAMPLE_ROWS, Layout, read_rows, rows_of
from ruisui.text.tables import PARQUET_SUFFIXES, opening_parquet, records_in

_JSON = re.compile(r'\s*(\[\s*)?\{\s*"[^"\n]*"\s*:|\s*(\[\s*)?\[\s*"[^\t\n]*"\s*,')
_FASTTEXT = re.compile(r"\s*__label__(\S+)\s+(?:__label__\S+\s+)*(.*)")
# The STS Benchmark has four columns on a pair's origin before it, and in some rows two more after it.
_STS_BENCHMARK = re.compile(r"main-\w+\t[^\t]*\t\d{4}\w*\t\d+\t([\d.]+\t[^\t]*\t[^\t]*)")


class Lines:
    """A file whose start can be looked at before it is read, even if it is standard input."""

    def __init__(self, path: PathLike, encoding: str | None) -> None:
        self.path, self._rest = path, read_lines(path, encoding)
        self.head = list(islice(self._rest, SAMPLE_ROWS))
        self.start = "\n".join(self.head) + "\n"

    def __iter__(self) -> Iterator[str]:
        return chain(self.head, self._rest)


Source: TypeAlias = PathLike | Lines | Iterable[str | Sequence[Any] | Mapping[str, Any]]
"""A file, a data frame, or rows."""


class Records(NamedTuple):
    origin: str
    names: list[str] | None
    rows: list[list[str]]
    may_have_header: bool = False


def opened(source: Source, encoding: str | None) -> Source:
    """A text file becomes its lines."""
    is_text = isinstance(source, str | os.PathLike) and Path(source).suffix.lower() not in PARQUET_SUFFIXES
    return Lines(cast(PathLike, source), encoding) if is_text else source


def read_records(source: Source, encoding: str | None) -> Records:
    source = opened(source, encoding)
    if isinstance(source, Lines):
        return _from_lines(source)
    if isinstance(source, str | os.PathLike):
        return _from_items(parquet_items(source), str(source))
    if hasattr(source, "to_dict") and hasattr(source, "columns"):
        source = source.to_dict("records")
    if not isinstance(source, Iterable) or isinstance(source, Mapping | bytes):
        raise InputError(f"Expected a path or rows such as [('one sentence', 'another')], not {source!r:.60}.")
    return _from_items(source, "the data")


def _from_lines(lines: Lines) -> Records:
    origin, suffixes = str(lines.path), {suffix.lower() for suffix in Path(lines.path).suffixes}
    if (items := json_items(lines)) is not None:
        return _from_items(items, origin)
    if _FASTTEXT.match(lines.start):
        labelled = (_FASTTEXT.match(line) or (line, "", line) for line in lines if line.strip())
        return Records(origin, ["label", "text"], [[each[1], each[2]] for each in labelled])
    if _STS_BENCHMARK.match(lines.start):
        kept = (found[1] if (found := _STS_BENCHMARK.match(line)) else line for line in lines)
        return Records(origin, None, [row for row in rows_of(kept, Layout("\t", 3), origin) if row])
    whole = [line if line.strip(" ") else "" for line in lines]
    filled = [line for line in whole[:SAMPLE_ROWS] if line]
    if 2 * len(widths := [line.count("\t") + 1 for line in filled if "\t" in line]) > len(filled):
        # Sentences have quotes and commas enough to mislead any guess, so tabs decide.
        width = max(set(widths), key=lambda width: (widths.count(width), width))
        rows = rows_of(_below_title(whole, width, origin), Layout("\t", width), origin)
    else:
        layout, rows = read_rows(iter(whole), origin, "," if ".csv" in suffixes else "\t", None)
        if layout.width is None:  # short lines with a few commas
            return Records(origin, None, [[line] for line in whole if line.strip()])
        width = layout.width
    return Records(origin, None, [row or [""] * width for row in rows], may_have_header=True)


def _below_title(lines: list[str], width: int, origin: str) -> Iterator[str]:
    """From the first line with a tab, which is filled out so that it cannot pass for a title."""
    has_started = False
    for number, line in enumerate(lines, 1):
        if has_started or (has_started := line.startswith('"') and line.count('"') == 1):  # a cell of several lines
            yield line
        elif has_started := "\t" in line and not line.startswith("sep="):
            yield line + "\t" * (width - 1 - line.count("\t"))
        else:
            if line.strip():
                log.warning(f"{origin}, line {number}: taken as a title, since it has no tab: {line:.80}")
            yield ""


def json_items(lines: Lines) -> list[Any] | None:
    """Of JSON Lines, or of one array, alone or as in {"data": [...]}. None for a file that is not JSON."""
    if not ({".json", ".jsonl", ".ndjson"} & set(Path(str(lines.path).lower()).suffixes) or _JSON.match(lines.start)):
        return None
    text, decoder, values, place, space = "\n".join(lines), json.JSONDecoder(strict=False), [], 0, re.compile(r"\S")
    try:
        while found := space.search(text, place):
            value, place = decoder.raw_decode(text, found.start())
            values.append(value)
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"{lines.path} is not valid JSON: {error}. It may be cut short; repair or remove the line."
        ) from error
    if len(values) != 1:
        return values
    if isinstance(values[0], dict):
        return records_in(values[0], str(lines.path))
    is_array = isinstance(values[0], list) and all(isinstance(row, list | dict) for row in values[0])
    return values[0] if is_array else values


def parquet_items(path: PathLike) -> list[Any]:
    with opening_parquet(path) as table:
        return list(table.read(use_threads=False).to_pylist())


def _from_items(items: Iterable[Any], origin: str) -> Records:
    items = list(items)
    if items and all(isinstance(item, Mapping) for item in items):
        names = list(dict.fromkeys(chain.from_iterable(items)))
        return Records(origin, list(map(str, names)), [[cell_of(item.get(name)) for name in names] for item in items])
    rows = [
        list(map(cell_of, item)) if isinstance(item, Iterable) and not isinstance(item, str) else [cell_of(item)]
        for item in items
    ]
    for number, row in enumerate(rows, 1):
        if not row or len(row) != len(rows[0]):
            raise InputError(
                f"Row {number:,} of {origin} has {len(row)} values, and row 1 has {len(rows[0])}: {row!s:.100}."
            )
    return Records(origin, None, rows)


def cell_of(value: Any) -> str:
    if isinstance(value, list | tuple):
        return " ".join(map(str, value))
    return "" if value is None or (isinstance(value, float) and value != value) else str(value)
