"""The rules that make every command feel the same. They walk the whole app, so a new command must keep them too."""

import inspect
import json
import logging
import lzma
import os
import re
import shutil
import sys
from collections import defaultdict
from pathlib import Path
from pkgutil import resolve_name
from typing import get_args

import numpy as np
import pytest
from typer.core import TyperGroup, TyperOption
from typer.main import get_command

from ruisui.cli import app

from ..fixtures import samples

# For each command: an example, and the Python calls that take its options. A name with a dot is a file.
EXAMPLES = {
    "demo": ("-o new.ruisui", ""),
    "train": ("text.txt -o new.ruisui --dim 8 --epochs 1 --seed 0", "train Vectors.save"),
    "refine": ("vectors.ruisui -o new.ruisui", "refine Vectors.save"),
    "similar": ("vectors.ruisui --words words.txt", "Vectors.similar formal.read_words"),
    "analogy": ("vectors.ruisui baker bakers king --exclude words.txt", "Vectors.analogy formal.read_words"),
    "evaluate": ("vectors.ruisui analogies.txt", "evaluate"),
    "cluster": ("vectors.ruisui -o new.csv", "cluster"),
    "synonyms": ("vectors.ruisui -o new.csv", "synonyms analysis.Synonyms.write"),
    "align": ("vectors.ruisui other.ruisui -o new.ruisui", "analysis.Alignment.changes"),
    "report": ("vectors.ruisui -o new.html", "write_report"),
    "export": ("vectors.ruisui new.txt", "Vectors.export Vectors.rounded"),
    "index": ("vectors.ruisui -o new.ruisui", "Vectors.indexed"),
    "info": ("vectors.ruisui", ""),
    "formal check": ("walk walked talk talked", "formal.check"),
    "formal solve": ("walk walked talk", "formal.solve"),
    "formal clusters": ("words.txt", "formal.clusters formal.read_words"),
    "formal grids": ("words.txt -o new.csv", "formal.grids formal.read_words"),
    "formal patterns": ("vectors.ruisui", ""),
    "lm train": ("text.txt -o new.ruisui", "lm.train"),
    "lm evaluate": ("lm.ruisui text.txt", "lm.LanguageModel.evaluate"),
    "lm score": ("lm.ruisui text.txt", "lm.LanguageModel.score_lines"),
    "lm predict": ("lm.ruisui a calm", "lm.LanguageModel.predict"),
    "lm generate": ("lm.ruisui --seed 0", "lm.LanguageModel.generate"),
    "lm annotate": ("multimodal.ruisui features.npy", "lm.MultimodalModel.annotate"),
    "lm retrieve": ("multimodal.ruisui features.npy a baker", "lm.MultimodalModel.retrieve"),
    "lm mix": ("lm.ruisui multimodal.ruisui --valid text.txt -o new.ruisui", "lm.mix"),
    "lm export": ("lm.ruisui new.arpa", "lm.LanguageModel.export"),
    "lm vectors": ("multimodal.ruisui -o new.ruisui", "lm.LanguageModel.vectors"),
    "lm info": ("lm.ruisui", ""),
    "tag train": ("tagged.txt -o new.ruisui", "tagging.train"),
    "tag run": ("tagger.ruisui text.txt", "tagging.Tagger.run tagging.load"),
    "tag evaluate": ("tagger.ruisui tagged.txt", "tagging.Tagger.evaluate tagging.load"),
    "tag info": ("tagger.ruisui", ""),
    "sentence train": ("pairs.tsv --vectors vectors.ruisui -o new.ruisui", "sentences.train"),
    "sentence compare": ("matcher.ruisui pairs.tsv -o new.csv", "sentences.Matcher.compare sentences.load"),
    "sentence search": (
        "matcher.ruisui text.txt baker",
        "sentences.load sentences.Collection.of sentences.Collection.search",
    ),
    "sentence dedupe": (
        "matcher.ruisui text.txt",
        "sentences.load sentences.Collection.of sentences.Collection.duplicates",
    ),
    "sentence classify": ("classifier.ruisui text.txt -o new.csv", "sentences.Classifier.classify sentences.load"),
    "sentence parse": ("matcher.ruisui text.txt", "sentences.Model.parse sentences.load"),
    "sentence evaluate": ("matcher.ruisui pairs.tsv", "sentences.Matcher.evaluate sentences.load"),
    "sentence export": ("matcher.ruisui new.txt", ""),
    "sentence index": (
        "matcher.ruisui text.txt -o new.ruisui",
        "sentences.load sentences.Collection.of sentences.Collection.indexed",
    ),
    "sentence info": ("matcher.ruisui", ""),
}
NO_RESULT = {"demo", "report", "export", "lm export", "sentence export"}
# These say how a result is shown or a vector file is opened, which in Python are other calls.
SHELL_ONLY = {"--json", "--quiet", "--output", "--encoding"}
OWN_CALLS = {
    "similar --words": "Vectors.similar_each",
    "cluster -k": "a slice of WordClass.words",
    "formal patterns -k": "a slice of Vectors.patterns",
    "lm score --by-word": "LanguageModel.score_lines_by_word",
    "lm predict --features": "MultimodalModel.given",
    "lm generate --features": "MultimodalModel.given",
    "sentence compare --explain": "Matcher.explain",
    "sentence compare --heat-map": "Explanation.write_heat_map",
    "sentence search --queries": "Collection.search for each",
    "sentence dedupe --min-score": "Collection.duplicates and Collection.unique, each with its default",
    "sentence dedupe --unique": "Collection.unique",
    "sentence index --exact": "leaving out Collection.indexed",
}


def walk(group, *path):
    for name, command in group.commands.items():
        if isinstance(command, TyperGroup):
            yield from walk(command, *path, name)
        else:
            yield " ".join([*path, name]), command


COMMANDS = dict(walk(get_command(app)))
each_command = pytest.mark.parametrize("name", COMMANDS)


def options_of(name):
    return {max(each.opts, key=len): each for each in COMMANDS[name].params if isinstance(each, TyperOption)}


def example(name):
    return [*name.split(), *EXAMPLES[name][0].split()]


def inputs_of(name):
    return [word for word in example(name) if "." in word and not word.startswith("new.")]


def test_every_command_has_an_example():
    assert COMMANDS.keys() == EXAMPLES.keys()


def test_an_option_has_one_spelling_and_takes_one_kind_of_value():
    forms = defaultdict(set)
    for name in COMMANDS:
        for flag, option in options_of(name).items():
            value = None if flag == "--output" else option.metavar
            forms[flag].add((option.name, *sorted(option.opts), value, option.is_flag, option.multiple))
    assert {flag: found for flag, found in forms.items() if len(found) > 1} == {}


@each_command
def test_help_is_whole(cli, name):
    *group, command = name.split()
    (summary,) = (line for line in cli(*group, "--help").out.splitlines() if line.startswith(f"  {command} "))
    assert not summary.endswith("...")
    assert not set("{}<>") & set(cli(*group, command, "-h").out.splitlines()[0])
    options = options_of(name)
    assert "--quiet" in options
    assert ("--json" in options) == (name not in NO_RESULT)
    for option in options.values():
        assert option.help
        assert option.help.endswith("Repeatable.") == option.multiple


@each_command
def test_options_are_the_keywords_of_python(name):
    defaults = {}
    for call in EXAMPLES[name][1].split():
        for keyword in inspect.signature(resolve_name(f"ruisui:{call}")).parameters.values():
            if keyword.kind is keyword.VAR_KEYWORD:  # Unpack of a TypedDict
                defaults |= dict.fromkeys(get_args(keyword.annotation)[0].__annotations__)
            else:
                defaults[keyword.name] = keyword.default
    for flag, option in options_of(name).items():
        if flag not in SHELL_ONLY and f"{name} {flag}" not in OWN_CALLS:
            default = defaults[flag.strip("-").replace("-", "_")]
            if default is not inspect.Parameter.empty and f"{name} {flag}" != "report --title":  # the file's name
                assert (option.default or None) == (None if default == () else default or None), flag
                assert option.default is not None or default in (None, ()), flag


@each_command
@pytest.mark.parametrize("found", ["nothing", "an empty folder", "a picture"])
def test_a_wrong_input_is_named_in_one_message(cli, tmp_path, monkeypatch, name, found):
    monkeypatch.chdir(tmp_path)
    for path in map(Path, inputs_of(name)):
        if found == "an empty folder":
            path.mkdir()
        elif found == "a picture":
            path.write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(range(256)) + bytes(50))
    if inputs_of(name):
        run = cli(*example(name), "-q")
        assert (run.code, run.out) == (2, "")
        (message,) = run.err.splitlines()
        assert any(path in message for path in inputs_of(name))
        assert not list(tmp_path.glob("*new*"))


@pytest.mark.parametrize("name", [name for name in EXAMPLES if " new." in f" {EXAMPLES[name][0]}"])
def test_an_output_is_checked_before_any_input_is_read(cli, tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    run = cli(*(word.replace("new.", "absent/new.") for word in example(name)))
    assert (run.code, run.out) == (2, "")
    assert run.err.startswith("Error: Cannot write absent/new.")


def test_standard_input_is_read_only_once(cli):
    assert "named twice" in cli("lm", "train", "-", "--valid", "-", "-o", "new.ruisui").err


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder, saved = tmp_path_factory.mktemp("inputs"), Path(samples.__file__).with_name("format-1")
    for name, fixture in {
        "vectors": "vectors-refined",
        "other": "vectors-matsuoka-lepage",
        "lm": "lm-kneser-ney",
        "multimodal": "lm-multimodal",
        "tagger": "tagger-linear",
        "matcher": "sentence-matcher",
        "classifier": "sentence-classifier",
    }.items():
        (folder / f"{name}.ruisui").write_bytes(lzma.decompress((saved / f"{fixture}.safetensors.xz").read_bytes()))
    for name, lines in {
        "text.txt": [each.text for each in samples.sentences(40)] * 2,
        "words.txt": ["baker", "bakers", "king", "kings", "cook", "cooks"],
        "analogies.txt": ["baker bakers king kings"],
        "pairs.tsv": ["\t".join(map(str, pair)) for pair in samples.pairs(20)],
        "tagged.txt": [samples.tagged(5, 1)],
    }.items():
        (folder / name).write_text("\n".join(lines))
    np.save(folder / "features.npy", np.eye(3))
    return folder


# The others take seconds to compile or need an extra, and are run by their own tests.
@pytest.mark.parametrize("name", [name for name in EXAMPLES if name not in ("demo", "report", "tag train", "index")])
def test_results_are_json_and_standard_input_is_as_good_as_a_file(cli, inputs, tmp_path, monkeypatch, caplog, name):
    monkeypatch.chdir(shutil.copytree(inputs, tmp_path, dirs_exist_ok=True))
    arguments = [*example(name), *["--json"] * (name not in NO_RESULT)]
    run = cli(*arguments)
    assert run.code == 0, run.err
    for output in tmp_path.glob("new.*"):
        assert re.fullmatch(rf"Wrote .*{output.name}.*", run.err.splitlines()[-1])
    results = [json.loads(line) for line in run.out.splitlines()] if name == "tag run" else run.out and run.json
    assert (results == "") == (name in NO_RESULT)

    text = next((word for word in inputs_of(name) if word.endswith((".txt", ".tsv"))), None)
    with Path(text or os.devnull).open() as file:
        monkeypatch.setattr(sys, "stdin", file)
        caplog.clear()
        again = cli(*("-" if word == text else word for word in arguments), "--quiet")
    renamed = re.sub(rf'(?<=: )"({text}|{Path(text).stem})"', '"-"', run.out) if text else run.out  # values, not keys
    assert (again.code, again.out) == (0, renamed)
    assert all(record.levelno >= logging.WARNING for record in caplog.records)
