import gzip
from unittest.mock import patch

import numpy as np
import pytest
from gensim.models import FastText, KeyedVectors
from hypothesis import given
from hypothesis import strategies as st

import ruisui
from ruisui.errors import InputError, OutputError
from ruisui.vectors.formats import text, writing

VECTORS = ruisui.Vectors(["a", "né", "7"], np.random.default_rng(0).standard_normal((3, 4)), np.array([9, 5, 5]))
KEYS = st.text(max_size=5) | st.sampled_from(["new york", "web 2.0", "apollo 11", "0.1234", "nan", "3"])


@pytest.mark.parametrize("format", ["word2vec", "word2vec-binary", "glove"])
@given(words=st.lists(KEYS, min_size=1, max_size=3, unique=True), seed=st.integers(0, 999), compiled=st.booleans())
def test_a_round_trip_is_exact_or_refused(tmp_path_factory, format, words, seed, compiled):
    path = tmp_path_factory.getbasetemp() / "round-trip"
    vectors = ruisui.Vectors(words, np.random.default_rng(seed).standard_normal((len(words), 1 + seed % 4)))
    with patch.object(writing, "_SMALL_VALUES", 99 * (not compiled)), patch.object(text, "_SMALL_BLOCKS", 2 - compiled):
        try:
            vectors.export(path, format)
        except InputError:
            assert not all(map(str.isalnum, words))
            return
        back = ruisui.load(path)
    assert back.words == words
    assert np.array_equal(back.matrix, vectors.matrix)


@pytest.mark.parametrize("small", [0, 10**9])
def test_floats_of_every_size_survive_as_text(tmp_path, monkeypatch, small):
    monkeypatch.setattr(writing, "_SMALL_VALUES", small)
    values = np.frombuffer(np.random.default_rng(0).bytes(80_000), np.float32)
    matrix = np.append(values[~np.isnan(values)], np.float32([0, -0.0, np.inf, 1e-45, 7.038531e-26]))[:, None]
    ruisui.Vectors(list(map(str, range(len(matrix)))), matrix).export(tmp_path / "v")
    assert ruisui.load(tmp_path / "v").matrix.tobytes() == matrix.tobytes()


@pytest.mark.parametrize("name", ["v.txt", "v.bin", "v.glove", "v.bin.gz"])
def test_gensim_reads_ours_and_we_read_gensims(tmp_path, name):
    path, binary, glove = str(tmp_path / name), ".bin" in name, "glove" in name
    VECTORS.export(path)
    theirs = KeyedVectors.load_word2vec_format(path, binary=binary, no_header=glove)
    assert np.array_equal(theirs[VECTORS.words], VECTORS.matrix)
    VECTORS.to_gensim().save_word2vec_format(path, binary=binary, write_header=not glove)
    assert np.array_equal(ruisui.load(path).matrix, VECTORS.matrix)


def test_gensim_objects_keep_counts_and_ngrams(tmp_path):
    model = FastText([["walk", "walked", "né", "walk"]] * 5, vector_size=4, bucket=50, min_count=1, workers=1)
    ours = ruisui.from_gensim(model)
    assert ours.counts.tolist() == [10, 5, 5]
    ours.to_gensim().save(str(tmp_path / "kv"))
    words = ["walk", "né", "unseen"]
    assert np.allclose(KeyedVectors.load(str(tmp_path / "kv"))[words], model.wv[words], atol=1e-6)


def test_the_projector_gets_a_folder(tmp_path):
    VECTORS.export(tmp_path / "logs", "projector")
    assert np.array_equal(np.loadtxt(tmp_path / "logs/vectors.tsv", np.float32, delimiter="\t"), VECTORS.matrix)
    assert (tmp_path / "logs/metadata.tsv").read_text("utf-8") == "a\nné\n7\n"


@pytest.mark.parametrize("name", ["v.txt", "v.bin", "v.glove", "v.glove.gz", "v.tsv"])
def test_export_replaces_an_earlier_one_but_not_a_corpus(tmp_path, name):
    path = tmp_path / name
    for vectors in ruisui.Vectors(["a"], np.zeros((1, 3))), VECTORS, VECTORS:
        vectors.export(path)
    for corpus in b"Prices rose 2.5 percent in 2015\n", b"100 200 300\n":
        path.write_bytes(saved := gzip.compress(corpus) if name.endswith(".gz") else corpus)
        with pytest.raises(OutputError, match="may be your data"):
            VECTORS.export(path)
        assert path.read_bytes() == saved


def test_export_converts_but_never_overwrites_its_input(tmp_path, cli):
    VECTORS.export(source := tmp_path / "v.txt")
    (tmp_path / "link.bin").symlink_to(source)
    assert "overwrite the input" in cli("export", source, tmp_path / "link.bin").err
    assert cli("export", source, tmp_path / "v.ruisui").code == 0
    assert np.array_equal(ruisui.load(tmp_path / "v.ruisui").matrix, VECTORS.matrix)
