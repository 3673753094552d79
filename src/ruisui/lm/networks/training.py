"""From a corpus to a neural language model of whichever kind the options ask for."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from threadpoolctl import threadpool_limits

from ruisui.files import PathLike
from ruisui.lm.batches import Batch
from ruisui.lm.corpus import TrainingText
from ruisui.lm.estimation import ngram_model
from ruisui.lm.model import LanguageModel
from ruisui.lm.networks.features import Features, Standard, read_features
from ruisui.lm.networks.lines import Lines
from ruisui.lm.networks.model import Learned, NeuralModel
from ruisui.lm.networks.multimodal import MultimodalModel
from ruisui.lm.networks.settings import Settings, checked
from ruisui.lm.networks.shortlist import ShortlistModel
from ruisui.lm.scoring import record_held_out
from ruisui.vectors import Vectors, check_vectors

_SHORTLIST_ORDER = 5


class Trainer:
    """It checks all that it can when it is made, which is before any text is read."""

    def __init__(
        self,
        method: str,
        chosen: Mapping[str, Any],
        threads: int,
        vectors: Vectors | None = None,
        features: Features | None = None,
        valid_features: Features | None = None,
        checkpoint: PathLike | None = None,
    ) -> None:
        if vectors is not None:
            check_vectors(vectors)
        self._method, self._chosen, self._threads = method, checked(chosen), threads
        self._rows = [read_features(each) for each in (features, valid_features) if each is not None]

        import ruisui.neural  # noqa: F401 (it says how to get JAX, if that is missing)
        from ruisui.lm.networks.fitting import fit_network

        self._fit = partial(fit_network, vectors=vectors, checkpoint=checkpoint, threads=threads)

    def train(self, text: TrainingText, held_out: Batch | None) -> LanguageModel:
        vocabulary, lines, valid = text.vocabulary, Lines(text.ids[1:]), held_out and Lines(held_out.ids)
        settings = Settings.for_corpus(self._method, len(lines.ids), len(vocabulary), self._chosen)
        standard = Standard.of(self._rows[0]) if self._rows else None
        if standard:
            lines = standard.pair(lines, self._rows[0], "--features")
            valid = valid and standard.pair(valid, self._rows[1], "--valid-features")

        with threadpool_limits(self._threads, "blas"):
            learned, record = self._fit(vocabulary, lines, valid, settings)
            model = self._assemble(text, learned, standard, record | text.report)
            if held_out and valid:
                logs = model.line_logs(valid) if isinstance(model, NeuralModel) else model.log_probabilities(valid.ids)
                record_held_out(model, held_out, logs)
        return model

    def _assemble(
        self, text: TrainingText, learned: Learned, standard: Standard | None, history: dict[str, Any]
    ) -> LanguageModel:
        if standard:
            return MultimodalModel(text.vocabulary, learned, standard, history)
        neural = NeuralModel(text.vocabulary, learned, history)
        if "shortlist" not in self._chosen:
            return neural
        return ShortlistModel(neural, ngram_model(text, "kneser-ney", [0] * _SHORTLIST_ORDER, self._threads), history)
