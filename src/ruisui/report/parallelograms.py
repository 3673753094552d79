"""Analogies as figures on a plane, before and after refining."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice, zip_longest
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ruisui.arrays import Floats
from ruisui.evaluation import Question
from ruisui.evaluation.lookup import Lookup
from ruisui.evaluation.testfiles import Test
from ruisui.formal.tabling import Pairs
from ruisui.report.stages import head, stages
from ruisui.vectors import Vectors
from ruisui.vectors.search import nearest
from ruisui.vectors.units import normalise

_MOST_EXAMPLES = 16
_FREQUENT_PAIRS = 1_000  # a pattern's example is drawn from these, so that its words are familiar
_MOST_TRIES = 200  # for a question whose words are all known


class _Section(NamedTuple):
    source: str
    name: str
    questions: Sequence[Question]


class _Example(NamedTuple):
    section: _Section
    terms: list[list[int]]
    """The rows that count as each of the four words. The first of each is drawn."""


def parallelograms(vectors: Vectors, tests: Sequence[Test], by_spelling: dict[str, Pairs]) -> dict[str, Any]:
    """An example of each section and pattern, drawn at random, whatever its answer turns out to be."""
    vectors = head(vectors)
    examples = list(islice(_examples(Lookup(vectors), _sections(vectors, tests, by_spelling)), _MOST_EXAMPLES))
    if not examples:
        return {"note": "There are no analogies to draw, since no pattern was found and no test offers any."}
    models = stages(vectors)
    return {
        "stages": list(models),
        "examples": [
            {
                "source": section.source,
                "name": section.name,
                "words": [vectors.words[rows[0]] for rows in terms],
                "figures": figures,
            }
            for (section, terms), *figures in zip(
                examples, *(_figures(model, examples) for model in models.values()), strict=True
            )
        ],
    }


def _sections(vectors: Vectors, tests: Sequence[Test], by_spelling: dict[str, Pairs]) -> Iterator[_Section]:
    """The tests' sections and the patterns, by turns."""
    kept = ((pattern.name, pattern.examples(vectors.words, _FREQUENT_PAIRS)) for pattern in vectors.patterns)
    source, patterns = (
        ("pairs that refining used", kept) if vectors.patterns else ("spelling alone", by_spelling.items())
    )
    of_patterns = (_Section(source, name, _questions(pairs[:_FREQUENT_PAIRS])) for name, pairs in patterns)
    of_tests = (_Section(name, *each) for name, test in tests if not isinstance(test, list) for each in test.items())
    return filter(None, chain.from_iterable(zip_longest(of_patterns, of_tests)))


def _questions(pairs: Pairs) -> list[Question]:
    """Each pair of the more frequent half, asked of one of the rarer half."""
    return [(*first, *second) for first, second in zip(pairs, pairs[(len(pairs) + 1) // 2 :], strict=False)]


def _examples(lookup: Lookup, sections: Iterator[_Section]) -> Iterator[_Example]:
    random = np.random.default_rng(0)
    for section in sections:
        for number in random.permutation(len(section.questions))[:_MOST_TRIES]:
            terms = [
                lookup.rows(term) or [row for word in term.split("/") for row in lookup.rows(word)]
                for term in section.questions[number]
            ]
            if len({rows[0] for rows in terms if rows}) == 4:
                yield _Example(section, terms)
                break


def _figures(vectors: Vectors, examples: Sequence[_Example]) -> Iterator[dict[str, Any]]:
    units = normalise(vectors.matrix)
    corners = units[[[rows[0] for rows in terms] for _, terms in examples]]
    barred = [set(chain.from_iterable(terms[:3])) for _, terms in examples]
    candidates, _ = nearest(corners[:, 1] - corners[:, 0] + corners[:, 2], units, max(map(len, barred)) + 1)
    for (_, terms), (a, b, c, d), given, best in zip(examples, corners, barred, candidates.tolist(), strict=True):
        answer = next(row for row in best if row not in given)
        yield {
            "places": flatten(a, b, c, d).round(4).tolist(),
            "degrees": round(np.degrees(_angle(b - a, d - c))),
            "answer": vectors.words[answer],
            "right": answer in terms[3],
        }


def flatten(a: Floats, b: Floats, c: Floats, d: Floats) -> NDArray[np.float64]:
    """Places for the words of a : b :: c : d, which make a parallelogram only if their vectors do.

    The triangle a, b, c keeps its three sides. So does the triangle of c, d and the ideal corner b − a + c, which is
    folded outward into the same plane. Both offsets, their angle and the miss are therefore true. The usual projection
    onto two principal axes throws most of the miss away, and so makes a parallelogram of almost any two pairs.
    """
    base, lean = np.linalg.norm(c - a), _angle(c - a, b - a)
    first = np.linalg.norm(b - a) * np.exp(1j * lean)
    second = np.linalg.norm(d - c) * np.exp(1j * (lean - _angle(b - a, d - c)))
    places = np.array([0, first, base, base + second], complex)
    return np.column_stack([places.real, places.imag])


def _angle(first: Floats, second: Floats) -> float:
    return float(np.arccos(np.clip(normalise(first) @ normalise(second), -1, 1)))
