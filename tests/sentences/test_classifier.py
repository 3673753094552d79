import numpy as np
import pytest

from ruisui import RuisuiError, sentences
from ruisui.sentences import matrix_vector, read_trees
from ruisui.sentences.network import Network


@pytest.mark.parametrize("network", ["autoencoder", "matrix-vector"])
def test_negation_is_learnt_at_each_phrase(cli, world, write, tmp_path, network):
    world.vectors.save(tmp_path / "v")
    options = "-o", tmp_path / "m", "--vectors", tmp_path / "v", "--network", network, "--epochs", 25
    assert cli("sentence", "train", write("train", world.opinions(200, 0)), *options).code == 0
    scores = cli("sentence", "evaluate", tmp_path / "m", write("test", world.opinions(60, 1)), "--json").json
    assert scores["polarity_accuracy"] >= scores["accuracy"] > 0.95

    noun, good = world.nouns[0, 0], world.good[0]
    texts = write("raw", [f"the {noun} is not {good}", "", good, "zzyzx qwrt", f"the {noun} is {good} " * 125])
    results = cli("sentence", "classify", tmp_path / "m", texts, "--by-phrase", "--json").json
    labels = {phrase["text"]: phrase["label"] for phrase in results[0]["phrases"]}
    assert [labels[text] for text in (good, f"not {good}", f"the {noun}")] == ["2", "0", "1"]
    assert (results[0]["label"], results[2]["label"]) == ("0", "2")
    assert [len(each["phrases"]) for each in results] == [9, 0, 1, 3, 999]
    assert [sum(each["probabilities"].values()) for each in results] == pytest.approx([1] * 5)
    assert f"    not {good}\n" in cli("sentence", "classify", tmp_path / "m", texts, "--by-phrase").out


def test_plain_labelled_texts_with_some_unlabelled(world, write):
    def rows(count, seed):
        trees = read_trees(write("t", world.opinions(count, seed)))
        return [(" ".join(tree.words), "praise" if tree.words[-1] in world.good else "blame") for tree in trees]

    model = sentences.train([*rows(100, 0), *((text, None) for text, _ in rows(30, 2))], world.vectors, epochs=10)
    assert model.labels == ["blame", "praise"]
    assert model.evaluate(rows(50, 1)) == {"texts": 50, "skipped": 0, "accuracy": 1}
    assert [each.label for each in model.classify([world.bad[0], world.good[0]])] == model.labels
    assert len(model.classify([""], by_phrase=True)) == 1
    with pytest.raises(RuisuiError, match="has 1, such as 'same'"):
        sentences.train([(text, "same") for text, _ in rows(20, 0)], world.vectors)


def test_matrix_vector_composition_follows_its_equations():
    random = np.random.default_rng(0)
    weights = {"encoder": random.normal(size=(7, 3)), "blend": random.normal(size=(6, 3))}
    (a, b), (of_a, of_b) = random.normal(size=(2, 3)), random.normal(size=(2, 3, 3))
    (parent,), _ = matrix_vector.combine(Network(weights), np.concatenate([a, of_a.ravel(), b, of_b.ravel()])[None])
    np.testing.assert_allclose(parent[:3], np.tanh(np.concatenate([of_b @ a, of_a @ b, [1]]) @ weights["encoder"]))
    np.testing.assert_allclose(parent[3:].reshape(3, 3), weights["blend"].T @ np.vstack([of_a, of_b]))
