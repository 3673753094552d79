"""`ruisui report`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ruisui.cli.options import Encoding, RatingColumn, Threads, VectorsFile


def report(
    vectors: VectorsFile,
    output: Annotated[Path, Option("--output", "-o", metavar="PAGE.html", help="Where to write the page.")],
    tests: Annotated[
        list[Path] | None,
        Argument(metavar="[TESTS...]", help="Analogy or similarity files. With none, a test is made from the words."),
    ] = None,
    title: Annotated[str | None, Option(metavar="TEXT", help="The heading. By default, the model's name.")] = None,
    map_size: Annotated[int, Option(metavar="N", help="How many of the most frequent words are on the map.")] = 10_000,
    column: RatingColumn = None,
    threads: Threads = 0,
    encoding: Encoding = None,
) -> None:
    """Write an HTML page that works offline. It has a map, analogies, patterns, scores and the loss."""
    from ruisui import api
    from ruisui.report import check_target, write_report

    check_target(output)
    write_report(
        api.load(vectors, encoding=encoding),
        output,
        *tests or (),
        title=title or vectors.name,
        map_size=map_size,
        column=column,
        encoding=encoding,
        threads=threads,
    )
