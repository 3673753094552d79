"""Raw text with every task's findings, placed by character offsets."""

from collections.abc import Iterable, Iterator
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from ruisui.tagging.decoder import gathered
from ruisui.tagging.spans import Span, spans_of

if TYPE_CHECKING:
    from ruisui.tagging.tagger import Tagger

Offsets: TypeAlias = tuple[int, int]

_WORDS = 20_000  # at a time


class Token(NamedTuple):
    text: str
    start: int
    end: int
    sentence: int
    tags: dict[str, str]
    """By task."""


class Phrase(NamedTuple):
    text: str
    start: int
    end: int
    label: str
    task: str


class Frame(NamedTuple):
    """A predicate, and its roles."""

    text: str
    start: int
    end: int
    roles: list[Phrase]


class Annotation(NamedTuple):
    text: str
    tokens: list[Token]
    spans: list[Phrase]
    predicates: list[Frame]

    def to_json(self) -> dict[str, Any]:
        return {
            "text": self.text,
            "tokens": [token._asdict() for token in self.tokens],
            "spans": [span._asdict() for span in self.spans],
            "predicates": [{**p._asdict(), "roles": [role._asdict() for role in p.roles]} for p in self.predicates],
        }


def joined(words: list[str]) -> tuple[str, list[list[Offsets]]]:
    """A sentence that is already cut, as text with the offsets of its words."""
    starts = accumulate((len(word) + 1 for word in words), initial=0)
    return " ".join(words), [[(start, end - 1) for start, end in pairwise(starts)]]


def annotate(tagger: "Tagger", texts: Iterable[tuple[str, list[list[Offsets]]]]) -> Iterator[Annotation]:
    """Each text comes with the offsets of its sentences' words."""
    names, role_names = tagger.names(of_roles=False), tagger.names(of_roles=True)
    for group in gathered(texts, lambda each: 1 + sum(map(len, each[1])), _WORDS):
        results = [Annotation(text, [], [], []) for text, _ in group]
        sentences = [
            (result, *each) for result, (_, cut) in zip(results, group, strict=True) for each in enumerate(cut)
        ]
        words = [[result.text[start:end] for start, end in offsets] for result, _, offsets in sentences]
        tags = dict(zip(names, tagger.tag_all(words, names), strict=True))
        roles = {name: tagger.roles(words, task=name) for name in role_names}
        for n, (result, number, offsets) in enumerate(sentences):
            for place, word in enumerate(words[n]):
                result.tokens.append(
                    Token(word, *offsets[place], number, {name: tags[name][n][place] for name in names})
                )
            for name in names:
                if tagger.tasks[name].kind == "spans":
                    read = tagger.tasks[name].notation.read
                    result.spans.extend(
                        _phrases(result.text, offsets, spans_of([read(tag) or tag for tag in tags[name][n]]), name)
                    )
            for name in role_names:
                for place, spans in roles[name][n].items():
                    phrases = _phrases(result.text, offsets, spans, name)
                    result.predicates.append(Frame(words[n][place], *offsets[place], phrases))
        yield from results


def _phrases(text: str, offsets: list[Offsets], spans: list[Span], task: str) -> list[Phrase]:
    bounds = ((offsets[span.start][0], offsets[span.end - 1][1], span.label) for span in spans)
    return [Phrase(text[start:end], start, end, label, task) for start, end, label in bounds]
