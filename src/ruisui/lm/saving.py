"""Language models in files: ours, which hold any kind, and ARPA."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ruisui import store
from ruisui.errors import ModelFileError, OutputError
from ruisui.files import CHUNK_BYTES, PathLike, check_replaceable, reading
from ruisui.lm.mixture import Mixture
from ruisui.lm.model import LanguageModel
from ruisui.lm.networks import saving as networks
from ruisui.lm.networks.model import NeuralModel
from ruisui.lm.networks.shortlist import ShortlistModel
from ruisui.lm.ngram import NgramModel
from ruisui.lm.trie import Trie
from ruisui.lm.vocabulary import END_MARK, UNKNOWN_MARK, Vocabulary
from ruisui.text.tokenizer import Tokenizer

KIND = "language-model"

_TRIE_ARRAYS = {"starts": np.int32, "backoffs": np.float32, "words": np.int32, "logs": np.float32}


def load(path: PathLike, encoding: str | None = None) -> LanguageModel:
    """Open a language model of ours, or an ARPA file. The content decides which, not the name."""
    if not store.is_model(path):
        from ruisui.lm.arpa.reading import read_arpa

        return read_arpa(path, encoding)
    file = store.ModelFile(path, KIND)
    try:
        return _unpack(file, file.fields, "")
    except ModelFileError:
        raise
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise file.damaged(f"a part of it is missing or of the wrong type ({error})") from error


def names_arpa(path: PathLike) -> bool:
    return ".arpa" in Path(Path(path).name.lower()).suffixes and not names_model(path)


def names_model(path: PathLike) -> bool:
    return Path(path).suffix.lower() == ".ruisui"


def check_target(path: PathLike, as_arpa: bool) -> None:
    """Fail before long work if `path` could not be written, or holds something that would be lost."""
    if not as_arpa:
        store.check_target(path, KIND)
        return
    store.check_not_model(path)
    if Path(path).suffix.lower() == ".zip":
        raise OutputError(f"{path} cannot be written as a zip archive. Use .gz, .bz2, .xz or .zst.")
    check_replaceable(path, "an ARPA file", _is_arpa)


def _is_arpa(path: Path) -> bool:
    if names_arpa(path):
        return True
    with reading(path) as old:
        return b"\\data\\" in old.read(CHUNK_BYTES)


def write(model: LanguageModel, path: PathLike, as_arpa: bool) -> None:
    check_target(path, as_arpa)
    if not as_arpa:
        arrays: dict[str, NDArray[Any]] = {}
        store.save(path, KIND, _pack(model, arrays, ""), arrays)
    elif isinstance(model, NgramModel):
        from ruisui.lm.arpa.writing import write_arpa

        write_arpa(model, path)
    else:
        raise OutputError(
            f"ARPA holds one n-gram model, and this is a {model.history['method']} model. Name the file *.ruisui."
        )


def _pack(model: LanguageModel, arrays: dict[str, NDArray[Any]], prefix: str) -> dict[str, Any]:
    """The model's fields. Its arrays go into `arrays`, under names that start with `prefix`."""
    if isinstance(model, Mixture):
        parts = [_pack(part, arrays, f"{prefix}{place}/") for place, part in enumerate(model.parts)]
        fields = {"type": "mixture", "parts": parts, "weights": model.weights, "unknown_shares": model.unknown_shares}
        return {**fields, "history": model.history}
    if isinstance(model, ShortlistModel):
        parts = [_pack(part, arrays, f"{prefix}{place}/") for place, part in enumerate((model.neural, model.ngrams))]
        return {"type": "shortlist", "parts": parts, "history": model.history}
    if isinstance(model, NeuralModel):
        fields, own = networks.pack(model)
    elif isinstance(model, NgramModel):
        fields = {"type": "ngram", "sizes": model.trie.sizes}
        own = {name: getattr(model.trie, name) for name in _TRIE_ARRAYS}
    else:
        raise OutputError(f"{model!r} cannot be saved. Save the model that it came from.")
    arrays |= {prefix + name: array for name, array in own.items()}
    vocabulary = {"words": model.vocabulary.words, "tokenizer": model.vocabulary.tokenizer.to_json()}
    return {**fields, **vocabulary, "history": model.history}


def _unpack(file: store.ModelFile, fields: dict[str, Any], prefix: str) -> LanguageModel:
    if fields["type"] == "shortlist":
        neural, ngrams = (_unpack_leaf(file, part, f"{prefix}{place}/") for place, part in enumerate(fields["parts"]))
        has_same_words = neural.vocabulary.words == ngrams.vocabulary.words
        if not (isinstance(neural, NeuralModel) and isinstance(ngrams, NgramModel) and has_same_words):
            raise file.damaged("its network and its n-grams do not match")
        return ShortlistModel(neural, ngrams, fields["history"])
    if fields["type"] == "mixture":
        parts = [_unpack(file, part, f"{prefix}{place}/") for place, part in enumerate(fields["parts"])]
        if not all(0 < share < 1 for share in fields["unknown_shares"]):
            raise file.damaged("a probability is out of range")
        return Mixture(parts, fields["weights"], fields["unknown_shares"], fields["history"])
    model = _unpack_leaf(file, fields, prefix)
    if isinstance(model, NeuralModel) and model.learned.bands.edges[-1] < len(model.vocabulary):
        raise file.damaged("its output layer does not cover its vocabulary")
    return model


def _unpack_leaf(file: store.ModelFile, fields: dict[str, Any], prefix: str) -> LanguageModel:
    if fields["type"] not in ("ngram", "neural"):
        raise ModelFileError(f"{file.path} holds a '{fields['type']}' model, which this release lacks. Upgrade ruisui.")
    words = fields["words"]
    if words[:2] != [END_MARK, UNKNOWN_MARK] or set(map(type, words)) != {str}:
        raise file.damaged("its vocabulary is not a list of words")
    vocabulary = Vocabulary(words, Tokenizer.from_json(fields["tokenizer"]))
    if fields["type"] == "neural":
        return networks.unpack(file, fields, prefix, vocabulary)
    trie = Trie(fields["sizes"], *(file.array(prefix + name, dtype, None) for name, dtype in _TRIE_ARRAYS.items()))
    if fault := trie.fault(len(words)):
        raise file.damaged(fault)
    return NgramModel(vocabulary, trie, fields["history"])
