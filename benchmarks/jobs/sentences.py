"""`ruisui sentence`, beside scikit-learn's TF-IDF, which is a floor: it knows no synonyms and builds no trees.

German is compared by its word vectors alone, and is classified and parsed by the English models.
"""

import csv
import pickle
import re
from itertools import islice, pairwise
from pathlib import Path

from jobs import Job

FOLDER = Path("sentence")
TRAINED = {
    "msrp": ("pairs/msrp/msr_paraphrase_train.txt", "en"),
    "jsts": ("pairs/jsts/train-v1.3.json", "ja"),
    "sst": ("sentiment/sst/train.txt", "en"),
    "ewt": ("trees/ewt-train.trees", "en"),
}


def prepare() -> None:
    if (FOLDER / "tf-idf.pickle").exists():
        return
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline

    from ruisui import sentences
    from ruisui.sentences.examples import read_examples

    FOLDER.mkdir(exist_ok=True)
    _train_models()
    german = list(islice(_sentences("wiki-de.txt"), 20_000))
    words = " ".join(german).split()
    rated = read_examples(f"data/tasks/{TRAINED['jsts'][0]}", 2, True)
    japanese = [(*pair, label) for pair, label in zip(rated.texts, rated.labels, strict=True)]
    trees = sentences.read_trees("data/tasks/sentiment/sst/dev.txt")
    reviews = [(" ".join(tree.words), tree.labels[0, len(tree.words)]) for tree in trees]
    tables = {
        "one": [german[:2]],
        "de-pairs": zip(german[:4_000:2], german[1:4_000:2], strict=True),
        "short": pairwise(" ".join(words[start : start + 3]) for start in range(0, 30_003, 3)),
        "long": pairwise(" ".join(words[start : start + 1_000]) for start in range(0, 21_000, 1_000)),
        "ja-pairs": japanese[:2_000],
        "reviews": reviews,
    }
    for name, rows in tables.items():
        with (FOLDER / f"{name}.tsv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, "excel-tab").writerows(rows)
    for name, count in ("de", 20_000), ("de-2k", 2_000):
        (FOLDER / f"{name}.txt").write_text("\n".join(german[:count]), "utf-8")
    with Path(f"data/tasks/{TRAINED['ewt'][0]}").open(encoding="utf-8") as file:
        (FOLDER / "few.trees").write_text("".join(islice(file, 300)), "utf-8")
    peer = make_pipeline(TfidfVectorizer(ngram_range=(1, 2)), LogisticRegression()).fit(*zip(*reviews, strict=True))
    (FOLDER / "tf-idf.pickle").write_bytes(pickle.dumps(peer))


def _train_models():
    import ruisui
    from ruisui import sentences

    for language in "en", "de", "ja":
        if not (path := FOLDER / f"{language}.ruisui").exists():
            ruisui.train(f"data/wiki-{language}.txt").save(path)
    for name, (data, language) in TRAINED.items():
        if not (path := FOLDER / f"{name}.ruisui").exists():
            sentences.train(f"data/tasks/{data}", ruisui.load(FOLDER / f"{language}.ruisui"), output=path)
    if not (path := FOLDER / "million.ruisui").exists():
        texts = list(islice(_sentences("wiki-en.txt", "tasks/lm/wikitext-2/wiki.train.tokens", "wiki-de.txt"), 10**6))
        sentences.Collection.of(sentences.load(FOLDER / "msrp.ruisui"), texts).indexed().save(path)


def _sentences(*paths):
    for path in paths:
        with Path("data", path).open(encoding="utf-8") as lines:
            parts = (part.strip() for line in lines for part in re.split(r"(?<=[.!?;])\s", line))
            yield from (part for part in parts if 4 <= len(part.split()) <= 200)


def _job(name, text, model, arguments, call, peer=""):
    """The name's first word is the command, if there are `arguments`."""
    command = f"sentence {name.split(',')[0]} sentence/{model}.ruisui {arguments}" if arguments else ""
    python = f"from ruisui import sentences\nmodel = sentences.load('sentence/{model}.ruisui')\n{call}" if call else ""
    return Job(name, text, command, python, "TF-IDF" if peer else "", peer)


def _lines(file):
    return f"texts = open('sentence/{file}', encoding='utf-8').read().splitlines()\n"


def _columns(file):
    return f"import csv\na, b, *_ = zip(*csv.reader(open('sentence/{file}.tsv', encoding='utf-8'), 'excel-tab'))\n"


_TF_IDF = "from sklearn.feature_extraction.text import TfidfVectorizer\n"


def _comparing(text, model, file):
    cosines = "x = TfidfVectorizer(analyzer='char', ngram_range=(3, 3)).fit_transform(a + b); "
    peer = f"{_TF_IDF}{_columns(file)}{cosines}x[: len(a)].multiply(x[len(a) :]).sum(axis=1)"
    return _job("compare", text, model, f"sentence/{file}.tsv --json", f"model.compare('sentence/{file}.tsv')", peer)


def _training(text, file, vectors, peer=""):
    command = f"sentence train sentence/{file} -o sentence/from-{file}.ruisui --vectors sentence/{vectors}.ruisui"
    return Job("train", text, command, "", "TF-IDF" if peer else "", peer)


_PAIR = "'The board approved the merger on Tuesday.', 'Directors agreed to the deal this week.'"
_QUERY = "'The river flows north into the lake.'"
_FITTED = f"{_TF_IDF}{_lines('de.txt')}"
_NEAR = "import sklearn.neighbors as n; n.radius_neighbors_graph(TfidfVectorizer().fit_transform(texts), 0.3)"
_LINEAR = f"from sklearn.linear_model import LogisticRegression\n{_TF_IDF}{_columns('reviews')}"
_PICKLED = f"import pickle\n{_lines('de-2k.txt')}peer = pickle.load(open('sentence/tf-idf.pickle', 'rb'))\n"

JOBS = [
    _job("compare, similarity", "one pair", "msrp", _PAIR, f"model.similarity({_PAIR})"),
    _job("explain", "one pair, with its page", "msrp", "", f"model.explain({_PAIR}).write_heat_map('sentence/a.html')"),
    _comparing("2,000 German pairs", "de", "de-pairs"),
    _comparing("2,000 Japanese pairs", "jsts", "ja-pairs"),
    _comparing("10,000 pairs of 3 words", "de", "short"),
    _comparing("20 pairs of 1,000 words", "de", "long"),
    _job("evaluate", "2,000 Japanese pairs", "jsts", "sentence/ja-pairs.tsv", ""),
    _job(
        "index, embed",
        "20,000 German texts",
        "de",
        "sentence/de.txt -o sentence/indexed.ruisui",
        "model.embed('sentence/de.txt')",
        _FITTED + "TfidfVectorizer().fit_transform(texts)",
    ),
    _job("search", "a million saved texts", "million", _QUERY, f"model.search({_QUERY})"),
    _job("dedupe", "20,000 German texts", "de", "sentence/de.txt", "", _FITTED + _NEAR),
    _job(
        "classify",
        "2,000 German texts",
        "sst",
        "sentence/de-2k.txt",
        "model.classify('sentence/de-2k.txt')",
        _PICKLED + "peer.predict_proba(texts)",
    ),
    _job("parse", "2,000 German texts", "ewt", "sentence/de-2k.txt", "model.parse('sentence/de-2k.txt')"),
    _job("export, word_vectors", "80,000 words", "msrp", "sentence/retrained.bin", ""),
    _training("2,000 Japanese pairs", "ja-pairs.tsv", "ja"),
    _training(
        "1,101 labelled texts",
        "reviews.tsv",
        "en",
        _LINEAR + "LogisticRegression().fit(TfidfVectorizer(ngram_range=(1, 2)).fit_transform(a), b)",
    ),
    _training("300 trees", "few.trees", "en"),
]
