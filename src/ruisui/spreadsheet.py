"""CSV for spreadsheets, in which users' text stays text."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from typing import TextIO

from xopen import xopen

from ruisui.files import PathLike, check_result, replacing

# A spreadsheet would run these as a formula, or turn them into a number, date or truth value: 007 into 7.
_REINTERPRETED = re.compile(
    r"\s*[=+\-@＝＋－＠']|[\t\r\n]|\s*(true|false|[($]?\.?\d[\d\s.,:/()%e+-]*)\s*\Z", re.IGNORECASE
)


def write_csv(path: PathLike, rows: Iterable[Sequence[str | int | float | None]]) -> None:
    """Write rows as UTF-8 with the byte-order mark that Excel needs. `None` is an empty cell.

    A string that a spreadsheet would not keep as text gets an apostrophe in front, as does one that begins with one.
    """
    with (
        replacing(path) as draft,
        xopen(draft, "wb", threads=0) as stream,
        io.TextIOWrapper(stream, "utf-8-sig", "backslashreplace", newline="") as file,
    ):
        _write(file, rows)


def check_target(path: PathLike, header: Sequence[str], *, may_go_on: bool = False) -> None:
    """Only what `write_csv` wrote under this header may be replaced, or under a longer one if it `may_go_on`."""
    _write(line := io.StringIO(), [header])
    check_result(path, "\ufeff" + line.getvalue().removesuffix("\r\n" * may_go_on))


def _write(file: TextIO, rows: Iterable[Sequence[str | int | float | None]]) -> None:
    # Quoting keeps a cell whole in a spreadsheet that splits on semicolons or tabs too.
    writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows([_as_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)


def _as_text(cell: str) -> str:
    return f"'{cell}" if _REINTERPRETED.match(cell) else cell
