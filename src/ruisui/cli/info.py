"""`ruisui info`, for a model of any kind."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument

from ruisui.cli.options import Encoding, Json
from ruisui.cli.output import print_json, print_table

_PACKAGES = {"language-model": "lm", "tagger": "tagging", "sentence": "sentences"}  # by the first word of a kind


def info(
    model: Annotated[Path, Argument(help="A ruisui model of any kind, or a file of vectors.")],
    encoding: Encoding = None,
    json: Json = False,
) -> None:
    """Say what a model holds, and how it was made."""
    import ruisui
    from ruisui.store import kind_of

    package = _PACKAGES.get((kind_of(model) or "").partition(" ")[0])
    print_info(model, (getattr(ruisui, package).load(model) if package else ruisui.load(model, encoding)).info(), json)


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
