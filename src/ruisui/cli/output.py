"""Results on standard output: a table for a person, or JSON for a program."""

import json
import re
from collections.abc import Iterable, Sequence
from typing import Any

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_NUMBER = re.compile(r"[-+]?[\d,.]*%?")


def print_json(result: Any) -> None:
    text = json.dumps(result, ensure_ascii=False, allow_nan=False)
    print(_CONTROL.sub(lambda match: f"\\u{ord(match[0]):04x}", text))  # JSON allows some that a terminal would obey


def printable(text: str) -> str:
    """Escape control characters, which a terminal would obey."""
    return _CONTROL.sub(lambda match: repr(match[0])[1:-1], text)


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
