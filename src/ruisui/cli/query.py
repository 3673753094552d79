"""The commands that search vectors: `similar` and `analogy`. And `index`, which makes them faster."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from ruisui import formal
from ruisui.cli.options import AnalogyMethod, Encoding, Json, Limit, ModelOutput, Seed, Top, VectorsFile, WordColumn
from ruisui.cli.output import print_json, print_table
from ruisui.cli.paths import save
from ruisui.errors import InputError

if TYPE_CHECKING:
    from ruisui.vectors import Neighbour

Only = Annotated[Path | None, Option(metavar="FILE", help="Give only words that are in this list.")]
Exclude = Annotated[Path | None, Option(metavar="FILE", help="Give no word that is in this list.")]
Regex = Annotated[str | None, Option(metavar="PATTERN", help="Give only words that contain a match, as in ing$.")]
MinScore = Annotated[float | None, Option(metavar="X", help="Give only words that score at least this.")]


def similar(
    vectors: VectorsFile,
    words: Annotated[list[str] | None, Argument(metavar="[WORD...]")] = None,
    k: Top = 10,
    word_list: Annotated[
        Path | None, Option("--words", metavar="FILE", help="Ask about each word of this list. - is standard input.")
    ] = None,
    plus: Annotated[list[str] | None, Option(metavar="WORD", help="Add this word to each query. Repeatable.")] = None,
    minus: Annotated[list[str] | None, Option(metavar="WORD", help="Subtract this word. Repeatable.")] = None,
    only: Only = None,
    exclude: Exclude = None,
    limit: Limit = None,
    regex: Regex = None,
    min_score: MinScore = None,
    approximate: Annotated[bool, Option("--approximate", help="Use the index that `ruisui index` built.")] = False,
    column: WordColumn = None,
    encoding: Encoding = None,
    json: Json = False,
) -> None:
    """List the words nearest to each word."""
    from ruisui.api import load

    listed, allowed, barred = (_read(path, encoding, column) for path in (word_list, only, exclude))
    asked, plus, minus = list(dict.fromkeys([*(words or ()), *(listed or ())])), plus or [], minus or []
    if not asked:
        raise InputError("There is no word to ask about. Give one after the vectors, or a list with --words FILE.")
    found = load(vectors, encoding).similar_each(
        asked,
        k,
        plus=plus,
        minus=minus,
        approximate=approximate,
        skip_unknown=word_list is not None,
        only=allowed,
        exclude=barred,
        limit=limit,
        regex=regex,
        min_score=min_score,
    )
    results = dict(zip(asked, found, strict=True))
    if json:
        print_json({word: [each._asdict() for each in neighbours] for word, neighbours in results.items()})
        return
    for place, (word, neighbours) in enumerate(results.items()):
        print(end="\n" * bool(place))
        _print_neighbours(" - ".join([" + ".join([f"near {word}", *plus]), *minus]), neighbours)


def analogy(
    vectors: VectorsFile,
    a: str,
    b: str,
    c: str,
    k: Top = 10,
    method: AnalogyMethod = "3cosadd",
    only: Only = None,
    exclude: Exclude = None,
    limit: Limit = None,
    regex: Regex = None,
    min_score: MinScore = None,
    column: WordColumn = None,
    encoding: Encoding = None,
    json: Json = False,
) -> None:
    """Answer: A is to B as C is to what?"""
    from ruisui.api import load

    allowed, barred = (_read(path, encoding, column) for path in (only, exclude))
    answers = load(vectors, encoding).analogy(
        a, b, c, k, method, only=allowed, exclude=barred, limit=limit, regex=regex, min_score=min_score
    )
    if json:
        print_json([answer._asdict() for answer in answers])
    else:
        _print_neighbours(f"{a} : {b} :: {c} : ?", answers)


def _read(path: Path | None, encoding: str | None, column: str | None) -> list[str] | None:
    return None if path is None else formal.read_words(path, encoding, column)


def _print_neighbours(title: str, neighbours: "list[Neighbour]") -> None:
    print_table((title, "score"), ((word, f"{score:.3f}") for word, score in neighbours))


def index(
    vectors: VectorsFile,
    output: ModelOutput,
    recall: Annotated[float, Option(metavar="X", help="The share of a word's ten nearest to find.")] = 0.95,
    seed: Seed = None,
    encoding: Encoding = None,
    json: Json = False,
) -> None:
    """Save vectors with an index, for `similar --approximate`."""
    from ruisui import api, store

    store.check_target(output)
    save(api.load(vectors, encoding).indexed(recall, seed), output, json)
