"""The time, memory and size of a report page for a very large model, as a whole process."""

import argparse
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from measure import RUISUI, print_rows, run

import ruisui


def padded(vectors: ruisui.Vectors, words: int) -> ruisui.Vectors:
    """The model, with random rare words added."""
    extra = np.random.default_rng(0).standard_normal((words - len(vectors), vectors.dim), np.float32)
    return replace(
        vectors,
        words=[*vectors.words, *(f"word{row}" for row in range(len(extra)))],
        matrix=np.vstack([vectors.matrix, extra]),
        counts=np.pad(vectors.counts, (0, len(extra)), "edge"),
        originals={name: np.vstack([rows, extra], dtype=rows.dtype) for name, rows in vectors.originals.items()},
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, help="a model that ruisui trained")
    parser.add_argument("--words", type=int, default=1_000_000, help="the size of the padded model")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        page, large = Path(folder, "page.html"), Path(folder, "large.ruisui")
        padded(ruisui.load(options.model), options.words).save(large)
        seconds, peak, _ = run([*RUISUI, "report", large, "-o", page])
        print_rows([{"seconds": seconds, "peak MB": round(peak), "page MB": page.stat().st_size / 1e6}])


if __name__ == "__main__":
    main()
