"""The `ruisui` command. Each command imports what it needs when it runs, so that `--help` starts at once."""

import atexit
import gc
import io
import logging
import sys

from typer.main import get_command

from ruisui.cli import (
    analysis,
    demo,
    evaluate,
    export,
    formal,
    info,
    lm,
    lm_making,
    query,
    report,
    sentence,
    sentence_compare,
    sentence_search,
    tag,
    train,
)
from ruisui.cli.commands import group
from ruisui.cli.output import printable
from ruisui.errors import RuisuiError
from ruisui.progress import log

app = group(
    "Fast word vectors from your own text, sharpened by the formal analogies in its vocabulary.",
    *(demo.demo, train.train, train.refine, query.similar, query.analogy, evaluate.evaluate),
    *(analysis.cluster, analysis.synonyms, analysis.align, report.report, export.export, query.index, info.info),
)
_GROUPS = {
    "formal": group(
        "Analogies between strings: check, solve and cluster.",
        *(formal.check, formal.solve, formal.clusters, formal.grids, formal.patterns),
    ),
    "lm": group(
        "Language models: score, predict and generate text.",
        *(lm_making.train, lm.evaluate, lm.score, lm.predict, lm.generate, lm.annotate, lm.retrieve),
        *(lm_making.mix, lm_making.export, lm_making.vectors, lm.info),
    ),
    "tag": group("Taggers: parts of speech, chunks, entities and roles.", tag.train, tag.run, tag.evaluate, info.info),
    "sentence": group(
        "Sentences: compare, search, classify and parse.",
        *(sentence.train, sentence_compare.compare, sentence_search.search, sentence_search.dedupe),
        *(sentence.classify, sentence.parse, sentence.evaluate, sentence.export, sentence_search.index, info.info),
    ),
}
for name, commands in _GROUPS.items():
    app.add_typer(commands, name=name)
_run = get_command(app)


class _Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        # Looked up each time, since a progress bar swaps the stream to keep messages above itself.
        print(printable(record.getMessage()), file=sys.stderr)


def main(arguments: list[str] | None = None) -> None:
    atexit.register(gc.freeze)  # the collector's last walk over every module is a fifth of a short command
    log.handlers = [_Messages()]
    log.setLevel(logging.INFO)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A file or a pipe gets UTF-8 on every system. A terminal keeps its own encoding.
        sys.stdout.reconfigure(encoding=None if sys.stdout.isatty() else "utf-8", errors="backslashreplace")
    try:
        _run(arguments, prog_name="ruisui")
    except (RuisuiError, OSError, MemoryError) as error:
        print(f"Error: {printable(str(error)) or 'out of memory.'}", file=sys.stderr)
        sys.exit(2)
