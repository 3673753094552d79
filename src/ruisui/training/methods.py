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

_MOST_CUDA_DIMENSIONS = 1024  # wider rows would not fit in registers


@dataclass(frozen=True)
class Arrangements:
    """What a run starts from, where it keeps its progress, and where it runs. Each is the keyword of `ruisui.train`."""

    vectors: Vectors | None = None
    checkpoint: PathLike | None = None
    device: str = "cpu"
    cluster: str | None = None
    workers: int | None = None

    def check(self, chosen: Mapping[str, Any]) -> None:
        method = chosen["method"]
        for name in ("vectors", "cluster"):
            if getattr(self, name) is not None and method not in WORD2VEC:
                raise InputError(f"--{name} is for --method {' or '.join(WORD2VEC)}, and the method is {method}.")
        if self.checkpoint is not None and method in COUNT_BASED:
            raise InputError(f"The method {method} keeps no checkpoint. Leave it out.")
        if self.workers is not None and self.cluster is None:
            raise InputError("--workers is for --cluster. On one machine, use --threads.")
        if self.device not in ("cpu", "cuda"):
            raise InputError(f"--device is {self.device!r}. Give cpu or cuda; CUDA_VISIBLE_DEVICES chooses the card.")
        if self.device == "cuda":
            self._check_cuda(chosen)

    def _check_cuda(self, chosen: Mapping[str, Any]) -> None:
        method, dim = chosen["method"], chosen.get("dim", 0) if self.vectors is None else self.vectors.dim
        obstacles = {
            "--method ranking, which uses a GPU by itself if JAX has one": method == "ranking",
            f"--method {method}, since it trains only {' and '.join(WORD2VEC)}": method in COUNT_BASED,
            "--seed, since a GPU adds its updates in no fixed order": "seed" in chosen,
            "--subwords": "subwords" in chosen and self.vectors is None,
            "--cluster": self.cluster is not None,
            f"{dim:,} dimensions, since its limit is {_MOST_CUDA_DIMENSIONS:,}": dim > _MOST_CUDA_DIMENSIONS,
        }
        if obstacle := next(filter(obstacles.get, obstacles), None):
            raise InputError(f"--device cuda does not go with {obstacle}. Change that, or leave out --device.")

        from ruisui.training.gpu import check_card

        check_card()


def learn(corpus: Corpus, reading: Reading, chosen: Mapping[str, Any], arranged: Arrangements) -> Vectors:
    arranged.check(chosen)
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
            return word2vec.train(encoded, chosen, arranged.checkpoint, start, arranged.device)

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
