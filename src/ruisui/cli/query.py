"""The commands that ask a model something: `similar`, `analogy`, `info` and `formal patterns`. And `index`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option

from ruisui import formal
from ruisui.cli.options import Encoding, Json, ModelOutput, Seed, Top, VectorsFile
from ruisui.cli.output import print_json, print_table
from ruisui.errors import InputError
from ruisui.progress import log

if TYPE_CHECKING:
    from ruisui.vectors import Neighbour, Vectors

Only = Annotated[Path | None, Option(metavar="FILE", help="Give only words that are in this list.")]
Exclude = Annotated[Path | None, Option(metavar="FILE", help="Give no word that is in this list.")]
Limit = Annotated[int | None, Option(metavar="N", min=1, help="Give only words among the N most frequent.")]
Regex = Annotated[str | None, Option(metavar="PATTERN", help="Give only words that contain a match, as in ing$.")]
MinScore = Annotated[float | None, Option(metavar="X", help="Give only words that score at least this.")]
Column = Annotated[str | None, Option(metavar="NAME", help="The name or number of the words' column in the lists.")]

_PACKAGES = {"language-model": "lm", "tagger": "tagging", "sentence": "sentences"}  # by the first word of a kind


def similar(
    vectors: VectorsFile,
    words: Annotated[list[str] | None, Argument(metavar="WORD...", show_default=False)] = None,
    k: Top = 10,
    file: Annotated[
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
    column: Column = None,
    encoding: Encoding = None,
    json: Json = False,
) -> None:
    """List the words nearest to each word."""
    from ruisui.api import load

    listed, allowed, barred = (_read(path, encoding, column) for path in (file, only, exclude))
    asked, plus, minus = list(dict.fromkeys([*(words or ()), *(listed or ())])), plus or [], minus or []
    if not asked:
        raise InputError("There is no word to ask about. Give one after the vectors, or a list with --words FILE.")
    found = load(vectors, encoding).similar_each(
        asked,
        k,
        plus=plus,
        minus=minus,
        approximate=approximate,
        skip_unknown=file is not None,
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
    a: Annotated[str, Argument(metavar="A")],
    b: Annotated[str, Argument(metavar="B")],
    c: Annotated[str, Argument(metavar="C")],
    k: Top = 10,
    method: Annotated[Literal["3cosadd", "3cosmul"], Option(help="How the three cosines are combined.")] = "3cosadd",
    only: Only = None,
    exclude: Exclude = None,
    limit: Limit = None,
    regex: Regex = None,
    min_score: MinScore = None,
    column: Column = None,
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
    """Save vectors with an index, for `similar --approximate` on millions of words."""
    from ruisui import api, store

    store.check_target(output)
    model = api.load(vectors, encoding).indexed(recall, seed)
    model.save(output)
    log.info("Saved %s.", output)
    if json:
        print_json(model.info())


def info(vectors: VectorsFile, encoding: Encoding = None, json: Json = False) -> None:
    """Say what a model holds, and how it was made."""
    import ruisui
    from ruisui.store import kind_of

    package = _PACKAGES.get((kind_of(vectors) or "").partition(" ")[0])
    facts = (getattr(ruisui, package).load(vectors) if package else ruisui.load(vectors, encoding)).info()
    if json:
        print_json(facts)
    else:
        print_table(("model", str(vectors)), ((name, _describe(value)) for name, value in facts.items()))


def _describe(value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{name} {_describe(part)}" for name, part in value.items())
    if isinstance(value, list):
        shown = list(map(_describe, value))
        return " ".join(shown if len(shown) <= 10 else [*shown[:5], "…", *shown[-5:]])
    return "none" if value is None else f"{value:.4g}" if isinstance(value, float) else str(value)


def patterns(
    vectors: VectorsFile,
    k: Annotated[int, Option("-k", metavar="N", min=1, help="How many patterns to give.")] = 30,
    encoding: Encoding = None,
    json: Json = False,
) -> None:
    """List a model's productive patterns, and how consistent each is in vector space."""
    from ruisui import api

    model = api.load(vectors, encoding)
    if model.history.get("refinement", {}).get("pairs") == 0:
        log.warning("Refining found no pattern that these vectors bear out, as is usual with ids or a small corpus.")
    elif not model.patterns:  # refining finds them, and says so if there are none
        model = api.refine(model)
    if json:
        print_json([pattern.to_json(model.words) for pattern in model.patterns[:k]])
    else:
        print_patterns(model, k)


def print_patterns(vectors: "Vectors", k: int) -> None:
    rows = (
        (
            pattern.name,
            f"{len(pattern.pairs):,}",
            f"{pattern.candidates:,}",
            f"{pattern.consistency:.2f}",
            ", ".join(f"{a} : {b}" for a, b in pattern.examples(vectors.words, 3)),
        )
        for pattern in vectors.patterns[:k]
    )
    print_table(("pattern", "pairs", "candidates", "consistency", "examples"), rows)
