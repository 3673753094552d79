"""The models and texts that the `ruisui sentence` commands take."""

import os
from pathlib import Path
from typing import Annotated, TypeVar

from typer import Argument, Option

from ruisui.errors import InputError

Loaded = TypeVar("Loaded")

ModelFile = Annotated[Path, Argument(help="A model from `sentence train`.")]
Texts = Annotated[Path, Argument(help="A text a line, a table, or - for standard input.")]
Columns = Annotated[
    str, Option(metavar="A,B,LABEL", help="The texts' columns and then the labels', by name or number, if unclear.")
]
Trees = Annotated[
    Path | None, Option(metavar="FILE", help="Bracketed or CoNLL-U trees, to use for the sentences that they cover.")
]


def load(path: Path, kind: type[Loaded], threads: int = 0) -> Loaded:
    from ruisui import sentences

    loaded = sentences.load(path, threads=threads)
    loaded = loaded.matcher if isinstance(loaded, sentences.Collection) else loaded
    if not isinstance(loaded, kind):
        data = "pairs" if kind is sentences.Matcher else "labelled texts"
        raise InputError(f"{path} holds {described(path)}, which cannot do this. Train a model on {data}.")
    return loaded


def described(path: Path) -> str:
    from ruisui import store

    return f"a model of kind '{kind}'" if (kind := store.kind_of(path)) else "no model"


def check_not_files(sentences: list[str]) -> None:
    for text in sentences:
        if "." in text and os.path.isfile(text):  # noqa: PTH113 (never raises)
            raise InputError(
                f"'{text}' names a file, but a sentence is needed in that place. See --help for the order."
            )


def names_of(columns: str) -> list[str]:
    return columns.split(",") if columns else []
