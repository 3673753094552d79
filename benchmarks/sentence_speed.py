"""Pairs compared a second, beside all-MiniLM-L6-v2; and search in a million sentences. Set OMP_NUM_THREADS=1.

    python benchmarks/sentence_speed.py pairs DATA MODEL [--peer PYTHON TOKENIZER.json MODEL.onnx]
    python benchmarks/sentence_speed.py search DATA COLLECTION

MODEL is one that sentences.py leaves, and COLLECTION the sentence/million.ruisui that commands.py does.
PYTHON has what minilm.py needs.
"""

import argparse
import json
import tempfile
import time
from pathlib import Path

import numpy as np
from measure import RUISUI, print_rows, run

from ruisui import sentences
from ruisui.sentences.examples import read_examples

QUERIES = 200


def pairs(arguments: argparse.Namespace) -> None:
    """Each model is loaded afresh, so that no word of the pairs has been seen."""
    rows = []
    for name in "msrp/msr_paraphrase_test.txt", "stsb/sts-test.csv":
        texts = read_examples(arguments.data / "tasks/pairs" / name, 2, False).texts
        matcher = sentences.load(arguments.model)
        matcher.similarity("to warm up", "warmings")
        start = time.perf_counter()
        matcher.compare(texts)
        ours = len(texts) / (time.perf_counter() - start)
        with tempfile.TemporaryDirectory() as folder:
            (file := Path(folder, "pairs.tsv")).write_text("".join(f"{a}\t{b}\n" for a, b in texts), "utf-8")
            command = run([*RUISUI, "sentence", "compare", arguments.model, file, "--json"])
            row = {"pairs": name, "tool": "ruisui", "a second": round(ours)}
            rows.append(row | {"whole command, s": command.seconds, "peak MB": command.peak_megabytes})
            if arguments.peer:
                python, *files = arguments.peer
                peer = run([python, Path(__file__).with_name("minilm.py"), *files, file])
                theirs = len(texts) / json.loads(peer.output)["seconds"]
                row = {"tool": Path(files[1]).name, "a second": round(theirs), "times slower": ours / theirs}
                rows.append(row | {"whole command, s": peer.seconds, "peak MB": peer.peak_megabytes})
    print_rows(rows)


def search(arguments: argparse.Namespace) -> None:
    """News sentences, which are not in the collection; and its own with every fourth word left out, to be found."""
    collection, random = sentences.load(arguments.collection), np.random.default_rng(0)
    news = [a for a, _ in read_examples(arguments.data / "tasks/pairs/msrp/msr_paraphrase_test.txt", 2, False).texts]
    own = [collection.texts[row] for row in random.choice(len(collection), QUERIES)]
    damaged = [" ".join(word for n, word in enumerate(text.split(), 1) if n % 4) for text in own]
    collection.search("to warm up")
    rows = []
    for name, queries in ("news", news[:QUERIES]), ("own, damaged", damaged):
        times, firsts = [], []
        for query in queries:
            start = time.perf_counter()
            hits = collection.search(query)
            times.append(1000 * (time.perf_counter() - start))
            firsts.append(hits[0].text if hits else "")
        row = {"queries": name, "median ms": np.median(times), "95th percentile": np.quantile(times, 0.95)}
        rows.append(row | ({"found first %": 100 * np.mean(np.equal(firsts, own))} if queries is damaged else {}))
    print_rows(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(required=True)
    for benchmark, names in (pairs, ["model"]), (search, ["collection"]):
        command = commands.add_parser(benchmark.__name__)
        command.set_defaults(benchmark=benchmark)
        for name in "data", *names:
            command.add_argument(name, type=Path)
        if benchmark is pairs:
            command.add_argument("--peer", nargs=3, metavar=("PYTHON", "TOKENIZER", "ONNX"))
    arguments = parser.parse_args()
    arguments.benchmark(arguments)


if __name__ == "__main__":
    main()
