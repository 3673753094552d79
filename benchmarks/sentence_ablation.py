"""What each part of the matcher is worth on MSRP: on the test set, and by cross-validation on the training set.

    python benchmarks/sentence_ablation.py DATA VECTORS [--parser MODEL] [--others VECTORS...] [--only test|folds]

`--parser` is the one that sentences.py leaves. `--others` are vectors to compare, each also as it was before refining.
"""

import argparse
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from measure import print_rows
from sklearn.metrics import f1_score

import ruisui
from ruisui.sentences import Matcher, train
from ruisui.sentences.analysis import Features, KnownTrees, numbered
from ruisui.sentences.examples import read_examples
from ruisui.sentences.lexicon import Lexicon
from ruisui.sentences.matching import cross_fitted
from ruisui.sentences.scorer import Scorer

FOLDS = 10
POOLED = ("cells", "minima")
PARTS = {
    "overlap and numbers": ("overlap",),
    "  with the pooled matrix": ("overlap", "nodes", *POOLED),
    "those and retrained words": ("overlap", "words"),
    "  with the pooled matrix too": ("overlap", "words", "nodes", *POOLED),
}


def read(path: Path) -> tuple[list[tuple[str, ...]], np.ndarray]:
    _, pairs, labels = read_examples(path, 2, True)
    return pairs, np.array(labels, np.float32)


def features_of(matcher: Matcher, pairs: list, retraining=None, known: KnownTrees | None = None) -> Features:
    texts, rows = numbered(pairs)
    analysis = matcher.analyse(texts, known)
    nodes = analysis.nodes(np.arange(len(texts)))
    a, b = nodes.vectors[nodes.starts[1:] - 1][rows.T]
    features = analysis.features(rows, (retraining or matcher.retraining).meanings(analysis.words))
    return features | {"roots": np.column_stack([np.abs(a - b), a * b, np.vecdot(a, b)])}


def predict(names: tuple[str, ...], seen: Features, targets: np.ndarray, unseen: Features) -> np.ndarray:
    scorer = Scorer.fit({name: seen[name] for name in names}, targets, np.random.default_rng(0))
    return scorer({name: unseen[name] for name in names})


def by_part(matcher: Matcher, pairs: list, labels: np.ndarray, unseen: list) -> dict[str, np.ndarray]:
    retraining, seen, targets = cross_fitted(matcher, pairs, labels, {}, np.random.default_rng(0))
    tested = features_of(matcher, unseen, retraining)
    return {part: predict(names, seen, targets, tested) for part, names in PARTS.items()}


def by_trees(seen: Features, labels: np.ndarray, unseen: Features) -> dict[str, np.ndarray]:
    parts = {"root vectors only": ("roots",), "pooled cells only": ("cells",), "pooled matrix only": POOLED}
    return {part: predict(names, seen, labels, unseen) for part, names in parts.items()}


def figures(scores: np.ndarray, labels: np.ndarray) -> dict[str, float]:
    return {"accuracy": 100 * np.mean((scores >= 0.5) == labels), "F1": 100 * f1_score(labels, scores >= 0.5)}


def write_parses(folder: Path, path: Path) -> Path:
    """Lan and Xu's automatic dependency parses, as CoNLL-U."""
    with path.open("w", encoding="utf-8") as file:
        for tokens in sorted(folder.glob("*/?.toks")):
            heads = tokens.with_suffix(".parents").read_text().splitlines()
            for line, parents in zip(tokens.read_text("utf-8").splitlines(), heads, strict=True):
                for n, (word, head) in enumerate(zip(line.split(" "), parents.split(), strict=True), 1):
                    file.write(f"{n}\t{word}\t_\t_\t_\t_\t{max(int(head), 0)}\t_\t_\t_\n")
                file.write("\n")
    return path


def variants(arguments: argparse.Namespace, parses: Path) -> Iterator[tuple[str, ruisui.Vectors, dict]]:
    vectors = ruisui.load(arguments.vectors)
    yield "default: unfolding, greedy trees", vectors, {}
    yield "plain autoencoder", vectors, {"autoencoder": "plain"}
    if arguments.parser:
        yield "our parser's trees", vectors, {"parser": arguments.parser}
    yield "given dependency trees", vectors, {"trees": parses}
    for path in arguments.others:
        other = ruisui.load(path)
        yield path.name, other, {}
        if "refinement" in other.history:
            yield f"{path.name}, unrefined", other.unrefined(), {}


def on_test(arguments: argparse.Namespace, msrp: Path) -> None:
    training = msrp / "msr_paraphrase_train.txt"
    (pairs, labels), (test, truth), rows, parts = read(training), read(msrp / "msr_paraphrase_test.txt"), [], {}
    with tempfile.TemporaryDirectory() as folder:
        for name, vectors, options in variants(arguments, write_parses(msrp / "dependency-parses", Path(folder, "p"))):
            matcher = train(training, vectors, **options)
            known = matcher.known_trees(options.get("trees"), pairs + test, None)
            seen, unseen = (features_of(matcher, each, known=known) for each in (pairs, test))
            alone = by_trees(seen, labels, unseen)
            parts = parts or {"always yes": truth * 0 + 1} | alone | by_part(matcher, pairs, labels, test)
            accuracies = {part: figures(scores, truth)["accuracy"] for part, scores in alone.items()}
            rows.append({"variant": name, **accuracies, **figures(matcher.scores(test, known), truth)})
    untrained = Matcher.untrained(Lexicon(ruisui.load(arguments.vectors)))
    alone = by_trees(features_of(untrained, pairs), labels, features_of(untrained, test))
    rows.append(
        {"variant": "untrained autoencoder", **{part: figures(alone[part], truth)["accuracy"] for part in alone}}
    )
    print_rows([{"scored from": part, **figures(scores, truth)} for part, scores in parts.items()])
    print_rows(rows)


def by_folds(arguments: argparse.Namespace, msrp: Path) -> None:
    """Everything that sees a label is trained anew for each fold. A gain is paired, with its standard error."""
    pairs, labels = read(msrp / "msr_paraphrase_train.txt")
    matcher, scores = train(pairs, ruisui.load(arguments.vectors)), {part: np.zeros(len(pairs)) for part in PARTS}
    for fold in np.array_split(np.random.default_rng(0).permutation(len(pairs)), FOLDS):
        rest = np.setdiff1d(np.arange(len(pairs)), fold)
        for part, found in by_part(matcher, [pairs[n] for n in rest], labels[rest], [pairs[n] for n in fold]).items():
            scores[part][fold] = found

    def gain(values: np.ndarray, digits: int) -> str:
        return f"{values.mean():+.{digits}f} ± {values.std() / len(values) ** 0.5:.{digits}f}"

    rows, before = [], None
    for part, found in scores.items():
        right, loss = 100.0 * ((found >= 0.5) == labels), -np.log(np.where(labels, found, 1 - found))
        miscalibration = np.abs(np.bincount((10 * found).astype(int), found - labels)).sum() / len(labels)
        row = {"scored from": part, **figures(found, labels), "log loss": f"{loss.mean():.4f}"}
        gains = (
            {"gain in accuracy": gain(right - before[0], 2), "in log loss": gain(loss - before[1], 4)} if before else {}
        )
        rows.append(row | {"calibration error %": float(100 * miscalibration)} | gains)
        before = None if before else (right, loss)
    print_rows(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("vectors", type=Path)
    parser.add_argument("--parser", type=Path)
    parser.add_argument("--others", type=Path, nargs="*", default=[])
    parser.add_argument("--only", choices=("test", "folds"))
    arguments = parser.parse_args()
    for name, table in ("test", on_test), ("folds", by_folds):
        if arguments.only in (None, name):
            table(arguments, arguments.data / "tasks/pairs/msrp")


if __name__ == "__main__":
    main()
