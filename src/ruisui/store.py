"""The one model file format: a safetensors file whose metadata gives its kind, version, fields and checksums."""

import json
import mmap
import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file
from xxhash import xxh3_64_hexdigest

from ruisui.errors import ModelFileError, OutputError
from ruisui.files import PathLike, check_replaceable, replacing

FORMAT_VERSION = 1

_DTYPES = {"F16": "<f2", "F32": "<f4", "I8": "i1", "I32": "<i4", "I64": "<i8", "U8": "u1"}
_LENGTH_BYTES = 8  # the header's length comes first
_SIGNATURE = b'{"__metadata__":{"ruisui":'
_USES = {  # by a kind's first word
    "vectors": "To build on them, give them to a train command as --vectors",
    "language-model": "It is for `ruisui lm`",
    "tagger": "It is for `ruisui tag`",
    "sentence": "`ruisui sentence --help` says which commands take it",
    "checkpoint": "Repeat the train command that left it, to finish the run",
}


def save(path: PathLike, kind: str, fields: Mapping[str, Any], arrays: Mapping[str, NDArray[Any]]) -> None:
    """Write a model. `fields` holds whatever JSON can, such as words and settings."""
    tensors = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
    # As a tensor, since a large vocabulary would pass safetensors' limit on the header.
    tensors["fields"] = np.frombuffer(json.dumps(fields).encode(), np.uint8)
    checksums = {name: xxh3_64_hexdigest(tensor.data) for name, tensor in tensors.items()}
    label = json.dumps({"kind": kind, "version": FORMAT_VERSION, "checksums": checksums})
    with replacing(path) as draft:
        mode = draft.stat().st_mode
        try:
            save_file(tensors, draft, {"ruisui": label})
        except SafetensorError as error:
            raise OutputError(f"Cannot write {path}: {error}.") from error
        draft.chmod(mode)  # safetensors leaves the file readable by its owner alone


def check_target(path: PathLike, kind: str = "vectors") -> None:
    """Fail before long work if a model could not be saved at `path`, or would replace something of another kind."""
    check_replaceable(path, "a ruisui model", lambda old: old.suffix == ".ruisui" or is_model(old))
    if (found := kind_of(path)) not in (None, kind):
        raise OutputError(f"{path} holds a model of kind '{found}', which would be lost. Choose another name.")


def check_not_model(path: PathLike) -> None:
    """An export or a table must never replace a model."""
    if is_model(path):
        raise OutputError(f"{path} is a ruisui model, which would be lost. Choose another name.")


def is_model(path: PathLike) -> bool:
    """Whether the file starts as a model of ours does. It may still be damaged further on."""
    if not (Path(path).is_file() and os.access(path, os.R_OK)):
        return False
    with Path(path).open("rb") as file:
        return file.read(_LENGTH_BYTES + len(_SIGNATURE)).endswith(_SIGNATURE)


def kind_of(path: PathLike) -> str | None:
    """None for anything but a model with a sound header."""
    if is_model(path):
        with suppress(SafetensorError, KeyError, TypeError, json.JSONDecodeError):
            return str(_label(path)["kind"])
    return None


def _label(path: PathLike) -> Any:
    with safe_open(path, "numpy") as file:  # checks that the offsets tile the file exactly
        return json.loads(file.metadata()["ruisui"])


class ModelFile(Mapping[str, NDArray[Any]]):
    """An open model: its fields, and its arrays by name. An array is mapped, and verified when it is first used."""

    def __init__(self, path: PathLike, kind: str) -> None:
        self.path = path
        try:
            label = _label(path)
            self._check_label(str(label["kind"]), label["version"], kind)
            self._arrays = _map_arrays(path)
            self._unverified = {name: label["checksums"][name] for name in self._arrays}
            self.fields: dict[str, Any] = json.loads(self["fields"].tobytes())
        except SafetensorError as error:
            cut_short = "incomplete metadata" in str(error) or "header length" in str(error)
            raise self.damaged("it is not the size that its header gives" if cut_short else str(error)) from error
        except (KeyError, TypeError, json.JSONDecodeError) as error:
            raise self.damaged("its header cannot be understood") from error

    def _check_label(self, kind: str, version: int, wanted: str) -> None:
        if version > FORMAT_VERSION:
            raise ModelFileError(
                f"{self.path} has format version {version}, and this release reads up to {FORMAT_VERSION}. "
                "Upgrade ruisui."
            )
        if kind != wanted:
            use = _USES.get(kind.partition(" ")[0], "Upgrade ruisui")
            raise ModelFileError(f"{self.path} holds a model of kind '{kind}', but '{wanted}' is needed here. {use}.")

    def __getitem__(self, name: str) -> NDArray[Any]:
        array = self._arrays[name]
        if name in self._unverified:
            if xxh3_64_hexdigest(array.data) != self._unverified[name]:
                raise self.damaged(f"the array '{name}' does not match its checksum")
            self._unverified.pop(name, None)
        return array

    def __contains__(self, name: object) -> bool:
        return name in self._arrays

    def __iter__(self) -> Iterator[str]:
        return iter(self._arrays)

    def __len__(self) -> int:
        return len(self._arrays)

    def array(self, name: str, dtype: DTypeLike, *shape: int | None) -> NDArray[Any]:
        """The named array, which must have this type and shape. `None` stands for any length."""
        array = self[name]
        fits = array.ndim == len(shape) and all(n in (None, found) for n, found in zip(shape, array.shape, strict=True))
        if not np.issubdtype(array.dtype, dtype) or not fits:
            raise self.damaged(f"the array '{name}' is {array.dtype} of shape {array.shape}, which does not fit")
        return array

    def damaged(self, reason: str) -> ModelFileError:
        return ModelFileError(
            f"{self.path} is damaged: {reason}. A copy may have been cut short or altered; copy or train it again."
        )


def _map_arrays(path: PathLike) -> dict[str, NDArray[Any]]:
    """safetensors' own NumPy loader copies each array, so map them here. Writes stay private to the process."""
    with Path(path).open("rb") as file:
        content = np.frombuffer(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY), np.uint8)
    header_end = _LENGTH_BYTES + int.from_bytes(content[:_LENGTH_BYTES].tobytes(), "little")
    header = json.loads(content[_LENGTH_BYTES:header_end].tobytes())
    del header["__metadata__"]
    return {
        name: content[header_end:][slice(*entry["data_offsets"])].view(_DTYPES[entry["dtype"]]).reshape(entry["shape"])
        for name, entry in header.items()
    }
