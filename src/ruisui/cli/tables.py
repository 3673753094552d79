"""A result that may go to a person, a spreadsheet or a program."""

from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from ruisui.cli.output import print_json, print_table


def check_csv(output: Path | None, header: Sequence[str], source: str | None = None) -> None:
    """Only an earlier result, with this header, may be replaced.

    `source` is an argument that may be a text or the name of an input.
    """
    from ruisui.files import check_not_input
    from ruisui.spreadsheet import check_target

    if output and source:
        check_not_input(output, source)
    if output:
        check_target(output, header)


def report(result: Any, header: Sequence[str], rows: Iterable[Sequence[Any]], output: Path | None, json: bool) -> None:
    """`result` is for a program, and `rows` the same for a person or a spreadsheet."""
    rows = ([("no", "yes")[cell] if isinstance(cell, bool) else cell for cell in row] for row in rows)
    if output:
        from ruisui.spreadsheet import write_csv

        write_csv(output, chain([header], rows))
    if json:
        print_json(result)
    elif not output:
        print_table(header, ([f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row] for row in rows))
