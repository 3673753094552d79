"""Train with gensim, fastText and ruisui in turn, as whole processes, and print time, peak memory and scores.

python benchmarks/training.py DATA/wiki17m.txt DATA/tasks/analogy/en-google.txt DATA/tasks/similarity/en-*.txt
"""

import argparse
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path

from measure import RUISUI, Measurement, print_rows, run, scores

import ruisui
from ruisui.text.encoding import BREAK, encode
from ruisui.text.reading import Reading

GENSIM = """
import sys
from gensim.models import Word2Vec
corpus, output, dim, threads, skipgram = sys.argv[1:3] + list(map(int, sys.argv[3:]))
model = Word2Vec(corpus_file=corpus, vector_size=dim, workers=threads, sg=skipgram)
model.wv.save_word2vec_format(output, binary=True)
"""
GENSIMS_SETTINGS = {"window": 5, "negative": 5, "epochs": 5, "sample": 1e-3, "lr": 0.025, "min_count": 5}
FASTTEXTS_SETTINGS = GENSIMS_SETTINGS | {"sample": 1e-4, "lr": 0.05}


def as_options(settings: Mapping[str, object]) -> str:
    return " ".join(f"--{name.replace('_', '-')} {value}" for name, value in settings.items())


OURS = {
    "skipgram": f"--method skipgram --no-refine {as_options(GENSIMS_SETTINGS)}",
    "cbow": f"--method cbow --no-refine {as_options(GENSIMS_SETTINGS)}",
    "skipgram-subwords": f"--method skipgram --subwords --no-refine {as_options(FASTTEXTS_SETTINGS)}",
    "skipgram-subwords-refined": f"--method skipgram --subwords {as_options(FASTTEXTS_SETTINGS)}",
    "default": "",
    "quick": "--dim 100 --epochs 2 --negative 5 --lr 0.1",
    "subwords": "--subwords",
}
PEERS = ("gensim-skipgram", "gensim-cbow", "fasttext")
USUAL_RUNS = ("gensim-skipgram", "skipgram", "quick", "default", "gensim-cbow", "cbow")


def write_tokens(corpus: Path, target: Path, limit: int | None = None) -> None:
    """The peers need their text split already, so give them our tokens. This is not counted in their time."""
    with encode(corpus, Reading(min_count=1), threads=2) as encoded, target.open("w", encoding="utf-8") as file:
        spelled = dict(enumerate(f"{word} " for word in encoded.words)) | {BREAK: "\n"}
        end = min(limit or len(encoded), len(encoded))
        for start in range(0, end, 1 << 20):
            file.write("".join(map(spelled.__getitem__, encoded.read(start, min(start + (1 << 20), end)).tolist())))


def train(name: str, options: argparse.Namespace, tokens: Path, model: Path) -> Measurement:
    dim, threads = options.dim, options.threads
    if name == "fasttext":
        files = ["-input", tokens, "-output", model]
        result = run([options.fasttext, "skipgram", *files, "-dim", dim, "-thread", threads, "-verbose", 0])
        Path(f"{model}.bin").replace(model)
        return result
    if name in PEERS:
        return run([sys.executable, "-c", GENSIM, tokens, model, dim, threads, int(name == "gensim-skipgram")])
    command = [*RUISUI, "train", "-o", model, "--dim", dim, "--threads", threads, *OURS[name].split()]
    run([*command, __file__, "--min-count", 1, "--epochs", 100])  # so that compiling is not timed
    return run([*command, options.corpus])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("tests", type=Path, nargs="+")
    parser.add_argument("--runs", nargs="+", choices=[*OURS, *PEERS], default=USUAL_RUNS)
    parser.add_argument("--dim", type=int, default=300)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--fasttext", default="fasttext", help="fastText's program, built for this processor")
    parser.add_argument("--keep", type=Path, help="a folder to leave the models in")
    options = parser.parse_args()

    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        tokens = Path(scratch, "tokens.txt")
        if set(PEERS) & set(options.runs):
            write_tokens(options.corpus, tokens)
        for name in options.runs:
            model = (options.keep or Path(scratch)) / f"{options.corpus.stem}-{name}"
            result = train(name, options, tokens, model)
            rows.append({"run": name, "seconds": result.seconds, "peak MB": round(result.peak_megabytes)})
            rows[-1] |= scores(ruisui.load(model), options.tests)
            print(rows[-1], file=sys.stderr)
    print_rows(rows)


if __name__ == "__main__":
    main()
