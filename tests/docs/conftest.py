"""Tiny stand-ins for the files and variables that the manual's examples name."""

import shutil

import jax
import numpy as np
import pandas as pd
import pytest

import ruisui
from ruisui import api

from ..fixtures import samples

_WORDS = "man woman apple pear microsoft unfriendliest go went 東京"
_FORMS = "walk walks walked walking talk talks talked talking jump jumps jumped play played playing"


def _lines(items):
    return "".join(f"{item}\n" for item in items)


def _conllu(sentences):
    """Every word but the verb, which is the fourth, depends on it."""
    blocks = (
        _lines(
            f"{n}\t{word}\t_\t{upos}\t_\t_\t{0 if n == 4 else 4}\t{'root' if n == 4 else 'dep'}\t_\t_"
            for n, (word, upos, *_) in enumerate(sentence.columns(), 1)
        )
        for sentence in sentences
    )
    return _lines(blocks)


def _contents():
    """For each content, the names that it goes by."""
    some = samples.sentences(12)
    texts = [*(each.text for each in some[1:]), "a red heart"]
    corpus = _lines([*(each.text for each in samples.sentences(300)), *[_WORDS] * 5])
    return {
        "corpus/a.txt new/a.txt corpus.txt a.txt mine.txt": corpus,
        "dev.txt test.txt text.txt new.txt captions.txt candidates.txt letters.txt faq.txt articles.txt": _lines(texts),
        "products.txt brands.txt items.txt": "king\nqueen\nbaker\n",
        "words.txt": _lines(_FORMS.split()),
        "verbs.txt": "walk\nwalked\njump\njumped\nshout\nshouted\n",
        "lexicon.tsv": "king\tqueen\nbaker\tcook\n",
        "questions-words.txt": ": plural\nking kings baker bakers\n",
        "wordsim353.csv": "king,queen,8.5\nking,boat,1.0\nbaker,cook,7.0\n",
        "parsed.conllu train.conllu": _conllu(some * 5),
        "names.bio dev.bio test.bio": samples.tagged(12, 3) + "Ada\tB-PER\nleft\tO\nLondon\tB-LOC\n\n" * 5,
        "pairs.tsv new-pairs.tsv test.tsv": _lines("\t".join(map(str, pair)) for pair in samples.pairs(12)),
        "reviews.csv test.csv b.csv": _lines(["text,label", *(f"{each.text},{each.mood}" for each in some)]),
        "treebank.trees test.trees": _lines(each.tree() for each in some),
    }


@pytest.fixture(scope="session")
def stand_ins(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stand-ins")
    for names, content in _contents().items():
        for path in map(folder.joinpath, names.split()):
            path.parent.mkdir(exist_ok=True)
            path.write_text(content, encoding="utf-8")
    pd.read_csv(folder / "b.csv").to_csv(folder / "b.csv.gz", index=False)
    for name in "images", "dev", "test", "new":
        np.save(folder / name, np.eye(3)[np.arange(12) % 3])
    np.save(folder / "one", np.ones(3))
    vectors = ruisui.train(folder / "corpus.txt", dim=16, seed=0)
    for name in "my.ruisui", "en.ruisui", "big.ruisui":
        vectors.save(folder / name)
    for name in "glove.6B.300d.txt", "big.vec", "vectors.bin":
        vectors.export(folder / name)
    ruisui.lm.train(folder / "dev.txt").save(folder / "web.arpa")
    return folder


def _overridden(train, by_method):
    def run(*arguments, **options):
        return train(*arguments, **options | {"seed": 0} | by_method.get(options.get("method"), {}))

    return run


@pytest.fixture
def brief_training(monkeypatch):
    """Every run is seeded. JAX's are cut short, and not optimised, since compiling is most of their time."""
    for package, by_method in [
        (api, {"ranking": {"epochs": 2}}),
        (ruisui.lm, {method: {"epochs": 2} for method in ("rnn", "nnlm", "log-bilinear")}),
        (ruisui.tagging, {None: {"epochs": 12, "network": "linear"}}),
    ]:
        monkeypatch.setattr(package, "train", _overridden(package.train, by_method))
    jax.config.update("jax_disable_most_optimizations", True)
    yield
    jax.config.update("jax_disable_most_optimizations", False)


@pytest.fixture
def variables(stand_ins, brief_training, tmp_path, monkeypatch):
    """What a page's Python may take as given. The test runs in its own copy of the files."""
    monkeypatch.chdir(shutil.copytree(stand_ins, tmp_path / "work"))
    return {
        "ruisui": ruisui,
        "vectors": ruisui.load("en.ruisui"),
        "other": ruisui.lm.load("web.arpa"),
        "images": np.load("images.npy"),
        "frame": pd.read_csv("reviews.csv"),
        **dict.fromkeys(("products", "brands", "items"), ("king", "queen", "baker")),
    }
