"""`ruisui cluster`, `ruisui synonyms` and `ruisui align`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from ruisui.cli.options import CsvOutput, Encoding, Json, Limit, Seed, Top, VectorsFile
from ruisui.cli.output import print_json, print_table
from ruisui.errors import InputError


def cluster(
    vectors: VectorsFile,
    classes: Annotated[
        int | None, Option(metavar="N", min=1, help="How many classes. By default, the root of half the words.")
    ] = None,
    k: Annotated[int, Option("-k", metavar="N", min=1, help="How many words of each class the table shows.")] = 8,
    output: CsvOutput = None,
    limit: Limit = None,
    seed: Seed = None,
    encoding: Encoding = None,
    json: Json = False,
) -> None:
    """Sort the words into classes. The table shows the most central words of each."""
    from ruisui import analysis, api
    from ruisui.analysis.classes import check_classes_target

    if output:
        check_classes_target(output)
    found = analysis.cluster(api.load(vectors, encoding), classes, limit=limit, seed=seed)
    if output:
        analysis.write_classes(found, output)
    numbered = enumerate(found, 1)
    if json:
        print_json([{"class": n, "words": [member._asdict() for member in each.members]} for n, each in numbered])
    elif not output:
        rows = ((str(n), f"{len(each.members):,}", ", ".join(each.words[:k])) for n, each in numbered)
        print_table(("class", "size", "most central words"), rows)


def synonyms(
    vectors: VectorsFile,
    output: Annotated[Path | None, Option("--output", "-o", metavar="FILE", help="Write a file instead.")] = None,
    format: Annotated[
        Literal["csv", "solr"] | None,
        Option(help="That of the file. By default: csv for .csv, else solr, which Elasticsearch reads too."),
    ] = None,
    kind: Annotated[
        list[str] | None, Option(metavar="NAME", help="Give only synonym, spelling or inflection pairs. Repeatable.")
    ] = None,
    neighbours: Annotated[
        int, Option(metavar="N", min=1, help="Synonyms must each be among the other's N nearest words.")
    ] = 2,
    min_score: Annotated[float, Option(metavar="X", help="Give only synonyms that score at least this.")] = 0.15,
    limit: Annotated[int, Option(metavar="N", min=1, help="Use only the N most frequent words.")] = 30_000,
    split_underscores: Annotated[
        bool, Option("--split-underscores", help="In a solr file, write another tool's new_york as new york.")
    ] = False,
    encoding: Encoding = None,
    json: Json = False,
) -> None:
    """List synonyms, spellings and inflections.

    They are words that are each other's nearest. Opposites and fellows, such as red and blue, are too, so read the
    list before you search with it.
    """
    from ruisui import analysis, api
    from ruisui.analysis.synonymy import choose_format
    from ruisui.analysis.targets import check_target

    if output:
        check_target(output)
        format = choose_format(output, format)
    elif format:
        raise InputError(f"--format {format} is that of a file, so add -o FILE.")
    model = api.load(vectors, encoding)
    found = analysis.synonyms(model, kind=kind or None, neighbours=neighbours, min_score=min_score, limit=limit)
    if output:
        found.write(output, format, inflections=bool(kind), split_underscores=split_underscores)
    if json:
        print_json([pair._asdict() for pair in found])
    elif not output:
        print_table(analysis.Pair._fields, ((*pair[:3], f"{pair.score:.3f}", f"{pair.cosine:.3f}") for pair in found))


def align(
    before: Annotated[Path, Argument(help="A model or vector file.")],
    after: Annotated[Path, Argument(help="The one to compare it with.")],
    words: Annotated[list[str] | None, Argument(metavar="[WORD...]", help="Show these words instead.")] = None,
    k: Top = 30,
    neighbours: Annotated[int, Option(metavar="N", min=1, help="How many neighbours to show on each side.")] = 5,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="MODEL", help="Save BEFORE, rotated into the space of AFTER.")
    ] = None,
    encoding: Encoding = None,
    json: Json = False,
) -> None:
    """Rank the words whose use changed between two models. One is rotated onto the other."""
    from ruisui import analysis, api, store

    if output:
        store.check_target(output)
    alignment = analysis.align(api.load(before, encoding), api.load(after, encoding))
    shifts = [alignment.change(word, neighbours) for word in words] if words else alignment.changes(k, neighbours)
    if output:
        alignment.rotated().save(output)
    if json:
        print_json([shift._asdict() for shift in shifts])
    else:
        rows = (
            (word, f"{score:.1f}", f"{drift:.2f}", f"{expected:.2f}", *map(", ".join, near))
            for word, score, drift, expected, *near in shifts
        )
        print_table(analysis.Shift._fields, rows)
