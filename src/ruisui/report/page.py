"""The page as a file: its data, style and scripts in one, under a policy that allows nothing else."""

import base64
import hashlib
import html
import json
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Any

from ruisui import __version__, store
from ruisui.errors import InputError
from ruisui.evaluation.testfiles import read_tests
from ruisui.files import PathLike, check_not_input, check_replaceable, replacing
from ruisui.limits import MAX_MAPPED_WORDS
from ruisui.threads import thread_count
from ruisui.vectors import Vectors, check_vectors

_SCRIPTS = ("dom", "labels", "map", "explorer", "analogies", "patterns", "scores", "training", "main")
_SIGNATURE = b'<meta name="generator" content="ruisui '


def write_report(
    vectors: Vectors,
    path: PathLike,
    *tests: PathLike,
    title: str = "Word vectors",
    map_size: int = 10_000,
    column: str | int | None = None,
    encoding: str | None = None,
    threads: int = 0,
) -> None:
    """Write one HTML page about the vectors: a map, analogies, patterns, scores and the loss.

    Args:
        tests: Analogy or similarity files, as for `evaluate`. With none, a test is made from the vocabulary.
        map_size: How many of the most frequent words are on the map, and can be searched for.
        column: The name or number, from 1, of a similarity file's rating column.
        encoding: The tests' encoding, if it is not UTF-8 or marked UTF-16.
    """
    check_vectors(vectors)
    if not 2 <= map_size <= MAX_MAPPED_WORDS:
        raise InputError(f"A map cannot hold {map_size:,} words. Give --map-size from 2 to {MAX_MAPPED_WORDS:,}.")
    check_target(path, *tests)
    contents = read_tests(tests, encoding, column)

    from ruisui.report.contents import gather  # a bad path or test is refused before Numba loads

    page = _render(title, gather(vectors, contents, map_size, thread_count(threads)))
    with replacing(path) as draft:
        draft.write_bytes(page.encode(errors="backslashreplace"))  # which is also JSON's escape for a lone surrogate


def check_target(path: PathLike, *inputs: PathLike) -> None:
    """Fail before long work if a page could not be written at `path`, or would replace something that is not one."""
    for source in inputs:
        check_not_input(path, source)
    store.check_not_model(path)
    check_replaceable(path, "a web page", lambda old: old.suffix in (".html", ".htm") or is_page(old))


def is_page(path: Path) -> bool:
    """Whether the file starts as a report does."""
    with path.open("rb") as file:
        return _SIGNATURE in file.read(256)


def _render(title: str, data: dict[str, Any]) -> str:
    style = _asset("page.css") + _asset("sections.css")
    script = "\n".join(_asset(f"{name}.js") for name in _SCRIPTS)
    return Template(_asset("page.html")).substitute(
        version=__version__,
        title=html.escape(title),
        style=style,
        style_hash=_hash(style),
        script=script,
        script_hash=_hash(script),
        # With no "<" in it, no word can end the element or open a comment.
        data=json.dumps(data, ensure_ascii=False, allow_nan=False, separators=(",", ":")).replace("<", "\\u003c"),
    )


def _asset(name: str) -> str:
    return (files("ruisui.report") / "assets" / name).read_text(encoding="utf-8")


def _hash(text: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
