"""`train`: from what the user has to the model that it calls for."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, TypeAlias, get_args

import numpy as np

from ruisui import store
from ruisui.errors import InputError, whole_number
from ruisui.files import PathLike
from ruisui.limits import MAX_EPOCHS
from ruisui.progress import log
from ruisui.sentences import saving
from ruisui.sentences.autoencoder import Autoencoder, Objective
from ruisui.sentences.classifier import Classifier
from ruisui.sentences.classifying import fit_classifier, labels_of
from ruisui.sentences.examples import Examples, read_examples
from ruisui.sentences.labeller import Kind
from ruisui.sentences.labels import number_of
from ruisui.sentences.lexicon import Lexicon
from ruisui.sentences.matcher import Matcher
from ruisui.sentences.matching import fit_matcher
from ruisui.sentences.model import Model
from ruisui.sentences.optimisers import Schedule
from ruisui.sentences.parser import Parser
from ruisui.sentences.records import Lines, Source, opened
from ruisui.sentences.treebank import holds_trees, read_trees
from ruisui.sentences.trees import Tree, flatten
from ruisui.vectors import Vectors, check_vectors

Task: TypeAlias = Literal["compare", "classify", "parse"]

_KINDS = {"compare": Matcher.KIND, "classify": Classifier.KIND, "parse": Model.KIND}
_PARSER = Schedule(10, 400)
_CLASSIFIERS_PARSER = Schedule(3, 100)


def train(
    data: Source,
    vectors: Vectors,
    *,
    task: Task | None = None,
    output: PathLike | None = None,
    autoencoder: Objective = "unfolding",
    network: Kind = "autoencoder",
    parser: Model | PathLike | None = None,
    trees: PathLike | None = None,
    epochs: int | None = None,
    seed: int | None = None,
    columns: Sequence[str] = (),
    encoding: str | None = None,
) -> Any:
    """Train the model that `data` calls for, unless `task` chooses.

    Pairs, or texts with no labels, give a `Matcher`. Labelled texts, or trees labelled with numbers, give a
    `Classifier`. Other trees give a parser. Each keyword is the option of the same name in `ruisui sentence train
    --help`. `output` is checked before the work starts, and the model is saved there.
    """
    check_vectors(vectors)
    _check(epochs, task=(task or "parse", Task), autoencoder=(autoencoder, Objective), network=(network, Kind))
    source = opened(data, encoding)
    given: list[Tree] | Examples
    if isinstance(source, Lines) and (task == "parse" or holds_trees(source)):
        given, origin = read_trees(source), str(source.path)
        is_rated = all(number_of(label) is not None for tree in given for label in tree.labels.values())
        task = task or ("classify" if is_rated and any(tree.labels for tree in given) else "parse")
    else:
        given = read_examples(source, {"classify": 1, "compare": 2}.get(task or ""), True, columns, allow_single=True)
        if not given.texts:
            raise InputError(f"{given.origin} has no rows to learn from. Check that it is the right file.")
        origin, task = given.origin, task or ("classify" if len(given.texts[0]) == 1 and given.labels else "compare")
    for option, is_given, tasks in (
        ("trees", trees, ["compare"]),
        ("network", network != "autoencoder", ["classify"]),
        ("parser", parser, ["compare", "classify"]),
        ("epochs", epochs, ["classify", "parse"]),
    ):
        if is_given and task not in tasks:
            raise InputError(f"--{option} is for --task {' or '.join(tasks)}, but {origin} is to train for {task}.")
    if output is not None:
        store.check_target(output, _KINDS[task])

    lexicon = Lexicon(vectors)
    run = _Run(lexicon, origin, autoencoder, epochs, np.random.default_rng(seed or 0))
    start = Model(lexicon, None, _parser(parser, vectors), {"data": origin, "seed": seed or 0})
    with _one_thread():
        if task == "classify":
            model: Model = run.classifier(start, given, network)
        elif task == "compare":
            model = run.matcher(start, given, trees, encoding)
        else:
            model = run.parser(start, given)
    if output is not None:
        model.save(output)
    return model


@dataclass(frozen=True)
class _Run:
    lexicon: Lexicon
    origin: str
    objective: Objective
    epochs: int | None
    random: np.random.Generator

    def parser(self, start: Model, trees: list[Tree] | Examples) -> Model:
        if isinstance(trees, Examples):
            raise InputError("A parser learns from a file of bracketed trees or CoNLL-U. Give its path.")
        log.info(f"Learning to parse from {len(trees):,} trees.")
        sentences, depths = flatten(trees)
        words = self.lexicon.look_up(sentences.forms)
        words.check_coverage(sentences, self.origin)
        parser = Parser.untrained(self.lexicon, sentences, self.random)
        parser.fit(sentences, words, depths, Schedule(self.epochs) if self.epochs else _PARSER, self.random)
        return replace(start, parser=parser, history={**start.history, "sentences": len(trees)})

    def matcher(
        self, start: Model, given: list[Tree] | Examples, trees: PathLike | None, encoding: str | None
    ) -> Matcher:
        if not isinstance(given, Examples) or (given.labels and len(given.texts[0]) == 1):
            raise InputError(
                f"{self.origin} has no pairs. Give two sentences a row, or name the columns with --columns."
            )
        history = {**start.history, "rows": len(given.texts), "autoencoder": self.objective}
        matcher = replace(Matcher.untrained(self.lexicon), parser=start.parser, history=history)
        return fit_matcher(
            matcher, given, matcher.known_trees(trees, given.texts, encoding), self.objective, self.random
        )

    def classifier(self, start: Model, given: list[Tree] | Examples, kind: Kind) -> Classifier:
        split, has_trees = self.lexicon.split, not isinstance(given, Examples)
        if isinstance(given, Examples):
            texts = split.clipped(text for (text,) in given.texts)
            rows = zip(map(split, texts), given.labels or [""] * len(given.texts), strict=True)
            trees = [Tree(words, [], {(0, len(words)): label} if label else {}) for words, label in rows if words]
        else:
            trees = [tree.retokenised(split) for tree in given]
        labels, (sentences, depths) = labels_of(trees, self.origin), flatten(trees)
        words = self.lexicon.look_up(sentences.forms)
        words.check_coverage(sentences, self.origin)
        model = replace(start, history={**start.history, "texts": len(trees), "network": kind, "labels": labels})
        if has_trees and not model.parser:  # so that new text gets trees like those that the labels came on
            parser = Parser.untrained(self.lexicon, sentences, self.random)
            parser.fit(sentences, words, depths, _CLASSIFIERS_PARSER, self.random)
            model = replace(model, parser=parser)
        elif not model.parser:
            autoencoder = Autoencoder.untrained(self.lexicon)
            autoencoder.fit(sentences, words, None, self.objective, self.random)
            model = replace(model, autoencoder=autoencoder)
        text = sentences, words, depths if has_trees else model.depths(sentences, words)
        return fit_classifier(model, trees, labels, text, kind, self.epochs, self.random)


def _one_thread() -> Any:
    """The products are too small to share, and NumPy's and SciPy's pools of threads would only spin for each other."""
    import scipy.linalg  # noqa: F401 (only a library that is loaded can be limited)
    from threadpoolctl import threadpool_limits

    return threadpool_limits(1)


def _check(epochs: int | None, **choices: tuple[str, Any]) -> None:
    if epochs is not None:
        whole_number("--epochs", epochs, most=MAX_EPOCHS)
    for option, (value, allowed) in choices.items():
        if value not in get_args(allowed):
            raise InputError(f"There is no {option} {value!r}. Choose {' or '.join(get_args(allowed))}.")


def _parser(given: Model | PathLike | None, vectors: Vectors) -> Parser | None:
    if given is None:
        return None
    model = given if isinstance(given, Model) else saving.load(given)
    if not isinstance(model, Model) or not model.parser:
        raise InputError(f"{given} has no parser. Train one on a treebank with ruisui sentence train.")
    if not np.array_equal(model.lexicon.vectors.matrix, vectors.matrix, equal_nan=True):
        raise InputError(f"The parser {given} was trained on other word vectors. Use the same --vectors for both.")
    return model.parser
