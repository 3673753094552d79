"""What the manual's prose links to or names must exist."""

import ast
import re
from pkgutil import resolve_name

import pytest

from ruisui import Vectors, limits

from . import reference
from .manual import COMMANDS, PAGES, ROOT, find_command, flags, prose

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def links(page):
    """The file and the anchor of each link within the repository."""
    targets = (target.partition("#") for target in re.findall(r"\]\((?!https?:)(.+?)\)", prose(page)))
    return [((page.parent / file).resolve() if file else page, anchor) for file, _, anchor in targets]


def anchors(page):
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.+)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def spans(page):
    return re.findall(r"`([^`]+)`", prose(page))


@each_page
def test_links_lead_somewhere(page):
    assert not [
        (file, anchor) for file, anchor in links(page) if not file.exists() or (anchor and anchor not in anchors(file))
    ]


def test_the_readme_leads_to_every_page():
    assert set(PAGES[1:]) <= {file for file, _ in links(PAGES[0])}


@pytest.mark.parametrize("page", [page for page in PAGES if page.stem != "benchmarks"], ids=lambda page: page.name)
def test_options_exist(page):
    """An option must be one of the command that it follows or, if it follows none, of any."""
    for span in spans(page):
        words = span.removeprefix("ruisui ").split()
        command, rest = find_command(words)
        if rest != words or words[0].startswith("-"):
            commands = COMMANDS.values() if rest == words else [command]
            known = {flag for each in commands for parameter in each.params for flag in flags(parameter)}
            assert set(re.findall(r"(?<![\w-])--[a-z][\w-]*", span)) <= known | {"--help"}, span


@each_page
def test_python_names_exist(page):
    for span in spans(page):
        if name := re.match(r"ruisui(\.\w+)+", span):
            resolve_name(name[0])
        if name := re.match(r"vectors\.(\w+)", span):
            assert name[1] in [*dir(Vectors), *Vectors.__dataclass_fields__], span


@each_page
def test_source_files_and_their_functions_exist(page):
    """A span such as `lm/model.py:LanguageModel.score`. The start of the path may be left out."""
    sources = [path for folder in ("src", "tests", "benchmarks") for path in (ROOT / folder).rglob("*.py")]
    for match in filter(None, (re.fullmatch(r"([\w/]+\.py):?([\w.]*)", span) for span in spans(page))):
        scopes = [ast.parse(path.read_bytes()) for path in sources if path.match(match[1])]
        for name in filter(None, match[2].split(".")):
            scopes = [node for scope in scopes for node in scope.body if getattr(node, "name", None) == name]
        assert scopes, match[0]


def test_the_reference_states_every_limit():
    stated = re.findall(r"\| ([\d,]+) \| `(MAX_\w+)` \|", prose(reference.PAGE))
    constants = {name: value for name, value in vars(limits).items() if name.startswith("MAX_")}
    assert {name: int(value.replace(",", "")) for value, name in stated} == constants


def test_the_reference_is_current():
    is_current = reference.PAGE.read_text(encoding="utf-8") == reference.page()
    assert is_current, "docs/reference.md is stale. Run: python -m tests.docs.reference"
