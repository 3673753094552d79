"""`ruisui evaluate`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ruisui.cli.options import AnalogyMethod, Encoding, Json, Limit, RatingColumn, VectorsFile
from ruisui.cli.output import print_json, print_table, printable


def evaluate(
    vectors: VectorsFile,
    tests: Annotated[list[Path], Argument(metavar="TESTS...", help="Analogy or similarity files, or BATS folders.")],
    method: AnalogyMethod = "3cosadd",
    limit: Limit = None,
    keep_case: Annotated[bool, Option("--keep-case", help="Treat keys that differ in case as different.")] = False,
    infer: Annotated[bool, Option("--infer", help="Also score all similarity pairs, inferring unknown words.")] = False,
    column: RatingColumn = None,
    encoding: Encoding = None,
    json: Json = False,
) -> None:
    """Score vectors on analogy and similarity tests."""
    from ruisui import api, evaluation
    from ruisui.evaluation.results import percent

    outcome = evaluation.evaluate(
        api.load(vectors, encoding=encoding),
        *tests,
        method=method,
        limit=limit,
        keep_case=keep_case,
        infer=infer,
        column=column,
        encoding=encoding,
    )
    results = outcome if isinstance(outcome, list) else [outcome]
    if json:
        print_json([result.to_json() for result in results])
        return
    for result in results:
        if isinstance(result, evaluation.AnalogyResult):
            rows = (
                (part.name, percent(part.accuracy), f"{part.correct:,}", f"{part.covered:,}", f"{part.total:,}")
                for part in (*result.sections, *result.pools, result.pooled)
            )
            print_table((result.name, "accuracy", "correct", "covered", "questions"), rows)
            print()
    for result in results:
        print(printable(str(result)))
