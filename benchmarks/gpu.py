"""Train on the GPU and on the same machine's CPU, as whole processes, and print times and scores.

python benchmarks/gpu.py word2vec DATA [--threads N...] [--runs NAME...]
python benchmarks/gpu.py neural DATA [--runs NAME...]

`neural` needs JAX with CUDA. With JAX_PLATFORMS=cpu it times the CPU instead.
"""

import argparse
import sys
import tempfile
from pathlib import Path

from measure import RUISUI, print_rows, run, scores
from training import RUNS

import ruisui

WORD2VEC = {"default": "", "default-skipgram": "--method skipgram", "cbow": RUNS["cbow"], "skipgram": RUNS["skipgram"]}
TEXT, TAGS = "tasks/lm/wikitext-2/wiki.{}.tokens", "tasks/tagging/ud-en-ewt/en_ewt-ud-{}.conllu"
NEURAL = ["ranking", "nnlm", "rnn", "tag"]

# The command, which also prints how long its epochs took.
TIMED = """
import time, ruisui.cli
from ruisui.training.trainer import Trainer

def timed(*arguments, run=Trainer.run):
    began = time.perf_counter()
    losses = run(*arguments)
    print(time.perf_counter() - began)
    return losses

Trainer.run = timed
ruisui.cli.main()
"""


def tests_in(data):
    return [data / "tasks/analogy/en-google.txt", *sorted(data.glob("tasks/similarity/en-*.txt"), reverse=True)]


def word2vec(data, model, names, threads):
    places = ["--device cuda", *(f"--threads {count}" for count in threads)]
    for name in names or WORD2VEC:
        for place in places:
            options = f"--dim 300 {WORD2VEC[name]} {place}".split()
            command = [sys.executable, "-c", TIMED, "--quiet", "train", "-o", model, *options]
            run([*command, __file__, "--min-count", 1, "--epochs", 100])  # so that compiling is not timed
            result = run([*command, data / "wiki17m.txt"])
            times = {"seconds": result.seconds, "training": f"{float(result.output):.2f}"}
            row = {"run": name, "on": place, **times, "peak MB": round(result.peak_megabytes)}
            yield row | scores(ruisui.load(model), tests_in(data))


def neural(data, model, names):
    for name in names or NEURAL:
        if name == "ranking":
            result = run([*RUISUI, "train", data / "wiki17m.txt", "-o", model, "--method", name])
            found = scores(ruisui.load(model), tests_in(data))
        elif name == "tag":
            result = run([*RUISUI, "tag", "train", data / TAGS.format("train"), "-o", model])
            found = {"UPOS": 100 * ruisui.tagging.load(model).evaluate(data / TAGS.format("test"))["upos"].f1}
        else:
            train, valid, test = (data / TEXT.format(split) for split in ("train", "valid", "test"))
            result = run([*RUISUI, "lm", "train", train, "-o", model, "--method", name, "--valid", valid])
            found = {"perplexity": ruisui.lm.load(model).evaluate(test).perplexity}
        yield {"run": name, "seconds": result.seconds, "peak MB": round(result.peak_megabytes), **found}
        model.unlink()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("job", choices=["word2vec", "neural"])
    parser.add_argument("data", type=Path)
    parser.add_argument("--runs", nargs="+", choices=[*WORD2VEC, *NEURAL])
    parser.add_argument("--threads", type=int, nargs="*", default=[0, 2], help="for each run on the CPU; 0 is all")
    given = parser.parse_args()

    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        arguments = given.data, Path(scratch, "model.ruisui"), given.runs
        for row in word2vec(*arguments, given.threads) if given.job == "word2vec" else neural(*arguments):
            print(row, file=sys.stderr)
            rows.append(row)
    print_rows(rows)


if __name__ == "__main__":
    main()
