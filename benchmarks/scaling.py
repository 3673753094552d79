"""Train with a seed and on a local cluster, beside one plain process; or on a corpus repeated ten times.

python benchmarks/scaling.py DATA/wiki17m.txt DATA/tasks/analogy/en-google.txt DATA/tasks/similarity/en-*.txt

A cluster's run says what its merges cost on standard error.
"""

import argparse
import sys
import tempfile
from pathlib import Path

from measure import RUISUI, print_rows, run, scores

import ruisui

RUNS = {
    "plain": "",
    "seeded": "--seed 1",
    "2-workers": "--cluster local --workers 2",
    "8-workers": "--cluster local --workers 8",
    # The least count grows with the corpus, so that the vocabulary stays the same.
    "once": "--epochs 1 --no-refine --min-count 5",
    "ten-times": "--epochs 1 --no-refine --min-count 50",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("tests", type=Path, nargs="+")
    parser.add_argument("--runs", nargs="+", choices=RUNS, default=list(RUNS))
    options = parser.parse_args()

    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        model = Path(scratch, "model.ruisui")
        for name in options.runs:
            program = [part for part in RUISUI if part != "--quiet" or "--cluster" not in RUNS[name]]
            corpus = [options.corpus] * (10 if name == "ten-times" else 1)
            result = run([*program, "train", *corpus, "-o", model, *RUNS[name].split()])
            rows.append({"run": name, "seconds": result.seconds, "peak MB": round(result.peak_megabytes)})
            rows[-1] |= scores(ruisui.load(model), options.tests)
            print(rows[-1], file=sys.stderr)
    print_rows(rows)


if __name__ == "__main__":
    main()
