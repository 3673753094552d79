"""`ruisui tag`, beside CRFsuite, which is given text that is already cut and prints nothing.

A first call meets new words, and a later one finds them remembered. German goes through the English models.
"""

import re
from itertools import islice
from pathlib import Path

import crf

from jobs import Job

FOLDER = Path("tag")
TAGGED = {
    "upos": "data/tasks/tagging/ud-en-ewt/en_ewt-ud-train.conllu",
    "japanese": "data/tasks/tagging/ja-gsd-ner/train.bio",
    "roles": "data/tasks/tagging/propbank-ewt/train.conll",
}


def prepare() -> None:
    import ruisui
    from ruisui.tagging.reading import read

    if (FOLDER / "de.txt").exists():
        return
    FOLDER.mkdir(exist_ok=True)
    for name, path in TAGGED.items():
        examples = [(words, tags) for words, tags, _ in next(read(path)).examples]
        _write(name, [map("\t".join, zip(*example, strict=True)) for example in examples])
        _write(f"{name}-500", [map("\t".join, zip(*example, strict=True)) for example in examples[:500]])
        if name != "roles" and not (FOLDER / f"{name}.crfsuite").exists():
            crf.train(examples, FOLDER / f"{name}.crfsuite")
        if not (model := FOLDER / f"{name}.ruisui").exists():
            vectors = ruisui.train(f"data/wiki-{'ja' if name == 'japanese' else 'en'}.txt")
            ruisui.tagging.train(path, vectors=vectors, seed=0).save(model)

    with open("data/wiki-de.txt", encoding="utf-8") as de, open("data/wiki-ja.txt", encoding="utf-8") as ja:  # noqa: PTH123
        german, japanese = "".join(islice(de, 2_000)), "".join(islice(ja, 1_000))
    sentences = [re.findall(r"\w+|\S", each) for each in re.split(r"(?<=[a-z]\.) |\n", german) if each.strip()]
    words = [word for sentence in sentences for word in sentence]
    _write("one", sentences[1:2])
    _write("de", sentences)
    _write("de-500", sentences[:500])
    for name, length in ("short", 3), ("long", 10_000):
        _write(name, [words[start : start + length] for start in range(0, 30_000, length)])
    (FOLDER / "ja.txt").write_text(japanese, "utf-8")
    (FOLDER / "de.txt").write_text(german, "utf-8")


def _write(name, sentences):
    (FOLDER / f"{name}.tsv").write_text("".join("\n".join(rows) + "\n\n" for rows in sentences), "utf-8")


_CRF = f"import sys; sys.path.append({str(Path(crf.__file__).parent)!r}); import crf\n"


def _ours(model):
    return f"import ruisui\ntagger = ruisui.tagging.load('tag/{model}.ruisui')\ntagger.annotate('a')\n"


def _tagging(name, text, call="tagger.tag(sentences)", model="upos", file="de", command=False, peer=True):
    start = f"{_CRF}sentences = crf.column('tag/{file}.tsv', 0)\n"
    return Job(
        name,
        text,
        f"tag run tag/{model}.ruisui tag/{file}.tsv" if command else "",
        start + _ours(model) + call,
        "CRFsuite" if peer else "",
        f"{start}tag = crf.load('tag/{model}.crfsuite')\nlist(map(tag, sentences))" if peer else "",
    )


def _training(text, file):
    examples = f"zip(crf.column('tag/{file}.tsv', 0), crf.column('tag/{file}.tsv', 1))"
    command = f"tag train tag/{file}.tsv -o tag/trained.ruisui --seed 0"
    return Job("tag train", text, command, "", "CRFsuite", f"{_CRF}crf.train({examples}, 'tag/trained.crfsuite')")


def _annotating(text, model, file):
    call = (
        f"{_ours(model)}lines = open('tag/{file}.txt', encoding='utf-8').readlines()\nlist(tagger.annotate_each(lines))"
    )
    return Job("tag run, annotate_each", text, f"tag run tag/{model}.ruisui tag/{file}.txt", call)


_ONE_BY_ONE = "[tagger.tag([words]) for words in sentences]"

JOBS = [
    _tagging("tag run, tag", "one sentence", file="one", command=True),
    _tagging("tag run, tag", "German, 100k words", command=True),
    _tagging("tag", "Japanese entities, 168k words", model="japanese", file="japanese"),
    _tagging("tag", "3 sentences of 10k words", file="long"),
    _tagging("tag, a sentence a call", "German, 100k words", _ONE_BY_ONE),
    _tagging("tag, a sentence a call", "10k sentences of 3 words", _ONE_BY_ONE, file="short"),
    _tagging("tag run, roles", "German, 500 sentences", "tagger.roles(sentences)", "roles", "de-500", True, peer=False),
    _annotating("raw German, 100k words", "upos", "de"),
    _annotating("raw Japanese, 1,000 lines", "japanese", "ja"),
    Job("annotate", "one sentence", python=_ours("upos") + "tagger.annotate('Der Begriff war längst geläufig.')"),
    Job(
        "tag evaluate",
        "CoNLL-U, 205k words",
        f"tag evaluate tag/upos.ruisui {TAGGED['upos']}",
        f"{_ours('upos')}tagger.evaluate('{TAGGED['upos']}')",
    ),
    Job(
        "load, info, save",
        "100k vectors",
        python=f"{_ours('upos')}(new := ruisui.tagging.load('tag/upos.ruisui')).info(), new.save('tag/copy.ruisui')",
    ),
    _training("UPOS, 500 sentences", "upos-500"),
]
