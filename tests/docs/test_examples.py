"""Run each page's blocks in order, as they are printed. The stand-in files are in conftest.py.

- `sh`: each `ruisui` line must succeed. Other programs, such as pip, are not run, but a named script must exist.
- `console`: the same, and the lines below `$` must be in the output.
- `python`: it must run, and an expression with a list as its comment must have that value.
"""

import ast
import re

import pytest

from .manual import PAGES, ROOT, blocks, find_command, is_group, shell_lines

# Examples on these pages, or with these words or keywords, are parsed but not run.
PARSED_PAGES = {
    "benchmarks.md",  # needs the reference data
    "recipes.md",  # test_recipes.py runs it, and checks the results
}
PARSED_WORDS = {
    "--cluster",
    "demo",  # slow, and run by tests/cli
    "--text",  # compiles a program for each of seven tasks; tests/tagging trains such a model
}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_work(page, variables, cli):
    runs = page.name not in PARSED_PAGES
    for language, code in blocks(page.read_text(encoding="utf-8")):
        assert language in ("sh", "console", "python", "json", "mermaid"), "Give the block its language."
        if language == "python":
            follow_python(code, variables, runs)
        elif language == "sh":
            for words in shell_lines(code):
                if outcome := follow_command(words, cli, runs):
                    assert outcome.code == 0, f"{' '.join(words)}\n{outcome.err}"
        elif language == "console":
            line, shown = code.removeprefix("$ ").split("\n", 1)
            assert shown in follow_command(*shell_lines(line), cli, runs).out


def follow_command(words, cli, runs):
    program, *arguments = words
    if program != "ruisui":
        assert not [word for word in arguments if word.endswith(".py") and not (ROOT / word).exists()]
    elif runs and PARSED_WORDS.isdisjoint(arguments):
        return cli(*arguments)
    else:
        command, rest = find_command(arguments)
        assert not is_group(command), words
        command.make_context(" ".join(words), rest)
    return None


def follow_python(code, variables, runs):
    for statement in ast.parse(code).body:
        keywords = {f"--{node.arg}" for node in ast.walk(statement) if isinstance(node, ast.keyword)}
        if not (runs and PARSED_WORDS.isdisjoint(keywords)):
            return
        if not isinstance(statement, ast.Expr):
            exec(ast.unparse(statement), variables)
            continue
        found = eval(ast.unparse(statement), variables)
        if comment := re.search(r"  # (\[.*\])$", code.splitlines()[statement.end_lineno - 1]):
            assert found == ast.literal_eval(comment[1])
