"""From a sparse matrix of words by contexts to short vectors, by randomised SVD (Halko, Martinsson and Tropp 2011)."""

import numpy as np
from scipy.linalg import lu, qr, svd
from scipy.sparse import csr_array

from ruisui.arrays import Counts, Floats, Ids
from ruisui.jit import kernel, simd, u64
from ruisui.progress import bar
from ruisui.threads import map_in_order
from ruisui.training.settings import Settings

_SPARE_FACTORS = 10
_STRIP = simd.LINE // 4  # columns that are multiplied at once, so that those of the commoner contexts stay in the cache
_VALUE_POWER = 0.25  # whole singular values would let the first few factors decide every cosine


def factors(weights: csr_array, rank: int, settings: Settings, random: np.random.RandomState) -> Floats:
    """As scikit-learn's `randomized_svd`, whose sparse products, nearly all of the work, are slow and use one core."""
    (words, contexts), width = weights.shape, min(rank + _SPARE_FACTORS, *weights.shape)
    entries = weights.indptr.astype(np.int64), np.asarray(weights.indices, np.int32), weights.data
    with bar("Factorising", 2 * settings.epochs + 2) as advance:

        def times(dense: Floats, transposed: bool) -> Floats:
            def of_strip(first: int) -> Floats:
                strip = dense[:, first : first + _STRIP]
                padded, product = (
                    simd.aligned_rows(n, _STRIP) for n in (len(dense), contexts if transposed else words)
                )
                padded[:, : strip.shape[1]] = strip
                _multiply(*entries, transposed, padded, product)
                return product[:, : strip.shape[1]]

            product = np.hstack(list(map_in_order(of_strip, range(0, width, _STRIP), settings.threads)))
            advance(1)
            return product

        basis = random.normal(size=(contexts, width)).astype(np.float32)
        for transposed in [False, True] * settings.epochs:
            basis = lu(times(basis, transposed), permute_l=True, overwrite_a=True)[0]  # keeps the columns apart
        basis = qr(times(basis, False), mode="economic", overwrite_a=True)[0]
        _, values, turn = svd(times(basis, True), full_matrices=False)
    return np.asarray(basis @ (turn[:rank].T * values[:rank] ** _VALUE_POWER))


@kernel
def _multiply(ends: Counts, columns: Ids, values: Floats, transposed: bool, strip: Floats, product: Floats) -> None:
    """Add the product of a sparse matrix, or of its transpose, and a strip."""
    for row in range(len(ends) - 1):
        for offset in range(0, _STRIP, simd.LANES):
            entries = range(u64(ends[row]), u64(ends[row + 1]))
            if transposed:
                own = simd.load(simd.address(strip, row), offset)
                for entry in entries:
                    simd.add_to(simd.address(product, columns[entry]), offset, own * values[entry])
            else:
                total = simd.zero()
                for entry in entries:
                    total += simd.load(simd.address(strip, columns[entry]), offset) * values[entry]
                simd.store(simd.address(product, row), offset, total)
