"""A task's examples as batches of one shape, packed end to end."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from ruisui.arrays import Ids
from ruisui.neural.step import Batch
from ruisui.tagging.datasets import Dataset
from ruisui.tagging.learning import Inputs, TaskLoss
from ruisui.tagging.lexicon import OUTLINE, UNKNOWN, Entries
from ruisui.tagging.network import Frames, Layout

_WORDS = 512
_FRAME_WORDS = 1280
_ROLE_WORDS = 320
_LONGEST = 160  # a longer sentence is learned in pieces
_RARE = 1.0  # a word seen this often is hidden half of the time, so that the network learns to do without
_HIDE_WORD, _HIDE_AFFIX, _HIDE_VECTOR = 0.1, 0.13, 0.05  # shares that are hidden however common they are
_HIDE_SPELLING = 0.3  # for each unit of the margin


class _Piece(NamedTuple):
    forms: Ids
    paths: list[tuple[Ids, int]]
    """The states, and the predicate's place. A piece has several only if they are roles."""


class Batches:
    def __init__(self, dataset: Dataset, loss: TaskLoss, forms: Mapping[str, int], entries: Entries) -> None:
        """`forms` gives each word its row of `entries`."""
        self._loss, self._entries, self._has_frames = loss, entries, dataset.kind == "roles"
        self._pieces = list(self._cut(dataset, forms))
        self._words, self._rows = (_ROLE_WORDS, _FRAME_WORDS) if self._has_frames else (_WORDS, _WORDS)
        seen = np.bincount(entries.words[np.concatenate([piece.forms for piece in self._pieces])])
        self._hiding = np.maximum(_RARE / (_RARE + seen), _HIDE_WORD * loss.noise)

    def _cut(self, dataset: Dataset, forms: Mapping[str, int]) -> Iterator[_Piece]:
        for examples in dataset.sentences:
            numbers = np.array([forms[word] for word in examples[0].words], np.int32)
            for start in range(0, len(numbers), _LONGEST):
                paths = [
                    (self._loss.task.encode(tags[start : start + _LONGEST]), (predicate or 0) - start)
                    for _, tags, predicate in examples
                    if predicate is None or start <= predicate < start + _LONGEST
                ]
                if paths:
                    yield _Piece(numbers[start : start + _LONGEST], paths)

    def epoch(self, share: float, random: np.random.Generator) -> tuple[int, Iterator[Batch]]:
        """How many batches a random `share` of the examples makes, and those batches."""
        order = random.permutation(len(self._pieces))[: max(round(share * len(self._pieces)), 1)]
        packs: list[list[_Piece]] = [[]]
        words = rows = 0
        for forms, paths in (self._pieces[number] for number in order):
            while paths:
                room = (self._rows - rows) // len(forms) if words + len(forms) <= self._words else 0
                if room:
                    packs[-1].append(_Piece(forms, paths[:room]))
                    words, rows, paths = words + len(forms), rows + len(forms) * len(paths[:room]), paths[room:]
                else:
                    packs.append([])
                    words = rows = 0
        return len(packs), (self._batch(pack, random) for pack in packs)

    def _batch(self, pack: list[_Piece], random: np.random.Generator) -> Batch:
        forms = np.resize(np.concatenate([piece.forms for piece in pack]), self._words)
        words, affixes, vectors = self._entries.words[forms], self._entries.affixes[forms], self._entries.vectors[forms]
        words[random.random(len(words)) < self._hiding[words]] = UNKNOWN
        affixes[random.random(affixes.shape) < _HIDE_AFFIX * self._loss.noise] = UNKNOWN
        # Where spans are rare, most in new text are new names, which spelling learned by heart cannot find.
        is_nameless = random.random(len(words)) < min(_HIDE_SPELLING * self._loss.margin, 0.6)
        words[is_nameless], affixes[is_nameless, OUTLINE:] = UNKNOWN, UNKNOWN
        vectors[random.random(len(words)) < _HIDE_VECTOR] = 0

        path = np.concatenate([states for piece in pack for states, _ in piece.paths])
        inputs = Inputs(
            vectors,
            Layout.of([len(piece.forms) for piece in pack], self._words),
            self._frames(pack) if self._has_frames else None,
            np.pad(path, (0, self._rows - len(path))),
            np.arange(self._rows) < len(path),
            random.integers(2**32, dtype=np.uint32),
        )
        return Batch(self._loss, {"words": (words,), "affixes": (affixes,)}, inputs, 0)

    def _frames(self, pack: list[_Piece]) -> Frames:
        frames, start = [], 0
        for forms, paths in pack:
            frames += [(start, start + len(forms), start + predicate) for _, predicate in paths]
            start += len(forms)
        return Frames.of(frames, self._rows)
