import pickle
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from safetensors.numpy import load_file

import ruisui
from ruisui import Vectors, store
from ruisui.errors import InputError, ModelFileError


@pytest.fixture(scope="module")
def saved(language, tmp_path_factory):
    vectors = ruisui.train(language.lines, dim=8, epochs=5, subwords=True, seed=0)
    vectors = ruisui.refine(vectors, pairs=[("x", "y", "particles")])
    path = tmp_path_factory.mktemp("saved") / "model.ruisui"
    vectors.save(path)
    return vectors, path


def everything(vectors):
    patterns = [
        (p.relation, p.pairs.tolist(), p.candidates, p.consistency, p.offset.tolist()) for p in vectors.patterns
    ]
    arrays = [vectors.matrix, vectors.counts, vectors.subwords.matrix, vectors.subwords.projection]
    arrays += [vectors.originals["input"], vectors.originals["output"]]
    return (
        vectors.words,
        vectors.tokenizer,
        vectors.info(),
        vectors.subwords.ngrams,
        patterns,
        [a.tolist() for a in arrays],
    )


def test_a_model_comes_back_whole(saved):
    vectors, path = saved
    assert len(vectors.patterns) > 1
    assert everything(ruisui.load(path)) == everything(vectors)
    assert everything(pickle.loads(pickle.dumps(ruisui.load(path)))) == everything(vectors)
    np.testing.assert_array_equal(load_file(path)["matrix"], vectors.matrix)


def test_a_model_can_be_saved_over_its_own_file(saved, tmp_path):
    vectors, path = saved[0], tmp_path / "model"
    vectors.save(path)
    ruisui.load(path).save(path)
    assert everything(ruisui.load(path)) == everything(vectors)


def test_any_key_survives(tmp_path):
    words = ["", "new york", "a\nb", "\0", "\udcff", '"', "1", "動物"]
    Vectors(words, np.eye(8)).save(tmp_path / "model")
    assert ruisui.load(tmp_path / "model").words == words


def test_a_compact_model_answers_alike_from_a_smaller_file(model, tmp_path):
    model.save(tmp_path / "full")
    model.save(tmp_path / "compact", compact=True)
    assert ruisui.load(tmp_path / "compact").similar("x") == model.similar("x")
    assert (tmp_path / "compact").stat().st_size < 0.6 * (tmp_path / "full").stat().st_size


def test_damage_anywhere_is_an_error_and_never_a_wrong_value(saved, tmp_path):
    content, random, copy = saved[1].read_bytes(), np.random.default_rng(0), tmp_path / "copy.ruisui"
    header = int.from_bytes(content[:8], "little")
    for place in [*random.integers(header, size=150), *random.integers(len(content), size=50)]:
        flipped = content[:place] + bytes([content[place] ^ 1 << random.integers(8)]) + content[place + 1 :]
        for damaged in content[:place], flipped:
            copy.unlink(missing_ok=True)
            copy.write_bytes(damaged)
            with pytest.raises(InputError):
                everything(ruisui.load(copy))


def test_a_cut_file_a_later_format_and_another_kind_each_say_so(saved, tmp_path, monkeypatch):
    path = tmp_path / "model"
    path.write_bytes(saved[1].read_bytes()[:-100])
    with pytest.raises(ModelFileError, match="not the size"):
        ruisui.load(path)
    store.save(path, "tagger", {}, {})
    with pytest.raises(ModelFileError, match="kind 'tagger'"):
        ruisui.load(path)
    with monkeypatch.context() as later:
        later.setattr(store, "FORMAT_VERSION", 2)
        saved[0].save(path)
    with pytest.raises(ModelFileError, match="Upgrade ruisui"):
        ruisui.load(path)


def test_rows_out_of_range_are_refused(model, tmp_path):
    pattern = replace(model.patterns[0], pairs=np.array([[0, len(model)]], np.int32))
    replace(model, patterns=[pattern]).save(tmp_path / "model")
    with pytest.raises(ModelFileError, match="outside the vocabulary"):
        ruisui.load(tmp_path / "model")


FULL_DISK = """
import resource, signal, sys
from ruisui.cli import main
signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))
main(sys.argv[1:])
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs a file-size limit")
def test_a_full_disk_leaves_the_old_model_whole(saved, tmp_path):
    old = tmp_path / "old.ruisui"
    Vectors(["old"], np.ones((1, 2))).save(old)
    run = subprocess.run([sys.executable, "-c", FULL_DISK, "export", saved[1], old], capture_output=True, text=True)
    assert run.returncode == 2
    assert "Cannot write" in run.stderr
    assert ruisui.load(old).words == ["old"]
    assert list(tmp_path.iterdir()) == [old]
