"""Kiros's additive multimodal model: a line's features add to the vector that predicts each of its words."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from ruisui.arrays import Floats, Ids
from ruisui.errors import InputError
from ruisui.lm.model import LanguageModel
from ruisui.lm.networks.features import Features, Standard, read_features, read_row
from ruisui.lm.networks.lines import Lines
from ruisui.lm.networks.model import Learned, NeuralModel
from ruisui.lm.vocabulary import END, UNKNOWN, Vocabulary
from ruisui.progress import log
from ruisui.text.reading import Document

_TOKENS = 1 << 16  # scored at a time


class Match(NamedTuple):
    row: int
    log10: float


class MultimodalModel(NeuralModel):
    """Used as any other model is, it takes the mean of its training features for every line."""

    def __init__(
        self, vocabulary: Vocabulary, learned: Learned, standard: Standard, history: Mapping[str, Any]
    ) -> None:
        super().__init__(vocabulary, learned, history)
        self.standard = standard

    def given(self, row: Features) -> LanguageModel:
        """The model of the text that goes with one row of features, which may be in a `.npy` file."""
        return _Given(self, self.standard(read_row(row, len(self.standard.means)))[0])

    def annotate(self, features: Features, *, max_words: int = 100) -> list[str]:
        """A sentence for each row, made by taking the likeliest word each time."""
        return [_Given(self, row).generate(max_words=max_words, temperature=0)[0] for row in self._rows(features)]

    def retrieve(self, sentence: Document, features: Features, k: int = 10) -> list[Match]:
        """The rows under which a sentence is likeliest. They count from 0."""
        if k < 1:
            raise InputError(f"k is {k}. Ask for at least one row.")
        words = self.vocabulary.split(sentence)
        ids, rows = np.append(self.vocabulary.encode(words), np.int32(END)), self._rows(features)
        if (ids <= UNKNOWN).all():
            raise InputError(f"The model knows no word of {sentence!r:.60}. Use words of its training text.")
        if unknown := [word for word in words if word not in self.vocabulary.index]:
            log.warning(f"The model does not know: {' '.join(unknown):.200}.")
        parts = np.array_split(rows, min(-(-len(rows) * len(ids) // _TOKENS), len(rows)))
        by_word = (self.line_logs(Lines(np.tile(ids, len(part)), part)).reshape(len(part), -1) for part in parts)
        logs = np.concatenate([each.sum(axis=1) for each in by_word])
        return [Match(row, float(logs[row])) for row in np.argsort(-logs, kind="stable")[:k].tolist()]

    def scorer(self, features: Features) -> Callable[[Ids], Floats]:
        rows = read_features(features)
        return lambda ids: self.line_logs(self.standard.pair(Lines(ids), rows, "--features"))

    def _rows(self, features: Features) -> Floats:
        return self.standard(read_features(features))


class _Given(LanguageModel):
    def __init__(self, model: MultimodalModel, row: Floats) -> None:
        super().__init__(model.vocabulary, model.history)
        self._model, self._row = model, row

    def log_probabilities(self, ids: Ids) -> Floats:
        lines = len(Lines(ids).starts)
        return self._model.line_logs(Lines(ids, np.broadcast_to(self._row, (lines, len(self._row)))))

    def distribution(self, line: Ids) -> Floats:
        return self._model.distribution(line, self._row)
