"""`ruisui lm`: the commands for language models."""

import json as json_text
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option, Typer

from ruisui.cli.corpus_options import Column
from ruisui.cli.lm_train import Features, Valid, check_output, numbers, train
from ruisui.cli.options import Encoding, Json, ModelOutput, Seed, Threads, Top
from ruisui.cli.output import print_json, print_table, printable
from ruisui.errors import InputError
from ruisui.progress import log

if TYPE_CHECKING:
    from ruisui.lm import LanguageModel, MultimodalModel

app = Typer(no_args_is_help=True, rich_markup_mode=None, help="Language models: score, predict and generate text.")

Model = Annotated[Path, Argument(metavar="MODEL", help="A ruisui language model, or an ARPA file.", show_default=False)]
Texts = Annotated[
    list[Path], Argument(metavar="TEXT...", help="Text or tables, or - for standard input.", show_default=False)
]
FeatureRows = Annotated[
    Path, Argument(metavar="FEATURES", help="A .npy file with a row for each image.", show_default=False)
]
MaxWords = Annotated[int, Option(metavar="N", min=1, help="The most words to add to each.")]
Start = Annotated[list[str] | None, Argument(metavar="[WORDS]...", help="The start of a sentence.", show_default=False)]


app.command()(train)


@app.command()
def evaluate(
    model: Model,
    text: Texts,
    features: Features = None,
    encoding: Encoding = None,
    column: Column = None,
    threads: Threads = 0,
    json: Json = False,
) -> None:
    """Give the perplexity of a text. Line ends count as tokens, and blank lines do not."""
    if features:
        result = _multimodal(model).evaluate_given(text, features, encoding=encoding, column=column, threads=threads)
    else:
        result = _load(model, encoding).evaluate(text, encoding=encoding, column=column, threads=threads)
    if json:
        print_json(result._asdict())
        return
    cells = (
        f"{result.perplexity:,.2f}",
        f"{result.tokens:,}",
        f"{result.unknown:,}",
        f"{result.perplexity_known:,.2f}",
    )
    print_table(("perplexity", "tokens", "unknown", "perplexity without unknown"), [cells])


@app.command()
def score(
    model: Model,
    text: Texts,
    by_word: Annotated[bool, Option("--by-word", help="Score each word, and end each line with </s>.")] = False,
    features: Features = None,
    encoding: Encoding = None,
    column: Column = None,
    threads: Threads = 0,
    json: Json = False,
) -> None:
    """Print a row for each line: its log10 probability, perplexity, tokens and unknown words, between tabs.

    With --by-word, a row for each word: its line's number, the word, its log10 probability, and 1 if it is unknown.
    """
    if by_word and features:
        raise InputError("--by-word cannot be combined with --features. Leave one of them out.")
    if by_word:
        lines = _load(model, encoding).score_lines_by_word(text, encoding=encoding, column=column, threads=threads)
        if json:
            _print_json_list([each._asdict() for each in line] for line in lines)
        else:
            rows = (
                "".join([f"{number}\t{printable(word)}\t{log10:.6f}\t{unknown:d}\n" for word, log10, unknown in line])
                for number, line in enumerate(lines, 1)
            )
            _print_rows(("line", "word", "log10", "unknown"), rows)
        return
    if features:
        scores = _multimodal(model).score_lines_given(text, features, encoding=encoding, column=column, threads=threads)
    else:
        scores = _load(model, encoding).score_lines(text, encoding=encoding, column=column, threads=threads)
    header = ("log10", "perplexity", "tokens", "unknown")
    columns = zip(*(getattr(scores, name).data for name in header), strict=True)
    if json:
        _print_json_list(dict(zip(header, row, strict=True)) for row in columns)
    else:
        _print_rows(header, map("%.6f\t%.2f\t%d\t%d\n".__mod__, columns))


@app.command()
def predict(model: Model, start: Start = None, k: Top = 10, encoding: Encoding = None, json: Json = False) -> None:
    """List the likeliest next words."""
    predictions = _load(model, encoding).predict(" ".join(start or ()), k)
    if json:
        print_json([each._asdict() for each in predictions])
    else:
        print_table(("word", "probability"), ((word, f"{probability:.6f}") for word, probability in predictions))


@app.command()
def generate(
    model: Model,
    start: Start = None,
    lines: Annotated[int, Option("--lines", "-n", metavar="N", min=1, help="How many sentences to give.")] = 1,
    max_words: MaxWords = 100,
    temperature: Annotated[float, Option(metavar="X", help="Below 1 favours likely words; 0 takes the best.")] = 1.0,
    seed: Seed = None,
    encoding: Encoding = None,
    json: Json = False,
) -> None:
    """Sample sentences."""
    sentences = _load(model, encoding).generate(
        " ".join(start or ()), lines=lines, max_words=max_words, temperature=temperature, seed=seed
    )
    _print_sentences(sentences, json)


@app.command()
def annotate(model: Model, features: FeatureRows, max_words: MaxWords = 100, json: Json = False) -> None:
    """Give a sentence for each row of features, by a model that was trained with --features."""
    _print_sentences(_multimodal(model).annotate(features, max_words=max_words), json)


@app.command()
def retrieve(
    model: Model,
    features: FeatureRows,
    words: Annotated[list[str], Argument(metavar="WORDS...", help="What to look for.", show_default=False)],
    k: Top = 10,
    json: Json = False,
) -> None:
    """List the rows of features, counting from 0, under which a sentence is likeliest."""
    matches = _multimodal(model).retrieve(" ".join(words), features, k)
    if json:
        print_json([each._asdict() for each in matches])
    else:
        print_table(("row", "log10"), ((str(row), f"{log10:.3f}") for row, log10 in matches))


@app.command()
def mix(
    models: Annotated[list[Path], Argument(metavar="MODEL...", help="Two or more models.", show_default=False)],
    output: ModelOutput,
    valid: Valid = None,
    weights: Annotated[str | None, Option(metavar="X,X,...", help="Use these weights instead of fitting them.")] = None,
    encoding: Encoding = None,
    column: Column = None,
    threads: Threads = 0,
    json: Json = False,
) -> None:
    """Interpolate models, with weights fitted on held-out text."""
    from ruisui import lm

    check_output(output, models, "a mixture")
    given = None if weights is None else numbers("--weights", weights, float)
    parts = [lm.load(model, encoding) for model in models]
    mixture = lm.mix(parts, valid, weights=given, encoding=encoding, column=column, threads=threads)
    mixture.save(output)
    if json:
        print_json(mixture.info())
        return
    alone = [f"{each:,.2f}" for each in mixture.history.get("part_perplexities", ())] or [""] * len(parts)
    shown = (f"{weight:.4f}" for weight in mixture.weights)
    print_table(("model", "weight", "perplexity" * bool(valid)), zip(map(str, models), shown, alone, strict=True))


@app.command()
def export(
    model: Model,
    out: Annotated[Path, Argument(metavar="OUT", help="The file to write. Add .gz, .bz2, .xz or .zst to compress it.")],
    encoding: Encoding = None,
) -> None:
    """Write an n-gram model as ARPA. An output named *.ruisui is written in our format, which opens much sooner."""
    from ruisui.files import check_not_input
    from ruisui.lm import saving

    check_not_input(out, model)
    saving.check_target(out, as_arpa=not saving.names_model(out))
    saving.load(model, encoding).export(out)
    log.info(f"Wrote {out}.")


@app.command()
def vectors(model: Model, output: ModelOutput) -> None:
    """Save the word vectors that a neural model learned, as a model that the other commands take."""
    from ruisui import lm, store

    store.check_target(output)
    learned = lm.load(model).vectors()
    learned.save(output)
    log.info(f"Saved {len(learned):,} words of {learned.dim} dimensions to {output}.")


@app.command()
def info(model: Model, encoding: Encoding = None, json: Json = False) -> None:
    """Say what a model holds, and how it was made."""
    from ruisui import lm

    facts = lm.load(model, encoding).info()
    if json:
        print_json(facts)
    else:
        print_table(("model", str(model)), ((name, str(value)) for name, value in facts.items()))


def _load(model: Path, encoding: str | None) -> "LanguageModel":
    from ruisui import lm

    if isinstance(loaded := lm.load(model, encoding), lm.MultimodalModel):
        log.warning(f"{model} was trained with --features. None are given here, so their mean stands in.")
    return loaded


def _multimodal(model: Path) -> "MultimodalModel":
    from ruisui import lm

    if not isinstance(loaded := lm.load(model), lm.MultimodalModel):
        raise InputError(f"{model} takes no features. Train a model with --method log-bilinear --features FILE.")
    return loaded


def _print_sentences(sentences: list[str], json: bool) -> None:
    if json:
        print_json(sentences)
    else:
        print(*map(printable, sentences), sep="\n")


def _print_rows(header: Iterable[str], rows: Iterable[str]) -> None:
    """Only a terminal gets the header, so that a file of scores lines up with its text."""
    if sys.stdout.isatty():
        print(*header, sep="\t")
    sys.stdout.writelines(rows)


def _print_json_list(items: Iterator[Any]) -> None:
    encode, before = json_text.JSONEncoder(ensure_ascii=False, allow_nan=False).encode, "["
    for item in items:
        sys.stdout.write(before + encode(item))
        before = ",\n"
    print("[]" if before == "[" else "]")
