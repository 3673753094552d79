"""Vectors filed in cells and shortened to codes, which faiss scans. Everything here that is saved is a plain array.

Each word goes to the cell of its nearest centroid, and what the centroid leaves over is coded in two bits a dimension
(product quantisation: Jégou, Douze and Schmid 2011). A search scans the codes of the cells nearest to the query.

A last byte holds the coding error along the word's own direction. A query that is near the word sees mostly that error,
and without the byte the words of a tight clump, such as a corpus's rarest, could not be told apart.
"""

from dataclasses import dataclass
from functools import cached_property
from math import ceil, isqrt
from typing import Any

import numpy as np

from ruisui.arrays import Bytes, Floats, Ids
from ruisui.errors import MissingExtraError
from ruisui.progress import bar
from ruisui.vectors.candidates import Candidates
from ruisui.vectors.units import blocks

_BITS = 4  # in the code of a pair of dimensions: the size that faiss can look up inside a register
CODEWORDS = 1 << _BITS
_SAMPLES_PER_CELL = 50
_ROUNDS = 8
_OUTLIERS = 1e-4
_CODEBOOK_SAMPLES = 256 * CODEWORDS


def _faiss() -> Any:
    try:
        import faiss
    except ImportError as error:
        raise MissingExtraError("Approximate search", "index") from error
    return faiss


def code_bytes(dim: int) -> int:
    """One for every four dimensions, and one for the error."""
    return ceil(dim / 4) + 1


@dataclass(frozen=True, eq=False)
class Cells:
    centroids: Floats
    codebook: Floats
    homes: Ids
    """Each row's cell, or -1 if it has no direction."""
    codes: Bytes

    @classmethod
    def of(cls, candidates: Candidates, random: "np.random.Generator") -> "Cells":
        faiss, rows, dim = _faiss(), candidates.rows, candidates.matrix.shape[1]
        count = isqrt(len(rows))
        sample = candidates.units(random.permutation(rows)[: count * _SAMPLES_PER_CELL])
        means = faiss.Kmeans(dim, count, niter=_ROUNDS, spherical=True, min_points_per_centroid=1)
        means.train(sample)
        centroids = means.centroids

        sample = sample[random.integers(len(sample), size=_CODEBOOK_SAMPLES)]
        coder = faiss.ProductQuantizer(4 * code_bytes(dim) - 4, 2 * code_bytes(dim) - 2, _BITS)
        coder.train(_padded(sample - centroids[_homes(sample, centroids)], coder.d))

        homes = np.full(len(candidates.matrix), -1, np.int32)
        codes, errors = np.zeros((len(homes), code_bytes(dim)), np.uint8), np.empty(len(rows), np.float32)
        with bar("Indexing", len(rows), "words") as advance:
            for block in blocks(len(rows), dim):
                units = candidates.units(rows[block])
                homes[rows[block]] = found = _homes(units, centroids)
                residuals = units - centroids[found]
                codes[rows[block], :-1] = coded = coder.compute_codes(_padded(residuals, coder.d))
                errors[block] = np.vecdot(units, residuals - coder.decode(coded)[:, :dim])
                advance(len(units))
        codes[rows, -1], error_codebook = _code_errors(errors)
        codebook = faiss.vector_to_array(coder.centroids).reshape(-1, CODEWORDS, 2)
        return cls(centroids, np.concatenate([codebook, error_codebook]), homes, codes)

    def shortlist(self, queries: Floats, probes: int, length: int) -> Ids:
        """The rows with the best codes in each query's `probes` nearest cells. A list that runs short ends in -1."""
        faiss, padded = _faiss(), _padded(queries, self._scanner.d, 1)  # the ones pick up the error
        _, rows = self._scanner.search(padded, length, params=faiss.SearchParametersIVF(nprobe=probes))
        return np.asarray(rows, np.int32)

    @cached_property
    def _scanner(self) -> Any:
        faiss, centroids = _faiss(), _padded(self.centroids, 2 * len(self.codebook))
        count, dim = centroids.shape
        quantizer = faiss.IndexFlatIP(dim)
        quantizer.add(centroids)
        plain = faiss.IndexIVFPQ(quantizer, dim, count, dim // 2, _BITS, faiss.METRIC_INNER_PRODUCT)
        faiss.copy_array_to_vector(self.codebook.ravel(), plain.pq.centroids)
        order = np.argsort(self.homes, kind="stable")
        for cell, rows in enumerate(np.split(order, np.searchsorted(self.homes[order], np.arange(count)))[1:]):
            codes = self.codes[rows]
            plain.invlists.add_entries(cell, len(rows), faiss.swig_ptr(rows), faiss.swig_ptr(codes))
            plain.ntotal += len(rows)
        plain.is_trained = True
        scanner = faiss.IndexIVFPQFastScan(plain)
        scanner.referenced_objects = [plain]  # it borrows the quantizer
        return scanner

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_scanner"}


def _homes(units: Floats, centroids: Floats) -> Ids:
    return np.concatenate([(units[some] @ centroids.T).argmax(axis=1) for some in blocks(len(units), len(centroids))])


def _code_errors(errors: Floats) -> tuple[Bytes, Floats]:
    """Evenly spaced levels, and the two codebooks whose sum gives each back from the halves of its byte."""
    low, high = np.quantile(errors, [_OUTLIERS, 1 - _OUTLIERS])
    step = (high - low) / 255 or 1e-9
    codebook = np.zeros((2, CODEWORDS, 2), np.float32)
    codebook[..., 0] = np.outer([step, CODEWORDS * step], np.arange(CODEWORDS))
    return np.rint((errors - low) / step).clip(0, 255).astype(np.uint8), codebook


def _padded(matrix: Floats, width: int, value: float = 0) -> Floats:
    return np.pad(matrix, ((0, 0), (0, width - matrix.shape[1])), constant_values=value)
