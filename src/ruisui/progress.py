"""What a run tells its user, all on standard error: messages through `logging`, and progress bars.

`log.info` says what was read and done. `log.warning` says what was dropped or guessed, and shows without any set-up.
"""

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

log = logging.getLogger("ruisui")


@contextmanager
def bar(description: str, total: float | None = None, unit: str = "") -> Iterator[Callable[[float], None]]:
    """Yield a function that advances a bar. It shows in a terminal or notebook, unless `log` is set above INFO."""
    is_watched = (sys.stderr and sys.stderr.isatty()) or "ipykernel" in sys.modules  # a windowed program has no stderr
    if log.level > logging.INFO or not is_watched:
        yield lambda amount: None
        return

    from rich import progress
    from rich.console import Console

    console = Console(stderr=True)
    columns = ("{task.description}", progress.BarColumn(), progress.TaskProgressColumn(), "{task.fields[rate]}")
    with progress.Progress(
        *columns, progress.TimeRemainingColumn(), console=console, transient=True, redirect_stdout=False
    ) as display:
        task = display.add_task(description, total=total, rate="")

        def advance(amount: float) -> None:
            speed = display.tasks[0].speed
            display.update(task, advance=amount, rate=f"{speed:,.0f} {unit}/s" if unit and speed else "")

        yield advance
