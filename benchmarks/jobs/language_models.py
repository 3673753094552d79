"""`ruisui lm`, beside KenLM: its Python module, and `lmplz` and `build_binary` on the path.

Where KenLM has nothing alike, a baseline is named. A model is named after the text that it was trained on.
"""

import json
import subprocess
import zlib
from itertools import islice
from pathlib import Path

import numpy as np
from measure import RUISUI

from jobs import Job

FOLDER = Path("lm")


def prepare() -> None:
    if (FOLDER / "captions.ruisui").exists():
        return
    from ruisui import lm

    FOLDER.mkdir(exist_ok=True)
    german, japanese = (Path(f"data/wiki-{name}.txt").read_text("utf-8").split("\n") for name in ("de", "ja"))
    words = " ".join(german[100_000:180_000]).split()
    with Path("data/wiki17m.txt").open() as english:
        items = [str(zlib.crc32(word.encode())) for word in english.read(50_000_000).split()]
    texts = {
        "de": german[:100_000],
        "de-test": german[100_000:],
        "de-small": german[:3_000],
        "de-small-test": german[3_000:6_000],
        "de-tiny": german[3_000:3_300],
        "de-sentences": _in_lines(words[:140_000], 14),
        "de-short": _in_lines(words, 3),
        "ids": _in_lines(items[:2_000_000], 20),
        "ids-test": _in_lines(items[2_000_000:], 20),
        "ja": japanese[:30_000],
        "ja-test": japanese[30_000:45_000],
        "characters-test": japanese[30_000:230_000],
    }
    for name, lines in texts.items():
        (FOLDER / f"{name}.txt").write_text("".join(f"{line}\n" for line in lines if line.strip()), "utf-8")

    ngrams = {name: lm.train(f"lm/{name}.txt") for name in ("de", "de-small", "ids", "ja")}
    ngrams["characters"] = lm.train("lm/ja.txt", tokenizer="characters")
    for name, model in ngrams.items():
        model.save(f"lm/{name}.ruisui")
        model.export(f"lm/{name}.arpa")
        subprocess.run(["build_binary", f"lm/{name}.arpa", f"lm/{name}.binary"], check=True, capture_output=True)
    lm.train("lm/de-small.txt", method="rnn", epochs=1, seed=0).save("lm/rnn.ruisui")

    emoji = json.loads(Path("data/tasks/emoji/index.json").read_text("utf-8")).values()
    (FOLDER / "captions.txt").write_text("".join(f"{each['name']}\n" for each in emoji), "utf-8")
    np.save("lm/features.npy", np.random.default_rng(0).normal(size=(len(emoji), 128)))
    lm.train("lm/captions.txt", method="log-bilinear", features="lm/features.npy", seed=0).save("lm/captions.ruisui")


def _in_lines(words, length):
    rest = iter(words)
    return map(" ".join, iter(lambda: list(islice(rest, length)), []))


def _open(model):
    return f"import ruisui, numpy\nmodel = ruisui.lm.load('lm/{model}.ruisui')\n"


def _kenlm(model):
    return f"import kenlm, heapq\nmodel = kenlm.Model('lm/{model}.binary')\n"


def _run(command):
    words = [*RUISUI, *command.split()] if command.startswith("lm ") else command.split()
    return f"import subprocess\nsubprocess.run({words}, check=True, capture_output=True)"


def _lines(text):
    return f"open('lm/{text}.txt', encoding='utf-8')"


def _train(size, text, method="kneser-ney", order=5, python=""):
    command = f"lm train lm/{text}.txt -o lm/out.ruisui --method {method}"
    lmplz = f"lmplz -o {order} -S 2G -T lm --discount_fallback --text lm/{text}.txt --arpa lm/lmplz.arpa"
    return Job(f"train, {method}", size, command, python, "lmplz", _run(lmplz))


def _evaluate(size, model, text, spaced="line", set_up=""):
    ours = f"lm evaluate lm/{model}.ruisui lm/{text}.txt", _open(model) + f"model.score_lines('lm/{text}.txt')"
    theirs = _kenlm(model) + f"{set_up}\n[model.score({spaced}) for line in {_lines(text)}]"
    return Job("evaluate, score_lines", size, *ours, "kenlm", theirs)


def _each_sentence(name, theirs):
    loop = f"lines = list({_lines('de-sentences')})\nfor line in lines: "
    ours = f"{_open('de-small')}{loop}model.{name}(line)"
    return Job(name, "10,000 calls of 14 words", "", ours, "kenlm", _kenlm("de-small") + loop + theirs)


def _beside_one_thread(name, size, command):
    return Job(name, size, command, "", "one thread", _run(f"{command} --threads 1"))


def _beside_opening(name, size, model, arguments, call):
    command = f"lm {name.partition(',')[0]} lm/{model}.ruisui {arguments}"
    return Job(name, size, command, _open(model) + call, "lm info", _run(f"lm info lm/{model}.ruisui"))


# KenLM does not predict, so each word of the vocabulary is scored after the context.
_EVERY_WORD = f"""{_kenlm("de")}
words, state, after = set({_lines("de")}.read().split()), kenlm.State(), kenlm.State()
model.BeginSentenceWrite(after), model.BaseScore(after, "Die", state)
heapq.nlargest(10, words, key=lambda word: model.BaseScore(state, word, after))
"""
_MECAB = "import fugashi\nsegment = fugashi.Tagger('-Owakati').parse"
_GENERATE = "-n 20 --seed 0", "model.generate(lines=20, seed=0)"
_ROWS = "lm/features.npy"

JOBS = [
    _train(
        "German, 0.8 MB", "de-small", python="import ruisui\nruisui.lm.train('lm/de-small.txt').save('lm/out.ruisui')"
    ),
    _train("German, 33 MB", "de"),
    _train("item ids, 21 MB", "ids", "katz", order=3),
    _evaluate("German, 0.9 MB", "de-small", "de-small-test"),
    _evaluate("German, 68 MB", "de", "de-test"),
    _evaluate("3-word lines, 26 MB", "de", "de-short"),
    _evaluate("item ids, 70 MB", "ids", "ids-test"),
    _evaluate("characters, 27 MB", "characters", "characters-test", "' '.join(line)"),
    _evaluate("raw Japanese, 6 MB", "ja", "ja-test", "segment(line)", _MECAB),
    Job(
        "score",
        "3-word lines, 26 MB",
        "lm score lm/de.ruisui lm/de-short.txt",
        peer="kenlm",
        peer_python=_kenlm("de") + f"print(''.join(f'{{model.score(line):.6f}}\\n' for line in {_lines('de-short')}))",
    ),
    Job(
        "score --by-word",
        "German, 0.9 MB",
        "lm score lm/de-small.ruisui lm/de-small-test.txt --by-word",
        _open("de-small") + "for words in model.score_lines_by_word('lm/de-small-test.txt'): pass",
        "kenlm",
        _kenlm("de-small") + f"for line in {_lines('de-small-test')}: list(model.full_scores(line))",
    ),
    _each_sentence("score", "model.score(line)"),
    _each_sentence("score_words", "list(model.full_scores(line))"),
    Job("info, load", "213 MB", "lm info lm/de.ruisui", _open("de"), "kenlm", _kenlm("de")),
    Job(
        "predict",
        "517,000 words",
        "lm predict lm/de.ruisui Die",
        _open("de") + "model.predict('Die')",
        "kenlm",
        _EVERY_WORD,
    ),
    _beside_opening("generate", "20 lines, 517,000 words", "de", *_GENERATE),
    Job("export, to ARPA", "344 MB", "lm export lm/ids.ruisui lm/out.arpa", "", "cp", _run("cp lm/ids.arpa lm/copy")),
    Job(
        "export, from ARPA",
        "344 MB",
        "lm export lm/ids.arpa lm/out.ruisui",
        "",
        "build_binary",
        _run("build_binary lm/ids.arpa lm/copy"),
    ),
    _beside_one_thread(
        "train, rnn", "German, 0.8 MB, 2 epochs", "lm train lm/de-small.txt -o lm/out.ruisui --method rnn --epochs 2"
    ),
    _beside_one_thread("evaluate, rnn", "German, 0.9 MB", "lm evaluate lm/rnn.ruisui lm/de-small-test.txt"),
    Job(
        "mix, with an rnn",
        "517,000 words; 0.1 MB",
        "lm mix lm/de.ruisui lm/rnn.ruisui --valid lm/de-tiny.txt -o lm/out.ruisui",
        peer="the rnn alone",
        peer_python=_run("lm evaluate lm/rnn.ruisui lm/de-tiny.txt"),
    ),
    _beside_opening("generate, rnn", "20 lines, 30,000 words", "rnn", *_GENERATE),
    _beside_opening("vectors", "30,000 words", "rnn", "-o lm/vectors.ruisui", "model.vectors()"),
    _beside_opening("annotate", "1,794 rows", "captions", _ROWS, f"model.annotate('{_ROWS}')"),
    _beside_opening(
        "retrieve", "1,794 rows", "captions", f"{_ROWS} red heart", f"model.retrieve('red heart', '{_ROWS}')"
    ),
    _beside_opening(
        "evaluate, given",
        "1,794 rows; one",
        "captions",
        f"lm/captions.txt --features {_ROWS}",
        "model.given(numpy.ones(128)).score('red heart')",
    ),
]
