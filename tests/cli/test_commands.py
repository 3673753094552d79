import os
import re
import subprocess
import sys

import numpy as np
import pytest
from rich.cells import cell_len

import ruisui


@pytest.fixture
def corpus(language, tmp_path):
    path = tmp_path / "corpus.txt"
    path.write_text("\n".join(map(" ".join, language.lines)))
    return path


@pytest.fixture
def saved(model, tmp_path):
    model.save(tmp_path / "model.ruisui")
    return tmp_path / "model.ruisui"


def test_train_gives_what_python_gives(cli, corpus, tmp_path):
    run = cli("train", corpus, "-o", tmp_path / "m", "--dim", 16, "--epochs", 3, "--seed", 4, "--method", "skipgram")
    assert (run.code, run.out) == (0, "")
    assert "8,000 documents and 72,000 tokens" in run.err
    assert re.search(r"Epoch 3/3: loss \d\.\d+, [\d,]+ words/s, 0 s left", run.err)
    expected = ruisui.train(corpus, dim=16, epochs=3, seed=4, method="skipgram")
    np.testing.assert_array_equal(ruisui.load(tmp_path / "m").matrix, expected.matrix)


def test_refining_later_equals_refining_at_once(cli, corpus, tmp_path):
    options = "--dim", 16, "--epochs", 8, "--seed", 4, "--json"
    assert cli("train", corpus, "-o", tmp_path / "now", *options).json["patterns"] > 0
    assert cli("train", corpus, "-o", tmp_path / "later", *options, "--no-refine").json["patterns"] == 0
    assert cli("refine", tmp_path / "later", "-o", tmp_path / "later").code == 0
    np.testing.assert_array_equal(ruisui.load(tmp_path / "now").matrix, ruisui.load(tmp_path / "later").matrix)


def test_the_papers_method_starts_from_the_unrefined_vectors(cli, model, saved, tmp_path):
    facts = cli("refine", saved, "-o", tmp_path / "paper", "--method", "matsuoka-lepage", "--json").json
    assert facts["refinement"]["costs"][-1] < facts["refinement"]["costs"][0]
    assert facts["patterns"] == 0
    np.testing.assert_array_equal(ruisui.load(tmp_path / "paper").unrefined().matrix, model.unrefined().matrix)


def test_queries_as_json(cli, language, model, saved):
    a, c = language.stems[:2]
    assert cli("similar", saved, a, c, "-k", 2, "--json").json == {
        word: [{"word": near, "score": score} for near, score in model.similar(word, 2)] for word in (a, c)
    }
    for method in "3cosadd", "3cosmul":
        assert cli("analogy", saved, a, a + "ta", c, "--method", method, "--json").json[0]["word"] == c + "ta"
    assert cli("info", saved, "--json").json == model.info()
    patterns = {each["pattern"]: each for each in cli("formal", "patterns", saved, "--json").json}
    assert all(second == first + "ta" for first, second in patterns["… → …ta"]["examples"])


def test_tables_line_up_and_words_stay_text(cli, tmp_path):
    ruisui.Vectors(["a", "動物園", "[red]x[/red]", "\x1b[2J"], np.ones((4, 2))).save(tmp_path / "m")
    lines = cli("similar", tmp_path / "m", "a").out.splitlines()
    assert [line.split()[0] for line in lines[1:]] == ["動物園", "[red]x[/red]", "\\x1b[2J"]
    assert len(set(map(cell_len, lines))) == 1


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("train empty.txt -o model.ruisui", "empty"),
        ("train missing.txt -o model.ruisui", "missing.txt"),
        ("train corpus.txt -o missing/model.ruisui", "does not exist"),
        ("train corpus.txt -o .", "folder"),
        ("train . -o corpus.txt", "not a ruisui model"),
        ("train corpus.txt -o model.ruisui --dim 0", "--dim"),
        ("train corpus.txt -o model.ruisui --min-count 1000000", "--min-count"),
        ("similar model.ruisui qqqq", "'qqqq' is not among"),
        ("similar missing.ruisui x", "missing.ruisui"),
        ("info cut.ruisui", "damaged"),
        ("refine cut.ruisui -o model.ruisui", "damaged"),
        ("refine model.ruisui -o model.ruisui --pairs corpus.txt", "corpus.txt, line"),
    ],
)
def test_bad_input_gives_one_message_and_loses_nothing(cli, corpus, saved, tmp_path, monkeypatch, command, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "empty.txt").touch()
    (tmp_path / "cut.ruisui").write_bytes(saved.read_bytes()[:5000])
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    run = cli(*command.split())
    assert (run.code, run.out) == (2, "")
    (message,) = (line for line in run.err.splitlines() if not line.startswith("Compiling"))
    assert cause in message
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_the_demo_shows_a_gain_in_every_section(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run = cli("demo")
    assert (tmp_path / "ruisui-demo.html").as_uri() in run.out
    assert "Patterns held out from refining" in (tmp_path / "ruisui-demo.html").read_text(encoding="utf-8")
    assert "… → …s" in run.out
    scores = re.findall(r"([\d.]+)% +([\d.]+)%", run.out)
    assert len(scores) == 3
    assert all(float(after) > float(before) + 10 for before, after in scores)


@pytest.mark.parametrize(
    ("command", "unwanted"),
    [("lm train --help", {"numpy", "numba", "pydantic", "rich"}), ("similar {} x", {"numba", "scipy"})],
)
def test_light_commands_load_nothing_heavy(saved, command, unwanted):
    arguments = [word.format(saved) for word in command.split()]
    run = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "ruisui", *arguments], capture_output=True, text=True, check=True
    )
    imported = {line.split("|")[-1].strip() for line in run.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & unwanted


@pytest.mark.parametrize(
    "command",
    [
        "formal grids words.txt -o words.txt",
        "formal grids words.txt -o model.ruisui",
        "formal grids words.txt -o other.txt",
        "export other.txt model.ruisui --format glove",
        "export other.txt other.txt",
        "export other.txt -",
    ],
)
def test_no_output_replaces_an_input_or_a_model(cli, saved, tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "words.txt").write_text("walk\nwalks\ntalk\ntalks\n")
    (tmp_path / "other.txt").write_text("a 1 2\nb 3 4\n")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert cli(*command.split()).code == 2
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_pipe_gets_utf8_whatever_the_systems_encoding():
    command = [sys.executable, "-m", "ruisui", "formal", "solve", "動物", "動物園", "保育"]
    output = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert output.decode().split()[0] == "保育園"


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX pipes")
def test_a_closed_pipe_ends_a_command_in_silence():
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "ruisui", "formal", "solve", "a", "b", "a"]
    run = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, env=os.environ | {"PYTHONUNBUFFERED": ""})
    os.close(writer)
    assert (run.returncode, run.stderr) == (1, b"")


def test_the_grid_in_the_manual(cli, tmp_path):
    shown = (
        "walk walks walked walking talk talks talked talking jump jumps jumped [jumping] play [plays] played playing"
    )
    (tmp_path / "words.txt").write_text("\n".join(word for word in shown.split() if word.isalpha()))
    rows = cli("formal", "grids", tmp_path / "words.txt").out.splitlines()[2:6]
    assert {tuple(row.split()) for row in rows} == set(zip(*[iter(shown.split())] * 4, strict=True))


def test_one_kind_of_model_never_replaces_another(cli, model, tmp_path):
    text, vectors, counts = (tmp_path / name for name in ("a.txt", "vectors.ruisui", "lm.ruisui"))
    text.write_text("a b c\nb c a\n")
    model.save(vectors)
    assert cli("lm", "train", text, "-o", counts).code == 0
    for command in ("lm", "train", text, "-o", vectors), ("train", text, "-o", counts), ("export", vectors, counts):
        assert "would be lost" in cli(*command).err
    assert cli("export", vectors, text, "--format", "ruisui").code == 2
    assert cli("info", vectors, "--json").json["words"] == len(model)
    assert cli("info", counts, "--json").json["order"] == 5
    assert cli("lm", "export", counts, tmp_path / "lm.arpa").code == 0
    assert cli("info", tmp_path / "lm.arpa", "--json").json["order"] == 5
