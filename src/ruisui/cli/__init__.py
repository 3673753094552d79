"""The `ruisui` command. Each command imports what it needs when it runs, so that `--help` starts at once."""

import io
import logging
import sys
from typing import Annotated

import typer

from ruisui import __version__
from ruisui.cli import analysis, demo, evaluate, export, formal, lm, query, report, sentence, tag, train
from ruisui.cli.output import printable
from ruisui.errors import RuisuiError
from ruisui.progress import log

app = typer.Typer(no_args_is_help=True, add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
for command in (
    demo.demo,
    train.train,
    train.refine,
    query.similar,
    query.analogy,
    evaluate.evaluate,
    analysis.cluster,
    analysis.synonyms,
    analysis.align,
    report.report,
    export.export,
    query.index,
    query.info,
):
    app.command()(command)
formal.app.command()(query.patterns)
app.add_typer(formal.app, name="formal")
app.add_typer(lm.app, name="lm")
app.add_typer(tag.app, name="tag")
app.add_typer(sentence.app, name="sentence")


class _Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        # Looked up each time, since a progress bar swaps the stream to keep messages above itself.
        print(printable(record.getMessage()), file=sys.stderr)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"ruisui {__version__}")
        raise typer.Exit


@app.callback()
def _set_up(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
    quiet: Annotated[bool, typer.Option("--quiet", "-q", help="Show only warnings and errors.")] = False,
) -> None:
    """Fast word vectors from your own text, sharpened by the formal analogies in its vocabulary."""
    log.handlers = [_Messages()]
    log.setLevel(logging.WARNING if quiet else logging.INFO)


def main(arguments: list[str] | None = None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A file or a pipe gets UTF-8 on every system. A terminal keeps its own encoding.
        sys.stdout.reconfigure(encoding=None if sys.stdout.isatty() else "utf-8", errors="backslashreplace")
    try:
        app(arguments, prog_name="ruisui")
    except (RuisuiError, OSError, MemoryError) as error:
        print(f"Error: {printable(str(error)) or 'out of memory.'}", file=sys.stderr)
        sys.exit(2)
