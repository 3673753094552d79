from collections import Counter

import numpy as np
import pytest

import ruisui
from ruisui import tagging
from ruisui.tagging import training
from ruisui.tagging.lexicon import Lexicon
from ruisui.tagging.pretrained import Pretrained


def test_vectors_tell_the_tags_of_words_that_were_never_tagged(cli, language, model, tmp_path):
    for name, stems in ("train", language.stems[:180]), ("test", language.stems[180:]):
        (tmp_path / name).write_text("".join(f"{stem} T{language.topic[stem]}\n\n" for stem in stems))
    model.save(tmp_path / "vectors")
    options = ["--vectors", tmp_path / "vectors", "--valid", tmp_path / "test", "--network", "linear", "--seed", 0]
    info = cli("tag", "train", tmp_path / "train", "-o", tmp_path / "m", *options, "--json").json
    (tmp_path / "vectors").unlink()
    accuracy = tagging.load(tmp_path / "m").evaluate(tmp_path / "test")["tags"].accuracy
    assert accuracy > 0.7  # chance is 1 in 12
    assert abs(1 - min(info["held_out_losses"]) - accuracy) < 0.02


def test_vectors_are_found_however_their_keys_are_written():
    forms = Counter(["ＡＢＣ", "l’eau", "London", "ex-london", "absent"])
    vectors = ruisui.Vectors(["ＡＢＣ", "l’eau", "london"], np.eye(3))
    found = Lexicon.of(forms, Pretrained.reduce(vectors, forms)).entries(list(forms)).vectors
    assert found.any(axis=1).tolist() == [True, True, True, True, False]


def test_raw_text_and_pairs_teach_the_shared_table(language):
    long = [("x", "B-A"), ("y", "I-A"), ("z", "I-A")] * 200  # learned in pieces, which cut through spans
    pairs = [(anchor, f"{anchor}-{letter}") for anchor in "pqrstuvw" for letter in "abcdef"]
    tagged = [long, [(anchor, "O") for anchor in "pqrstuvw"]]
    tagger = tagging.train(tagged, text=language.lines, pairs=pairs, network="linear", epochs=100, seed=0)
    assert tagger.tag([["x", "y", "z", "x", "y", "z"]]) == [["B-A", "I-A", "I-A"] * 2]

    learned = ruisui.Vectors(tagger.decoder.lexicon.words, tagger.decoder.tables["words"][1:])
    relatives = [word for _, word in pairs]
    assert np.mean([learned.similar(word, 1, only=relatives)[0].word[0] == word[0] for word in relatives]) > 0.8
    assert language.purity(learned) > 0.5  # chance is 1 in 12


def test_a_small_task_does_not_set_the_dropout_of_a_large_one(monkeypatch):
    def noises(data):
        with pytest.raises(InterruptedError) as stop:
            tagging.train(data)
        return {loss.task.name: loss.noise for loss in stop.value.args[0].losses}

    def stopping(job, plan):
        raise InterruptedError(job.start.__self__)

    monkeypatch.setattr(training, "fit", stopping)
    large, small = {"large": [[("a", "X"), ("b", "Y")] * 10] * 1000}, {"small": [[("a", "P"), ("b", "Q")]] * 5}
    joint = noises(large | small)
    assert joint == noises(large) | noises(small)
    assert joint["large"] < joint["small"]
