"""`ruisui tag`: the commands for taggers."""

import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option, style

from ruisui.cli.corpus_options import Column, TokenizerName
from ruisui.cli.options import Encoding, Epochs, Json, ModelOutput, Rate, Seed, Threads
from ruisui.cli.output import print_json, print_table, printable
from ruisui.cli.paths import open_vectors, save

if TYPE_CHECKING:
    from ruisui.tagging import Annotation, Scores
    from ruisui.tagging.tasks import Task


Model = Annotated[Path, Argument(help="A tagger.")]
TaggedFiles = Annotated[
    list[str],
    Argument(
        metavar="FILE...",
        help="CoNLL-U, or columns with the tag last, or role columns. FILE:COLUMN picks another, as in a.conllu:xpos "
        "or a.txt:2,3, and NAME=FILE names the task.",
    ),
]

_COLOURS = ("red", "green", "yellow", "blue", "magenta", "cyan")


def train(
    files: TaggedFiles,
    output: ModelOutput,
    vectors: Annotated[Path | None, Option("--vectors", metavar="VECTORS", help="Word vectors to start from.")] = None,
    valid: Annotated[
        list[str] | None, Option(metavar="FILE", help="Held-out tagged text, to choose the best epoch. Repeatable.")
    ] = None,
    text: Annotated[
        list[Path] | None, Option(metavar="CORPUS", help="Raw text, for the ranking model to share words. Repeatable.")
    ] = None,
    tokenizer: TokenizerName = "auto",
    column: Column = None,
    pairs: Annotated[
        list[Path] | None, Option(metavar="FILE", help="Related words, two on a line, or WordNet's folder. Repeatable.")
    ] = None,
    network: Annotated[
        Literal["window", "sentence", "linear"], Option(help="sentence adds a max over time; linear has no depth.")
    ] = "window",
    epochs: Epochs = None,
    lr: Rate = None,
    seed: Seed = None,
    threads: Threads = 0,
    encoding: Encoding = None,
    json: Json = False,
) -> None:
    """Train one tagger for all the tasks in the files."""
    from ruisui import store, tagging
    from ruisui.files import check_not_input
    from ruisui.tagging.reading import Source
    from ruisui.tagging.saving import KIND

    for each in files + (valid or []):
        check_not_input(output, Source.parse(each).path)
    store.check_target(output, KIND)
    tagger = tagging.train(
        files,
        vectors=open_vectors(vectors),
        valid=valid or None,
        text=text or None,
        tokenizer=tokenizer,
        column=column,
        pairs=pairs or (),
        network=network,
        epochs=epochs,
        lr=lr,
        seed=seed,
        threads=threads,
        encoding=encoding,
    )
    save(tagger, output, json)


def run(
    model: Model,
    file: Annotated[Path, Argument(help="Columns or raw text, or - for standard input.")],
    input: Annotated[
        Literal["auto", "columns", "text"], Option(help="Whether FILE has a word on each line, or running text.")
    ] = "auto",
    column: Column = None,
    fill: Annotated[bool, Option("--fill", help="Fill in the ten columns of CoNLL-U, instead of adding more.")] = False,
    threads: Threads = 0,
    encoding: Encoding = None,
    json: Annotated[bool, Option("--json", help="Print JSON Lines, even to a terminal or for columns.")] = False,
) -> None:
    """Tag a file.

    Columns come back with one more for each task. Raw text comes back in colour to a terminal, and otherwise as a line
    of JSON for each of its lines, with character offsets.
    """
    from ruisui import tagging

    tagger = tagging.load(model, threads=threads)
    for piece in tagger.run(file, input=input, fill=fill, json=json, column=column, encoding=encoding):
        if isinstance(piece, str):
            sys.stdout.write(_printable_rows(piece) if sys.stdout.isatty() else piece)
        elif json or not sys.stdout.isatty():
            print_json(piece.to_json())
        else:
            print(*_coloured(piece, tagger.tasks), sep="\n")


def evaluate(
    model: Model, files: TaggedFiles, threads: Threads = 0, encoding: Encoding = None, json: Json = False
) -> None:
    """Score a tagger on tagged text. Precision, recall and F1 by label are as conlleval gives them."""
    from ruisui import tagging

    results = tagging.load(model, threads=threads).evaluate(files, encoding=encoding)
    if json:
        print_json({name: scores.to_json() for name, scores in results.items()})
        return
    for number, (name, scores) in enumerate(results.items()):
        print("\n" * bool(number) + f"{printable(name)}: {scores.words:,} words, accuracy {scores.accuracy:.2%}")
        print_table(("label", "precision", "recall", "F1", "found", "true"), _rows(scores))


def _rows(scores: "Scores") -> Iterable[list[str]]:
    for label, tally in ("(all)", scores.overall), *scores.labels.items():
        shares = (f"{100 * share:.2f}" for share in (tally.precision, tally.recall, tally.f1))
        yield [label, *shares, f"{tally.found:,}", f"{tally.wanted:,}"]


def _printable_rows(text: str) -> str:
    return "\n".join("\t".join(map(printable, line.split("\t"))) for line in text.split("\n"))


def _coloured(annotation: "Annotation", tasks: "Mapping[str, Task]") -> Iterable[str]:
    """A line for each task, and for each predicate."""
    text = annotation.text
    for name, task in tasks.items():
        if task.kind == "tags":
            yield _marked(text, ((token.start, token.end, token.tags[name]) for token in annotation.tokens))
        elif annotation.tokens and name in annotation.tokens[0].tags:
            yield _marked(text, (span[1:4] for span in annotation.spans if span.task == name))
    for frame in annotation.predicates:
        yield _marked(text[: frame.roles[-1].end], (role[1:4] for role in frame.roles), frame.roles[0].start)


def _marked(text: str, spans: Iterable[tuple[int, int, str]], done: int = 0) -> str:
    parts = []
    for start, end, label in spans:
        marked = f"[{printable(text[start:end])} {printable(label)}]"
        parts += [printable(text[done:start]), style(marked, fg=_COLOURS[sum(label.encode()) % len(_COLOURS)])]
        done = end
    return "".join([*parts, printable(text[done:])])
