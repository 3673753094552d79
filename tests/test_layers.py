"""The table in docs/architecture.md is the rule: a package imports only from the rows above its own."""

import ast
import re
from importlib.util import resolve_name
from pathlib import Path

ROOT = Path(__file__).parent.parent
SOURCE = ROOT / "src/ruisui"
SECTION = (ROOT / "docs/architecture.md").read_text(encoding="utf-8").split("\n## Layers")[1].split("\n## ")[0]
ROWS = re.findall(r"^\| (`.*?) \|", SECTION, re.MULTILINE)
LEVELS = {name: level for level, row in enumerate(ROWS) for name in re.findall(r"`(\w+)`", row)}


def parts_used(code, package):
    """What the code takes from the top of `ruisui`, in functions and for type checking too."""
    names = []
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            names += [f"{module}.{alias.name}" for alias in node.names]
        elif isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.Attribute):  # after a bare `import ruisui`
            names.append(f"{getattr(node.value, 'id', '')}.{node.attr}")
    return {name.split(".")[1] for name in names if name.startswith("ruisui.")} - {"__version__"}


def test_every_way_to_import_is_seen():
    code = (
        "import ruisui.a\ndef f():\n from ruisui import b\n from ruisui.c.x import y\n from ..d import z\n ruisui.e()"
    )
    assert parts_used(code, "ruisui.text") == set("abcde")


def test_the_table_lists_every_package():
    tops = {path.relative_to(SOURCE).with_suffix("").parts[0] for path in SOURCE.rglob("*.py")}
    assert set(LEVELS) == tops - {"__init__", "__main__"}


def test_imports_follow_the_table():
    wrong = []
    for path in SOURCE.rglob("*.py"):
        parts = path.relative_to(SOURCE).with_suffix("").parts
        if (home := parts[0]) in LEVELS:
            used = parts_used(path.read_bytes(), ".".join(["ruisui", *parts[:-1]])) - {home}
            # Any other name, such as `ruisui.load`, is of the public API.
            wrong += [f"{path} imports {name}" for name in used if LEVELS.get(name, LEVELS["api"]) >= LEVELS[home]]
    assert not wrong
