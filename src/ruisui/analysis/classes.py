"""Word classes, by k-means on the directions of the vectors."""

import math
import warnings
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ruisui.analysis.targets import check_name, check_target
from ruisui.analysis.words import frequent_units
from ruisui.arrays import Floats
from ruisui.errors import InputError, whole_number
from ruisui.files import PathLike
from ruisui.progress import log
from ruisui.spreadsheet import write_csv
from ruisui.vectors import Neighbour, Vectors
from ruisui.vectors.search import nearest
from ruisui.vectors.units import normalise

# The frequent words place the classes. Rare ones would take longer, and form classes of mere rarity.
_WORDS_TO_FIT = 20_000
_WORDS_TO_FIT_A_CLASS = 20
_WORDS_TO_START = 4_000  # k-means++ on all of them would take longer than k-means
_MOST_STEPS = 30


class WordClass(NamedTuple):
    members: list[Neighbour]
    """Each word and its cosine to the centre, most central first."""
    centre: Floats

    @property
    def words(self) -> list[str]:
        return [word for word, _ in self.members]

    def __repr__(self) -> str:
        return f"<WordClass of {len(self.members):,}: {', '.join(self.words[:5])}>"


def cluster(
    vectors: Vectors, classes: int | None = None, *, limit: int | None = None, seed: int | None = None
) -> list[WordClass]:
    """Put each word in one class. The classes come in the order of their most frequent words.

    Args:
        classes: How many. By default, the square root of half the number of words.
        limit: Use only this many of the most frequent words.
    """
    rows, units = frequent_units(vectors, limit)
    classes = round(math.sqrt(len(rows) / 2)) if classes is None else classes
    whole_number("classes", classes)
    if classes > len(rows):
        raise InputError(f"{len(rows):,} words cannot fill {classes:,} classes. Lower --classes.")

    centres = _centres(units[: max(_WORDS_TO_FIT, _WORDS_TO_FIT_A_CLASS * classes)], classes, seed or 0)
    homes, cosines = (each[:, 0] for each in nearest(units, centres, 1))
    found = {home: WordClass([], centres[home]) for home in dict.fromkeys(homes.tolist())}
    for place in np.argsort(-cosines, kind="stable").tolist():
        found[homes[place]].members.append(Neighbour(vectors.words[rows[place]], float(cosines[place])))
    if len(found) < classes:
        log.warning(f"The vectors are too much alike for {classes:,} classes, and fill {len(found):,}.")
    log.info(f"Put {len(rows):,} words in {len(found):,} classes.")
    return list(found.values())


def _centres(units: Floats, classes: int, seed: int) -> Floats:
    from sklearn.cluster import KMeans, kmeans_plusplus  # here, since it takes a second to load
    from sklearn.exceptions import ConvergenceWarning

    random = np.random.RandomState(np.random.MT19937(seed))  # an integer would have to fit 32 bits
    # With the usual 2 + ln(classes) trials, a few classes sometimes start with two centres in one.
    frequent = units[: max(_WORDS_TO_START, 4 * classes)]
    starts, _ = kmeans_plusplus(frequent, classes, random_state=random, n_local_trials=10)
    means = KMeans(classes, init=starts, max_iter=_MOST_STEPS)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # of empty classes, reported above
        return normalise(means.fit(units).cluster_centers_)


def check_classes_target(path: PathLike) -> None:
    check_target(path)
    check_name(path, "End it in .csv")


def write_classes(classes: Iterable[WordClass], path: PathLike) -> None:
    """Write a CSV file with a row for each word. Classes are numbered from 1."""
    check_classes_target(path)
    rows = ((number, word, round(score, 4)) for number, each in enumerate(classes, 1) for word, score in each.members)
    write_csv(path, [("class", "word", "score"), *rows])
