"""The manual's pages, and the commands that they speak of."""

import re
import shlex
from pathlib import Path

from typer.main import get_command

from ruisui.cli import app

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
_BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.DOTALL | re.MULTILINE)


def blocks(text):
    """The language and the code of each fenced block."""
    return _BLOCK.findall(text)


def prose(page):
    return _BLOCK.sub("", page.read_text(encoding="utf-8"))


def shell_lines(code):
    """The words of each line."""
    return [words for line in code.replace("\\\n", "").splitlines() if (words := shlex.split(line, comments=True))]


def is_group(command):
    return hasattr(command, "list_commands")


def _commands(command, path):
    yield path, command
    for name in command.list_commands(None) if is_group(command) else ():
        yield from _commands(command.get_command(None, name), (*path, name))


COMMANDS = dict(_commands(get_command(app), ()))
"""By the words after `ruisui`. The groups are among them."""


def find_command(words):
    """The command that these words start with, and the rest of them."""
    path = max((path for path in COMMANDS if tuple(words[: len(path)]) == path), key=len)
    return COMMANDS[path], words[len(path) :]


def flags(parameter):
    return [flag for flag in parameter.opts + parameter.secondary_opts if flag.startswith("-")]
