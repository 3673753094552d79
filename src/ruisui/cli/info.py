"""`ruisui info`, for a model of any kind."""

from importlib import import_module
from pathlib import Path
from typing import Annotated, Any

from typer import Argument

from ruisui.cli.options import Encoding, Json
from ruisui.cli.output import print_json, print_table

# By the first word of a kind.
_PACKAGES = {"language-model": "ruisui.lm", "tagger": "ruisui.tagging", "sentence": "ruisui.sentences"}


def info(
    model: Annotated[Path, Argument(help="A ruisui model of any kind, a file of vectors, or *.arpa.")],
    encoding: Encoding = None,
    json: Json = False,
) -> None:
    """Say what a model holds, and how it was made."""
    from ruisui.store import kind_of

    if kind := kind_of(model):
        loaded = import_module(_PACKAGES.get(kind.partition(" ")[0], "ruisui")).load(model)
    else:
        loaded = import_module("ruisui.lm" if ".arpa" in model.suffixes else "ruisui").load(model, encoding)
    print_info(model, loaded.info(), json)


def print_info(model: Path, facts: dict[str, Any], json: bool) -> None:
    if json:
        print_json(facts)
    else:
        print_table(("model", str(model)), ((name, _describe(value)) for name, value in facts.items()))


def _describe(value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{name} {_describe(part)}" for name, part in value.items())
    if isinstance(value, list):
        shown = list(map(_describe, value))
        return " ".join(shown if len(shown) <= 10 else [*shown[:5], "…", *shown[-5:]])
    return "none" if value is None else f"{value:.4g}" if isinstance(value, float) else str(value)
