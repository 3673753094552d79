"""Train a tagger on one task or several."""

import secrets
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import replace
from itertools import chain, islice
from statistics import mean
from typing import get_args

import numpy as np

from ruisui.errors import InputError
from ruisui.neural.loop import Job, Plan, fit
from ruisui.neural.step import Batch, Parameters, Restraints
from ruisui.progress import log
from ruisui.refinement.relations import Pairs, read_pairs
from ruisui.tagging.auxiliary import PairTask, RankingTask
from ruisui.tagging.batches import Batches
from ruisui.tagging.datasets import Dataset
from ruisui.tagging.decoder import Decoder
from ruisui.tagging.learning import TaskLoss, random_weights
from ruisui.tagging.lexicon import Lexicon
from ruisui.tagging.network import TABLE_DIM, Architecture, Network, shapes
from ruisui.tagging.pretrained import Pretrained
from ruisui.tagging.reading import Data, read
from ruisui.tagging.style import Style
from ruisui.tagging.tagger import Tagger
from ruisui.tagging.tasks import Task, group, match
from ruisui.text.encoding import encode
from ruisui.text.reading import Corpus, Reading
from ruisui.training.settings import Settings
from ruisui.vectors import Vectors, check_vectors, precision

_RATE = 0.005
_ROW_RATE = 12  # times the rate
_START_SPREAD = 0.02
_MOST_TEXT_WORDS = 50_000


def train(
    data: Data,
    *,
    vectors: Vectors | None = None,
    valid: Data | None = None,
    text: Corpus | None = None,
    tokenizer: str = "auto",
    column: str | None = None,
    pairs: Pairs = (),
    network: Architecture = "window",
    epochs: int | None = None,
    lr: float | None = None,
    seed: int | None = None,
    threads: int = 0,
    encoding: str | None = None,
) -> Tagger:
    """Learn every task in `data` with one network. Each keyword is the option of `ruisui tag train --help`.

    `data` and `valid` are files, or sentences of (word, tag), or a dictionary of those by the names of their tasks.
    """
    checked = Settings(
        epochs=1 if epochs is None else epochs, lr=_RATE if lr is None else lr, seed=seed, threads=threads
    )
    if network not in get_args(Architecture):
        raise InputError(f"There is no network {network!r}. Choose one of {', '.join(get_args(Architecture))}.")
    if vectors is not None:
        check_vectors(vectors)
    seed = secrets.randbits(32) if checked.seed is None else checked.seed
    reading = Reading(tokenizer=tokenizer, column=column, encoding=encoding)
    lessons = {Task.of(dataset): dataset for dataset in group(read(data, encoding))}
    for task, dataset in lessons.items():
        log.info(f"Task '{task.name}' has {len(task.labels):,} labels, from {dataset.origin}.")
    tasks = {task.name: task for task in lessons}
    tests = {} if valid is None else match(read(valid, encoding, tasks), list(lessons))
    related = list(read_pairs(pairs, encoding))
    examples = chain.from_iterable(dataset.examples for dataset in lessons.values() if dataset.kind != "roles")
    counts = Counter(chain.from_iterable(example.words for example in examples))
    style, lexicon = Style.of(counts), Lexicon.of(counts, Pretrained.reduce(vectors, counts))
    lexicon = lexicon.with_words(word for a, b, _ in related if a in lexicon or b in lexicon for word in (a, b))

    if style.by_character and tokenizer == "auto":
        reading = replace(reading, tokenizer="characters")
    with nullcontext() if text is None else encode(text, reading, threads) as corpus:
        lexicon = lexicon.with_words(corpus.words[:_MOST_TEXT_WORDS] if corpus else [])
        helpers: list[RankingTask | PairTask] = [RankingTask(corpus, lexicon)] if corpus else []
        helpers += [PairTask(related, lexicon)] if related else []
        course = _Course(lessons, helpers, lexicon, counts, network, epochs and checked.epochs)
        job = Job(
            course.start, course.epoch, (lambda learned: course.error(learned, tests, threads)) if tests else None, {}
        )
        plan = Plan(
            epochs=course.epochs,
            rate=checked.lr,
            row_rate=_ROW_RATE * checked.lr,
            patience=course.epochs,  # the best comes late, as the rate falls
            untrained_loss=max(loss.untrained for loss in course.losses),
            seed=seed,
            threads=checked.threads,
            restraints=Restraints(decay=0.1),
            warmup=0.02,
        )
        (weights, tables), losses, errors = fit(job, plan)

    rounded = {name: precision.decode(*precision.encode(table, "int8")) for name, table in tables.items()}  # as saved
    settings = {"epochs": plan.epochs, "lr": plan.rate, "seed": seed}
    history = {"training": settings, "losses": losses, "held_out_losses": errors}
    return Tagger(tasks, course.decoder(Parameters(weights, rounded)), style, history, threads)


class _Course:
    """All the tasks of one run, which take turns at the same parameters."""

    def __init__(
        self,
        lessons: dict[Task, Dataset],
        helpers: Sequence[RankingTask | PairTask],
        lexicon: Lexicon,
        counts: Counter[str],
        architecture: Architecture,
        epochs: int | None,
    ) -> None:
        self._helpers, self._lexicon, self._architecture = helpers, lexicon, architecture
        forms, entries = {form: row for row, form in enumerate(counts)}, lexicon.entries(list(counts))
        self._shapes = shapes(architecture, list(lessons), entries.vectors.shape[1])
        passes = {task: epochs or _passes(dataset) for task, dataset in lessons.items()}
        self.epochs = max(passes.values())
        self.losses = [TaskLoss.of(data, task, architecture, passes[task]) for task, data in lessons.items()]
        self._passes = {Batches(lessons[loss.task], loss, forms, entries): passes[loss.task] for loss in self.losses}

    def start(self, random: np.random.Generator) -> Parameters:
        weights = random_weights(self._shapes, random)
        for helper in self._helpers:
            weights |= helper.loss.start(random)
        rows = {"words": len(self._lexicon.words) + 1, "affixes": len(self._lexicon.affixes) + 1}
        tables = {name: _START_SPREAD * random.standard_normal((n, TABLE_DIM), np.float32) for name, n in rows.items()}
        return Parameters(weights, tables)

    def epoch(self, random: np.random.Generator) -> Iterator[Batch]:
        """Collobert and Weston's joint training: pick a task at random, and learn from some of its examples."""
        streams = [source.epoch(passes / self.epochs, random) for source, passes in self._passes.items()]
        most = max(count for count, _ in streams)
        for helper in self._helpers:
            batches = list(islice(helper.batches(random), most))
            streams.append((len(batches), iter(batches)))
        turns = random.permutation(np.repeat(np.arange(len(streams)), [count for count, _ in streams]))
        return (next(streams[turn][1])._replace(share=1 / len(turns)) for turn in turns)

    def decoder(self, learned: Parameters) -> Decoder:
        weights = {name: np.array(learned.weights[name]) for name in self._shapes}
        tables = {name: np.array(table) for name, table in learned.tables.items()}
        return Decoder(self._lexicon, tables, Network(weights, self._architecture))

    def error(self, learned: Parameters, tests: dict[Task, Dataset], threads: int) -> float:
        """1 - F1 on held-out data, as a mean over the tasks."""
        decoder = self.decoder(learned)
        return 1 - mean(decoder.score(dataset, task, threads).f1 for task, dataset in tests.items())


def _passes(dataset: Dataset) -> int:
    """A small set needs more passes, to take enough steps."""
    words = sum(len(examples[0].words) for examples in dataset.sentences)
    usual, growth = (15, 0.4) if dataset.kind == "roles" else (5, 0.7)
    return int(min(max(round(usual * (200_000 / words) ** growth), 4), 100))
