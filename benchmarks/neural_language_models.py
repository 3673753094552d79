"""Neural language models on WikiText-2: the defaults, their mixtures, and short runs of the variants.

Usage: python benchmarks/neural_language_models.py DATA_FOLDER WORK_FOLDER [defaults] [variants]

Each model is trained by the command, on one thread. It is kept in WORK_FOLDER, and a later run takes it from there.
"""

import resource
import sys
import time
from dataclasses import replace
from pathlib import Path

from measure import RUISUI, print_rows, run
from threadpoolctl import threadpool_limits

from ruisui import lm

SHORT = ("--epochs", 1, "--dim", 64, "--hidden", 128)
VARIANTS = {
    "nnlm": ("--method", "nnlm"),
    "nnlm-3-layers": ("--method", "nnlm", "--layers", 3),
    "nnlm-shortlist": ("--method", "nnlm", "--shortlist", 2048),
    "rnn": ("--method", "rnn"),
    "rnn-no-cache": ("--method", "rnn", "--cache", 0),
    "rnn-elman-no-cache": ("--method", "rnn", "--cache", 0, "--cell", "elman"),
}


class Bench:
    def __init__(self, data, folder):
        self.folder = folder
        splits = ("train", "valid", "test")
        self.train, self.valid, self.test = (data / f"tasks/lm/wikitext-2/wiki.{split}.tokens" for split in splits)

    def make(self, name, *command):
        """The model's path, and the CPU seconds that the whole command took."""
        path, record = self.folder / f"{name}.ruisui", self.folder / f"{name}.seconds"
        if not record.exists():
            before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
            run([*RUISUI, *command, self.train, "-o", path, "--threads", 1, "--seed", 0])
            record.write_text(str(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before))
        return path, float(record.read_text())

    def trained(self, name, *options):
        path, seconds = self.make(name, "lm", "train", "--valid", self.valid, *options)
        model = lm.load(path)
        return model, self.row(name, model) | {"CPU minutes": seconds / 60}

    def neural(self, name, *options):
        return self.trained(name, "--vectors", self.make("vectors", "train")[0], *options)

    def row(self, name, model):
        began = time.process_time()
        result = model.evaluate(self.test, threads=1)
        rate = round(result.tokens / (time.process_time() - began), -2)
        valid = model.history.get("valid_perplexity", "")
        return {"model": name, "valid": valid, "test": result.perplexity, "tokens/s": f"{rate:,.0f}"}

    def defaults(self):
        ngrams, first = self.trained("kneser-ney")
        (nnlm, second), (rnn, third) = (self.neural(method, "--method", method) for method in ("nnlm", "rnn"))
        without_cache = rnn.learned._replace(network=replace(rnn.learned.network, cache=0))
        rows = [first, second, third, self.row("rnn, cache cut off", lm.NeuralModel(rnn.vocabulary, without_cache, {}))]
        for name, parts in ("kneser-ney + nnlm", [ngrams, nnlm]), ("all three", [ngrams, nnlm, rnn]):
            mixture = lm.mix(parts, self.valid, threads=1)
            rows.append(self.row(name, mixture) | {"weights": " ".join(f"{each:.2f}" for each in mixture.weights)})
        print_rows(rows)

    def variants(self):
        print_rows([self.neural(f"short-{name}", *options, *SHORT)[1] for name, options in VARIANTS.items()])


if __name__ == "__main__":
    bench = Bench(Path(sys.argv[1]), Path(sys.argv[2]))
    bench.folder.mkdir(exist_ok=True)
    with threadpool_limits(1):
        for part in sys.argv[3:] or ("defaults", "variants"):
            getattr(bench, part)()
