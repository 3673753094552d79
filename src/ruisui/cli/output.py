"""Results on standard output: a table for a person, or JSON for a program."""

import json
import os
import re
import sys
from collections.abc import Iterable, Sequence
from typing import Any

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_NUMBER = re.compile(r"[-+]?[\d,.]*%?")
_encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode


def print_json(result: Any) -> None:
    print(_as_json(result))


def print_json_list(items: Iterable[Any]) -> None:
    """A list that is too long to hold, an item on each line."""
    before = "["
    for item in items:
        sys.stdout.write(before + _as_json(item))
        before = ",\n"
    print("[]" if before == "[" else "]")


def _as_json(result: Any) -> str:
    text = _encode(result)  # JSON allows some characters that a terminal would obey
    return text if text.isprintable() else _CONTROL.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def printable(text: str) -> str:
    """Escape control characters, which a terminal would obey."""
    return text if text.isprintable() else _CONTROL.sub(lambda match: repr(match[0])[1:-1], text)


def print_lines(lines: Iterable[str]) -> None:
    """The user's own texts, which a file or a pipe gets unchanged."""
    sys.stdout.writelines(f"{line}\n" for line in (map(printable, lines) if sys.stdout.isatty() else lines))


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Print aligned columns, numbers to the right. Cells are plain text, and are never cut."""
    from rich.cells import cell_len

    lines = [[printable(cell) for cell in row] for row in (header, *rows)]
    columns = []
    for column in zip(*lines, strict=True):
        width = max(map(cell_len, column))
        numeric = all(_NUMBER.fullmatch(cell) for cell in column[1:])
        gaps = [" " * (width - cell_len(cell)) for cell in column]
        columns.append([gap + cell if numeric else cell + gap for gap, cell in zip(gaps, column, strict=True)])
    for cells in zip(*columns, strict=True):
        print("  ".join(cells).rstrip())


def flush() -> None:
    """Meet a closed pipe or a full disk now, and only once. At exit it would end in a traceback."""
    try:
        print(end="", flush=True)
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise
