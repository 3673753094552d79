"""The words that an analysis covers."""

import numpy as np

from ruisui.arrays import Floats, Ids
from ruisui.errors import InputError, whole_number
from ruisui.progress import log
from ruisui.vectors import Vectors, check_vectors
from ruisui.vectors.units import has_direction, normalise


def frequent_units(vectors: Vectors, limit: int | None) -> tuple[Ids, Floats]:
    """The rows of the first `limit` words, less those whose vector is zero or not finite, and their unit vectors."""
    check_vectors(vectors)
    if limit is not None:
        whole_number("limit", limit)
    units = normalise(vectors.matrix[:limit])
    rows = np.flatnonzero(has_direction(units)).astype(np.int32)
    if len(units) < len(vectors):
        log.info(f"Using the first {len(units):,} of {len(vectors):,} words. --limit sets how many.")
    if len(rows) < len(units):
        log.warning(f"Left out {len(units) - len(rows):,} words whose vectors are zero or not finite.")
    if len(rows) < 2:
        raise InputError(f"At least 2 words with vectors are needed, not {len(rows)}. Check the model and --limit.")
    return rows, units[rows] if len(rows) < len(units) else units
