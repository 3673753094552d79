"""Where training starts: near the unigram model with word vectors that are given or quickly learned."""

from itertools import pairwise

import numpy as np

from ruisui.arrays import Counts, Floats
from ruisui.errors import InputError
from ruisui.lm.networks.backend import Arrays
from ruisui.lm.networks.lines import Lines
from ruisui.lm.networks.network import Network
from ruisui.lm.vocabulary import UNKNOWN, Vocabulary
from ruisui.progress import log
from ruisui.text.reading import Reading
from ruisui.training.methods import Arrangements, learn
from ruisui.vectors import Vectors
from ruisui.vectors.axes import principal_axes
from ruisui.vectors.units import normalise

_NOISE = 0.3  # the length of a word vector's random part
_LENGTH = 1.4  # and of its given part
_HALF_TRUSTED = 50  # occurrences
_LEAST_TOKENS, _LEAST_WORDS = 100_000, 1_000
_OWN_DIM = 100
_QUIET = ("output", "direct", "features", "pointer")  # these start small, since they lead straight to scores


def random_weights(network: Network, random: np.random.Generator) -> Arrays:
    def weight(name: str, shape: tuple[int, ...]) -> Floats:
        spread = 0 if len(shape) == 1 else shape[0] ** -0.5 * (0.3 if name in _QUIET else 1)
        return spread * random.standard_normal(shape, np.float32)

    return {name: weight(name, shape) for name, shape in network.shapes().items()}


def random_table(rows: int, dim: int, counts: Counts, given: Floats | None, random: np.random.Generator) -> Floats:
    table = random.standard_normal((rows, dim), np.float32)
    table *= _NOISE * dim**-0.5
    if given is None:  # common words must differ enough from the start to bend the hidden units
        table[: len(counts)] *= np.maximum(_trust(counts) / _NOISE, 1)
    else:
        table[: len(given), : given.shape[1]] += given
    return table


def learn_vectors(lines: Lines, vocabulary: Vocabulary, dim: int, seed: int | None) -> Vectors | None:
    """Word vectors from the training text itself, unless it has too few words for them to help."""
    if len(lines.ids) < _LEAST_TOKENS or len(vocabulary) < _LEAST_WORDS:
        return None
    log.info("With no --vectors, word vectors are first learned from the same text.")
    words = np.array(vocabulary.words, object)
    text = (words[lines.ids[start : stop - 1]].tolist() for start, stop in pairwise([*lines.starts, len(lines.ids)]))
    chosen = {"method": "cbow", "dim": min(dim, _OWN_DIM), "threads": 1, "seed": seed}  # threads would defeat the seed
    try:
        return learn(text, Reading(), chosen, Arrangements())
    except InputError:  # as when no two words share a line
        log.info("The text gives no word vectors, so the network starts from random ones.")
        return None


def borrow(vectors: Vectors, vocabulary: Vocabulary, counts: Counts, dim: int) -> Floats:
    """A row for each word, of `dim` numbers at most: the principal components of its vector, or zeros."""
    if "input" in vectors.originals:  # refining serves analogies, and costs a language model a little
        vectors = vectors.unrefined()
    rows = {place: vectors.row(word) for place, word in enumerate(vocabulary.words) if place > UNKNOWN}
    found = {place: row for place, row in rows.items() if row is not None}
    known = normalise(np.nan_to_num(vectors.matrix[list(found.values())], posinf=0, neginf=0))
    if not known.any():
        raise InputError(
            f"--vectors has none of the corpus's {len(rows):,} words, such as '{vocabulary.words[-1]}'. "
            "Give vectors of the same language and tokeniser, or leave the option out."
        )
    log.info(f"Starting from the vectors of {len(found):,} of the {len(rows):,} words.")
    known -= known.mean(axis=0)
    known = _LENGTH * normalise(known @ principal_axes(known.T @ known, dim)[1])
    # A rare word's vector has its few contexts by heart. If they are in this text, the network would trust it far more
    # than new text bears out, and end worse than from a random start.
    if vectors.counts is not None:
        known *= _trust(vectors.counts[list(found.values())])
    elif 2 * len(set(found.values())) > len(vectors):  # they have few other words, so may well be from this text
        known *= _trust(counts[list(found)])
    given = np.zeros((len(vocabulary), known.shape[1]), np.float32)
    given[list(found)] = known
    return given


def _trust(counts: Counts) -> Floats:
    return (counts / (counts + _HALF_TRUSTED)).astype(np.float32)[:, None]
