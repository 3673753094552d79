"""`ruisui lm`: the commands that use a language model."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from ruisui.cli.corpus_options import Column
from ruisui.cli.info import print_info
from ruisui.cli.options import Encoding, Json, Seed, Threads, Top
from ruisui.cli.output import print_json, print_json_list, print_table, printable
from ruisui.errors import InputError
from ruisui.progress import log

if TYPE_CHECKING:
    from ruisui.lm import LanguageModel, MultimodalModel


Model = Annotated[Path, Argument(help="A ruisui language model, or an ARPA file.")]
Texts = Annotated[list[Path], Argument(metavar="TEXT...", help="Text or tables, or - for standard input.")]
FeatureRows = Annotated[Path, Argument(help="A .npy file with a row for each image.")]
Features = Annotated[Path | None, Option(metavar="FILE", help="A .npy file with a row of numbers for each line.")]
OneRow = Annotated[Path | None, Option(metavar="FILE", help="A .npy file with one row of numbers, to go by.")]
MaxWords = Annotated[int, Option(metavar="N", min=1, help="The most words to add to each.")]
Start = Annotated[list[str] | None, Argument(metavar="[WORD...]", help="The start of a sentence.")]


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
    loaded = _multimodal(model) if features else _load(model, encoding)
    result = loaded.evaluate(text, features=features, encoding=encoding, column=column, threads=threads)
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
    """Score each line.

    A row has its log10 probability, perplexity, tokens and unknown words, between tabs. With --by-word there is a row
    for each word: its line's number, the word, its log10 probability, and 1 if it is unknown.
    """
    if by_word and features:
        raise InputError("--by-word cannot be combined with --features. Leave one of them out.")
    if by_word:
        lines = _load(model, encoding).score_lines_by_word(text, encoding=encoding, column=column, threads=threads)
        if json:
            print_json_list([each._asdict() for each in line] for line in lines)
        else:
            rows = (
                "".join([f"{number}\t{printable(word)}\t{log10:.6f}\t{unknown:d}\n" for word, log10, unknown in line])
                for number, line in enumerate(lines, 1)
            )
            _print_rows(("line", "word", "log10", "unknown"), rows)
        return
    loaded = _multimodal(model) if features else _load(model, encoding)
    scores = loaded.score_lines(text, features=features, encoding=encoding, column=column, threads=threads)
    header = ("log10", "perplexity", "tokens", "unknown")
    columns = zip(*(getattr(scores, name).data for name in header), strict=True)
    if json:
        print_json_list(dict(zip(header, row, strict=True)) for row in columns)
    else:
        _print_rows(header, map("%.6f\t%.2f\t%d\t%d\n".__mod__, columns))


def predict(
    model: Model,
    start: Start = None,
    k: Top = 10,
    features: OneRow = None,
    encoding: Encoding = None,
    json: Json = False,
) -> None:
    """List the likeliest next words."""
    predictions = _load(model, encoding, features).predict(" ".join(start or ()), k)
    if json:
        print_json([each._asdict() for each in predictions])
    else:
        print_table(("word", "probability"), ((word, f"{probability:.6f}") for word, probability in predictions))


def generate(
    model: Model,
    start: Start = None,
    lines: Annotated[int, Option("--lines", "-n", metavar="N", min=1, help="How many sentences to give.")] = 1,
    max_words: MaxWords = 100,
    temperature: Annotated[float, Option(metavar="X", help="Below 1 favours likely words; 0 takes the best.")] = 1.0,
    features: OneRow = None,
    seed: Seed = None,
    encoding: Encoding = None,
    json: Json = False,
) -> None:
    """Sample sentences."""
    sentences = _load(model, encoding, features).generate(
        " ".join(start or ()), lines=lines, max_words=max_words, temperature=temperature, seed=seed
    )
    _print_sentences(sentences, json)


def annotate(model: Model, features: FeatureRows, max_words: MaxWords = 100, json: Json = False) -> None:
    """Give a sentence for each row of features. The model must be trained with --features."""
    _print_sentences(_multimodal(model).annotate(features, max_words=max_words), json)


def retrieve(
    model: Model,
    features: FeatureRows,
    words: Annotated[list[str], Argument(metavar="WORD...", help="What to look for.")],
    k: Top = 10,
    json: Json = False,
) -> None:
    """List the rows of features that suit a sentence best. They count from 0."""
    matches = _multimodal(model).retrieve(" ".join(words), features, k)
    if json:
        print_json([each._asdict() for each in matches])
    else:
        print_table(("row", "log10"), ((str(row), f"{log10:.3f}") for row, log10 in matches))


def info(model: Model, encoding: Encoding = None, json: Json = False) -> None:
    """Say what a model holds, and how it was made."""
    from ruisui import lm

    print_info(model, lm.load(model, encoding).info(), json)


def _load(model: Path, encoding: str | None, row: Path | None = None) -> "LanguageModel":
    from ruisui import lm

    if row:
        return _multimodal(model).given(row)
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
