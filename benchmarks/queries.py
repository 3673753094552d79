"""The approximate index beside exact search, and what rounding costs."""

import argparse
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

import numpy as np
from measure import print_rows, run, scores

import ruisui
from ruisui.vectors import Neighbour
from ruisui.vectors.search import nearest
from ruisui.vectors.units import blocks, normalise

Result = TypeVar("Result")

BUILD = "import ruisui, sys; ruisui.load(sys.argv[1]).indexed().save(sys.argv[2])"


def timed(work: Callable[[], Result]) -> tuple[Result, float]:
    start = time.perf_counter()
    return work(), time.perf_counter() - start


def sample(vectors: ruisui.Vectors, count: int) -> list[str]:
    return [vectors.words[row] for row in np.random.default_rng(1).permutation(len(vectors))[:count]]


def overlap(first: Sequence[Sequence[Neighbour]], second: Sequence[Sequence[Neighbour]]) -> float:
    """The percentage of neighbours that two searches share."""
    shared = [
        len({word for word, _ in a} & {word for word, _ in b}) / len(a) for a, b in zip(first, second, strict=True)
    ]
    return 100 * float(np.mean(shared))


def grow(options: argparse.Namespace, _: Path) -> None:
    """Add invented words to real ones.

    Each is the sum, with weights drawn evenly from 0 to 1, of a real word, one of its 50 nearest, any other word, and
    Gaussian noise with the covariance of the real words. So it lies between real words, not in a clump around one.
    """
    real, random = ruisui.load(options.vectors), np.random.default_rng(0)
    units = normalise(real.matrix)
    near = nearest(units, units, 51)[0][:, 1:]
    colour = np.linalg.cholesky(np.cov(units.T)).T.astype(np.float32)
    matrix = np.resize(units, (options.words, real.dim))
    for block in blocks(options.words - len(real), real.dim):
        invented = matrix[len(real) :][block]
        first, other = random.integers(len(real), size=(2, len(invented)))
        second = near[first, random.integers(near.shape[1], size=len(invented))]
        parts = units[first], units[second], units[other], random.standard_normal(invented.shape, np.float32) @ colour
        invented[:] = sum(part * random.random((len(part), 1), np.float32) for part in parts)
    ruisui.Vectors([*real.words, *(f"#{n}" for n in range(options.words - len(real)))], matrix).save(options.output)


def index(options: argparse.Namespace, folder: Path) -> None:
    """Build with the defaults in another process, and test on queries of our own choosing."""
    built = run([sys.executable, "-c", BUILD, options.vectors, folder / "indexed"])
    vectors = ruisui.load(folder / "indexed")
    print(f"{vectors}: built in {built.seconds:.1f} s and {built.peak_megabytes:.0f} MB. {vectors.info()['index']}")
    words = sample(vectors, 2 * options.words)
    words, others = words[::2], words[1::2]
    vectors.similar(words[0], approximate=True)  # the first use unpacks the index
    kinds = {
        "any word": (words, 10),
        "most frequent": (vectors.words[: options.words], 10),
        "sum of two": (list(zip(words, others, strict=True)), 10),
        "any word, k = 100": (words, 100),
    }
    print_rows([{"queries": kind, **_compare(vectors, *job)} for kind, job in kinds.items()])
    alone = {
        name: round(100 / timed(lambda: [vectors.similar(word, approximate=flag) for word in words[:100]])[1])  # noqa: B023
        for name, flag in (("exact", False), ("approximate", True))
    }
    print("Queries a second, one at a time:", alone)


def _compare(vectors: ruisui.Vectors, queries: Sequence[object], k: int) -> dict[str, object]:
    truth, exact_seconds = timed(lambda: vectors.similar_each(queries, k))
    found, seconds = timed(lambda: vectors.similar_each(queries, k, approximate=True))
    return {
        "cosine of kth": f"{np.mean([near[-1].score for near in truth]):.2f}",
        "recall": overlap(truth, found),
        "exact/s": round(len(queries) / exact_seconds),
        "approximate/s": round(len(queries) / seconds),
    }


def precision(options: argparse.Namespace, folder: Path) -> None:
    """File size, test scores and the overlap of ten neighbours, for each way of storing the values."""
    full = ruisui.load(options.vectors)
    words, rows = sample(full, options.words), []
    truth = full.similar_each(words)
    for name in "float32", "float16", "int8":
        (full if name == "float32" else full.rounded(name)).save(folder / name, compact=True)
        stored = ruisui.load(folder / name)
        figures = {**scores(stored, options.tests), "overlap": overlap(truth, stored.similar_each(words))}
        size = (folder / name).stat().st_size / 1e6
        rows.append({"values": name, "MB": size, **{column: f"{value:.2f}" for column, value in figures.items()}})
    print_rows(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)

    def command(job: Callable[[argparse.Namespace, Path], None], words: int) -> argparse.ArgumentParser:
        own = commands.add_parser(job.__name__, description=job.__doc__)
        own.add_argument("vectors")
        own.add_argument("--words", type=int, default=words)
        own.set_defaults(job=job)
        return own

    command(grow, 1_000_000).add_argument("output")
    command(index, 1_000)
    command(precision, 2_000).add_argument("tests", nargs="*", type=Path)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        options.job(options, Path(folder))


if __name__ == "__main__":
    main()
