"""Train taggers beside CRFsuite, and weigh each part over three seeds.

python benchmarks/tagging.py scores DATA MODELS --english VECTORS --japanese VECTORS [--tasks NAME...]
python benchmarks/tagging.py parts DATA --english VECTORS --ranking VECTORS --wordnet FOLDER

`scores` leaves its models in the folder MODELS. Times of training are CPU seconds.
"""

import argparse
import time
from itertools import islice, product
from pathlib import Path
from statistics import mean, stdev

import crf
from measure import print_rows

import ruisui
from ruisui import tagging
from ruisui.files import read_lines
from ruisui.refinement.relations import read_pairs
from ruisui.tagging import reading
from ruisui.tagging.datasets import Dataset

TASKS = {
    "upos": ("ud-en-ewt/en_ewt-ud-train.conllu", "ud-en-ewt/en_ewt-ud-test.conllu"),
    "chunks": ("conll2000/train.txt", "conll2000/test.txt"),
    "wnut": ("wnut17/wnut17train.conll", "wnut17/emerging.test.annotated"),
    "japanese": ("ja-gsd-ner/train.bio", "ja-gsd-ner/test.bio"),
    "roles": ("propbank-ewt/train.conll", "propbank-ewt/test.conll"),
}
SYSTEMS = ["crfsuite", "no-vectors", "vectors"]
SEEDS = range(3)


def crf_score(path: Path, test: Dataset) -> float:
    found = map(crf.load(path), (example.words for example in test.examples))
    return 100 * tagging.Scores.of(test.kind, zip((each.tags for each in test.examples), found, strict=True)).f1


def read(path: Path | str) -> Dataset:
    return list(reading.read(path))[-1]


def scores(folder: Path, models: Path, names: list[str], systems: list[str], vectors: dict[str, Path]) -> None:
    for name in names:
        train, test = (folder / file for file in TASKS[name])
        for system in [each for each in systems if (name, each) != ("roles", "crfsuite")]:
            path, began = models / f"{name}.{system}", time.process_time()
            if system == "crfsuite":
                crf.train((example[:2] for example in read(train).examples), path)
                seconds, results = time.process_time() - began, {"score": crf_score(path, read(test))}
            else:
                start = ruisui.load(vectors.get(name, vectors["english"])) if system == "vectors" else None
                tagging.train(train, vectors=start, seed=0, threads=1).save(path)
                seconds, by_task = time.process_time() - began, tagging.load(path, threads=1).evaluate(test)
                results = {"predicates" if task == "predicates" else "score": 100 * s.f1 for task, s in by_task.items()}
            shown = {column: f"{score:.2f}" for column, score in results.items()}
            print_rows([{"task": name, "system": system, **shown, "seconds": seconds, "MB": path.stat().st_size / 1e6}])


def parts(folder: Path, english: Path, ranking: Path, corpus: Path, wordnet: Path) -> None:
    """Each row changes one thing from `refined`. The runs are short, so that three seeds are affordable."""
    refined, ranked = ruisui.load(english), ruisui.load(ranking).unrefined()
    text, pairs = list(islice(read_lines(corpus), 20_000)), list(read_pairs(wordnet))
    every = {name: sentences_of(folder / TASKS[name][0]) for name in ("upos", "chunks")}
    few = {name: sentences[:: len(sentences) // 500][:500] for name, sentences in every.items()}
    tests = {name: sentences_of(folder / TASKS[name][1]) for name in every}
    variants = {
        "random": {"vectors": None},
        "ranking": {"vectors": ranked},
        "unrefined": {"vectors": refined.unrefined()},
        "refined": {},
        "linear": {"network": "linear"},
        "joint": {},
        "joint, with raw text and WordNet": {"text": text, "pairs": pairs},
        "all sentences, 4 passes": {"epochs": 4},
    }
    for variant, changes in variants.items():
        data = every if variant.startswith("all") else few
        options = {"vectors": refined, "epochs": 20, "threads": 1} | changes
        results: dict[str, list[float]] = {name: [] for name in data}
        for seed, names in product(SEEDS, [list(data)] if variant.startswith("joint") else [[name] for name in data]):
            tagger = tagging.train({name: data[name] for name in names}, seed=seed, **options)
            for name, result in tagger.evaluate({name: tests[name] for name in names}).items():
                results[name].append(100 * result.f1)
        print_rows([{"variant": variant} | {name: f"{mean(f1):.2f} ± {stdev(f1):.2f}" for name, f1 in results.items()}])


def sentences_of(path: Path) -> list[list[tuple[str, str]]]:
    return [list(zip(words, tags, strict=True)) for words, tags, _ in read(path).examples]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("job", choices=["scores", "parts"])
    parser.add_argument("data", type=Path)
    parser.add_argument("models", type=Path, nargs="?")
    for option in "--english", "--japanese", "--ranking":
        parser.add_argument(option, type=Path, metavar="VECTORS")
    parser.add_argument("--wordnet", type=Path, metavar="FOLDER")
    parser.add_argument("--tasks", nargs="+", choices=TASKS, default=list(TASKS))
    parser.add_argument("--systems", nargs="+", choices=SYSTEMS, default=SYSTEMS)
    given = parser.parse_args()
    tagged = given.data / "tasks/tagging"
    if given.job == "scores":
        given.models.mkdir(exist_ok=True)
        scores(tagged, given.models, given.tasks, given.systems, {"english": given.english, "japanese": given.japanese})
    else:
        parts(tagged, given.english, given.ranking, given.data / "wiki-en.txt", given.wordnet)
