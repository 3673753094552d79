"""Word vectors: reading, queries, files, refining, tests and analyses, beside gensim, scikit-learn and SciPy.

The models are `de` and `en` (wiki-de's and wiki17m's defaults), `ja` (16,000 Japanese words, 50 dimensions) and
`ids` (30,000 made-up items, 500 dimensions). Each tool opens its own kind of file, unless the job is to import one.
"""

from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np

from jobs import Job

FOLDER = Path("vectors")
WORDS = {
    "de": ("mann", "könig", "frau"),
    "en": ("man", "king", "woman"),
    "ja": ("日本", "東京", "フランス"),
    "ids": ("100007", "100014", "100021"),
}


def prepare() -> None:
    import ruisui

    FOLDER.mkdir(exist_ok=True)
    for name, corpus in ("de", "wiki-de"), ("en", "wiki17m"):
        if not (FOLDER / f"{name}.ruisui").exists():
            ruisui.train(f"data/{corpus}.txt").save(FOLDER / f"{name}.ruisui")
    if (FOLDER / "queries.txt").exists():
        return
    for name, lines in ("de", 12_000), ("ja", 20_000):
        with Path(f"data/wiki-{name}.txt").open("rb") as file:
            (FOLDER / f"{name}.txt").write_bytes(b"".join(islice(file, lines)))

    random = np.random.default_rng(0)
    models = {name: ruisui.load(FOLDER / f"{name}.ruisui") for name in ("de", "en")}
    models["ja"] = ruisui.train(FOLDER / "ja.txt", dim=50, epochs=10, seed=0)
    shelves = random.normal(size=(300, 500))[random.integers(300, size=30_000)]
    models["ids"] = ruisui.Vectors(range(100_000, 310_000, 7), shelves + random.normal(size=shelves.shape))
    models["de-grams"] = ruisui.train(FOLDER / "de.txt", subwords=True, dim=50, epochs=1, seed=0)
    for name in "de", "ja":  # as another run might have left them
        trained = models[name].unrefined()
        noise = random.normal(0, 0.3 * trained.matrix.std(), trained.matrix.shape)
        models[f"{name}-other"] = ruisui.refine(replace(trained, matrix=trained.matrix + noise))
    for name, model in models.items():
        if name not in ("de", "en"):
            model.save(FOLDER / f"{name}.ruisui")
        model.to_gensim().save(str(FOLDER / f"{name}.kv"))
    for name in "de.bin", "ja.vec", "ids.vec":
        models[name.split(".")[0]].export(FOLDER / name)
    models["de"].indexed().save(FOLDER / "de-indexed.ruisui", compact=True)
    tokens = dict.fromkeys(models["de"].tokenizer((FOLDER / "de.txt").read_text("utf-8")))
    unknown = (word for word in tokens if word.isalpha() and word not in models["de"])
    (FOLDER / "unknown.txt").write_text("\n".join(islice(unknown, 100)), "utf-8")
    analogies = Path("data/tasks/analogy/de-semantic.txt").read_bytes()
    (FOLDER / "analogies.txt").write_bytes(b": semantic\n" + analogies)  # gensim needs a section
    (FOLDER / "queries.txt").write_text("\n".join(models["de"].words[1000:1500]), "utf-8")


def ours(model: str, *lines: str) -> str:
    return "\n".join([f"import ruisui; v = ruisui.load('vectors/{model}.ruisui')", *lines])


def gensims(model: str, *lines: str) -> str:
    opening = f"from gensim.models import KeyedVectors; v = KeyedVectors.load('vectors/{model}.kv', mmap='r')"
    return "\n".join([opening, *lines])


def beside_gensim(name: str, model: str, command: str, call: str, theirs: str, peer: str = "gensim") -> Job:
    """In `command`, {} stands for the model's file."""
    command = command.format(f"vectors/{model}.ruisui")
    return Job(name, model, command, call and ours(model, call), peer, gensims(model, theirs))


def queries(model: str) -> list[Job]:
    a, b, c = WORDS[model]
    return [
        beside_gensim("similar", model, f"similar {{}} {b}", f"v.similar('{b}')", f"v.most_similar('{b}')"),
        beside_gensim(
            "analogy",
            model,
            f"analogy {{}} {a} {b} {c}",
            f"v.analogy('{a}', '{b}', '{c}')",
            f"v.most_similar(['{b}', '{c}'], ['{a}'])",
        ),
    ]


def thousand(name: str, model: str, call: str) -> Job:
    """A call too quick to time alone, which gensim spells alike."""
    loop = f"words = list(v.{{}})[:1000]\nfor word in words: {call}"
    return beside_gensim(f"{name}, 1,000 times", model, "", loop.format("words"), loop.format("index_to_key"))


def importing(file: str) -> Job:
    theirs = f"KeyedVectors.load_word2vec_format('vectors/{file}', binary={file.endswith('.bin')})"
    call = f"import ruisui\nruisui.load('vectors/{file}')"
    return Job(
        "import", file, f"info vectors/{file}", call, "gensim", f"from gensim.models import KeyedVectors\n{theirs}"
    )


def exporting(model: str, suffix: str) -> Job:
    theirs = f"v.save_word2vec_format('vectors/theirs', binary={suffix == 'bin'})"
    out = f"vectors/out.{suffix}"
    return beside_gensim(f"export .{suffix}", model, f"export {{}} {out}", f"v.export('{out}')", theirs)


def refining(model: str) -> Job:
    theirs = "v.get_normed_vectors(); v.save('vectors/theirs')"
    peer = "none: gensim normalises and saves"
    return beside_gensim("refine", model, "refine {} -o vectors/out.ruisui", "ruisui.refine(v)", theirs, peer)


def clustering(model: str) -> Job:
    theirs = "from sklearn.cluster import KMeans\nKMeans(100, random_state=0).fit_predict(v.get_normed_vectors())"
    call = "ruisui.cluster(v, 100)"
    return beside_gensim("cluster", model, "cluster {} --classes 100", call, theirs, "scikit-learn's KMeans")


def synonyms(model: str) -> Job:
    theirs = "{word: v.most_similar(word, topn=2, restrict_vocab=10_000) for word in v.index_to_key[:10_000]}"
    call = "ruisui.synonyms(v, limit=10_000)"
    return beside_gensim("synonyms", model, "synonyms {} --limit 10000", call, theirs, "gensim's neighbours alone")


def aligning(model: str) -> Job:
    theirs = f"""
from scipy.linalg import orthogonal_procrustes
w = KeyedVectors.load('vectors/{model}-other.kv', mmap='r')
def changes():
    words = [word for word in v.index_to_key if word in w]
    a, b = (each.get_normed_vectors()[[each.key_to_index[word] for word in words]] for each in (v, w))
    places = (a @ orthogonal_procrustes(a, b)[0] * b).sum(axis=1).argsort()[:30]
    return [each.most_similar(words[place], topn=5) for place in places for each in (v, w)]
changes()"""
    other = f"vectors/{model}-other.ruisui"
    call = f"w = ruisui.load('{other}')\nruisui.align(v, w).changes()"
    return beside_gensim("align", model, f"align {{}} {other}", call, theirs, "gensim and SciPy's Procrustes")


READ = """
from gensim.models import Word2Vec
from gensim.utils import simple_preprocess
Word2Vec(vector_size=1).build_vocab(map(simple_preprocess, open('vectors/de.txt', encoding='utf-8')))"""
FACTORISE = """
import numpy as np, scipy.sparse as sparse
from collections import Counter
from sklearn.utils.extmath import randomized_svd
def factorise(words):
    index = {word: n for n, (word, count) in enumerate(Counter(words).most_common()) if count >= 5}
    ids, shape = np.array([index[word] for word in words if word in index]), (len(index), len(index))
    after = sum(sparse.csr_array((np.full(len(ids) - n, 11.0 - n), (ids[:-n], ids[n:])), shape) for n in range(1, 11))
    counts = (after + after.T).tocoo()
    totals = counts.sum(axis=0)
    counts.data = np.log(np.maximum(counts.data * totals.sum() / totals[counts.row] / totals[counts.col], 1))
    counts.eliminate_zeros()
    return randomized_svd(counts.tocsr().astype(np.float32), 100, n_iter=3)
factorise(open('vectors/de.txt', encoding='utf-8').read().lower().split())"""
UNKNOWN = "words = open('vectors/unknown.txt', encoding='utf-8').read().split()"
INFER = f"""{UNKNOWN}
def infer(word):
    try: v.infer(word)
    except KeyError: pass
for word in words: infer(word)"""
FASTTEXT = f"""{UNKNOWN}
from gensim.models import FastText
v = FastText([['haus', 'boot']], vector_size=50, min_count=1, bucket=100_000).wv
for word in words: v[word]"""
TEXTS = "texts = open('vectors/de.txt', encoding='utf-8').readlines()[:3000]"
QUERIES = "words = open('vectors/queries.txt', encoding='utf-8').read().split()"
LOOP = f"{QUERIES}\n[v.most_similar(word) for word in words]"
ANALOGIES, RATINGS = "vectors/analogies.txt", "data/tasks/similarity/en-simlex999.txt"

JOBS = [
    *(job for model in ("ja", "ids", "de") for job in queries(model)),
    queries("en")[0],
    beside_gensim(
        "similar, 500 words", "de", "similar {} --words vectors/queries.txt", f"{QUERIES}\nv.similar_each(words)", LOOP
    ),
    Job(
        "the same, --approximate",
        "de",
        "similar vectors/de-indexed.ruisui --words vectors/queries.txt --approximate",
        ours("de-indexed", QUERIES, "v.similar_each(words, approximate=True)"),
        "the row above",
    ),
    thousand("word in vectors", "de", "word in v"),
    thousand("vectors[word]", "de", "v[word]"),
    thousand("similarity", "de", "v.similarity(word, 'haus')"),
    Job("infer, 100 words", "de", "", ours("de", INFER), "the row below"),
    Job(
        "the same, with n-grams",
        "de",
        "",
        ours("de-grams", INFER),
        "gensim's FastText",
        FASTTEXT,
    ),
    Job(
        "load, info",
        "de",
        "info vectors/de.ruisui",
        "import ruisui\nruisui.load('vectors/de.ruisui').info()",
        "gensim",
        gensims("de", "KeyedVectors.load('vectors/de.kv')"),
    ),
    beside_gensim("save", "ids", "", "v.save('vectors/out.ruisui')", "v.save('vectors/theirs')"),
    *map(importing, ("ja.vec", "ids.vec", "de.bin")),
    *(exporting(*each) for each in (("ja", "vec"), ("ids", "vec"), ("de", "bin"))),
    beside_gensim(
        "export --precision int8",
        "ids",
        "export {} vectors/out.ruisui --precision int8",
        "v.rounded('int8').save('vectors/out.ruisui')",
        "v.vectors = v.vectors.astype('float16'); v.save('vectors/theirs')",
        "gensim, float16",
    ),
    Job(
        "to_gensim, from_gensim",
        "ids",
        python=ours("ids", "import gensim", "ruisui.from_gensim(v.to_gensim())"),
        peer="gensim's add_vectors",
        peer_python=gensims("ids", "KeyedVectors(500).add_vectors(v.index_to_key, v.vectors)"),
    ),
    beside_gensim(
        "index",
        "ids",
        "index {} -o vectors/out.ruisui",
        "",
        "import faiss; i = faiss.index_factory(500, 'IVF173,PQ250x4fs')\ni.train(x := v.get_normed_vectors());i.add(x)",
        "faiss, with no test of recall",
    ),
    beside_gensim(
        "evaluate, analogies",
        "de",
        f"evaluate {{}} {ANALOGIES}",
        f"ruisui.evaluate(v, '{ANALOGIES}')",
        f"v.evaluate_word_analogies('{ANALOGIES}')",
    ),
    beside_gensim(
        "evaluate, similarity",
        "en",
        f"evaluate {{}} {RATINGS}",
        f"ruisui.evaluate(v, '{RATINGS}')",
        f"v.evaluate_word_pairs('{RATINGS}')",
    ),
    *map(refining, ("ja", "en", "de")),
    Job("refine, the paper's method", "ja", "refine vectors/ja.ruisui -o vectors/out.ruisui --method matsuoka-lepage"),
    *map(clustering, ("ja", "ids")),
    *map(synonyms, ("ja", "de")),
    *map(aligning, ("ja", "de")),
    beside_gensim(
        "report",
        "ja",
        "report {} -o vectors/out.html --map-size 2000",
        "",
        "from sklearn.manifold import TSNE\nTSNE().fit_transform(v.get_normed_vectors()[:2000])",
        "scikit-learn's t-SNE alone",
    ),
    Job("report", "en", "report vectors/en.ruisui -o vectors/out.html"),
    Job(
        "TextVectorizer, 3,000 texts",
        "de",
        python=ours("de", TEXTS, "from ruisui.sklearn import TextVectorizer", "TextVectorizer(v).fit_transform(texts)"),
        peer="gensim's get_mean_vector",
        peer_python=gensims(
            "de",
            TEXTS,
            "from gensim.utils import simple_preprocess",
            "[v.get_mean_vector(simple_preprocess(text) or ['']) for text in texts]",
        ),
    ),
    Job(
        "read and count",
        "de.txt",
        python="from ruisui.text.encoding import encode\nwith encode('vectors/de.txt'): pass",
        peer="gensim",
        peer_python=READ,
    ),
    Job(
        "train --method svd",
        "de.txt",
        "train vectors/de.txt -o vectors/out.ruisui --method svd --no-refine",
        peer="SciPy and scikit-learn",
        peer_python=FACTORISE,
    ),
]
