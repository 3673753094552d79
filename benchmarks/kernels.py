"""Set one thread's training against the processor's matrix products, and show where the time goes.

python benchmarks/kernels.py DATA/wiki17m.txt
"""

import argparse
import time
from pathlib import Path

import numpy as np
from measure import print_rows
from threadpoolctl import threadpool_limits

from ruisui.text.encoding import EncodedCorpus, encode
from ruisui.text.reading import Reading
from ruisui.training import skipgram
from ruisui.training.model import Model
from ruisui.training.schedule import pieces
from ruisui.training.settings import Settings
from ruisui.training.sharing import Borrower
from ruisui.training.step import fill_tiles
from ruisui.training.worker import Draw, Worker

SIDE = 600  # of the matrices that are multiplied after each piece, so that both see the machine at one speed


def operations(draw: Draw, settings: Settings) -> int:
    """Those of the steps' three matrix products: the scores, and the two updates."""
    first, last = draw.first.reshape(-1, 4), draw.last.reshape(-1, 4)
    if settings.method == "cbow":
        outputs = len(first) * (4 + fill_tiles(4, settings.negative))
    else:
        steps = zip((last[:, -1] - first[:, 0] + 1).tolist(), (last - first).max(axis=1).tolist(), strict=True)
        outputs = sum(near + fill_tiles(near, skipgram.noise_rows(settings.negative, n)) for near, n in steps if n)
    return 3 * 2 * 4 * outputs * settings.dim


def measure(corpus: EncodedCorpus, settings: Settings) -> dict[str, object]:
    model, random = Model(corpus, settings, seed=0), np.random.default_rng(0)
    worker = Worker(corpus, model, [Borrower(matrix) for matrix in model.matrices])
    square = random.random((SIDE, SIDE), np.float32)
    records = []
    for piece in pieces(len(corpus), 0, 1, settings, random):
        began = time.perf_counter()
        draw = worker.draw(piece)
        drawn = time.perf_counter()
        worker.train(draw)
        trained = time.perf_counter()
        square @ square
        records.append((drawn - began, trained - drawn, time.perf_counter() - trained, operations(draw, settings)))
    drawing, training, multiplying, work = np.mean(records[1:], axis=0)  # the first may compile
    ours, best = work / (drawing + training) / 1e9, 2 * SIDE**3 / multiplying / 1e9
    return {
        "method": settings.method,
        "GFLOP/s": ours,
        "matrix product": best,
        "share, %": 100 * ours / best,
        "reading and sampling, % of the time": 100 * drawing / (drawing + training),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    with encode(parser.parse_args().corpus, Reading(), threads=1) as corpus, threadpool_limits(1):
        print_rows([measure(corpus, Settings(method=method, dim=300)) for method in ("skipgram", "cbow")])


if __name__ == "__main__":
    main()
