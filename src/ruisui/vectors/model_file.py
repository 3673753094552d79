"""Vectors in the model file."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ruisui import store
from ruisui.arrays import Floats
from ruisui.files import PathLike
from ruisui.formal.changes import Affixes, Change
from ruisui.progress import log
from ruisui.text.tokenizer import Tokenizer
from ruisui.vectors.approximate import DEPTH, SearchIndex
from ruisui.vectors.cells import CODEWORDS, Cells, code_bytes
from ruisui.vectors.patterns import Pattern
from ruisui.vectors.precision import Precision, decode, encode
from ruisui.vectors.subwords import Subwords
from ruisui.vectors.vectors import Vectors

KIND = "vectors"


def save(vectors: Vectors, path: PathLike, compact: bool) -> None:
    store.save(path, KIND, *parts(vectors, compact))


def parts(vectors: Vectors, compact: bool) -> tuple[dict[str, Any], dict[str, Any]]:
    """The fields and the arrays, which a model of another kind may hold beside its own."""
    originals = {} if compact else vectors.originals
    precision = vectors.history.get("rounded")
    fields: dict[str, Any] = {
        "words": vectors.words,
        "tokenizer": vectors.tokenizer.to_json(),
        "history": dict(vectors.history),
        "patterns": [[each.relation, len(each.pairs), each.candidates, each.consistency] for each in vectors.patterns],
    }
    arrays: dict[str, Any] = {**_stored("matrix", vectors.matrix, precision), **originals}
    if vectors.counts is not None:
        arrays["counts"] = vectors.counts
    if vectors.patterns:
        arrays["pairs"] = np.concatenate([pattern.pairs for pattern in vectors.patterns])
        arrays["offsets"] = np.stack([pattern.offset for pattern in vectors.patterns])
    if subwords := vectors.subwords:
        fields["subwords"] = {"shortest": subwords.shortest, "longest": subwords.longest, "ngrams": subwords.ngrams}
        arrays |= _stored("subwords", subwords.matrix, precision)
        if subwords.projection is not None:
            arrays["projection"] = subwords.projection
    if (index := vectors.search_index) and index.is_current():
        fields["index"] = {name: getattr(index, name) for name in ("digest", "probes", "shortlist", "recall")}
        arrays |= {name: getattr(index.cells, name) for name in ("centroids", "codebook", "homes", "codes")}
    elif index:
        log.warning("The index is left out, since the vectors were changed after it was built.")
    return fields, arrays


def _stored(name: str, matrix: Floats, precision: Precision | None) -> dict[str, NDArray[Any]]:
    """Saving loses nothing: vectors that have moved since they were rounded, as by refining, stay in float32."""
    if precision:
        codes, scales = encode(matrix, precision)
        if np.array_equal(decode(codes, scales), matrix):
            return {name: codes, f"{name}_scales": scales}
    return {name: matrix}


def _matrix(file: store.ModelFile, name: str, rows: int | None, dim: int | None) -> Floats:
    if f"{name}_scales" not in file:
        return file.array(name, np.float32, rows, dim)
    codes = file.array(name, np.number, rows, dim)
    return decode(codes, file.array(f"{name}_scales", np.float32, len(codes), 1))


def load(path: PathLike) -> Vectors:
    return from_parts(store.ModelFile(path, KIND))


def from_parts(file: store.ModelFile) -> Vectors:
    try:
        words = file.fields["words"]
        matrix = _matrix(file, "matrix", len(words), None)
        return Vectors(
            words,
            matrix,
            counts=file.array("counts", np.int64, len(words)) if "counts" in file else None,
            tokenizer=Tokenizer.from_json(file.fields["tokenizer"]),
            subwords=_subwords(file, matrix.shape[1]) if "subwords" in file else None,
            patterns=_patterns(file, *matrix.shape) if "pairs" in file else (),
            originals=_Originals(file, matrix.shape),
            history=file.fields["history"],
            search_index=_index(file, matrix) if "index" in file.fields else None,
        )
    except (KeyError, TypeError) as error:
        raise file.damaged(f"a part of it is missing or of the wrong type ({error})") from error


def _subwords(file: store.ModelFile, dim: int) -> Subwords:
    fields = file.fields["subwords"]
    rows = None if fields["ngrams"] is None else len(fields["ngrams"])
    projection = file.array("projection", np.float32, dim + 1, dim) if "projection" in file else None
    return Subwords(_matrix(file, "subwords", rows, dim), **fields, projection=projection)


def _patterns(file: store.ModelFile, words: int, dim: int) -> list[Pattern]:
    relations, sizes, candidates, consistencies = zip(*file.fields["patterns"], strict=True)
    pairs = file.array("pairs", np.int32, sum(sizes), 2)
    if not ((pairs >= 0) & (pairs < words)).all():
        raise file.damaged("a pattern names a word outside the vocabulary")
    return list(
        map(
            Pattern,
            [each if isinstance(each, str) else Change(*(Affixes(*side) for side in each)) for each in relations],
            np.split(pairs, np.cumsum(sizes)[:-1]),
            candidates,
            consistencies,
            file.array("offsets", np.float32, len(relations), dim),
        )
    )


def _index(file: store.ModelFile, matrix: Floats) -> SearchIndex:
    """faiss checks nothing, so every shape and range is checked here."""
    words, dim = matrix.shape
    cells = Cells(
        file.array("centroids", np.float32, None, dim),
        file.array("codebook", np.float32, 2 * code_bytes(dim), CODEWORDS, 2),
        file.array("homes", np.int32, words),
        file.array("codes", np.uint8, words, code_bytes(dim)),
    )
    index = SearchIndex(matrix, cells=cells, **file.fields["index"])
    if not (
        1 <= index.probes <= len(cells.centroids)
        and DEPTH <= index.shortlist < np.inf
        and ((cells.homes >= -1) & (cells.homes < len(cells.centroids))).all()
        and all((np.abs(part) < 3).all() for part in (cells.centroids, cells.codebook))  # units, and their differences
    ):
        raise file.damaged("its index has a value out of range")
    return index


class _Originals(Mapping[str, NDArray[np.floating[Any]]]):
    """The vectors from before refining. They are most of the file and queries never need them, so they wait."""

    def __init__(self, file: store.ModelFile, shape: tuple[int, ...]) -> None:
        self._file = file
        self._shape = shape

    def __getitem__(self, name: str) -> NDArray[np.floating[Any]]:
        return self._file.array(name, np.floating, *self._shape)

    def __iter__(self) -> Iterator[str]:
        return (name for name in ("input", "output") if name in self._file)

    def __len__(self) -> int:
        return sum(1 for _ in self)
