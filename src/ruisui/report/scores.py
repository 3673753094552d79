"""Tables of scores, with a column for each stage of refining."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

from ruisui.evaluation import Analogies, Pair, score_analogies, score_similarities
from ruisui.evaluation.testfiles import Test
from ruisui.formal.tabling import Pairs
from ruisui.progress import log
from ruisui.report import heldout
from ruisui.report.stages import Stage, head, stages
from ruisui.vectors import Vectors

Table: TypeAlias = dict[str, Any]

_LEAST_COVERAGE = 0.1  # below it, a test is taken to be for another language or field


def score_tables(vectors: Vectors, tests: Sequence[Test], by_spelling: dict[str, Pairs], threads: int) -> list[Table]:
    """The scores on the tests and, if none of them suits the vocabulary, on one that is made from it."""
    tables = _test_tables(vectors, tests)
    wholes = [row for table in tables for row in table["totals"] or table["rows"]]
    if any(row["covered"] >= _LEAST_COVERAGE * row["total"] for row in wholes):
        return tables
    reason = "The tests given have too few of these words" if tests else "No test set was given"
    return [*tables, _made_table(vectors, heldout.draw_questions(by_spelling), reason, threads)]


def _test_tables(vectors: Vectors, tests: Sequence[Test]) -> list[Table]:
    """A table for each analogy test, and one for all the similarity tests. The figures are those of `evaluate`."""
    models = stages(vectors) if tests else {}
    tables = [_analogy_table(name, models, test) for name, test in tests if not isinstance(test, list)]
    if rows := [_similarity_row(name, models, test) for name, test in tests if isinstance(test, list)]:
        tables.append(
            {"title": "Word similarity", "kind": "similarity", "stages": [*models], "rows": rows, "totals": []}
        )
    return tables


def _made_table(vectors: Vectors, questions: Analogies, reason: str, threads: int) -> Table:
    if not questions:
        return {"note": f"{reason}, and the vocabulary has too few regular changes of form to make a test from."}
    vectors = head(vectors)
    models = stages(vectors)
    if "unrefined" in models:
        title, method = "Patterns of spelling", "The model records no change by refining, so nothing was held out."
    elif "before" in models and vectors.patterns:
        log.info("Refining again, to score on pairs that are held out.")
        before = models["before"]
        pair = heldout.without_pairs(before, questions, threads)
        family = heldout.without_families(before, pair, questions)
        models = {"before": before, "family": family, "pair": pair, "after": vectors}
        title, method = "Patterns held out from refining", "The vectors were then refined again without their pairs."
    else:
        cause = "the paper’s method cannot" if "before" in models else "a compact model lacks the vectors needed to"
        title = "Patterns of spelling, not held out"
        method = f"Refining may have used these very pairs, and {cause} hold them out, so this is not a fair test."
    limit = min(len(vectors), heldout.FREQUENT_WORDS)
    note = (
        f"{reason}, so questions were drawn at random from the commonest changes of form among {limit:,} "
        f"frequent words, and answered among those. Spelling alone chose them, so some are accidents. {method}"
    )
    return _analogy_table(title, models, questions, limit=limit, keep_case=True) | {"kind": "made", "note": note}


def _analogy_table(title: str, models: Mapping[Stage, Vectors], test: Analogies, **options: Any) -> Table:
    results = [score_analogies(model, test, **options) for model in models.values()]
    rows = [
        _row(parts[-1].name, [part.accuracy for part in parts], parts[-1].covered, parts[-1].total)
        for parts in zip(*([*result.sections, *result.pools, result.pooled] for result in results), strict=True)
    ]
    sections, totals = rows[: len(test)], rows[len(test) :]
    if len(test) > 1:
        pooled = results[-1].pooled
        totals.append(_row("mean of sections", [result.mean for result in results], pooled.covered, pooled.total))
    return {"title": title, "kind": "analogy", "stages": list(models), "rows": sections, "totals": totals}


def _similarity_row(name: str, models: Mapping[Stage, Vectors], test: list[Pair]) -> dict[str, Any]:
    results = [score_similarities(model, test) for model in models.values()]
    return _row(name, [result.spearman for result in results], results[-1].covered, results[-1].pairs)


def _row(name: str, scores: Sequence[float], covered: int, total: int) -> dict[str, Any]:
    return {"name": name, "scores": [None if math.isnan(x) else x for x in scores], "covered": covered, "total": total}
