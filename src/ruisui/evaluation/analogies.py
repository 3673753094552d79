"""Scoring analogy questions against the whole vocabulary."""

from collections.abc import Mapping, Sequence
from functools import cache
from itertools import chain, islice
from typing import TypeAlias

import numpy as np

from ruisui.arrays import Floats, Ids, Mask
from ruisui.evaluation.lookup import Lookup
from ruisui.evaluation.results import AnalogyResult, Section
from ruisui.progress import bar
from ruisui.vectors import Vectors
from ruisui.vectors.search import AnalogyMethod, analogy_scores, check_method
from ruisui.vectors.units import normalise

Question: TypeAlias = tuple[str, str, str, str]
"""a : b :: c : d. A term written `x/y` offers alternatives, unless it is itself a key."""
Analogies: TypeAlias = Mapping[str, Sequence[Question]]
"""Questions by section."""

_BLOCK_WORDS = 1024  # candidates whose cosines are held at once
_TILE_QUESTIONS = 32  # few enough for their scores against a block to stay in the processor's cache


def score_analogies(
    vectors: Vectors,
    analogies: Analogies,
    *,
    method: AnalogyMethod = "3cosadd",
    limit: int | None = None,
    keep_case: bool = False,
    name: str = "analogies",
) -> AnalogyResult:
    """Count the questions whose best candidate, other than a, b and c, is an answer."""
    check_method(method)
    lookup = Lookup(vectors, limit, keep_case)

    @cache
    def known(term: str) -> list[list[int]]:
        """The rows of each alternative that has any."""
        words = [term] if lookup.rows(term) else term.split("/")
        return [rows for rows in map(lookup.rows, words) if rows]

    covered = {section: [q for q in questions if all(map(known, q))] for section, questions in analogies.items()}
    asked = list(chain.from_iterable(covered.values()))
    numbers: dict[str, int] = {}
    given = np.array([numbers.setdefault(term, len(numbers)) for q in asked for term in q[:3]], np.int32)
    answers = {d: frozenset(chain.from_iterable(known(d))) for d in {q[3] for q in asked}}
    words = [known(term)[0] for term in numbers]
    right = iter(_answer(lookup, words, given.reshape(-1, 3), [answers[q[3]] for q in asked], method).tolist())
    sections = [
        Section(section, sum(islice(right, len(questions))), len(questions), len(analogies[section]))
        for section, questions in covered.items()
    ]
    return AnalogyResult(name, method, sections)


def _answer(
    lookup: Lookup, words: list[list[int]], given: Ids, answers: list[frozenset[int]], method: AnalogyMethod
) -> Mask:
    """Whether each question is answered rightly. `given` holds its a, b and c, as positions in `words`.

    Questions share few distinct words, so each word meets the candidates once. A question leaves the search as soon
    as all of its answers have been met and beaten.
    """
    units = normalise(lookup.matrix[[rows[0] for rows in words]])
    owners = np.repeat(np.arange(len(words)), [len(rows) for rows in words])
    own_rows = np.fromiter(chain.from_iterable(words), np.int64)
    last_answer = np.array([max(rows) for rows in answers])
    best = np.full(len(given), -np.inf, np.float32)
    right = np.zeros(len(given), bool)
    with bar("Answering", len(lookup.matrix)) as advance:
        for start in range(0, len(lookup.matrix), _BLOCK_WORDS):
            undecided = np.flatnonzero(right | (last_answer >= start))
            if not undecided.size:
                break
            block = slice(start, start + _BLOCK_WORDS)
            cosines = units @ normalise(lookup.matrix[block]).T
            # A NaN bars a candidate: from all questions if it has no direction, and from those that it is a term of.
            cosines[:, lookup.inverse_norms[block] == 0] = np.nan
            here = (own_rows >= block.start) & (own_rows < block.stop)
            cosines[owners[here], own_rows[here] - start] = np.nan

            scores, columns = _best_candidates(cosines, given[undecided], best[undecided], method)
            improved = scores > best[undecided]
            questions, rows = undecided[improved], columns[improved] + start
            best[questions] = scores[improved]
            right[questions] = [row in answers[q] for q, row in zip(questions.tolist(), rows.tolist(), strict=True)]
            advance(_BLOCK_WORDS)
    return right


def _best_candidates(cosines: Floats, given: Ids, to_beat: Floats, method: AnalogyMethod) -> tuple[Floats, Ids]:
    """Each question's best score in a block and, where that passes `to_beat`, its column."""
    best, columns = np.empty(len(given), np.float32), np.zeros(len(given), np.int32)
    for start in range(0, len(given), _TILE_QUESTIONS):
        tile = slice(start, start + _TILE_QUESTIONS)
        to_a, to_b, to_c = cosines.take(given[tile].T, axis=0)
        scores = analogy_scores(to_a, to_b, to_c, method)
        best[tile] = np.fmax.reduce(scores, axis=1)
        if (best[tile] > to_beat[tile]).any():
            columns[tile] = (scores == best[tile, None]).argmax(axis=1)
    return best, columns
