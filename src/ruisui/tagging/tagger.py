"""The Tagger type."""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, Any, Literal

from ruisui.errors import InputError
from ruisui.files import PathLike
from ruisui.progress import log
from ruisui.tagging.annotations import Annotation, annotate, joined
from ruisui.tagging.columns import ColumnFile
from ruisui.tagging.datasets import PREDICATES
from ruisui.tagging.decoder import Decoder, Roles
from ruisui.tagging.detection import kind_of
from ruisui.tagging.reading import Data, read
from ruisui.tagging.scores import Scores
from ruisui.tagging.style import Style
from ruisui.tagging.tasks import Task, match
from ruisui.tagging.writing import tagged_columns

if TYPE_CHECKING:
    from ruisui.tagging.splitting import Splitter


@dataclass(frozen=True, eq=False, repr=False)
class Tagger:
    tasks: dict[str, Task]
    decoder: Decoder
    style: Style
    history: Mapping[str, Any]
    threads: int = 0
    """How many to tag with. 0 means one for each core."""

    def __repr__(self) -> str:
        return f"<Tagger: {', '.join(self.tasks)}>"

    def tag(self, sentences: Iterable[Sequence[str]], task: str | None = None) -> list[list[str]]:
        """A tag for each word of each sentence. `task` is needed if the model has several."""
        chosen = self._choose(task, of_roles=False)
        return list(map(chosen.notation.write, self.decoder.tags(_checked(sentences), [chosen], self.threads)[0]))

    def tag_all(self, sentences: Iterable[Sequence[str]], tasks: Sequence[str]) -> list[list[list[str]]]:
        """`tag` for each of several tasks, with the shared layers run once."""
        chosen = [self._choose(name, of_roles=False) for name in tasks]
        results = self.decoder.tags(_checked(sentences), chosen, self.threads)
        return [list(map(task.notation.write, tags)) for task, tags in zip(chosen, results, strict=True)]

    def roles(
        self,
        sentences: Iterable[Sequence[str]],
        predicates: Iterable[Iterable[int]] | None = None,
        task: str | None = None,
    ) -> list[Roles]:
        """For each sentence, the spans of each predicate's roles. Without their places, the predicates are found."""
        chosen, words = self._choose(task, of_roles=True), _checked(sentences)
        if predicates is None:
            predicates = ([n for n, tag in enumerate(tags) if tag != "O"] for tags in self.tag(words, PREDICATES))
        places = [list(each) for each in predicates]
        if len(places) != len(words) or any(
            not 0 <= n < len(s) for s, ns in zip(words, places, strict=True) for n in ns
        ):
            raise InputError("`predicates` needs a list for each sentence, of places among its words, counted from 0.")
        return self.decoder.roles(words, places, chosen, self.threads)

    def annotate(self, text: str) -> Annotation:
        """Cut raw text into sentences and tokens, and run every task. Offsets count the characters of `text`."""
        if not isinstance(text, str):
            raise InputError(f"annotate takes one text, not {text!r:.60}. For many, use annotate_each.")
        return next(self.annotate_each([text]))

    def annotate_each(self, texts: Iterable[str]) -> Iterator[Annotation]:
        """`annotate` for each of many, far faster than a loop."""
        if isinstance(texts, str):
            raise InputError("annotate_each takes many texts. For one, use annotate.")
        return annotate(self, ((text, self.splitter(text)) for text in texts))

    def run(
        self,
        path: PathLike,
        *,
        input: Literal["auto", "columns", "text"] = "auto",
        fill: bool = False,
        json: bool = False,
        column: str | None = None,
        encoding: str | None = None,
    ) -> Iterator[str | Annotation]:
        """`ruisui tag run`: columns come back as pieces of text, and raw text as an Annotation for each line.

        With `json`, columns too give an Annotation for each sentence, whose words are joined by spaces.
        """
        if input not in ("auto", "columns", "text"):
            raise InputError(f"input is {input!r}. Give auto, columns or text.")
        if column is not None or str(path).endswith(".parquet"):
            return self._run_table(path, encoding, column)
        file = ColumnFile(path, encoding)
        if fill and (json or not file.is_conllu):
            raise InputError("--fill writes CoNLL-U, so it needs a CoNLL-U file and no --json. Leave it out.")
        kind = kind_of(file, self) if input == "auto" else input
        log.info(f"Reading {path} as {kind}. If that is wrong, give --input.")
        if kind == "table":
            return self._run_table(path, encoding, column)
        if kind == "text":
            return self.annotate_each(file.lines)
        if json:
            return annotate(self, (joined(block.column(file.word_column)) for block in file if block.rows))
        return tagged_columns(file, self, fill)

    def _run_table(self, path: PathLike, encoding: str | None, column: str | None) -> Iterator[Annotation]:
        from ruisui.text.texts import read_texts

        if column is None and str(path) == "-":  # its start has been read already
            raise InputError("Standard input looks like a table. Give --column, or --input text.")
        return self.annotate_each(read_texts(path, encoding, column))

    def evaluate(self, data: Data, *, encoding: str | None = None) -> dict[str, Scores]:
        """The scores of each task that `data` has tags for. Roles are scored with their predicates given."""
        tests = match(read(data, encoding, self.tasks), list(self.tasks.values()))
        return {task.name: self.decoder.score(dataset, task, self.threads) for task, dataset in tests.items()}

    def info(self) -> dict[str, Any]:
        """What the model holds and how it was made, as JSON can hold it."""
        return {
            "tasks": {name: list(task.labels) for name, task in self.tasks.items()},
            "network": self.decoder.network.architecture,
            "words": len(self.decoder.lexicon.words),
            "vectors": len(self.decoder.lexicon.pretrained.words),
            **self.history,
        }

    def save(self, path: PathLike) -> None:
        from ruisui.tagging import saving

        saving.save(self, path)

    @cached_property
    def splitter(self) -> "Splitter":
        from ruisui.tagging.splitting import Splitter

        return Splitter(self.decoder.lexicon, self.style)

    def names(self, *, of_roles: bool) -> list[str]:
        """The tasks of roles, or those that give each word one tag. Finding predicates is a part of roles."""
        return self._names[of_roles].copy()

    @cached_property
    def _names(self) -> tuple[list[str], list[str]]:
        of_roles = [name for name, task in self.tasks.items() if task.kind == "roles"]
        return [name for name in self.tasks if name not in of_roles and not (of_roles and name == PREDICATES)], of_roles

    def _choose(self, name: str | None, of_roles: bool) -> Task:
        names = self._names[of_roles]
        if name is None and len(names) == 1:
            return self.tasks[names[0]]
        if name is None or name not in self.tasks or (self.tasks[name].kind == "roles") != of_roles:
            advice = f"Give task= one of {names}" if names else f"Use `{'tag' if of_roles else 'roles'}`"
            raise InputError(f"This tagger's tasks are {', '.join(self.tasks)}, and task is {name!r}. {advice}.")
        return self.tasks[name]


def _checked(sentences: Iterable[Sequence[str]]) -> list[Sequence[str]]:
    listed = list(sentences)
    if any(isinstance(each, str) or not isinstance(each, Sized) for each in listed) or not all(
        issubclass(kind, str) for kind in set(map(type, chain(*listed)))
    ):
        raise InputError(
            "Give a list of sentences, each a list of words, as [['Hello', '!']]. Raw text takes annotate."
        )
    return listed
