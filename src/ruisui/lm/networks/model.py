"""A trained network as a language model."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ruisui.arrays import Counts, Floats, Ids, Mask
from ruisui.lm.model import LanguageModel
from ruisui.lm.networks.backend import Arrays, Backend
from ruisui.lm.networks.bands import Bands, Output
from ruisui.lm.networks.lines import Lines
from ruisui.lm.networks.network import Network, Readout
from ruisui.lm.results import LN_10
from ruisui.lm.vocabulary import END, UNKNOWN, Vocabulary, check_ids

if TYPE_CHECKING:
    from ruisui.vectors import Vectors

_NUMPY = Backend()
_LANES = 128
_STEPS = 32
_MOST_STEPS = 128  # at a time, when few lanes are left


class Learned(NamedTuple):
    network: Network
    bands: Bands
    weights: Arrays
    table: Floats
    counts: Counts  # of each word in training


class NeuralModel(LanguageModel):
    def __init__(self, vocabulary: Vocabulary, learned: Learned, history: Mapping[str, Any]) -> None:
        super().__init__(vocabulary, history)
        self.learned = learned
        self._output = Output(learned.bands, learned.table, learned.counts)
        self._last: tuple[Ids, Readout] | None = None

    def info(self) -> dict[str, Any]:
        parameters = sum(array.size for array in (self.learned.table, *self.learned.weights.values()))
        return {**super().info(), "features": self.learned.network.features, "parameters": parameters}

    def vectors(self) -> "Vectors":
        from ruisui.vectors import Vectors

        words = slice(UNKNOWN + 1, len(self.vocabulary))
        matrix, counts = self.learned.table[words], self.learned.counts[words].copy()
        history = {"training": {"method": self.history.get("method")}}
        centred = matrix - matrix.mean(axis=0)  # what all words share says nothing of any
        return Vectors(list(self.vocabulary.words[words]), centred, counts, self.vocabulary.tokenizer, history=history)

    def log_probabilities(self, ids: Ids) -> Floats:
        return self.line_logs(Lines(ids))

    def line_logs(self, lines: Lines) -> Floats:
        """As `log_probabilities`, for lines that may have standardised features."""
        logs = np.empty(len(lines.ids), np.float32)
        shifts = None if lines.features is None else (lines.features @ self.learned.weights["features"], lines.numbers)
        for places, is_real, readout in self._read(lines):
            predictors = readout.predictors if shifts is None else readout.predictors + shifts[0][shifts[1][places]]
            logs[places[is_real]] = self._logs(readout._replace(predictors=predictors), lines.ids[places], is_real)
        return logs

    def distribution(self, line: Ids, features: Floats | None = None) -> Floats:
        predictors, attention, _ = self._read_start(line)
        shift = 0 if features is None else features @ self.learned.weights["features"]
        probabilities = np.zeros(len(self.vocabulary), np.float32)
        probabilities[: self.learned.bands.edges[-1]] = np.exp(self._output.all_logs(predictors[-1, 0] + shift))
        if attention:
            np.add.at(probabilities, attention.words[0], attention.odds[0, -1])
            probabilities /= 1 + attention.odds[0, -1].sum()
        return probabilities

    def _logs(self, readout: Readout, targets: Ids, is_real: Mask) -> Floats:
        logs = np.zeros(targets.shape, np.float32)
        is_known = is_real & (targets < self.learned.bands.edges[-1])
        logs[is_known] = self._output.logs(readout.predictors[is_known], targets[is_known])
        if readout.attention:
            logs = readout.attention.mix(_NUMPY, logs, targets)
        return logs[is_real] / LN_10

    def _read(self, lines: Lines) -> Iterator[tuple[Counts, Mask, Readout]]:
        """Share the lines among lanes. For each stretch, yield its places in the ids, which count, and its readout."""
        size = len(lines.ids)
        if not size:
            return
        check_ids(lines.ids, len(self.vocabulary))
        starts, lanes = lines.starts, min(-(-size // _STEPS), _LANES)
        starts = np.unique(starts[np.searchsorted(starts, np.arange(lanes) * size // lanes, side="right") - 1])
        lengths = np.diff(starts, append=size)
        longest_first = np.argsort(-lengths)
        starts, lengths = starts[longest_first], lengths[longest_first]
        previous, memory = np.append(np.int32(END), lines.ids[:-1]), self.learned.network.blank_memory(len(starts))
        first = 0
        while left := int(np.count_nonzero(lengths > first)):
            stop = min(first + min(_STEPS * _LANES // left, _MOST_STEPS), lengths[0])
            steps, first = np.arange(first, stop)[:, None], stop
            places = np.minimum(starts[:left] + steps, size - 1)
            readout = self._step(previous[places], {name: array[:, :left] for name, array in memory.items()})
            memory = readout.memory
            yield places, steps < lengths[:left], readout

    def _read_start(self, line: Ids) -> Readout:
        """Generating asks for one more word each time, so the last readout is kept and continued."""
        ids = np.append(END, line).astype(np.int32)
        done, readout = self._last or (ids[:0], None)
        if readout is None or not np.array_equal(done, ids[: len(done)]):
            done, readout = ids[:1], self._step(ids[:1, None], self.learned.network.blank_memory(1))
        for first in range(len(done), len(ids), _STEPS):
            readout = self._step(ids[first : first + _STEPS, None], readout.memory)
        self._last = ids, readout
        return readout

    def _step(self, ids: Ids, memory: Arrays) -> Readout:
        learned = self.learned
        return learned.network.read(_NUMPY, learned.weights, ids, learned.table[ids], memory)
