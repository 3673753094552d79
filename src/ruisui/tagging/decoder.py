"""A trained network at work: from sentences to the tags of any of its tasks."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import accumulate, chain, pairwise
from typing import TypeAlias, TypeVar

import numpy as np

from ruisui.arrays import Floats
from ruisui.limits import MAX_ROLE_DISTANCE
from ruisui.tagging.datasets import VERB, Dataset
from ruisui.tagging.layers import look_up
from ruisui.tagging.lexicon import Lexicon
from ruisui.tagging.network import CONTEXT, WIDTH, Frames, Layout, Network
from ruisui.tagging.pretrained import STEPS
from ruisui.tagging.scores import Scores
from ruisui.tagging.spans import Span, spans_of, tags_of
from ruisui.tagging.tasks import FORBIDDEN, Task
from ruisui.tagging.viterbi import best_paths, padded
from ruisui.threads import map_in_order, thread_count

Item = TypeVar("Item")
Sentences: TypeAlias = Sequence[Sequence[str]]
Roles: TypeAlias = dict[int, list[Span]]
"""For the place of each predicate, its roles."""

_ROWS = 512  # at a time, to stay in the processor's cache
_REMEMBERED = 1 << 15  # words, of 2 KB each


class Decoder:
    def __init__(self, lexicon: Lexicon, tables: Mapping[str, Floats], network: Network) -> None:
        self.lexicon, self.tables, self.network = lexicon, tables, network
        self._embedded: dict[str, bytes] = {}
        self._transitions: dict[Task, Floats] = {}

    def tags(self, sentences: Sentences, tasks: Sequence[Task], threads: int) -> list[list[list[str]]]:
        """For each task, each sentence's tags. Spans are in IOB2."""

        def tag(part: slice) -> list[list[list[str]]]:
            x, layout, ends = self._encode(sentences[part])
            return [self._best(self.network.score(x, task), task, layout, ends) for task in tasks]

        results: list[list[list[str]]] = [[] for _ in tasks]
        for found in _in_parts(tag, sentences, threads) if tasks else ():
            for result, tags in zip(results, found, strict=True):
                result += tags
        return results

    def roles(self, sentences: Sentences, predicates: Sequence[Sequence[int]], task: Task, threads: int) -> list[Roles]:
        def label(part: slice) -> list[Roles]:
            x, _, ends = self._encode(sentences[part])
            results: list[Roles] = [{} for _ in ends[1:]]
            frames, homes = [], []
            for result, (start, end), places in zip(results, pairwise(ends), predicates[part], strict=True):
                for place in places:
                    shift = max(place - MAX_ROLE_DISTANCE, 0)
                    frames.append((start + shift, min(start + place + MAX_ROLE_DISTANCE + 1, end), start + place))
                    homes.append((result, place, shift))
            for (result, place, shift), tags in zip(homes, self._label(x, frames, task), strict=True):
                result[place] = [Span(start + shift, end + shift, label) for start, end, label in spans_of(tags)]
            return results

        return list(chain.from_iterable(_in_parts(label, sentences, threads)))

    def score(self, dataset: Dataset, task: Task, threads: int) -> Scores:
        sentences = [examples[0].words for examples in dataset.sentences]
        if task.kind == "roles":
            predicates = [[example.predicate or 0 for example in examples] for examples in dataset.sentences]
            results = zip(sentences, self.roles(sentences, predicates, task, threads), strict=True)
            found = [tags_of(spans, len(words)) for words, roles in results for spans in roles.values()]
        else:
            [found] = self.tags(sentences, [task], threads)
        pairs = zip((example.tags for example in dataset.examples), found, strict=True)
        return Scores.of(task.kind, pairs, dataset.notation.write)

    def _label(self, x: Floats, frames: list[tuple[int, int, int]], task: Task) -> Iterator[list[str]]:
        only_verb = np.where([state[2:] == VERB for state in task.states], 0, FORBIDDEN)
        for some in map(np.array, gathered(frames, lambda frame: frame[1] - frame[0], _ROWS)):
            low, high = some[:, 0].min(), some[:, 1].max()
            rows = Frames.of((some - low).tolist())
            scores = self.network.score(self.network.relate(x[low:high], rows, task), task)
            scores[rows.words == rows.predicates] += only_verb if VERB in task.labels else 0
            yield from self._best(scores, task, rows.layout, [0, *np.cumsum(some[:, 1] - some[:, 0]).tolist()])

    def _best(self, scores: Floats, task: Task, layout: Layout, ends: list[int]) -> list[list[str]]:
        if task not in self._transitions:
            self._transitions[task] = padded(self.network.transitions(task))
        tags = task.decode(best_paths(scores, self._transitions[task], *layout))
        return [tags[start:end] for start, end in pairwise(ends)]

    def _encode(self, sentences: Sentences) -> tuple[Floats, Layout, list[int]]:
        """A row for each word in its context, and the rows at which the sentences start and end."""
        words, lengths = list(chain(*sentences)), list(map(len, sentences))
        layout, ends = Layout.of(lengths), [0, *accumulate(lengths)]
        if not words:
            return np.empty((0, WIDTH), np.float32), layout, ends
        if len(words) <= 2 * _ROWS or self.network.architecture == "sentence":
            return self.network.encode(self._embed(words), layout), layout, ends
        # A very long sentence goes in parts that overlap, unless its max over time needs it whole.
        x = np.empty((len(words), WIDTH), np.float32)
        for start in range(0, len(words), _ROWS):
            rows = slice(max(start - CONTEXT, 0), start + _ROWS + CONTEXT)
            part = self.network.encode(self._embed(words[rows]), Layout(layout.before[rows], layout.after[rows]))
            x[start : start + _ROWS] = part[start - rows.start :][:_ROWS]
        return x, layout, ends

    def _embed(self, words: list[str]) -> Floats:
        """Most words recur, so their rows are remembered. Other threads may add to the dictionary, but never remove."""
        known = self._embedded
        if len(known) > _REMEMBERED:
            known = self._embedded = {}
        if new := list(set(words).difference(known)):
            tables = self.tables["words"], self.tables["affixes"], self.lexicon.pretrained.codes
            rows = self.network.embed(look_up(self.lexicon.all_rows(new), *tables, STEPS))
            known.update(zip(new, map(np.ndarray.tobytes, rows), strict=True))
        return np.frombuffer(bytearray().join(map(known.__getitem__, words)), np.float32).reshape(len(words), -1)


def _in_parts(function: Callable[[slice], Item], sentences: Sentences, threads: int) -> Iterable[Item]:
    if sum(map(len, sentences)) < 2 * _ROWS:
        return [function(slice(None))]
    ends = accumulate(map(len, gathered(sentences, len, _ROWS)), initial=0)
    return map_in_order(function, (slice(*each) for each in pairwise(ends)), thread_count(threads))


def gathered(items: Iterable[Item], size: Callable[[Item], int], enough: int) -> Iterator[list[Item]]:
    """Runs of items whose sizes come to `enough`."""
    run, total = [], 0
    for item in items:
        run.append(item)
        total += size(item)
        if total >= enough:
            yield run
            run, total = [], 0
    if run:
        yield run
