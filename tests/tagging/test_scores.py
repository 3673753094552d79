from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ruisui.tagging.scores import Scores
from ruisui.tagging.spans import Span, scheme_of, spans_of, tags_of

TAGS = st.sampled_from(["O", *(f"{mark}-{label}" for mark in "BIES" for label in "XY")])


def chunks(tags):
    """By conlleval's definition: a chunk is a run of one type with no break inside it, and one at each end."""
    padded = ["O", *tags, "O"]
    breaks = [a[0] in "OES" or b[0] in "OBS" or a[2:] != b[2:] for a, b in pairwise(padded)]
    return {
        (start, end, tags[start][2:])
        for end in range(len(tags) + 1)
        for start in range(end)
        if tags[start] != "O" and breaks[start] and breaks[end] and not any(breaks[start + 1 : end])
    }


@given(st.lists(st.tuples(TAGS, TAGS), min_size=1, max_size=12))
def test_spans_are_counted_as_conlleval_does(pairs):
    true, found = zip(*pairs, strict=True)
    scores = Scores.of("spans", [(true, found)])
    assert scores.overall == (len(chunks(true) & chunks(found)), len(chunks(found)), len(chunks(true)))


def test_a_worked_example():
    scores = Scores.of("spans", [(["B-X", "I-X", "O", "B-Y", "B-Y"], ["B-X", "I-X", "O", "B-Y", "I-Y"])])
    assert (scores.accuracy, scores.overall.precision, scores.overall.recall, scores.f1) == (0.8, 1 / 2, 1 / 3, 0.4)
    assert scores.labels == {"X": (1, 1, 1), "Y": (0, 1, 2)}
    assert Scores.of("roles", [(["B-V", "B-A"], ["B-V", "O"])]).overall == (0, 0, 1)
    assert Scores.of("tags", [(["O", "B"], ["O", "O"])]).f1 == 0.5


@pytest.mark.parametrize(
    ("scheme", "text"),
    [
        ("IOB1", "I-X I-X I-X B-X O I-Y"),
        ("IOB2", "B-X I-X I-X B-X O B-Y"),
        ("IOBES", "B-X I-X E-X S-X O S-Y"),
        ("BILOU", "B-X I-X L-X U-X O U-Y"),
        ("BMES", "B-X M-X E-X S-X O S-Y"),
    ],
)
def test_every_scheme_gives_the_same_spans(scheme, text):
    spans, tags = [Span(0, 3, "X"), Span(3, 4, "X"), Span(5, 6, "Y")], text.split()
    assert (spans_of(tags), tags_of(spans, 6, scheme), scheme_of([tags])) == (spans, tags, scheme)
