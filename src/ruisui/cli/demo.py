"""`ruisui demo`: the main job, on the text that comes with Python."""

import ast
import sysconfig
import tempfile
import time
import warnings
from collections.abc import Iterator
from contextlib import suppress
from itertools import permutations
from pathlib import Path
from typing import Annotated

from typer import Option

from ruisui.cli.formal import print_patterns
from ruisui.cli.output import print_table

_NOT_PROSE = {"site-packages", "dist-packages", "test", "tests", "idle_test", "encodings", "pydoc_data", "__pycache__"}
_PAGE = Path("ruisui-demo.html")
_WORDS = ("file", "socket", "integer", "thread", "exception")
_PAIRS = {
    "plurals": "file:files module:modules class:classes entry:entries key:keys thread:threads header:headers "
    "byte:bytes process:processes directory:directories",
    "past forms": "call:called raise:raised create:created specify:specified return:returned convert:converted "
    "define:defined store:stored ignore:ignored write:written",
    "-ing forms": "read:reading write:writing call:calling parse:parsing create:creating run:running "
    "pass:passing match:matching format:formatting send:sending",
}


def demo(
    output: Annotated[Path | None, Option("--output", "-o", metavar="MODEL", help="Keep the model here.")] = None,
) -> None:
    """Try the whole job on Python's own documentation. It trains, shows what refining does, and writes a report."""
    from ruisui import api, store
    from ruisui.evaluation import score_analogies
    from ruisui.evaluation.results import percent
    from ruisui.report import write_report

    if output:
        store.check_target(output)
    began = time.perf_counter()
    after = api.train(_documentation())
    before = after.unrefined()
    print(f"Learned {len(after):,} words from Python's help and docstrings in {time.perf_counter() - began:.0f} s.\n")

    neighbours = ((word, ", ".join(near.word for near in after.similar(word, 6))) for word in _WORDS if word in after)
    print_table(("word", "nearest words"), neighbours)
    print()
    print_patterns(after, 8)
    print()

    sections = {
        name: [
            (*first, *second) for first, second in permutations((pair.partition(":")[::2] for pair in pairs.split()), 2)
        ]
        for name, pairs in _PAIRS.items()
    }
    examples = [
        question
        for questions in sections.values()
        for question in questions[2:9:3]
        if all(word in after for word in question)
    ]
    answers = (
        (f"{a} : {b} :: {c} : ?", *(model.analogy(a, b, c)[0].word for model in (before, after)))
        for a, b, c, _ in examples
    )
    print_table(("analogy", "before refining", "after"), answers)
    print()
    scores = zip(*(score_analogies(model, sections).sections for model in (before, after)), strict=True)
    rows = ((old.name, str(old.covered), percent(old.accuracy), percent(new.accuracy)) for old, new in scores)
    print_table(("analogies answered rightly", "questions", "before refining", "after"), rows)

    if output:
        after.save(output)
    page = _free_page()
    write_report(after, page, title="Python’s documentation")
    print(f"\nExplore it in a browser:  {page.resolve().as_uri()}")
    print("Now try your own text:    ruisui train CORPUS -o my.ruisui")


def _free_page() -> Path:
    """In the current folder, unless that is read-only or the name is taken by anything but an earlier report."""
    from ruisui.files import check_writable
    from ruisui.report import is_page

    with suppress(OSError):
        check_writable(_PAGE)
        if not _PAGE.exists() or is_page(_PAGE):
            return _PAGE
    return Path(tempfile.mkdtemp(prefix="ruisui-"), _PAGE)


def _documentation() -> Iterator[str]:
    """The help topics, and the standard library's docstrings. Modules are parsed, never imported."""
    from pydoc_data.topics import topics

    sources = _modules(Path(sysconfig.get_path("stdlib")))
    for text in (*topics.values(), *(docstring for path in sources for docstring in _docstrings(path))):
        yield from (paragraph.replace("\n", " ") for paragraph in text.split("\n\n"))


def _modules(folder: Path) -> Iterator[Path]:
    yield from sorted(folder.glob("*.py"))
    for package in sorted(folder.glob("*/")):
        if package.name not in _NOT_PROSE:
            yield from _modules(package)


def _docstrings(path: Path) -> Iterator[str]:
    with warnings.catch_warnings(action="ignore"):
        try:
            scopes: list[ast.Module | ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef] = [
                ast.parse(path.read_bytes())
            ]
        except (SyntaxError, OSError):
            return
    for scope in scopes:
        yield ast.get_docstring(scope) or ""
        scopes += [
            node for node in scope.body if isinstance(node, ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef)
        ]
