"""`ruisui sentence`: the commands for a collection of texts."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from ruisui.cli.corpus_options import Column
from ruisui.cli.options import CsvOutput, Encoding, Json, ModelOutput, Seed, Threads, Top
from ruisui.cli.output import print_lines
from ruisui.cli.paths import save
from ruisui.cli.sentence_inputs import ModelFile, Texts, check_not_files, described, load
from ruisui.cli.tables import check_csv, report
from ruisui.errors import InputError

if TYPE_CHECKING:
    from ruisui.sentences import Collection, Hit, Table

ModelOrCollection = Annotated[Path, Argument(help="A model, or a saved collection.")]
Exact = Annotated[bool, Option("--exact", help="Build no approximate index, however many texts there are.")]


def index(
    model: ModelFile,
    texts: Texts,
    output: ModelOutput,
    exact: Exact = False,
    threads: Threads = 0,
    encoding: Encoding = None,
    column: Column = None,
    seed: Seed = None,
    json: Json = False,
) -> None:
    """Save texts, so that search and dedupe start at once. The file holds their vectors and the model too."""
    from ruisui import store
    from ruisui.sentences import Collection

    store.check_target(output, Collection.KIND)
    collection = _collection(model, texts, threads, encoding, column)
    save(collection if exact else collection.indexed(seed), output, json)


def search(
    model: ModelOrCollection,
    arguments: Annotated[
        list[str] | None,
        Argument(metavar="[TEXTS] QUERY...", help="A saved collection needs no TEXTS."),
    ] = None,
    queries: Annotated[
        Path | None, Option(metavar="FILE", help="Ask each line of this file. - is standard input.")
    ] = None,
    k: Top = 10,
    output: CsvOutput = None,
    threads: Threads = 0,
    encoding: Encoding = None,
    column: Column = None,
    json: Json = False,
) -> None:
    """Find the texts that are most like each query."""
    from ruisui.text.texts import read_texts

    asked = list(arguments or ())
    header = "score", "line", "text", "query"
    check_csv(output, header, *asked[:1])
    needs_texts = len(asked) + bool(queries) > 1 and not _is_collection(model)
    texts = Path(asked.pop(0)) if needs_texts else None
    collection = _collection(model, texts, threads, encoding, column)
    check_not_files(asked)
    if not (asked := asked + (read_texts(queries, encoding) if queries else [])):
        raise InputError(
            "There is no query. Give one in quotes after the collection, or a file of them with --queries."
        )
    found = {query: [_hit_json(hit) for hit in collection.search(query, k)] for query in asked}
    shown = slice(None if len(found) > 1 or output else 3)
    rows = ((hit["score"], hit["line"], hit["text"], query)[shown] for query, hits in found.items() for hit in hits)
    report(found, header[shown], rows, output, json)


def dedupe(
    model: ModelOrCollection,
    texts: Annotated[
        Path | None, Argument(metavar="[TEXTS]", help="A text a line, a table, or - for standard input.")
    ] = None,
    min_score: Annotated[
        float | None, Option(metavar="X", help="The least score of a duplicate.  [default: 0.9, or 1 with --unique]")
    ] = None,
    exact: Exact = False,
    unique: Annotated[
        bool, Option("--unique", help="Print the texts, or a table's rows, without their repeats.")
    ] = False,
    output: CsvOutput = None,
    threads: Threads = 0,
    encoding: Encoding = None,
    column: Column = None,
    json: Json = False,
) -> None:
    """List groups of texts that say the same. Each text is scored against its group's first."""
    from ruisui.sentences import Table

    table = Table.read(texts, encoding=encoding, column=column) if unique and texts else None
    header = ["line", *(table.names if table else ["text"])] if unique else ["group", "score", "line", "text"]
    check_csv(output, header)
    collection = _collection(model, table.texts if table else texts, threads, encoding, column)
    least = () if min_score is None else (min_score,)
    if unique:
        _report_unique(collection.unique(*least, exact=exact), collection.texts, table, header, output, json)
        return
    groups = collection.duplicates(*least, exact=exact)
    rows = ((number, hit.score, hit.row + 1, hit.text) for number, group in enumerate(groups, 1) for hit in group)
    report([list(map(_hit_json, group)) for group in groups], header, rows, output, json)


def _report_unique(
    kept: list[int], texts: list[str], table: "Table | None", header: list[str], output: Path | None, json: bool
) -> None:
    if not (output or json):
        print_lines(table.lines(kept) if table else (texts[row] for row in kept))
        return
    results = [{"line": row + 1, "text": texts[row]} | ({"row": table.records[row]} if table else {}) for row in kept]
    rows = ([row + 1, *(table.cells(row) if table else [texts[row]])] for row in kept)
    report(results, header, rows, output, json)


def _collection(
    model: Path, texts: Path | list[str] | None, threads: int, encoding: str | None, column: str | None
) -> "Collection":
    from ruisui import sentences

    if texts is not None and not _is_collection(model):
        return sentences.Collection.of(load(model, sentences.Matcher, threads), texts, encoding=encoding, column=column)
    if texts is None and isinstance(loaded := sentences.load(model, threads=threads), sentences.Collection):
        return loaded
    raise InputError(
        "Give a model and then the texts, or a saved collection alone, before any query. "
        f"{model} holds {described(model)}."
    )


def _is_collection(path: Path) -> bool:
    from ruisui import sentences, store

    return store.kind_of(path) == sentences.Collection.KIND


def _hit_json(hit: "Hit") -> dict[str, Any]:
    return {"line": hit.row + 1, "text": hit.text, "score": hit.score}
