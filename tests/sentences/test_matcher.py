import csv
import re
from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import spearmanr
from sklearn.metrics import accuracy_score, f1_score
from threadpoolctl import threadpool_info, threadpool_limits

import ruisui
from ruisui import RuisuiError, sentences
from ruisui.sentences.lexicon import Lexicon
from ruisui.sentences.retraining import Retraining
from ruisui.text.tokenizer import Tokenizer


@pytest.fixture
def saved(matcher, tmp_path):
    matcher.save(tmp_path / "matcher")
    return tmp_path / "matcher"


def tabbed(rows):
    return ["\t".join(map(str, row)) for row in rows]


def test_the_commands_give_what_python_gives_and_the_model_stands_alone(cli, world, matcher, write, tmp_path):
    world.vectors.save(tmp_path / "v")
    pairs, test = write("train", tabbed(world.paraphrases(300, 0))), world.paraphrases(100, 1)
    assert cli("sentence", "train", pairs, "-o", tmp_path / "m", "--vectors", tmp_path / "v").code == 0
    (tmp_path / "v").unlink()
    results = cli("sentence", "compare", tmp_path / "m", write("test", tabbed(test)), "--json").json
    assert results == [{"score": score, "paraphrase": score >= 0.5} for score in matcher.compare(test).tolist()]

    truth, guessed = [row[2] for row in test], [each["paraphrase"] for each in results]
    scores = cli("sentence", "evaluate", tmp_path / "m", tmp_path / "test", "--json").json
    assert scores["accuracy"] == pytest.approx(accuracy_score(truth, guessed))
    assert scores["f1"] == pytest.approx(f1_score(truth, guessed))
    assert scores["accuracy"] > 0.9
    assert np.mean([each["score"] for each in results]) == pytest.approx(np.mean(truth), abs=0.05)


def test_order_and_company_do_not_change_a_score(matcher, world):
    pairs = [row[:2] for row in world.pairs(50, 2)]
    scores = matcher.compare(pairs)
    np.testing.assert_array_equal(matcher.compare([pair[::-1] for pair in pairs]), scores)
    np.testing.assert_allclose([matcher.similarity(*pair) for pair in pairs[:10]], scores[:10], atol=1e-4)


@pytest.mark.parametrize("is_trained", [True, False])
def test_odd_sentences(matcher, world, is_trained):
    model = matcher if is_trained else sentences.train(["no labels here"], world.vectors)
    (noun, synonym), (other, _) = world.nouns[:2]
    paragraph = " ".join(a for a, *_ in world.pairs(84, 5))
    for text in "", "?!", noun, "zzyzx qwrt", paragraph:
        assert model.similarity(text, text.upper()) == 1
    assert model.similarity("", noun) == model.similarity("?!", "...") == 0
    assert model.similarity(noun, synonym) > model.similarity(noun, other)
    assert model.similarity("zzyzx qwrt plomb", "zzyzx qwrt plombs") > model.similarity("zzyzx qwrt", "hjkl nnnw")
    for unlike in (noun, other), ("zzyzx qwrt", "hjkl nnnw"), (paragraph, noun):
        assert 0 <= model.similarity(*unlike) < model.threshold
    assert model.similarity(paragraph, f"{paragraph} {noun}") > model.threshold
    assert model.explain("", noun).unmatched == ([], [noun])
    assert len(model.compare([])) == 0
    for text, limit in (paragraph * 6, "2,500"), ("x" * 10**6, "50,000"):
        with pytest.raises(RuisuiError, match=f"limit is {limit}"):
            model.similarity(text, noun)


def test_plain_vectors_compare_without_training(cli, world, write, tmp_path):
    world.vectors.export(tmp_path / "v")
    test = write("test", tabbed(world.pairs(100, 1)))
    assert cli("sentence", "evaluate", tmp_path / "v", test, "--json").json["spearman"] > 0.75


def test_grades_retrain_the_word_vectors(cli, world, tmp_path):
    """These vectors know no synonyms, so only the grades can teach them."""
    noise = np.random.default_rng(0).normal(size=world.vectors.matrix.shape)
    vectors = ruisui.Vectors(world.vectors.words, noise, world.vectors.counts, Tokenizer("words"))
    test = world.pairs(200, 1)
    before = sentences.train(["no labels"], vectors).evaluate(test)["spearman"]
    model = sentences.train(world.pairs(3000, 0), vectors, autoencoder="plain", output=tmp_path / "m")
    after = model.evaluate(test)["spearman"]
    assert after == pytest.approx(spearmanr(model.compare(test), [row[2] for row in test])[0])
    assert after > before + 0.1

    assert cli("sentence", "export", tmp_path / "m", tmp_path / "out.txt").code == 0
    moved = ruisui.load(tmp_path / "out.txt")
    assert np.mean([moved.similarity(*pair) - vectors.similarity(*pair) for pair in world.nouns.tolist()]) > 0.1


def test_two_pairs_are_enough_to_train(world):
    assert 0 < sentences.train([("a b", "a c", 1), ("e f", "g h", 0)], world.vectors).similarity("a b", "a c") < 1


def test_japanese_is_segmented_even_for_imported_vectors():
    vectors = ruisui.Vectors(["猫", "犬", "が", "走る", "寝る"], np.eye(5))
    model = sentences.train([("猫が走る。犬が寝る。", "犬が走るのを見ました。")], vectors)
    assert model.explain("猫が走る。", "犬が寝る。").first.words == ["猫", "が", "走る"]


def test_explanations(cli, world, saved, tmp_path):
    (a, b), (c, _), (d, _) = world.nouns[:3]
    pair = f"{a} {c} <script>", f"{d} {b} \x1b[2J"
    (result,) = cli("sentence", "compare", saved, *pair, "--explain", "--json", "--heat-map", tmp_path / "h.html").json
    assert [(match["first"], match["second"]) for match in result["matches"]] == [(a, b)]
    assert (result["unmatched"][0][0], result["unmatched"][1][0]) == (c, d)
    page = (tmp_path / "h.html").read_text("utf-8")
    assert page.count("<td") == (2 * 5 - 1) * (2 * 3 - 1) + 15 * 15
    assert "&lt; script &gt;" in page
    shown = cli("sentence", "compare", saved, *pair, "--explain").out
    assert re.search(rf"0\.\d\d +{a} +{b}", shown)
    assert "\x1b" not in shown


def test_csv_keeps_text_as_text(cli, saved, tmp_path):
    for text in "an earlier run", "=1+1":
        assert cli("sentence", "compare", saved, text, text, "-o", tmp_path / "o.csv").out == ""
    rows = list(csv.reader((tmp_path / "o.csv").read_text("utf-8-sig").splitlines()))
    assert rows == [["score", "paraphrase", "first", "second"], ["1.0", "yes", "'=1+1", "'=1+1"]]


def test_mistakes_exit_2_and_lose_nothing(cli, world, saved, write, tmp_path):
    world.vectors.save(vectors := tmp_path / "v")
    world.vectors.save(others := tmp_path / "w")
    pairs, same = write("p", tabbed(world.paraphrases(9, 0))), write("same", ["a b\tc d\t1", "e f\tg h\t1"])
    cut = write("cut", saved.read_bytes()[:-9])
    files = {path: path.read_bytes() for path in (vectors, others, pairs, saved)}
    train = "train", "--vectors", vectors, "-o"
    for arguments, message in [
        ((*train, pairs, pairs), "overwrite the input"),
        ((*train, others, pairs), "kind 'vectors'"),
        ((*train, saved, write("t", world.trees(3, 0))), "kind 'sentence matcher'"),
        ((*train, saved, same), "has the label 1"),
        ((*train, saved, write("empty", [])), "no rows"),
        ((*train, saved, pairs, "--epochs", 3), "--epochs is for"),
        (("compare", pairs, saved), "not a ruisui model"),
        ((*train, saved, write("typo", tabbed([*world.paraphrases(99, 0), ("a", "b", 11)]))), "has the label 11"),
        ((*train, saved, write("far", tabbed([*world.pairs(99, 0), ("a", "b", 45)]))), "has the label 45"),
        (("compare", saved, write("a.txt", ["a"]), "b"), "names a file"),
        (("compare", cut, pairs), "damaged"),
        (("compare", saved, pairs, "-o", pairs), "overwrite the input"),
        (("compare", saved, pairs, "--heat-map", others), "not a web page"),
        (("dedupe", saved, same, "-o", pairs), "may be your data"),
        (("evaluate", saved, write("bare", ["a b\tc d"])), "no labelled pairs"),
        (("classify", saved, pairs), "labelled texts"),
    ]:
        run = cli("sentence", *arguments)
        assert (run.code, run.out) == (2, "")
        assert message in run.err
    assert files == {path: path.read_bytes() for path in files}


def test_search_reranks_and_a_saved_collection_agrees(cli, world, matcher, saved, write, tmp_path):
    random = np.random.default_rng(0)
    ideas = random.integers(40, size=(400, 4))
    texts = ["", *(world.say(idea, random) for idea in ideas)]
    queries = [world.say(idea, random) for idea in ideas[:10]]
    found = cli("sentence", "search", saved, write("c.txt", texts), *queries, "", "-k", 3, "--json").json
    assert found.pop("") == []
    assert [hits[0]["line"] for hits in found.values()] == list(range(2, 12))
    for query, hits in found.items():
        scores = [hit["score"] for hit in hits]
        assert scores == sorted(scores, reverse=True)
        np.testing.assert_allclose(scores, matcher.compare([(query, hit["text"]) for hit in hits]), atol=1e-4)
    assert cli("sentence", "index", saved, tmp_path / "c.txt", "-o", tmp_path / "c").code == 0
    assert cli("sentence", "search", tmp_path / "c", "--queries", write("q", queries), "-k", 3, "--json").json == found


def test_the_approximate_index_finds_the_same(world, matcher, tmp_path, monkeypatch):
    monkeypatch.setattr(sentences.collection, "LARGE", 60_000)
    pytest.importorskip("faiss")
    random = np.random.default_rng(0)
    exact = sentences.Collection.of(matcher, [" ".join(row) for row in random.choice(world.nouns.ravel(), (60_000, 3))])
    exact.indexed().save(tmp_path / "c")
    indexed = sentences.load(tmp_path / "c")
    assert indexed.vectors.search_index.nearest(indexed.vectors.candidates, matcher.embed(["the"]), 30)
    for query in exact.texts[:5]:
        assert indexed.search(query, 1) == exact.search(query, 1)


def test_dedupe(cli, world, matcher, saved, write):
    random = np.random.default_rng(1)
    ideas = np.arange(40).reshape(10, 4)
    owners = [*range(10), *[3] * 25, 7]
    texts = [*(world.say(ideas[n], random) for n in owners), "", ""]
    texts[-3] = texts[7].upper()
    groups = cli("sentence", "dedupe", saved, write("c.txt", texts), "--min-score", 0.7, "--json").json
    assert [[hit["line"] - 1 for hit in group] for group in groups] == [[3, *range(10, 35)], [7, 35]]
    assert cli("sentence", "dedupe", saved, write("c.txt", texts), "--unique", "--min-score", 0.7).out.split("\n")[
        :-1
    ] == [
        *texts[:10],
        "",
        "",
    ]


def test_dedupe_keeps_texts_that_differ_in_fact(cli, world, matcher, saved, write):
    start = " ".join(world.nouns[:12, 0])
    ends = [
        "128",
        "256",
        "-5",
        "5",
        "5%",
        "1/2",
        "1-2",
        "1.2",
        "1,2",
        "is",
        "is not",
        "C#",
        "C",
        ":)",
        ":(",
        "a b",
        "b a",
    ]
    texts = [f"{start} {end}" for end in ends]
    path = write("c.txt", [*texts, f'"{start.upper()},  128."'])
    kept = cli("sentence", "dedupe", saved, path, "--unique", "--json").json
    assert kept == [{"line": line, "text": text} for line, text in enumerate(texts, 1)]
    grouped = {hit.row for group in sentences.Collection.of(matcher, path).duplicates(0.5) for hit in group}
    assert grouped & set(range(9)) == {0}


@pytest.mark.parametrize(
    ("name", "header", "rows"),
    [
        ("a.csv", ["id;text;note"], ['1;a cat sat;"x;y"', "2;A cat sat!;z", '3;"a dog\nran ""off""";', "4;a cat sat;"]),
        ("a.tsv", [], ['7\t"a" cat sat', "8\tA cat sat!", "9\ta dog ran", "10\ta cat sat"]),
        ("b.tsv", ['"id"\ttext'], ['1\t"No way out"', "2\tNo way out", '3\t"""Hi"" there"', "4\tno way out"]),
        ("b.csv", ["# of items,text"], ["1,a cat sat", "2,a cat sat", "3,a dog ran", "4,a dog ran"]),
        ("a.jsonl", [], [f'{{"id": {n}, "text": "{text}"}}' for n, text in enumerate(["a é", "A É", "a b", "a é"])]),
    ],
)
def test_unique_keeps_the_whole_rows_of_a_table(cli, saved, write, tmp_path, name, header, rows):
    command = "sentence", "dedupe", saved, write(name, header + rows), "--unique"
    assert cli(*command).out == "\n".join([*header, rows[0], rows[2], ""])
    kept = cli(*command, "--json", "-o", tmp_path / "o.csv").json
    assert [each["line"] for each in kept] == [1, 3]
    with (tmp_path / "o.csv").open(encoding="utf-8-sig", newline="") as file:
        assert list(csv.reader(file))[1:] == [[str(each["line"]), *map(str, each["row"].values())] for each in kept]


def test_a_table_has_the_words_of_a_list_that_pandas_saved(write):
    path = write("a.csv", ["id,text", "1,\"['a', 'cat']\"", "2,[sic] a dog"])
    assert sentences.Table.read(path).texts == ["a cat", "[sic] a dog"]


def test_words_without_counts_are_weighed_by_rank_even_in_alphabetical_order():
    words = [a + b for a in "abcdef" for b in "abcdef"]
    lexicon = Lexicon(ruisui.Vectors(words, np.random.default_rng(0).normal(size=(36, 4))))
    shares = 1 / np.arange(1, 37) / sum(1 / rank for rank in range(1, 37))
    np.testing.assert_allclose(lexicon.look_up(words).weights, 1e-3 / (1e-3 + shares), rtol=1e-5)


def test_threads_are_limited_while_a_model_works(cli, saved, monkeypatch):
    def noting(self, words):
        seen.append({pool["num_threads"] for pool in threadpool_info()})
        return meanings(self, words)

    seen, meanings = [], Retraining.meanings
    monkeypatch.setattr(Retraining, "meanings", noting)
    with threadpool_limits(2):
        assert cli("sentence", "compare", saved, "a b", "a c", "--threads", 1).code == 0
    assert seen[-1] == {1}


def test_a_long_text_does_not_stop_a_search(world, matcher, caplog):
    (a, _), (b, _) = world.nouns[:2]
    assert sentences.Collection.of(matcher, [b, f"{a} " * 20_000]).search(f"{a} " * 50)[0].row == 1
    assert "of 1 long texts" in caplog.text


def test_weights_of_the_wrong_shape_are_damage(matcher, tmp_path):
    for name, shape in ("stretch", (2, 7)), ("shifts", (3, 24)):
        weights = matcher.retraining.weights | {name: np.zeros(shape, np.float32)}
        replace(matcher, retraining=Retraining(weights, matcher.retraining.vocabulary)).save(tmp_path / "m")
        with pytest.raises(RuisuiError, match="damaged"):
            sentences.load(tmp_path / "m")


def test_a_chain_of_small_changes_joins_no_unlike_texts(world, matcher):
    texts = [" ".join(world.nouns[n : n + 12, 0]) for n in range(28)]
    groups = sentences.Collection.of(matcher, texts).duplicates(0.6)
    assert len(groups) > 1
    assert all(matcher.similarity(group[0].text, hit.text) >= 0.6 for group in groups for hit in group)
