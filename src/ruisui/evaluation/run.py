"""From test files to results."""

from typing import TypedDict, Unpack, overload

from ruisui.errors import InputError
from ruisui.evaluation.analogies import score_analogies
from ruisui.evaluation.results import Result
from ruisui.evaluation.similarities import score_similarities
from ruisui.evaluation.testfiles import read_tests
from ruisui.files import PathLike
from ruisui.vectors import Vectors, check_vectors
from ruisui.vectors.search import AnalogyMethod


class _Options(TypedDict, total=False):
    method: AnalogyMethod
    limit: int | None
    keep_case: bool
    infer: bool
    column: str | int | None
    encoding: str | None


@overload
def evaluate(vectors: Vectors, test: PathLike, /, **options: Unpack[_Options]) -> Result: ...
@overload
def evaluate(
    vectors: Vectors, first: PathLike, second: PathLike, /, *more: PathLike, **options: Unpack[_Options]
) -> list[Result]: ...
def evaluate(
    vectors: Vectors,
    *tests: PathLike,
    method: AnalogyMethod = "3cosadd",
    limit: int | None = None,
    keep_case: bool = False,
    infer: bool = False,
    column: str | int | None = None,
    encoding: str | None = None,
) -> Result | list[Result]:
    """Score vectors on analogy and similarity files. One test gives one result, and several give a list.

    Args:
        tests: Files, whose kind is recognised from their content, or BATS folders.
        method: How analogies are answered: `3cosadd` or `3cosmul`.
        limit: Use only this many of the most frequent words.
        keep_case: Treat keys that differ in letter case as different words.
        infer: Also score all similarity pairs, with inferred vectors for unknown words.
        column: The name or number, from 1, of a similarity file's rating column.
        encoding: The files' encoding, if it is not UTF-8 or marked UTF-16.
    """
    check_vectors(vectors)
    if not tests:
        raise InputError("There is no test to run. Give an analogy or similarity file after the vectors.")
    # All are read first, so that a bad file stops the run before any long search.
    contents = read_tests(tests, encoding, column)
    results: list[Result] = [
        score_similarities(vectors, content, infer=infer, limit=limit, keep_case=keep_case, name=name)
        if isinstance(content, list)
        else score_analogies(vectors, content, method=method, limit=limit, keep_case=keep_case, name=name)
        for name, content in contents
    ]
    return results if len(results) > 1 else results[0]
