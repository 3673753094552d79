"""Train existing vectors further, on new text, so that they stay in their space.

Only the new text's words are trained. Their common drift is then undone, and each old word moves toward its new vector
by the new text's share of all that has been seen of it.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64

from ruisui.arrays import Counts, Floats, Mask
from ruisui.errors import InputError
from ruisui.progress import log
from ruisui.text.reading import Reading
from ruisui.text.vocabulary import Vocabulary
from ruisui.training.model import Model
from ruisui.training.settings import WORD2VEC, Settings
from ruisui.vectors import Vectors
from ruisui.vectors.frequency import likely_counts
from ruisui.vectors.units import has_direction

_INHERITED = ("window", "negative")
_USUAL_LENGTH = 5.0  # of a trained input vector
_MOST_EPOCHS = 40  # more only bend the old words to a small text
_CASED_SHARE = 0.05
_LEAST_KNOWN = 0.5  # below it, the text is probably in another language or cut another way


class Start:
    def __init__(self, vectors: Vectors, chosen: Mapping[str, Any]) -> None:
        if chosen.get("dim", vectors.dim) != vectors.dim:
            raise InputError(f"--dim is {chosen['dim']}, but --vectors has {vectors.dim} dimensions. Leave out --dim.")
        if chosen.get("subwords") and not vectors.subwords:
            raise InputError("--subwords cannot be added to --vectors that have none. Leave it out, or train afresh.")
        self._old = old = vectors.unrefined()
        self._training = old.history.get("training", {})
        self._has_outputs = self._training.get("method") in WORD2VEC and "output" in old.originals
        if self._has_outputs and self._training["method"] != chosen["method"]:
            raise InputError(
                f"--method is {chosen['method']}, but --vectors was trained by {self._training['method']}. "
                "Leave out --method."
            )
        self._is_usable = has_direction(old.matrix)
        self._counts = likely_counts(old)
        # Other tools' vectors may have any length, but the learning rate suits one.
        lengths = np.linalg.norm(old.matrix[np.flatnonzero(self._is_usable)[:10_000]], axis=1)
        self._scale = 1.0 if self._has_outputs or not len(lengths) else _USUAL_LENGTH / float(lengths.mean())

    def digest(self) -> str:
        digest = xxh3_64(ascii(self._old.words).encode())
        for array in self._old.matrix, self._counts, *self._old.originals.values():
            digest.update(np.ascontiguousarray(array).data)
        return digest.hexdigest()

    def reading(self, asked: Reading) -> Reading:
        """New text must be cut into the words that the old was."""
        old = self._old
        if not self._training:  # imported, so only its words tell how
            is_cased = np.mean([word != word.lower() for word in old.words]) > _CASED_SHARE
            return replace(asked, keep_case=asked.keep_case or bool(is_cased), known_words=old.index)
        tokenizer, segmenter = old.tokenizer, old.tokenizer.segmenter
        differs = {
            "--tokenizer": asked.tokenizer not in ("auto", tokenizer.name),
            "--keep-case": asked.keep_case and not tokenizer.keep_case,
            "--phrases": asked.phrases and not tokenizer.phrases,
            "--lemmas": asked.lemmas and not (segmenter and segmenter.lemmas),
            "--user-dictionary": asked.user_dictionary is not None,
        }
        if option := next(filter(differs.get, differs), None):
            raise InputError(
                f"{option} would cut the new text unlike the old. Leave it out, and the '{tokenizer.name}' tokeniser "
                "of --vectors is used with all its settings."
            )
        return replace(asked, phrases=False, inherited=tokenizer, known_words=old.index)

    def settings(self, text: Vocabulary, chosen: Mapping[str, Any]) -> Settings:
        """As for the new text alone. Any n-grams stay as they are, and stay valid since the space does."""
        inherited = {name: self._training[name] for name in _INHERITED if self._has_outputs}
        fixed = {"dim": self._old.dim, "subwords": False}
        usual = Settings.for_corpus(*text.size(), **inherited | dict(chosen) | fixed)
        return usual if "epochs" in chosen else replace(usual, epochs=min(usual.epochs, _MOST_EPOCHS))

    def fill(self, model: Model) -> None:
        """Give the model's old words their vectors."""
        old, dim = self._old, self._old.dim
        rows, is_old = self._find(model.vocabulary.words)
        if not is_old.any():
            raise InputError(
                f"None of the text's {len(rows):,} words, such as '{model.vocabulary.words[0]}', is among the "
                f"{len(old):,} of --vectors, such as '{old.words[0]}'. Check the two files and --tokenizer."
            )
        known = np.average(is_old, weights=model.vocabulary.counts)
        (log.info if known > _LEAST_KNOWN else log.warning)(f"--vectors has {known:.0%} of the text's kept tokens.")
        model.inputs[is_old, :dim] = self._scale * old.matrix[rows[is_old]]
        if self._has_outputs:
            model.outputs[is_old, :dim] = old.originals["output"][rows[is_old]]

    def extend(self, trained: Vectors) -> Vectors:
        """The old vectors with what was `trained` worked in, and its new words added."""
        old, counts = self._old, np.asarray(trained.counts)
        rows, is_old = self._find(trained.words)
        is_added = rows < 0
        words = [*old.words, *(word for word, is_new in zip(trained.words, is_added, strict=True) if is_new)]
        rows[is_added] = np.arange(len(old), len(words))
        totals = np.append(self._counts, np.zeros(is_added.sum()))
        totals[rows] += counts
        shares = np.where(is_old, counts / totals[rows], 1).astype(np.float32)[:, None]
        order = np.argsort(-totals, kind="stable")

        def blend(before: NDArray[Any], after: Floats) -> NDArray[Any]:
            matrix = np.concatenate([before, np.zeros((len(words) - len(old), old.dim), before.dtype)])
            anchors = np.where(is_old[:, None], matrix[rows], 0).astype(np.float32)
            moves = after - anchors
            matrix[rows] = anchors + shares * (moves - moves[is_old].mean(axis=0))
            return matrix[order]

        added = len(words) - len(old)
        log.info(f"Added {added:,} words to the {len(old):,} of --vectors, and trained {is_old.sum():,} further.")
        outputs = trained.originals["output"].astype(np.float32)
        return replace(
            trained,
            words=[words[row] for row in order],
            matrix=blend(old.matrix, trained.matrix / self._scale),
            counts=None if old.counts is None else totals[order].astype(np.int64),
            subwords=old.subwords,
            originals={"output": blend(old.originals["output"], outputs)} if self._has_outputs else {},
            history={**trained.history, "continued": {"words": len(old), "added": added}},
        )

    def _find(self, words: list[str]) -> tuple[Counts, Mask]:
        """Each word's old row or -1, and whether that holds a vector."""
        rows = np.array([self._old.index.get(word, -1) for word in words])
        return rows, (rows >= 0) & self._is_usable[rows]
