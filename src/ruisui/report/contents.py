"""Everything that the page shows, as JSON can hold it. A section with nothing to show has a note that says why."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from threadpoolctl import threadpool_limits

from ruisui.evaluation.testfiles import Test
from ruisui.report import heldout, scores
from ruisui.report.parallelograms import parallelograms
from ruisui.report.patterns import pattern_tables
from ruisui.report.wordmap import word_map
from ruisui.threads import map_in_order
from ruisui.vectors import Vectors

_MOST_LOSSES = 500


def gather(vectors: Vectors, tests: Sequence[Test], map_size: int, threads: int) -> dict[str, Any]:
    by_spelling = heldout.spelling_patterns(vectors.words)
    # Scoring and mapping each spend much of their time on one core, so two parts are made at a time.
    share = max(threads // 2, 1)
    parts: dict[str, Callable[[], Any]] = {
        "scores": partial(scores.score_tables, vectors, tests, by_spelling, share),
        "map": partial(word_map, vectors, map_size),
        "analogies": partial(parallelograms, vectors, tests, by_spelling),
        "patterns": partial(pattern_tables, vectors, by_spelling),
        "loss": partial(_loss, vectors),
    }
    with threadpool_limits(share):
        made = list(map_in_order(lambda make: make(), parts.values(), min(threads, 2), ahead=len(parts)))
    facts = {name: value for name, value in vectors.info().items() if name != "losses"}
    return {"facts": facts, **dict(zip(parts, made, strict=True))}


def _loss(vectors: Vectors) -> dict[str, Any]:
    points = [(epoch, loss) for epoch, loss in enumerate(vectors.history.get("losses", ()), 1) if loss is not None]
    if points:  # thinned from the end, so that the last epoch stays
        return {"points": points[:: -math.ceil(len(points) / _MOST_LOSSES)][::-1]}
    if "training" in vectors.history:
        return {"note": "These vectors were factorised from counts, not trained in epochs, so there is no loss curve."}
    return {"note": "These vectors were made by another tool, and came with no record of their training."}
