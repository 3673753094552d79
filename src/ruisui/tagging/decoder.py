"""A trained network at work: from sentences to the tags of any of its tasks."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain, count, pairwise
from typing import NamedTuple, TypeAlias, TypeVar

import numpy as np
from threadpoolctl import threadpool_limits

from ruisui.arrays import Floats
from ruisui.tagging.datasets import VERB, Dataset
from ruisui.tagging.lexicon import Lexicon
from ruisui.tagging.network import CONTEXT, WIDTH, Frames, Layout, Network
from ruisui.tagging.scores import Scores
from ruisui.tagging.spans import Span, spans_of, tags_of
from ruisui.tagging.tasks import FORBIDDEN, Task
from ruisui.tagging.viterbi import best_paths
from ruisui.threads import map_in_order, thread_count

Item = TypeVar("Item")
Sentences: TypeAlias = Sequence[Sequence[str]]
Roles: TypeAlias = dict[int, list[Span]]
"""For the place of each predicate, its roles."""

REACH = 100  # words on each side of a predicate in which its roles are sought
_WORDS = 200_000  # looked up together, to bound memory
_ROWS = 1_024  # at a time, to stay in the processor's cache


class _Chunk(NamedTuple):
    """Some whole sentences."""

    first: int
    lengths: list[int]
    words: Floats
    """A row for each, out of context."""


@dataclass(frozen=True, eq=False)
class Decoder:
    lexicon: Lexicon
    tables: Mapping[str, Floats]
    network: Network

    def tags(self, sentences: Sentences, tasks: Sequence[Task], threads: int) -> list[list[list[str]]]:
        """For each task, each sentence's tags. Spans are in IOB2."""
        transitions = {task: self.network.transitions(task) for task in tasks}

        def tag(chunk: _Chunk) -> list[list[list[str]]]:
            x, layout = self._encode(chunk)
            paths = {task: best_paths(self.network.score(x, task), transitions[task], layout) for task in tasks}
            return [_parted(task.decode(paths[task]), chunk.lengths) for task in tasks]

        results = self._map(tag, sentences, threads) if tasks else []
        return [[tags for result in results for tags in result[number]] for number in range(len(tasks))]

    def roles(self, sentences: Sentences, predicates: Sequence[Sequence[int]], task: Task, threads: int) -> list[Roles]:
        def label(chunk: _Chunk) -> list[Roles]:
            results: list[Roles] = [{} for _ in chunk.lengths]
            frames, homes = [], []
            for number, (start, end) in enumerate(pairwise(accumulate(chunk.lengths, initial=0))):
                for place in predicates[chunk.first + number]:
                    shift = max(place - REACH, 0)
                    frames.append((start + shift, min(start + place + REACH + 1, end), start + place))
                    homes.append((results[number], place, shift))
            for (result, place, shift), tags in zip(homes, self._label(chunk, frames, task), strict=True):
                result[place] = [Span(start + shift, end + shift, label) for start, end, label in spans_of(tags)]
            return results

        return list(chain.from_iterable(self._map(label, sentences, threads)))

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

    def _label(self, chunk: _Chunk, frames: list[tuple[int, int, int]], task: Task) -> Iterator[list[str]]:
        x, transitions = self._encode(chunk)[0], self.network.transitions(task)
        only_verb = np.where([state[2:] == VERB for state in task.states], 0, FORBIDDEN)
        for some in map(np.array, gathered(frames, lambda frame: frame[1] - frame[0], _ROWS)):
            low, high = some[:, 0].min(), some[:, 1].max()
            rows = Frames.of((some - low).tolist())
            scores = self.network.score(self.network.relate(x[low:high], rows, task), task)
            scores[rows.words == rows.predicates] += only_verb if VERB in task.labels else 0
            yield from _parted(task.decode(best_paths(scores, transitions, rows.layout)), some[:, 1] - some[:, 0])

    def _encode(self, chunk: _Chunk) -> tuple[Floats, Layout]:
        layout, parts = Layout.of(chunk.lengths), []
        # A very long sentence goes in parts that overlap, unless its max over time needs it whole.
        size = 4 * _ROWS + len(chunk.words) * (self.network.architecture == "sentence")
        for start in range(0, len(chunk.words) or 1, size):
            rows = slice(max(start - CONTEXT, 0), start + size + CONTEXT)
            x = self.network.encode(chunk.words[rows], Layout(layout.before[rows], layout.after[rows]))
            parts.append(x[start - rows.start :][:size])
        return np.concatenate(parts), layout

    def _map(self, function: Callable[[_Chunk], Item], sentences: Sentences, threads: int) -> list[Item]:
        if sum(map(len, sentences)) < 4 * _ROWS:
            return list(map(function, self._chunks(sentences)))
        with threadpool_limits(1):
            return list(map_in_order(function, self._chunks(sentences), thread_count(threads)))

    def _chunks(self, sentences: Sentences) -> Iterator[_Chunk]:
        """Each distinct word is looked up once, when it is first met, while threads work on the chunks before."""
        first = 0
        for part in gathered(sentences, len):
            words = list(chain.from_iterable(part))
            forms = list(dict.fromkeys(words))
            numbers = np.fromiter(map(dict(zip(forms, count())).__getitem__, words), np.int32, len(words))
            embedded, done = np.empty((len(forms), WIDTH), np.float32), 0
            for lengths in gathered(map(len, part), int, _ROWS):
                own, numbers = np.split(numbers, [sum(lengths)])
                if new := forms[done : own.max(initial=-1) + 1]:
                    embedded[done : done + len(new)] = self._embed(new)
                    done += len(new)
                yield _Chunk(first, lengths, embedded.take(own, axis=0))
                first += len(lengths)

    def _embed(self, forms: list[str]) -> Floats:
        words, affixes, vectors = self.lexicon.entries(forms)
        rows = self.tables["words"].take(words, axis=0), self.tables["affixes"].take(affixes, axis=0)
        return self.network.embed(*rows, vectors)  # type: ignore[no-any-return]


def _parted(tags: list[str], lengths: Iterable[int]) -> list[list[str]]:
    return [tags[start:end] for start, end in pairwise(accumulate(lengths, initial=0))]


def gathered(items: Iterable[Item], size: Callable[[Item], int], enough: int = _WORDS) -> Iterator[list[Item]]:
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
