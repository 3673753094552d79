"""`ruisui formal`: analogies between strings."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from ruisui import formal
from ruisui.cli.options import CsvOutput, Encoding, Json, Seed, Threads, Top, VectorsFile, WordColumn
from ruisui.cli.output import print_json, print_table, printable
from ruisui.progress import log

if TYPE_CHECKING:
    from ruisui.formal import Cell
    from ruisui.vectors import Vectors


WordsFile = Annotated[Path, Argument(help="A word list, or a model or vector file for its words.")]
Draw = Annotated[int | None, Option(metavar="N", help="Use this many of the words, drawn at random.")]

_MIN_STEM = "Pair only words that share a run of this many characters."


def check(a: str, b: str, c: str, d: str, json: Json = False) -> None:
    """Test A : B :: C : D. Exits 0 if it holds, and 1 if it does not."""
    verdict = formal.check(a, b, c, d)
    if json:
        print_json({"holds": bool(verdict), "failed": verdict.failed})
    else:
        print(printable(f"{a} : {b} :: {c} : {d} {verdict}"))
    raise Exit(0 if verdict else 1)


def solve(a: str, b: str, c: str, k: Top = 10, json: Json = False) -> None:
    """Solve A : B :: C : x from the strings alone, best first."""
    solutions = formal.solve(a, b, c, k)
    if json:
        print_json(solutions)
    else:
        sys.stdout.writelines(f"{printable(solution)}\n" for solution in solutions)
    if not solutions:
        log.warning("%s : %s :: %s : x has no solution.", a, b, c)


def clusters(
    words: WordsFile,
    min_size: Annotated[int, Option(metavar="N", help="The fewest pairs in a cluster.")] = 2,
    min_stem: Annotated[int, Option(metavar="N", help=_MIN_STEM)] = 0,
    focus: Annotated[str | None, Option(metavar="WORD", help="Give only clusters that hold this word.")] = None,
    draw: Draw = None,
    seed: Seed = None,
    threads: Threads = 0,
    column: WordColumn = None,
    encoding: Encoding = None,
    json: Json = False,
) -> None:
    """Find every analogy among words. Each line is a cluster, as in a : b :: c : d :: e : f."""
    found = formal.clusters(
        _read(words, encoding, column),
        min_size=min_size,
        min_stem=min_stem,
        focus=focus,
        draw=draw,
        seed=seed,
        threads=threads,
    )
    sys.stdout.writelines(found.json() if json else found.text(printable))


def grids(
    words: WordsFile,
    output: CsvOutput = None,
    min_size: Annotated[int, Option(metavar="N", help="The fewest cells along a grid's longer side.")] = 3,
    min_saturation: Annotated[
        float, Option(metavar="X", help="The least share of each row and column that is attested.")
    ] = 0.5,
    min_stem: Annotated[
        int | None, Option(metavar="N", help=f"{_MIN_STEM} By default, the least that is manageable.")
    ] = None,
    draw: Draw = None,
    seed: Seed = None,
    threads: Threads = 0,
    column: WordColumn = None,
    encoding: Encoding = None,
    json: Json = False,
) -> None:
    """Arrange words in paradigm tables. Empty cells are filled by solving, and shown in [brackets]."""
    from ruisui.formal.paradigms import check_grids_target

    if output:
        check_grids_target(output)
    found = formal.grids(
        _read(words, encoding, column),
        min_size=min_size,
        min_saturation=min_saturation,
        min_stem=min_stem,
        draw=draw,
        seed=seed,
        threads=threads,
    )
    if output:
        formal.write_grids(found, output)
    if json:
        print_json(
            [
                {
                    "saturation": grid.saturation,
                    "rows": [[cell and cell._asdict() for cell in row] for row in grid.rows],
                }
                for grid in found
            ]
        )
    elif not output:
        for number, grid in enumerate(found, 1):
            height, width = len(grid.rows), len(grid.rows[0])
            print(f"Grid {number}: {height} rows, {width} columns, saturation {grid.saturation:.0%}")
            print_table([f"form {i + 1}" for i in range(width)], (list(map(_shown, row)) for row in grid.rows))
            print()


def _shown(cell: "Cell | None") -> str:
    return "" if cell is None else cell.word if cell.attested else f"[{cell.word}]"


def _read(path: Path, encoding: str | None, column: str | None) -> list[str]:
    from ruisui.formal.wordlist import holds_vectors, read_words
    from ruisui.store import is_model

    if not (is_model(path) or holds_vectors(path, encoding)):
        return read_words(path, encoding, column)
    from ruisui.api import load

    return load(path, encoding).words


def patterns(
    vectors: VectorsFile,
    k: Top = 30,
    encoding: Encoding = None,
    json: Json = False,
) -> None:
    """List a model's productive patterns. Each comes with how consistent it is in vector space."""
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
