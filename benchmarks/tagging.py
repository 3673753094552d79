"""Train taggers beside CRFsuite, time them, and weigh each part over three seeds.

python benchmarks/tagging.py scores DATA MODELS --english VECTORS --japanese VECTORS [--tasks NAME...]
python benchmarks/tagging.py speed DATA MODELS
python benchmarks/tagging.py parts DATA --english VECTORS --ranking VECTORS --wordnet FOLDER

`scores` leaves its models in the folder MODELS, where `speed` finds them. Times of training are CPU seconds.
"""

import argparse
import tempfile
import time
from collections.abc import Callable, Sequence
from itertools import islice, product
from pathlib import Path
from statistics import mean, stdev

import pycrfsuite
from measure import RUISUI, print_rows, run

import ruisui
from ruisui import tagging
from ruisui.files import read_lines
from ruisui.refinement.relations import read_pairs
from ruisui.tagging import datasets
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


def crf_features(words: Sequence[str]) -> list[list[str]]:
    """The usual ones: the word, its affixes and case, its neighbours with their endings and case, and word pairs."""
    lowered = ["<s>", "<s>", *(word.lower() for word in words), "</s>", "</s>"]
    cases = ["", *(f"{word.istitle():d}{word.isupper():d}{word.isdigit():d}{'-' in word:d}" for word in words), ""]
    return [
        [
            *(f"w{offset}={lowered[place + offset]}" for offset in range(5)),
            *(f"c{offset}={cases[place + offset]}" for offset in range(3)),
            f"before={lowered[place + 1]} {word}",
            f"after={word} {lowered[place + 3]}",
            *(f"e{offset}={lowered[place + offset][-3:]}" for offset in (1, 3)),
            *(f"p{length}={word[:length]}" for length in (1, 2, 3)),
            *(f"s{length}={word[-length:]}" for length in (1, 2, 3, 4)),
        ]
        for place, word in enumerate(lowered[2:-2])
    ]


def train_crf(train: Dataset, path: Path) -> None:
    trainer = pycrfsuite.Trainer(verbose=False, params={"c1": 0.1, "c2": 0.1, "max_iterations": 100})
    for words, tags, _ in train.examples:
        trainer.append(crf_features(words), tags)
    trainer.train(str(path))


def open_crf(path: Path) -> Callable[[Sequence[Sequence[str]]], list[list[str]]]:
    crf = pycrfsuite.Tagger()
    crf.open(str(path))
    return lambda sentences: [crf.tag(crf_features(words)) for words in sentences]


def crf_score(path: Path, test: Dataset) -> float:
    found = open_crf(path)([example.words for example in test.examples])
    return 100 * tagging.Scores.of(test.kind, zip((each.tags for each in test.examples), found, strict=True)).f1


def read(path: Path | str) -> Dataset:
    return list(datasets.read(path))[-1]


def scores(folder: Path, models: Path, names: list[str], systems: list[str], vectors: dict[str, Path]) -> None:
    for name in names:
        train, test = (folder / file for file in TASKS[name])
        for system in [each for each in systems if (name, each) != ("roles", "crfsuite")]:
            path, began = models / f"{name}.{system}", time.process_time()
            if system == "crfsuite":
                train_crf(read(train), path)
                seconds, results = time.process_time() - began, {"score": crf_score(path, read(test))}
            else:
                start = ruisui.load(vectors.get(name, vectors["english"])) if system == "vectors" else None
                tagging.train(train, vectors=start, seed=0, threads=1).save(path)
                seconds, by_task = time.process_time() - began, tagging.load(path, threads=1).evaluate(test)
                results = {"predicates" if task == "predicates" else "score": 100 * s.f1 for task, s in by_task.items()}
            shown = {column: f"{score:.2f}" for column, score in results.items()}
            print_rows([{"task": name, "system": system, **shown, "seconds": seconds, "MB": path.stat().st_size / 1e6}])


def speed(folder: Path, models: Path) -> None:
    rows = []
    for name in TASKS:
        test = next(datasets.read(folder / TASKS[name][1]))
        sentences = [example.words for example in test.examples]
        row: dict[str, object] = {"words a second": name}
        if name != "roles":
            row["CRFsuite"] = rate(open_crf(models / f"{name}.crfsuite"), sentences)
        for column, threads in ("one thread", 1), ("all threads", 0):
            tagger = tagging.load(models / f"{name}.vectors", threads=threads)
            tag = tagger.roles if name == "roles" else tagger.tag
            row[column] = rate(tag, sentences)
        row["a sentence a call"] = rate(lambda many, tag=tag: [tag([words]) for words in many], sentences[:500])
        rows.append(row)
    print_rows(rows)
    with tempfile.NamedTemporaryFile("w") as line:
        print("The first sentence is often the only one.", file=line, flush=True)
        inputs = {"one sentence": line.name, "UD EWT train": folder / TASKS["upos"][0]}
        runs = {
            name: min(run([*RUISUI, "tag", "run", models / "upos.vectors", path]) for _ in range(2))
            for name, path in inputs.items()
        }
    print_rows([{"tag run": name, "seconds": f"{r.seconds:.2f}", "MB": r.peak_megabytes} for name, r in runs.items()])


def rate(tag: Callable[[list[list[str]]], object], sentences: list[list[str]]) -> str:
    seconds = []
    for _ in range(3):
        began = time.perf_counter()
        tag(sentences)
        seconds.append(time.perf_counter() - began)
    return f"{round(sum(map(len, sentences)) / min(seconds), -3):,.0f}"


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
    parser.add_argument("job", choices=["scores", "speed", "parts"])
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
        scores(tagged, given.models, given.tasks, given.systems, {"english": given.english, "japanese": given.japanese})
    elif given.job == "speed":
        speed(tagged, given.models)
    else:
        parts(tagged, given.english, given.ranking, given.data / "wiki-en.txt", given.wordnet)
