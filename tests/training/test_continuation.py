import numpy as np
import pytest

import ruisui
from ruisui.errors import InputError
from ruisui.vectors.units import normalise

OPTIONS = {"seed": 0, "threads": 1, "epochs": 10}


@pytest.fixture(scope="module")
def renamed(language):
    """Some stems under new names."""
    return {stem: f"neo{n}" for n, stem in enumerate(language.stems[:24])}


@pytest.fixture(scope="module")
def new_text(language, renamed):
    """Half of the topics, with the new names."""
    lines = [line for line in language.lines[:4000] if language.topic[line[1]] < 6]
    return [[renamed.get(word, word) for word in line] for line in lines]


def cosines(old, new):
    return np.vecdot(normalise(old.matrix), normalise(new.matrix[[new.index[word] for word in old]]))


def share_placed_right(language, renamed, old, new):
    """New words are looked up in the old model, which works only if the two share a space."""
    nearest = {
        stem: old.similar(new[name], 1, only=language.stems)[0].word for stem, name in renamed.items() if name in new
    }
    assert len(nearest) == 12
    return np.mean([language.topic[stem] == language.topic[found] for stem, found in nearest.items()])


def test_new_words_join_the_old_space(language, model, renamed, new_text):
    old, new = model.unrefined(), ruisui.train(new_text, vectors=model, refine=False, **OPTIONS)
    assert share_placed_right(language, renamed, old, new) == 1
    assert cosines(old, new).mean() > 0.98

    seen = {word for line in new_text for word in line}
    for word in old:
        assert np.array_equal(old[word], new[word]) == (word not in seen)
    assert new.counts[new.index["x"]] == old.counts[old.index["x"]] + sum(line.count("x") for line in new_text)
    assert (np.diff(new.counts) <= 0).all()
    assert new.history["training"]["window"] == 3  # the old model's


def test_refining_does_not_compound(model, new_text, tmp_path):
    model.save(tmp_path / "old")
    refined, plain = (
        ruisui.train(new_text, vectors=start, refine=True, **OPTIONS)
        for start in (ruisui.load(tmp_path / "old"), model.unrefined())
    )
    np.testing.assert_array_equal(refined.matrix, plain.matrix)
    np.testing.assert_array_equal(ruisui.refine(refined, threads=1).matrix, refined.matrix)
    assert cosines(model, ruisui.train(new_text, vectors=model, **OPTIONS)).mean() > 0.95


def test_a_word_moves_by_its_share_of_the_evidence(language, model):
    """A stem is used as one of another topic, a little and then a lot."""
    moved, target = language.stems[:2]
    swapped = [[moved if word == target else word for word in line] for line in language.lines if moved not in line]
    likeness = [
        ruisui.train(text, vectors=model, refine=False, **OPTIONS).similarity(moved, target)
        for text in (swapped[:800], swapped * 4)
    ]
    assert model.unrefined().similarity(moved, target) < likeness[0] < 0.6 < likeness[1]


@pytest.mark.parametrize("scale", [0.01, 100])
def test_imported_vectors_keep_their_space_and_scale(language, model, renamed, new_text, scale, cli, tmp_path):
    matrix = model.unrefined().matrix * scale
    ruisui.Vectors([*model.words, "void"], np.vstack([matrix, np.zeros(model.dim)])).export(tmp_path / "old.txt")
    (tmp_path / "new.txt").write_text("\n".join(map(" ".join, new_text)))
    options = "--vectors", tmp_path / "old.txt", "--window", 3, "--seed", 0  # the window that they were trained with
    run = cli("train", tmp_path / "new.txt", "-o", tmp_path / "new", *options)
    assert "Added 12 words" in run.err
    old, new = ruisui.Vectors(model.words, matrix), ruisui.load(tmp_path / "new")
    assert share_placed_right(language, renamed, old, new) > 0.9
    assert cosines(old, new).mean() > 0.9
    assert np.linalg.norm(new["x"]) == pytest.approx(np.linalg.norm(old["x"]), rel=0.3)
    assert new.counts is None  # a guess is not passed off as a count


def test_an_old_word_counts_however_rare_in_the_new_text(language, model):
    word = language.stems[0]
    new = ruisui.train([["x", "y", word, "once"], *[["x", "y"]] * 9], vectors=model, min_count=5, refine=False)
    assert new.counts[new.index[word]] == model.counts[model.index[word]] + 1
    assert "once" not in new


def test_new_text_is_cut_as_the_old_was():
    texts = [f"Item{n % 40} went to New York on day{n % 7} w{n % 900} v{n % 800} u{n % 700}" for n in range(5000)]
    texts = [text if n % 100 == 0 else text.replace("New York", f"t{n % 50}") for n, text in enumerate(texts)]
    old = ruisui.train(texts, keep_case=True, phrases=True, dim=8, epochs=1, refine=False)
    new = ruisui.train(["Zork, in New York!"] * 9, vectors=old, refine=False)
    assert set(new) - set(old) == {"Zork", "in"}
    assert new.counts[new.index["New_York"]] == 50 + 9


def test_unspaced_text_is_refused_by_a_model_that_cuts_at_spaces(model):
    with pytest.raises(InputError, match="no spaces between its words"):
        ruisui.train(["x y 今日はとても良い天気なので公園へ散歩に行きました。"] * 20, vectors=model)


def test_cased_imported_vectors_get_cased_text():
    old = ruisui.Vectors(["in", "Paris", "Rome"], np.eye(3))
    assert set(ruisui.train(["In Paris, in Oslo."] * 9, vectors=old)) == {"in", "In", "Paris", "Rome", "Oslo"}


def test_ngrams_still_serve_unknown_words(language, new_text):
    old = ruisui.train(language.lines, subwords=True, dim=16, refine=False, **OPTIONS)
    new, unknown = ruisui.train(new_text, vectors=old, refine=False, **OPTIONS), language.stems[30] + "tamul"
    np.testing.assert_array_equal(new.infer(unknown).vector, old.infer(unknown).vector)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"dim": 8}, "has 32 dimensions"),
        ({"subwords": True}, "--subwords"),
        ({"method": "svd"}, "--vectors is for"),
        ({"method": "skipgram"}, "trained by cbow"),
        ({"tokenizer": "characters"}, "--tokenizer would cut"),
        ({"phrases": True}, "--phrases would cut"),
        ({"vectors": "model.ruisui"}, "ruisui.load"),
        ({}, "None of the text's 3 words"),
    ],
    ids=str,
)
def test_what_cannot_continue_is_refused(model, options, cause):
    with pytest.raises(InputError, match=cause):
        ruisui.train(["some other words"] * 9, **{"vectors": model} | options)
