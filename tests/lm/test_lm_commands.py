import subprocess
import sys
from pathlib import Path

import pytest

from ruisui import lm


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, corpus, held_out, trigrams):
    monkeypatch.chdir(tmp_path)
    Path("train.txt").write_text("\n".join(corpus))
    Path("test.txt").write_text("\n".join(held_out))
    Path("few.txt").write_text("w0 w3\n\nw1 z\x7f\n")
    trigrams.save("m")


def test_train_evaluate_and_export(cli, trigrams, held_out):
    facts = cli("lm", "train", "train.txt", "-o", "a", "--order", 3, "--valid", "test.txt", "--json").json
    assert facts == cli("lm", "info", "a", "--json").json
    assert cli("lm", "train", "train.txt", "-o", "b.arpa", "--order", 3).code == 0
    assert cli("lm", "export", "a", "c").code == cli("lm", "export", "c", "d.ruisui").code == 0
    assert Path("b.arpa").read_bytes() == Path("c").read_bytes()
    expected = trigrams.evaluate(held_out)
    for model in "a", "c", "d.ruisui":
        assert cli("lm", "evaluate", model, "test.txt", "--json").json == expected._asdict()
    assert cli("lm", "evaluate", "a", "test.txt").out.split()[-2] == str(expected.unknown)
    assert facts["valid_perplexity"] == expected.perplexity
    assert cli("lm", "train", "train.txt", "-o", "a", "--prune", "0 1", "--json").json["prune"] == [0, 1, 1, 1, 1]


def test_score_gives_a_row_for_each_line_or_word(cli, trigrams):
    lines = ["w0 w3", "", "w1 z\x7f"]
    rows = [row.split("\t") for row in cli("lm", "score", "m", "few.txt").out.splitlines()]
    assert [float(row[0]) for row in rows] == pytest.approx(list(map(trigrams.score, lines)))
    assert [row[2:] for row in rows] == [["3", "0"], ["1", "0"], ["3", "1"]]
    assert [line["unknown"] for line in cli("lm", "score", "m", "few.txt", "--json").json] == [0, 0, 1]
    words = [[word._asdict() for word in trigrams.score_words(line)] for line in lines]
    assert cli("lm", "score", "m", "few.txt", "--by-word", "--json").json == words
    assert f"3\tz\\x7f\t{words[2][1]['log10']:.6f}\t1\n" in cli("lm", "score", "m", "few.txt", "--by-word").out
    Path("empty.txt").touch()
    assert cli("lm", "score", "m", "empty.txt", "--json").json == []


def test_predict_generate_and_mix(cli, trigrams):
    expected = [each._asdict() for each in trigrams.predict("w0 w3", 2)]
    assert cli("lm", "predict", "m", "w0", "w3", "-k", 2, "--json").json == expected
    assert cli("lm", "generate", "m", "w0", "-n", 3, "--seed", 1).out.splitlines() == trigrams.generate(
        "w0", lines=3, seed=1
    )
    cli("lm", "train", "train.txt", "-o", "katz", "--method", "katz")
    table = cli("lm", "mix", "m", "katz", "--valid", "test.txt", "-o", "both").out
    assert f"{lm.load('both').weights[1]:.4f}" in table.splitlines()[2]
    assert cli("lm", "mix", "m", "katz", "--weights", "1,3", "-o", "both", "--json").json["weights"] == [0.25, 0.75]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("train train.txt -o test.txt", "may be your data"),
        ("train train.txt -o absent/m", "does not exist"),
        ("train train.txt -o x --prune one", "--prune is 'one'"),
        ("evaluate test.txt m", "model comes before the text"),
        ("evaluate absent test.txt", "Cannot read absent"),
        ("export m m", "overwrite the input"),
        ("export m train.txt", "may be your data"),
        ("mix m m -o x", "--valid"),
        ("mix m m -o x.arpa", "cannot hold a mixture"),
    ],
)
def test_bad_input_exits_with_one_message(cli, arguments, message):
    outcome = cli("lm", *arguments.split())
    assert (outcome.code, outcome.out) == (2, "")
    assert message in outcome.err
    assert len(outcome.err.splitlines()) == 1


def test_predicting_loads_no_numba():
    program = (
        "import sys, ruisui; m = ruisui.lm.load('m'); m.predict(); m.generate(); assert 'numba' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
