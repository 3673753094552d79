"""N-gram language models: perplexity on WikiText-2, and how closely it follows that of KenLM's `lmplz`.

Usage: python benchmarks/language_models.py DATA_FOLDER

`lmplz` must be on the path.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
from measure import print_rows, run

from ruisui import lm


def word_scores(model, text):
    return [word for line in model.score_lines_by_word(text) for word in line]


def main(data, folder):
    train, valid, test = (data / f"tasks/lm/wikitext-2/wiki.{split}.tokens" for split in ("train", "valid", "test"))
    models, rows = {}, []

    def add(name, make, *arguments, **options):
        models[name] = model = make(*arguments, **options)
        result = model.evaluate(test)
        rows.append({"WikiText-2": name, "perplexity": f"{result.perplexity:.2f}", "tokens": result.tokens})
        rows[-1]["n-grams"] = sum(model.info().get("ngrams", ())) or ""

    add("Kneser-Ney 5", lm.train, train)
    add("Kneser-Ney 5, --prune 0,0,1", lm.train, train, prune=[0, 0, 1])
    add("Kneser-Ney 3", lm.train, train, order=3)
    add("Katz 5", lm.train, train, method="katz", order=5)
    add("Katz 3", lm.train, train, method="katz")
    add("Kneser-Ney 5 + Katz 3", lm.mix, [models["Kneser-Ney 5"], models["Katz 3"]], valid)
    print_rows(rows)

    # lmplz refuses a literal <unk>, so both sides get it under another name.
    renamed = [folder / "train.txt", folder / "test.txt"]
    for source, target in zip((train, test), renamed, strict=True):
        lines = source.read_text("utf-8").replace("<unk>", "UNK").splitlines(keepends=True)
        target.write_text("".join(filter(str.strip, lines)), "utf-8")
    rows = []
    for prune in [0], [0, 0, 1]:
        run(["lmplz", "-o", 5, "-S", "2G", "--text", renamed[0], "--arpa", folder / "k.arpa", "--prune", *prune])
        pair = lm.load(folder / "k.arpa"), lm.train(renamed[0], prune=prune)
        theirs, ours = (np.array([word.log10 for word in word_scores(model, renamed[1])]) for model in pair)
        rows.append({"--prune": prune, "lmplz": f"{10 ** -theirs.mean():.2f}", "ruisui": f"{10 ** -ours.mean():.2f}"})
        rows[-1]["largest difference in a word's log10"] = f"{abs(theirs - ours).max():.0e}"
    print_rows(rows)

    # Two domains, with different vocabularies. Each part is scored over the words of both, so that all compare.
    train, valid, test = (next(data.glob(f"tasks/tagging/ud-en-ewt/*{split}*")) for split in ("train", "dev", "test"))
    mixture = lm.mix([lm.train(train), models["Kneser-Ney 5"]], valid)
    rows = []
    for name, weights in ("its own training text", [1, 0]), ("WikiText-2", [0, 1]), ("both", mixture.weights):
        words = word_scores(lm.Mixture(mixture.parts, weights, mixture.unknown_shares, {}), test)
        logs = np.array([word.log10 for word in words])
        is_shared = [all(word.word in part.vocabulary.index for part in mixture.parts) for word in words]
        rows.append({"UD English EWT, by": name, "perplexity": 10 ** -logs.mean()})
        rows[-1]["on words that both know"] = 10 ** -logs[is_shared].mean()
    print_rows(rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), Path(scratch))
