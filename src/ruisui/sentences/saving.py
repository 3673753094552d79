"""Sentence models in the model file, each with its word vectors."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ruisui import store
from ruisui.errors import InputError, ModelFileError, RuisuiError
from ruisui.files import PathLike
from ruisui.sentences.autoencoder import Autoencoder
from ruisui.sentences.classifier import Classifier
from ruisui.sentences.collection import Collection
from ruisui.sentences.committee import Committee
from ruisui.sentences.labels import Scale
from ruisui.sentences.lexicon import Lexicon
from ruisui.sentences.matcher import Matcher
from ruisui.sentences.model import Model
from ruisui.sentences.parser import Parser
from ruisui.sentences.retraining import Retraining
from ruisui.sentences.scorer import Scorer
from ruisui.sentences.vocabulary import Vocabulary
from ruisui.vectors import model_file
from ruisui.vectors.formats import read_vectors

KINDS = (Matcher.KIND, Classifier.KIND, Model.KIND, Collection.KIND)
_NETWORKS = ("autoencoder", "parser", "retraining", "scorer", "committee")


def save(saved: Model | Collection, path: PathLike) -> None:
    model = saved.matcher if isinstance(saved, Collection) else saved
    own: dict[str, Any] = {"history": dict(model.history)}
    if isinstance(model, Matcher):
        own["scale"] = model.scale
    if isinstance(model, Classifier):
        own |= {"labels": model.labels, "shares": model.shares.tolist()}
    parts = {"model": (own, {}), "vectors": model_file.parts(model.lexicon.vectors, compact=True)}
    for name in _NETWORKS:
        if network := getattr(model, name, None):
            parts[name] = {"keys": network.vocabulary.keys} if hasattr(network, "vocabulary") else {}, network.weights
    if isinstance(saved, Collection):
        parts["collection"] = model_file.parts(saved.vectors, compact=True)
    arrays = {f"{part}.{name}": array for part, (_, held) in parts.items() for name, array in held.items()}
    store.check_target(path, saved.KIND)
    store.save(path, saved.KIND, {part: fields for part, (fields, _) in parts.items()}, arrays)


def load(path: PathLike, *, threads: int = 0) -> Any:
    """Open a `Matcher`, a `Classifier`, a parser or a `Collection`. Word vectors give a matcher that is untrained."""
    kind = store.kind_of(path)
    if kind == model_file.KIND:
        return replace(Matcher.untrained(Lexicon(model_file.load(path))), threads=threads)
    if not store.is_model(path):
        try:
            return replace(Matcher.untrained(Lexicon(read_vectors(path, None))), threads=threads)
        except InputError as error:
            raise ModelFileError(
                f"{path} is not a ruisui model, nor word vectors. The model comes first. {error}"
            ) from error
    file = store.ModelFile(path, kind if kind in KINDS else Matcher.KIND)
    try:
        model = _model({name: _Part(file, name) for name in file.fields}, kind)
        _try_out(model)
        model = replace(model, threads=threads)
        return Collection(model, model_file.from_parts(_Part(file, "collection"))) if kind == Collection.KIND else model
    except RuisuiError:
        raise
    except (KeyError, TypeError, IndexError, ValueError) as error:
        raise file.damaged(f"a part of it is missing or of the wrong type or shape ({error})") from error


def _try_out(model: Model) -> None:
    """NumPy checks each shape before a kernel has the array, so one run finds any that does not fit the others."""
    for name, table in (
        ("parser", "traits"),
        ("retraining", "shifts"),
        ("retraining", "emphases"),
        ("committee", "traits"),
    ):
        if (network := getattr(model, name, None)) and network.weights[table].shape[-2] != len(network.vocabulary):
            raise ValueError(f"{name}.{table}")
    text = " ".join(model.lexicon.vectors.words[:2])
    if isinstance(model, Matcher):
        model.similarity(text, text)
    elif isinstance(model, Classifier):
        model.predict([text])
    else:
        model.parse([text.split()])


def _model(parts: dict[str, "_Part"], kind: str | None) -> Any:
    def network(name: str, build: Any) -> Any:
        if name not in parts:
            return None
        part = parts[name]
        return build(dict(part), Vocabulary(part.fields["keys"])) if part.fields else build(dict(part))

    own, lexicon = parts["model"].fields, Lexicon(model_file.from_parts(parts["vectors"]))
    shared = lexicon, network("autoencoder", Autoencoder), network("parser", Parser), own["history"]
    if kind == Model.KIND:
        return Model(*shared)
    if kind == Classifier.KIND:
        return Classifier(*shared, network("committee", Committee), own["labels"], np.array(own["shares"], np.float32))
    scale = own["scale"] and Scale(*own["scale"])
    return Matcher(*shared, network("retraining", Retraining), network("scorer", Scorer), scale)


class _Part(store.ModelFile):
    """The fields and arrays that a file holds under one name."""

    def __init__(self, file: store.ModelFile, name: str) -> None:
        self.path, self.fields = file.path, file.fields[name]
        self._file, self._prefix = file, f"{name}."

    def __getitem__(self, name: str) -> NDArray[Any]:
        return self._file[self._prefix + name]

    def __contains__(self, name: object) -> bool:
        return f"{self._prefix}{name}" in self._file

    def __iter__(self) -> Iterator[str]:
        return (name.removeprefix(self._prefix) for name in self._file if name.startswith(self._prefix))

    def __len__(self) -> int:
        return sum(1 for _ in self)
