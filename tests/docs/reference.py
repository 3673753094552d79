"""Rewrite the commands and the Python names in docs/reference.md from the code: python -m tests.docs.reference

No type or help page is printed by a library here, since those change between versions of Python and Typer.
"""

import ast
import inspect
import re
from collections import Counter
from functools import cached_property
from importlib import import_module
from textwrap import dedent
from typing import Annotated, Literal, get_args, get_origin, get_type_hints

from .manual import COMMANDS, ROOT, flags, is_group

PAGE = ROOT / "docs/reference.md"
MARK = "<!-- The rest is written by: python -m tests.docs.reference -->\n"
_MODULES = ("", ".formal", ".evaluation", ".analysis", ".lm", ".tagging", ".sentences", ".sklearn", ".errors")
_SHARED = 3  # commands that have an option or an argument, for it to be described once
_CONSTRUCTOR = "__init__", "TextVectorizer"  # the rest are made from their fields, or by functions


def page():
    written = PAGE.read_text(encoding="utf-8").partition(MARK)[0]
    return written + MARK + re.sub(r"\n{3,}", "\n\n", "\n".join([*_command_lines(), *_python_lines()])) + "\n"


def _command_lines():
    commands = {path: command for path, command in COMMANDS.items() if not is_group(command)}
    described = {path: dict(_descriptions(command)) for path, command in commands.items()}
    uses, shared = Counter((_name(each), line) for lines in described.values() for each, line in lines.items()), {}
    for (name, line), count in uses.most_common():
        if count >= _SHARED and name != "MODEL":  # each group has its own kind
            shared.setdefault(name, line)
    yield "\n## Commands\n\nEach takes `--help` and `--quiet`. These are the same wherever no other meaning is given:\n"
    yield from (shared[name] for name in sorted(shared, key=lambda name: name.lstrip("-")))
    for path, command in commands.items():
        needed = (each for each in command.params if each.required or not flags(each))
        usage = (f"{flags(each)[-1]} {each.metavar}" if flags(each) else _name(each) for each in needed)
        yield f"\n### `{' '.join(['ruisui', *path, *usage])}`\n\n{_sentences(command.help)}\n"
        yield from (line for line in described[path].values() if line not in shared.values())
        common = (each for each, line in described[path].items() if line in shared.values())
        if also := [f"`{_name(each)}`" for each in common if flags(each) and not each.required]:
            yield f"- Also {', '.join(also)}."


def _name(parameter):
    return flags(parameter)[0] if flags(parameter) else parameter.metavar or parameter.name.upper()


def _descriptions(command):
    """Each option, and each argument that has help, with its line."""
    hints = get_type_hints(inspect.unwrap(command.callback), include_extras=True)
    for each in command.params:
        hint = hints.get(each.name)
        if flags(each) and each.name != "quiet":
            value = "" if each.is_flag else each.metavar or "|".join(_choices(hint)) or each.name.upper()
            spelling = f"{', '.join(flags(each))} {value}".strip()
            yield each, f"- `{spelling}`: {_sentences(each.help)}{_default(each)}"
        elif get_origin(hint) is Annotated and (text := get_args(hint)[1].help):  # some Typers lose an argument's help
            yield each, f"- `{_name(each)}`: {_sentences(text)}"


def _choices(hint):
    if get_origin(hint) is Literal:
        return get_args(hint)
    return [choice for each in get_args(hint) for choice in _choices(each)]


def _default(option):
    is_shown = isinstance(option.default, int | float | str) and not option.is_flag and option.default != ""
    return f" Default: {option.default}." if is_shown else ""


def _sentences(text):
    """On one line, and safe from Markdown."""
    text = re.sub(r"\s*\[default: (.+?)\]", r" Default: \1.", " ".join((text or "").split()))
    return re.sub(r"(`.*?`)|[<*]", lambda match: match[1] or "\\" + match[0], text)


def _python_lines():
    yield "\n## Python\n"
    homes = {}
    for module in (import_module(f"ruisui{suffix}") for suffix in _MODULES):
        yield f"\n### `{module.__name__}`\n"
        own = (name for name, value in vars(module).items() if getattr(value, "__module__", "") == module.__name__)
        for name in getattr(module, "__all__", None) or [name for name in own if name[0] != "_"]:
            value = getattr(module, name)
            if inspect.ismodule(value):
                continue
            if (home := homes.setdefault(id(value), module.__name__)) != module.__name__:
                yield f"- `{name}` is `{home}.{name}`."
            elif inspect.isfunction(value):
                yield _entry(_signature(name, value), value.__doc__)
            elif inspect.isclass(value) and value.__module__.startswith("ruisui."):
                yield from _class_lines(name, value)
            else:
                yield f"- `{name}` is a type alias."


def _class_lines(name, kind):
    source = _source(kind)
    bases = [ast.unparse(base) for base in source.bases if ast.unparse(base) != "NamedTuple"]
    yield _entry(f"class {name}" + f"({', '.join(bases)})" * bool(bases), ast.get_docstring(source)) + _fields(source)
    for node in source.body:
        if not isinstance(node, ast.FunctionDef) or (node.name[0] == "_" and (node.name, name) != _CONSTRUCTOR):
            continue
        if ast.get_docstring(node) or not any(node.name in vars(base) for base in _own_bases(kind)):
            is_property = isinstance(vars(kind)[node.name], property | cached_property)
            shown = node.name + _returns(node) if is_property else _signature(node.name, getattr(kind, node.name))
            yield "  " + _entry(shown, ast.get_docstring(node))


def _own_bases(kind):
    return [base for base in kind.__mro__[1:] if base.__module__.startswith("ruisui.")]


def _fields(source):
    names = [node.target.id for node in source.body if isinstance(node, ast.AnnAssign)]
    fields = ", ".join(f"`{name}`" for name in names if name[0].islower())
    return fields and f" {'It has' if ast.get_docstring(source) else 'has'} {fields}."


def _signature(name, function):
    parameters = inspect.signature(function).parameters.values()
    bare = [each.replace(annotation=each.empty) for each in parameters if each.name != "self"]
    shown = re.sub(r"<(?:class '|function )([\w.]+).*?>", r"\1", str(inspect.Signature(bare)))
    return f"{name}{shown}{_returns(_source(function))}"


def _returns(node):
    returned = ast.unparse(node.returns).replace("'", "") if node.returns else "None"
    return "" if returned == "None" else f" -> {returned}"


def _source(thing):
    return ast.parse(dedent(inspect.getsource(thing))).body[0]


def _entry(shown, docstring):
    return f"- `{shown}`" + (f": {_sentences(docstring.splitlines()[0])}" if docstring else "")


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
