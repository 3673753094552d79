"""Read a corpus, and hand it to the chosen way of learning. Each way's libraries are imported only if it is chosen."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ruisui.errors import InputError
from ruisui.files import PathLike
from ruisui.text.encoding import encode
from ruisui.text.reading import Corpus, Reading
from ruisui.training.settings import COUNT_BASED, WORD2VEC, Settings
from ruisui.vectors import Vectors


@dataclass(frozen=True)
class Arrangements:
    """What a run starts from, where it keeps its progress, and where it runs. Each is the keyword of `ruisui.train`."""

    vectors: Vectors | None = None
    checkpoint: PathLike | None = None
    cluster: str | None = None
    workers: int | None = None

    def check(self, method: str) -> None:
        for name in ("vectors", "cluster"):
            if getattr(self, name) is not None and method not in WORD2VEC:
                raise InputError(f"--{name} is for --method {' or '.join(WORD2VEC)}, and the method is {method}.")
        if self.checkpoint is not None and method in COUNT_BASED:
            raise InputError(f"The method {method} keeps no checkpoint. Leave it out.")
        if self.workers is not None and self.cluster is None:
            raise InputError("--workers is for --cluster. On one machine, use --threads.")


def learn(corpus: Corpus, reading: Reading, chosen: Mapping[str, Any], arranged: Arrangements) -> Vectors:
    arranged.check(chosen["method"])
    if chosen["method"] == "ranking":
        return _by_ranking(corpus, reading, chosen, arranged.checkpoint)
    if chosen["method"] in COUNT_BASED:
        return _by_counting(corpus, reading, chosen)
    return _by_word2vec(corpus, reading, chosen, arranged)


def _by_word2vec(corpus: Corpus, reading: Reading, chosen: Mapping[str, Any], arranged: Arrangements) -> Vectors:
    from ruisui.training import word2vec
    from ruisui.training.continuation import Start

    start = None if arranged.vectors is None else Start(arranged.vectors, chosen)
    reading = start.reading(reading) if start else reading
    if arranged.cluster is None:
        with encode(corpus, reading, chosen["threads"]) as encoded:
            return word2vec.train(encoded, chosen, arranged.checkpoint, start)

    from ruisui.training.cluster import distribute

    with distribute(corpus, reading, arranged.cluster, arranged.workers, chosen["threads"]) as shards:
        return word2vec.train(shards, {**chosen, "threads": shards.threads}, arranged.checkpoint, start)


def _by_ranking(corpus: Corpus, reading: Reading, chosen: Mapping[str, Any], checkpoint: PathLike | None) -> Vectors:
    from ruisui.training import ranking

    with encode(corpus, reading, chosen["threads"]) as encoded:
        return ranking.train(encoded, Settings(**ranking.defaults(*encoded.size()) | dict(chosen)), checkpoint)


def _by_counting(corpus: Corpus, reading: Reading, chosen: Mapping[str, Any]) -> Vectors:
    from ruisui.training import counting
    from ruisui.training.counting.dependencies import Treebank
    from ruisui.training.counting.windows import count_windows

    treebank = Treebank(corpus, reading) if chosen.get("contexts") == "dependency" else None
    with encode(treebank or corpus, reading, chosen["threads"]) as encoded:
        settings = Settings.for_corpus(*encoded.size(), **chosen)
        contexts = treebank.count(encoded) if treebank else count_windows(encoded, settings)
        return counting.train(encoded, contexts, settings)
