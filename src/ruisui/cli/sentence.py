"""`ruisui sentence`: `train`, `evaluate` and `export`, and the commands that build trees."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, cast

from typer import Argument, Option

from ruisui.cli.corpus_options import Column
from ruisui.cli.options import CsvOutput, Encoding, Epochs, ExportFile, Json, ModelOutput, Seed, Threads
from ruisui.cli.output import print_json, print_lines, print_table
from ruisui.cli.paths import open_vectors
from ruisui.cli.sentence_inputs import Columns, ModelFile, Texts, Trees, load, names_of
from ruisui.cli.tables import check_csv, report

if TYPE_CHECKING:
    from ruisui.sentences import Prediction
    from ruisui.vectors import Vectors


def train(
    data: Annotated[Path, Argument(metavar="PAIRS", help="Pairs, labelled or not; or labelled texts; or trees.")],
    output: ModelOutput,
    vectors: Annotated[Path, Option("--vectors", metavar="VECTORS", help="Word vectors to start from.")],
    task: Annotated[
        Literal["compare", "classify", "parse"] | None,
        Option(help="What the model is for. By default the data decides."),
    ] = None,
    autoencoder: Annotated[
        Literal["unfolding", "plain"], Option(help="Decode each phrase into its words, or into its two children.")
    ] = "unfolding",
    network: Annotated[Literal["autoencoder", "matrix-vector"], Option(help="A classifier's network.")] = "autoencoder",
    parser: Annotated[Path | None, Option(metavar="MODEL", help="Take trees from this parser, and keep it.")] = None,
    trees: Trees = None,
    epochs: Epochs = None,
    seed: Seed = None,
    columns: Columns = "",
    encoding: Encoding = None,
    json: Json = False,
) -> None:
    """Learn to compare, classify or parse. Those take pairs, labelled texts and trees."""
    from ruisui import sentences

    model = sentences.train(
        data,
        cast("Vectors", open_vectors(vectors)),
        task=task,
        output=output,
        autoencoder=autoencoder,
        network=network,
        parser=parser,
        trees=trees,
        epochs=epochs,
        seed=seed,
        columns=names_of(columns),
        encoding=encoding,
    )
    if json:
        print_json(model.info())


def classify(
    model: ModelFile,
    texts: Texts,
    by_phrase: Annotated[bool, Option("--by-phrase", help="Label every phrase and word too.")] = False,
    output: CsvOutput = None,
    threads: Threads = 0,
    encoding: Encoding = None,
    column: Column = None,
    json: Json = False,
) -> None:
    """Give each text its likeliest label."""
    from ruisui.sentences import Classifier
    from ruisui.sentences.treebank import read_sentences

    header = "label", "probability", "text"
    check_csv(output, header)
    classifier, read = load(model, Classifier, threads), read_sentences(texts, encoding, column)
    predictions = classifier.predict(read, by_phrase)
    results = [
        {"label": each.label, "probabilities": each.probabilities}
        | ({"phrases": [phrase._asdict() for phrase in each.phrases]} if by_phrase else {})
        for each in predictions
    ]
    rows = (row for text, each in zip(read, predictions, strict=True) for row in _label_rows(text, each))
    report(results, header, rows, output, json)


def _label_rows(text: str, prediction: "Prediction") -> Iterator[tuple[str, float, str]]:
    """The text, and below it any phrases, each indented under its parent."""
    yield prediction.label, prediction.probabilities[prediction.label], text
    stops: list[int] = []
    for phrase in prediction.phrases[1:]:
        stops = [*(stop for stop in stops if stop > phrase.start), phrase.stop]
        yield phrase.label, phrase.probability, "  " * len(stops) + phrase.text


def parse(
    model: ModelFile,
    texts: Texts,
    binary: Annotated[bool, Option("--binary", help="Show every merge, not only the constituents.")] = False,
    threads: Threads = 0,
    encoding: Encoding = None,
    column: Column = None,
    json: Json = False,
) -> None:
    """Print a bracketed tree for each line. A model with no parser merges greedily by reconstruction error."""
    from ruisui.sentences import Model

    trees = load(model, Model, threads).parse(texts, binary=binary, encoding=encoding, column=column)
    if json:
        print_json([{"words": tree.words, "spans": sorted(tree.brackets()), "tree": str(tree)} for tree in trees])
    else:
        print_lines(map(str, trees))


def evaluate(
    model: ModelFile,
    data: Annotated[Path, Argument(metavar="TEST", help="Data of the kind that it was trained on.")],
    trees: Trees = None,
    columns: Columns = "",
    threads: Threads = 0,
    encoding: Encoding = None,
    json: Json = False,
) -> None:
    """Score a model on labelled pairs, labelled texts or trees."""
    from ruisui.sentences import Model

    result = load(model, Model, threads).evaluate(data, trees=trees, columns=names_of(columns), encoding=encoding)
    if json:
        print_json(result)
    else:
        cells = [f"{100 * value:.1f}" if isinstance(value, float) else f"{value:,}" for value in result.values()]
        print_table([name.replace("_", " ") for name in result], [cells])


def export(model: ModelFile, out: ExportFile) -> None:
    """Write the word vectors as training on pairs left them. OUT's name decides the format, as in `ruisui export`."""
    from ruisui.sentences import Matcher
    from ruisui.vectors.formats import check_export

    check_export(model, out, None, None)
    load(model, Matcher).word_vectors().export(out)
