import json
import subprocess
import sys

import numpy as np
import pytest

from ruisui import store, tagging
from ruisui.errors import InputError, ModelFileError
from ruisui.tagging import Span

CONLLU = """\
# text = Bo's gone
1-2\tBo's\t_\t_\t_\t_\t_\t_\t_\t_
1\tKalum Bo\t_\t_\t_\t_\t_\t_\t_\tSpaceAfter=No
1.1\tis\t_\t_\t_\t_\t_\t_\t_\t_
2\tdoked\t_\t_\t_\t_\t_\t_\t_\t_
"""


@pytest.fixture(scope="module")
def saved(tagger, tmp_path_factory):
    path = tmp_path_factory.mktemp("tagger") / "model.ruisui"
    tagger.save(path)
    return path


def test_every_task_carries_over_to_unknown_words(cli, saved, unseen, tmp_path):
    path = unseen.write(tmp_path / "a")
    scores = cli("tag", "evaluate", saved, f"{path}:2,3,roles", "--json").json
    assert list(scores) == ["upos", "names", "predicates", "roles"]
    assert min(each["f1"] for each in scores.values()) > 0.97
    assert scores["roles"]["wanted"] == 2 * len(unseen.words)
    assert "ARG0" in cli("tag", "evaluate", saved, path).out


def test_a_saved_tagger_is_the_same_and_needs_no_jax(tagger, saved, unseen):
    program = (
        "import sys, json, ruisui; sys.modules['jax'] = None; "
        "print(json.dumps(ruisui.tagging.load(sys.argv[1]).annotate(sys.argv[2]).to_json()))"
    )
    text = " ".join(word for words in unseen.words for word in words[::-1])
    printed = subprocess.run([sys.executable, "-c", program, saved, text], capture_output=True, check=True).stdout
    assert json.loads(printed) == tagger.annotate(text).to_json()


def test_a_sentence_of_ten_thousand_words_is_tagged_whole(tagger):
    words = ["Kalum", "doked", "the", "bagition", "."] * 2_000
    assert tagger.tag([words], "upos") == [["PROPN", "VERB", "DET", "NOUN", "PUNCT"] * 2_000]
    [roles] = tagger.roles([words], [[1, 9_996]])
    assert all(Span(place, place + 1, "V") in roles[place] for place in (1, 9_996))


def test_empty_sentences_and_words_keep_their_places(tagger):
    assert tagger.tag([], "upos") == []
    assert list(map(len, tagger.tag([[], ["the", ""], []], "names"))) == [0, 2, 0]
    assert tagger.roles([[]]) == [{}]
    assert tagger.annotate(" ").tokens == []


def test_columns_come_back_with_one_more_for_each_task(cli, saved, unseen, tmp_path):
    def rows(columns):
        return [
            line.split("\t")
            for line in cli("tag", "run", saved, unseen.write(tmp_path / "a", columns)).out.splitlines()
        ]

    truth = [row for sentence in unseen.sentences for row in [*sentence, [""]]]
    assert rows([0]) == [[*row[:3], row[0] if row[1] == "VERB" else "-", row[4]] if row[0] else row for row in truth]
    assert rows([0, 3]) == [[row[0], row[3], *row[1:3], row[4]] if row[0] else row for row in truth]


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("Kalum\ndoked\n", "columns"),
        ("Kalum NNP\ndoked VBD\nit PRP\n", "columns"),
        ("Kalum PROPN\n", "columns"),
        ("I work at IBM\n", "text"),
        ("Kalum doked .\nBo mukaled .\nAl gobaled .\n", "text"),
        ("The det\ndogs noun\nran verb\n\n", "columns"),
        ("flights to NYC\nweather in LA\njobs at IBM\n", "text"),
        ('{"text": "Kalum doked it all"}\n', "table"),
        ("我们去北京\n", "text"),
        ("", "text"),
    ],
)
def test_columns_are_told_from_text(cli, saved, tmp_path, text, kind):
    (tmp_path / "a").write_text(text, "utf-8")
    outcome = cli("tag", "run", saved, tmp_path / "a")
    assert (outcome.code, f" as {kind}." in outcome.err) == (0, True)


def test_a_document_marker_keeps_the_rows_even(cli, saved, tmp_path):
    (tmp_path / "a").write_text("-DOCSTART- O\n\nKalum B-PER\n")
    assert cli("tag", "run", saved, tmp_path / "a").out.startswith("-DOCSTART- O O O O\n\nKalum B-PER PROPN B-PER")


def test_a_column_of_texts_is_annotated(cli, saved, tmp_path):
    (tmp_path / "a.tsv").write_text("id\tbody\na1\tKalum doked the bagition.\n")
    assert cli("tag", "run", saved, tmp_path / "a.tsv", "--column", "body").json["text"] == "Kalum doked the bagition."


def test_a_long_sentence_has_no_seams(tagger):
    words = list(np.random.default_rng(0).choice(["Kalum", "doked", "the", "bagition", "."], 4_200))
    assert tagger.tag([words], "upos")[0][4_000:] == tagger.tag([words[3_000:]], "upos")[0][1_000:]


def test_company_threads_and_forgetting_do_not_change_a_tag(saved, unseen, monkeypatch):
    sentences = [words[::-1] for words in unseen.words] * 8
    alone = tagging.load(saved)
    expected = [alone.tag([words], "upos")[0] for words in sentences]
    monkeypatch.setattr(tagging.decoder, "_REMEMBERED", 10)
    assert tagging.load(saved, threads=3).tag(sentences, "upos") == expected


def test_other_rows_of_conllu_pass_through(cli, saved, tmp_path):
    (tmp_path / "a").write_text(CONLLU)
    given = CONLLU.splitlines()
    for options, width in ([], 14), (["--fill"], 10):
        lines = cli("tag", "run", saved, tmp_path / "a", *options).out.splitlines()
        assert [lines[n] for n in (0, 1, 3)] == [given[n] for n in (0, 1, 3)]
        assert len(lines[2].split("\t")) == width
    assert lines[2].startswith("1\tKalum Bo\t_\tPROPN\t")
    assert "\tSpaceAfter=No|names=B-PER|" in lines[2]


def test_raw_text_comes_back_with_offsets(cli, saved, tmp_path):
    (tmp_path / "a").write_text("Kalum Bodie  mukaled the bagition.\n\nthe dolation gobaled Mufid.\n")
    first, blank, _ = map(json.loads, cli("tag", "run", saved, tmp_path / "a").out.splitlines())
    assert first["spans"] == [{"text": "Kalum Bodie", "start": 0, "end": 11, "label": "PER", "task": "names"}]
    assert [(role["start"], role["end"], role["label"]) for role in first["predicates"][0]["roles"]] == [
        (0, 11, "ARG0"),
        (13, 20, "V"),
        (21, 33, "ARG1"),
    ]
    assert first["tokens"][-1] == {
        "text": ".",
        "start": 33,
        "end": 34,
        "sentence": 0,
        "tags": {"upos": "PUNCT", "names": "O"},
    }
    assert blank["tokens"] == []


def test_a_terminal_gets_colours_and_no_control_codes_from_the_text(cli, saved, tmp_path, monkeypatch):
    (tmp_path / "a").write_text("Kalum mukaled the bagition. \x1b]0;title\x07")
    monkeypatch.setattr(type(sys.stdout), "isatty", lambda self: True, raising=False)
    out = cli("tag", "run", saved, tmp_path / "a").out
    assert "m[Kalum PER]\x1b[0m" in out
    assert "\x1b]" not in out


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda tagger: tagger.tag(["a", "sentence"], "upos"), "list of words"),
        (lambda tagger: tagger.tag([["a"]]), "task= one of"),
        (lambda tagger: tagger.roles([["a"]], [[1]]), "counted from 0"),
        (lambda tagger: tagger.evaluate([["a", "b"]]), r"\(word, tag\)"),
    ],
)
def test_a_wrong_call_says_what_is_needed(tagger, call, message):
    with pytest.raises(InputError, match=message):
        call(tagger)


def test_a_model_whose_parts_do_not_fit_is_refused(saved, tmp_path):
    file = store.ModelFile(saved, "tagger")
    store.save(tmp_path / "a", "tagger", file.fields, {**file, "upos.transitions": np.zeros((2, 2), "f")})
    with pytest.raises(ModelFileError, match=r"upos\.transitions"):
        tagging.load(tmp_path / "a")


def test_training_never_overwrites_its_input(cli, seen, tmp_path):
    path = seen.write(tmp_path / "a.ruisui")
    outcome = cli("tag", "train", f"x={path}:2", "-o", path)
    assert (outcome.code, "overwrite the input" in outcome.err) == (2, True)
