"""A test for a language that has none: analogies made by spelling alone, and kept from refining."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ruisui.evaluation import Analogies, Question
from ruisui.formal.changes import stem_worth
from ruisui.formal.patterns import find_patterns
from ruisui.formal.tabling import Pairs
from ruisui.refinement import offsets
from ruisui.refinement.space import Space
from ruisui.vectors import Vectors

FREQUENT_WORDS = 20_000  # the test is made from these, and answered among them
_SHORTEST_WORD = 5  # letters, or their worth; shorter words look alike by accident
_LEAST_PAIRS = 20
_MOST_PATTERNS = 30
_SECTIONS = 10
_HELD_SHARE = 0.1  # small, so that refining again is much like refining was
_HELD_PAIRS = (5, 40)  # at least and at most
_PARTNERS = 5


def spelling_patterns(words: Sequence[str]) -> dict[str, Pairs]:
    """The commonest changes of form, and their pairs, most frequent first. No vector has a say in them."""
    words = words[:FREQUENT_WORDS]
    found = find_patterns(words, _LEAST_PAIRS)
    is_long = np.array([stem_worth(word) >= _SHORTEST_WORD for word in words], bool)
    kept = is_long[found.pairs].all(axis=1)
    sizes = np.bincount(found.pattern[kept])
    patterns = {}
    for pattern in np.argsort(-sizes, kind="stable")[:_MOST_PATTERNS]:
        pairs = np.unique(found.pairs[kept & (found.pattern == pattern)], axis=0)
        if len(pairs) >= _LEAST_PAIRS:
            ordered = pairs[np.argsort(pairs.max(axis=1), kind="stable")]
            patterns[str(found.change(pattern, words))] = [(words[a], words[b]) for a, b in ordered]
    return patterns


def draw_questions(patterns: dict[str, Pairs]) -> Analogies:
    """For each of the largest patterns, analogies between some of its pairs, drawn at random."""
    random = np.random.default_rng(0)
    sections: dict[str, list[Question]] = {}
    for name, pairs in list(patterns.items())[:_SECTIONS]:
        size = int(np.clip(_HELD_SHARE * len(pairs), *_HELD_PAIRS))
        held = [pairs[n] for n in random.permutation(len(pairs))[:size]]
        questions = (
            (*held[n - step], *pair) for n, pair in enumerate(held) for step in range(1, min(_PARTNERS + 1, size))
        )
        sections[name] = [question for question in questions if len(set(question)) == 4]
    return sections


def without_pairs(start: Vectors, questions: Analogies, threads: int) -> Vectors:
    """Refine, but never link a pair of the test. Its words may still be tied through a third form."""
    pairs = [pair for section in questions.values() for a, b, c, d in section for pair in ((a, b), (c, d))]
    return offsets.refine(start, (), pairs, threads)


def without_families(start: Vectors, refined: Vectors, questions: Analogies) -> Vectors:
    """Put the test's words back where refining leaves a word that has no link, so that no tie can help them.

    Their other forms go back too. Those were drawn toward the question, and would have an unfair edge over its answer.
    """
    if not refined.patterns:
        return refined
    asked = [start.index[word] for section in questions.values() for question in section for word in question]
    links = np.concatenate([pattern.pairs for pattern in refined.patterns])
    families = np.union1d(asked, links[np.isin(links, asked).any(axis=1)])
    matrix = refined.matrix.copy()
    matrix[families] = Space.of(start).into_matrix()[families]
    return replace(refined, matrix=matrix)
