"""Sentence models trained at their defaults through the command line, and scored on the test sets.

    python benchmarks/sentences.py DATA ENGLISH JAPANESE FOLDER [--only msrp,stsb,jsts,sst,sst-mv,ewt] [--dev]

ENGLISH and JAPANESE are word vectors. The models are left in FOLDER, for the other sentence benchmarks.
"""

import argparse
import json
import os
from pathlib import Path

import numpy as np
from measure import RUISUI, print_rows, run
from scipy.stats import spearmanr

import ruisui
from ruisui.sentences.examples import read_examples
from ruisui.vectors.units import normalise

SST = "sentiment/sst/train.txt", "sentiment/sst/dev.txt", "sentiment/sst/test.txt"
TASKS = {
    "msrp": ("pairs/msrp/msr_paraphrase_train.txt", None, "pairs/msrp/msr_paraphrase_test.txt"),
    "stsb": ("pairs/stsb/sts-train.csv", "pairs/stsb/sts-dev.csv", "pairs/stsb/sts-test.csv"),
    "jsts": ("pairs/jsts/train-v1.3.json", "pairs/jsts/valid-v1.3.json", "pairs/jsts/test-v1.3.json"),
    "sst": SST,
    "sst-mv": (*SST, "--network", "matrix-vector"),
    "ewt": ("trees/ewt-train.trees", "trees/ewt-dev.trees", "trees/ewt-test.trees"),
}


def evaluate(model: Path, test: Path) -> dict[str, float]:
    result = json.loads(run([*RUISUI, "sentence", "evaluate", model, test, "--json"]).output)
    return {name: 100 * value for name, value in result.items() if isinstance(value, float)}


def mean_of_words(vectors: ruisui.Vectors, test: Path) -> dict[str, float]:
    _, pairs, labels = read_examples(test, 2, True)
    rows = (
        [vectors.index[word] for word in vectors.tokenizer(text) if word in vectors.index]
        for pair in pairs
        for text in pair
    )
    means = normalise(np.array([vectors.matrix[each].sum(axis=0) for each in rows]))
    return {"spearman": 100 * spearmanr(np.vecdot(means[::2], means[1::2]), list(map(float, labels)))[0]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in "data", "english", "japanese", "folder":
        parser.add_argument(name, type=Path)
    parser.add_argument("--only", default=",".join(TASKS))
    parser.add_argument("--dev", action="store_true", help="score on the development sets")
    arguments = parser.parse_args()
    tasks = arguments.data / "tasks"

    for name in arguments.only.split(","):
        train, dev, test, *options = TASKS[name]
        vectors, model = (
            arguments.japanese if name == "jsts" else arguments.english,
            arguments.folder / f"{name}.ruisui",
        )
        before = sum(os.times()[2:4])
        measured = run([*RUISUI, "sentence", "train", tasks / train, "-o", model, "--vectors", vectors, *options])
        rows = [{name: "trained", "CPU seconds": sum(os.times()[2:4]) - before, "peak MB": measured.peak_megabytes}]
        if scored := dev if arguments.dev else test:
            rows[0] |= evaluate(model, tasks / scored)
            if name in ("msrp", "stsb", "jsts"):
                rows.append({name: "no labels", **evaluate(vectors, tasks / scored)})
            if name in ("stsb", "jsts"):
                rows.append({name: "mean of word vectors", **mean_of_words(ruisui.load(vectors), tasks / scored)})
        print_rows(rows)


if __name__ == "__main__":
    main()
