"""`ruisui sentence`: the commands for sentence meaning."""

import os
from inspect import signature
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeVar, cast

from typer import Argument, Option, Typer

from ruisui.cli.corpus_options import Column
from ruisui.cli.options import Encoding, Json, ModelOutput, Seed, Top
from ruisui.cli.output import print_json, print_table
from ruisui.cli.paths import open_vectors
from ruisui.cli.sentence_output import (
    check_csv,
    explanation_json,
    hit_json,
    label_rows,
    print_explanation,
    print_lines,
    report,
)
from ruisui.errors import InputError
from ruisui.progress import log

if TYPE_CHECKING:
    from ruisui.sentences import Collection
    from ruisui.vectors import Vectors

app = Typer(no_args_is_help=True, rich_markup_mode=None, help="Sentences: compare, search, classify and parse.")

Loaded = TypeVar("Loaded")

ModelFile = Annotated[Path, Argument(metavar="MODEL", help="A model from `sentence train`.", show_default=False)]
Texts = Annotated[Path, Argument(metavar="TEXTS", help="A text a line, a table, or -.", show_default=False)]
Columns = Annotated[
    str, Option(metavar="A,B,LABEL", help="The texts' columns and then the labels', by name or number, if unclear.")
]
Trees = Annotated[
    Path | None, Option(metavar="FILE", help="Bracketed or CoNLL-U trees, to use for the sentences that they cover.")
]
Exact = Annotated[bool, Option("--exact", help="Build no approximate index, however many texts there are.")]
Csv = Annotated[Path | None, Option("--csv", metavar="FILE", help="Write the results for a spreadsheet instead.")]


@app.command()
def train(
    data: Annotated[
        Path, Argument(metavar="PAIRS", help="Pairs, labelled or not; or labelled texts; or trees.", show_default=False)
    ],
    output: ModelOutput,
    vectors: Annotated[Path, Option(metavar="V", help="A ruisui model, or a word2vec, GloVe or fastText file.")],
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
    epochs: Annotated[int | None, Option(metavar="N", help="Passes, for a classifier or a parser.")] = None,
    seed: Seed = None,
    columns: Columns = "",
    encoding: Encoding = None,
    json: Json = False,
) -> None:
    """Learn to compare from pairs, to classify from labelled texts, or to parse from trees."""
    from ruisui import sentences
    from ruisui.files import check_not_input

    for source in filter(None, (data, vectors, parser, trees)):
        check_not_input(output, source)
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
        columns=_names(columns),
        encoding=encoding,
    )
    log.info(f"Saved the {model.KIND} to {output}.")
    if json:
        print_json(model.info())


@app.command()
def compare(
    model: ModelFile,
    pairs: Annotated[str, Argument(metavar="PAIRS", help="A file of pairs, - or a sentence.", show_default=False)],
    second: Annotated[
        str | None, Argument(metavar="[SENTENCE]", help="The other sentence.", show_default=False)
    ] = None,
    explain: Annotated[bool, Option("--explain", help="Show which phrases matched.")] = False,
    heat_map: Annotated[Path | None, Option(metavar="PAGE.html", help="Draw each pair's distances.")] = None,
    trees: Trees = None,
    csv: Csv = None,
    columns: Columns = "",
    encoding: Encoding = None,
    json: Json = False,
) -> None:
    """Score each pair from 0 to 1, and say whether it is a paraphrase. MODEL may be plain word vectors."""
    from ruisui.sentences import Matcher
    from ruisui.sentences.examples import read_examples
    from ruisui.sentences.heat_map import check_page, write_heat_maps

    header = "score", "paraphrase", "first", "second"
    check_csv(csv, header, pairs, trees)
    _check_not_files([] if second is None else [pairs, second])
    matcher = _load(model, Matcher)
    texts = read_examples(pairs if second is None else [(pairs, second)], 2, False, _names(columns), encoding).texts
    if heat_map:
        check_page(heat_map, len(texts))
    known = matcher.known_trees(trees, texts, encoding)
    results = [
        {"score": score, "paraphrase": score >= matcher.threshold} for score in matcher.scores(texts, known).tolist()
    ]
    if heat_map:
        write_heat_maps((matcher.explain(a, b, known) for a, b in texts), heat_map)
        log.info(f"Wrote {heat_map}.")
    for result, (a, b) in zip(results, texts, strict=True) if explain else ():
        if json:
            result |= explanation_json(matcher.explain(a, b, known))
        else:
            print_explanation((a, b), matcher.explain(a, b, known), matcher.threshold)
    if csv or json or not explain:
        rows = ((result["score"], result["paraphrase"], *pair) for result, pair in zip(results, texts, strict=True))
        report(results, header, rows, csv, json)


@app.command()
def index(
    model: ModelFile,
    texts: Texts,
    output: ModelOutput,
    exact: Exact = False,
    encoding: Encoding = None,
    column: Column = None,
    seed: Seed = None,
) -> None:
    """Save texts with their vectors and the model, so that search and dedupe start at once."""
    from ruisui import store
    from ruisui.files import check_not_input
    from ruisui.sentences import Collection

    check_not_input(output, texts)
    store.check_target(output, Collection.KIND)
    collection = _collection(model, texts, encoding, column)
    (collection if exact or not collection.is_large else collection.indexed(seed)).save(output)
    log.info(f"Saved the collection to {output}.")


@app.command()
def search(
    model: Annotated[Path, Argument(metavar="MODEL", help="A model, or a saved collection.", show_default=False)],
    arguments: Annotated[
        list[str] | None,
        Argument(metavar="[TEXTS] QUERY...", help="A saved collection needs no TEXTS.", show_default=False),
    ] = None,
    queries: Annotated[Path | None, Option(metavar="FILE", help="Read more queries from here, one a line.")] = None,
    k: Top = 10,
    csv: Csv = None,
    encoding: Encoding = None,
    column: Column = None,
    json: Json = False,
) -> None:
    """Find the texts that are most like each query."""
    from ruisui.text.texts import read_texts

    asked = list(arguments or ())
    header = "score", "line", "text", "query"
    check_csv(csv, header, queries, *asked[:1])
    collection = _collection(model, asked.pop(0) if asked and not _is_collection(model) else None, encoding, column)
    _check_not_files(asked)
    if not (asked := asked + (read_texts(queries, encoding) if queries else [])):
        raise InputError(
            "There is no query. Give one in quotes after the collection, or a file of them with --queries."
        )
    found = {query: [hit_json(hit) for hit in collection.search(query, k)] for query in asked}
    shown = slice(None if len(found) > 1 or csv else 3)
    rows = ((hit["score"], hit["line"], hit["text"], query)[shown] for query, hits in found.items() for hit in hits)
    report(found, header[shown], rows, csv, json)


@app.command()
def dedupe(
    model: Annotated[Path, Argument(metavar="MODEL", help="A model, or a saved collection.", show_default=False)],
    texts: Annotated[Path | None, Argument(metavar="[TEXTS]", help="A text a line, a table, or -.")] = None,
    threshold: Annotated[
        float | None, Option(metavar="X", help="The least score of a duplicate.  [default: 0.9, or 1 with --unique]")
    ] = None,
    exact: Exact = False,
    unique: Annotated[
        bool, Option("--unique", help="Print the texts that are no duplicate of an earlier one.")
    ] = False,
    csv: Csv = None,
    encoding: Encoding = None,
    column: Column = None,
    json: Json = False,
) -> None:
    """List groups of texts that say the same. Each text is scored against its group's first."""
    from ruisui.sentences.collection import DUPLICATE

    header = ("line", "text") if unique else ("group", "score", "line", "text")
    check_csv(csv, header, texts)
    collection = _collection(model, texts, encoding, column)
    # A high score does not prove the same facts, so only the user can choose to drop texts by it.
    groups = collection.duplicates((1 if unique else DUPLICATE) if threshold is None else threshold, exact=exact)
    repeated = {hit.row for group in groups for hit in group[1:]}
    log.info(f"{len(repeated):,} of the {len(collection):,} texts repeat an earlier one, in {len(groups):,} groups.")
    if not unique:
        rows = ((number, hit.score, hit.row + 1, hit.text) for number, group in enumerate(groups, 1) for hit in group)
        report([list(map(hit_json, group)) for group in groups], header, rows, csv, json)
        return
    kept = [(row + 1, text) for row, text in enumerate(collection.texts) if row not in repeated]
    if csv or json:
        report([dict(zip(header, row, strict=True)) for row in kept], header, kept, csv, json)
    else:
        print_lines(text for _, text in kept)


@app.command()
def classify(
    model: ModelFile,
    texts: Texts,
    phrases: Annotated[bool, Option("--phrases", help="Label every phrase and word too.")] = False,
    csv: Csv = None,
    encoding: Encoding = None,
    column: Column = None,
    json: Json = False,
) -> None:
    """Give each text its likeliest label."""
    from ruisui.sentences import Classifier
    from ruisui.text.texts import read_texts

    header = "label", "probability", "text"
    check_csv(csv, header, texts)
    classifier, read = _load(model, Classifier), read_texts(texts, encoding, column)
    predictions = classifier.predict(read, phrases)
    results = [
        {"label": each.label, "probabilities": each.probabilities}
        | ({"phrases": [phrase._asdict() for phrase in each.phrases]} if phrases else {})
        for each in predictions
    ]
    rows = (row for text, each in zip(read, predictions, strict=True) for row in label_rows(text, each))
    report(results, header, rows, csv, json)


@app.command()
def parse(
    model: ModelFile,
    texts: Texts,
    binary: Annotated[bool, Option("--binary", help="Show every merge, not only the constituents.")] = False,
    encoding: Encoding = None,
    column: Column = None,
    json: Json = False,
) -> None:
    """Print a bracketed tree for each line. A model with no parser merges greedily by reconstruction error."""
    from ruisui.sentences import Model

    trees = _load(model, Model).parse(texts, binary=binary, encoding=encoding, column=column)
    if json:
        print_json([{"words": tree.words, "spans": sorted(tree.brackets()), "tree": str(tree)} for tree in trees])
    else:
        print_lines(map(str, trees))


@app.command()
def evaluate(
    model: ModelFile,
    data: Annotated[
        Path, Argument(metavar="TEST", help="Data of the kind that it was trained on.", show_default=False)
    ],
    trees: Trees = None,
    columns: Columns = "",
    encoding: Encoding = None,
    json: Json = False,
) -> None:
    """Score a model on labelled pairs, labelled texts or trees."""
    from ruisui.sentences import Model

    loaded = _load(model, Model)
    options: dict[str, Any] = {name: value for name, value in (("trees", trees), ("columns", _names(columns))) if value}
    if unused := options.keys() - signature(loaded.evaluate).parameters:
        raise InputError(f"--{min(unused)} does not apply to a {loaded.KIND}. Leave it out.")
    result = loaded.evaluate(data, encoding=encoding, **options)
    if json:
        print_json(result)
    else:
        cells = [f"{100 * value:.1f}" if isinstance(value, float) else f"{value:,}" for value in result.values()]
        print_table([name.replace("_", " ") for name in result], [cells])


@app.command()
def export(
    model: ModelFile,
    out: Annotated[Path, Argument(metavar="OUT", help="The file to write, in the format that `ruisui export` would.")],
) -> None:
    """Write the word vectors as training on pairs left them."""
    from ruisui.sentences import Matcher
    from ruisui.vectors.formats import check_export

    check_export(model, out, None, None)
    _load(model, Matcher).word_vectors().export(out)


def _load(path: Path, kind: type[Loaded]) -> Loaded:
    from ruisui import sentences

    loaded = sentences.load(path)
    loaded = loaded.matcher if isinstance(loaded, sentences.Collection) else loaded
    if not isinstance(loaded, kind):
        data = "pairs" if kind is sentences.Matcher else "labelled texts"
        raise InputError(f"{path} holds {_described(path)}, which cannot do this. Train a model on {data}.")
    return loaded


def _collection(model: Path, texts: Path | str | None, encoding: str | None, column: str | None) -> "Collection":
    from ruisui import sentences

    if _is_collection(model) != (texts is None):
        raise InputError(
            f"Give either a model and then the texts, or a saved collection alone. {model} holds {_described(model)}."
        )
    if texts is None:
        return cast(sentences.Collection, sentences.load(model))
    return sentences.Collection.of(_load(model, sentences.Matcher), texts, encoding=encoding, column=column)


def _is_collection(path: Path) -> bool:
    from ruisui import sentences, store

    return store.kind_of(path) == sentences.Collection.KIND


def _described(path: Path) -> str:
    from ruisui import store

    return f"a model of kind '{kind}'" if (kind := store.kind_of(path)) else "no model"


def _check_not_files(sentences: list[str]) -> None:
    for text in sentences:
        if "." in text and os.path.isfile(text):  # noqa: PTH113 (never raises)
            raise InputError(
                f"'{text}' names a file, but a sentence is needed in that place. See --help for the order."
            )


def _names(columns: str) -> list[str]:
    return columns.split(",") if columns else []
