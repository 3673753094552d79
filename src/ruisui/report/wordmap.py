"""The map: a place on a plane for each frequent word, and its nearest neighbours."""

from typing import Any

import numpy as np
from sklearn.cluster import KMeans
from sklearn.manifold import TSNE
from threadpoolctl import threadpool_limits

from ruisui.arrays import Floats, Ids
from ruisui.vectors import Vectors
from ruisui.vectors.search import nearest, nearest_others
from ruisui.vectors.units import has_direction, normalise

_NEIGHBOURS = 10
_LANDMARKS = 2_000  # t-SNE takes a second or two for this many
_GUIDES = 6  # the landmarks that place one of the other words
_SETTLING_ROUNDS = 3  # in which its own neighbours then do
_GROUP_RADIUS = 0.05
_JITTER = 0.004  # words with the same neighbours must not hide each other
_COLOURS = 8  # as many as page.css has
_SIDE = 10_000  # places are whole numbers up to this
_LONGEST_WORD = 200  # characters, so that no key can swell the page


def word_map(vectors: Vectors, size: int) -> dict[str, Any]:
    units = normalise(vectors.matrix[:size])
    rows = np.flatnonzero(has_direction(units))
    if len(rows) < 2:
        return {"note": "A map needs at least two words whose vectors are not zero."}
    units = units[rows]
    neighbours, cosines = nearest_others(units, _NEIGHBOURS)
    places, colours = _lay_out(units, neighbours, cosines)
    scope = (
        f"the first {size:,} of the {len(vectors):,} words" if size < len(vectors) else f"all {len(vectors):,} words"
    )
    note = f"The map and its lists of neighbours cover {scope}"
    if left_out := min(size, len(vectors)) - len(rows):
        note += f", less {left_out:,} whose vectors are zero or not finite"
    return {
        "note": note + ".",
        "words": [vectors.words[row][:_LONGEST_WORD] for row in rows],
        "counts": None if vectors.counts is None else vectors.counts[rows].tolist(),
        "places": np.rint(places * _SIDE).astype(int).tolist(),
        "colours": colours.tolist(),
        "neighbours": neighbours.tolist(),
        "cosines": np.rint(cosines * 100).astype(int).tolist(),
    }


def _lay_out(units: Floats, neighbours: Ids, cosines: Floats) -> tuple[Floats, Ids]:
    """Each word's place in the unit square, and its colour. t-SNE places some landmarks, and the rest follow them."""
    random = np.random.default_rng(0)
    # Most are frequent words, but only rarer ones cover topics such as names and places.
    count = min(_LANDMARKS, len(units))
    landmarks = np.arange(count) + (np.linspace(0, 1, count) ** 2 * (len(units) - count)).astype(int)
    # Two columns of faint noise give a plane even to vectors that are all alike, or have one dimension.
    points = np.hstack([units[landmarks], random.normal(0, 1e-3, (count, 2))], dtype=np.float32)
    with threadpool_limits(1, "openmp"):  # with more, the sums and so the map would differ from run to run
        fixed = TSNE(perplexity=min(15, count / 4), max_iter=350, angle=0.8, random_state=0).fit_transform(points)
        colours = KMeans(min(_COLOURS, count // 8 + 1), random_state=0).fit_predict(points)
    fixed = (fixed - fixed.min(axis=0)) / np.maximum(np.ptp(fixed, axis=0), 1e-9)

    guides, guide_cosines = nearest(units, units[landmarks], _GUIDES)
    places = _among(fixed[guides], guide_cosines)
    for _ in range(_SETTLING_ROUNDS):
        places[landmarks] = fixed
        places = _among(places[neighbours], cosines)
        places += random.normal(0, _JITTER, places.shape)
    places[landmarks] = fixed
    return places.clip(0, 1), colours[guides[:, 0]]


def _among(guides: Floats, cosines: Floats) -> Floats:
    """For each word, the middle of the densest group of its guides. Their mean could be far from them all."""
    weights = np.exp(10 * (cosines - cosines[:, :1]))
    apart = np.linalg.norm(guides[:, :, None] - guides[:, None], axis=3)
    groups = weights[:, None] * np.exp(-((apart / _GROUP_RADIUS) ** 2))
    densest = groups[np.arange(len(groups)), groups.sum(axis=2).argmax(axis=1)]
    return np.asarray(np.einsum("wg,wgx->wx", densest / densest.sum(axis=1, keepdims=True), guides))
