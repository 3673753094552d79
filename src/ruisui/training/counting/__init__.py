"""Count-based vectors: count each word's contexts, weigh the counts, and factorise the matrix."""

import numpy as np
from scipy.sparse import csr_array
from threadpoolctl import threadpool_limits

from ruisui.arrays import Floats
from ruisui.errors import InputError
from ruisui.progress import log
from ruisui.text.encoding import EncodedCorpus
from ruisui.training.counting.weighting import weigh
from ruisui.training.settings import Settings
from ruisui.vectors import Vectors


def train(corpus: EncodedCorpus, contexts: csr_array, settings: Settings) -> Vectors:
    """`contexts` has a row of counts for each of the corpus's words."""
    weights = weigh(contexts, settings.weighting)
    del contexts
    kept = np.flatnonzero(np.diff(weights.indptr))
    if len(kept) < 2:
        raise InputError(
            f"Nothing was learned: no word has contexts of its own, in {corpus.report['documents']:,} documents of "
            f"{corpus.report['tokens']:,} tokens. Put each sentence on one line, check --tokenizer, or add text."
        )
    if dropped := len(corpus.words) - len(kept):
        log.warning(f"Dropped {dropped:,} words that occur with no context more often than by chance.")
        weights = weights[kept]
    log.info(f"Factorising {len(kept):,} words by {weights.shape[1]:,} contexts, with {weights.nnz:,} weights.")
    matrix = _factorise(weights, settings)
    history = {"corpus": corpus.report, "training": settings.to_json()}
    return Vectors([corpus.words[row] for row in kept], matrix, corpus.counts[kept], corpus.tokenizer, history=history)


def _factorise(weights: csr_array, settings: Settings) -> Floats:
    """A row for each word. Where the matrix is too small to fill the dimensions, the last ones are zero."""
    if settings.method == "svd":
        from ruisui.training.counting.svd import factors
    else:
        from ruisui.training.counting.topics import factors  # here, since scikit-learn takes a second to load

    rank = min(settings.dim, *weights.shape)
    with threadpool_limits(settings.threads):
        matrix = factors(weights, rank, settings, np.random.RandomState(np.random.MT19937(settings.seed)))
    return np.pad(matrix, ((0, 0), (0, settings.dim - rank)))
