from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ruisui import lm
from ruisui.errors import InputError
from ruisui.text import blocks


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_LENGTH", 64)


def test_lines_score_as_sentences_do_across_blocks(trigrams, held_out, small_blocks):
    text = ["", *held_out[:50], " ", "", " ".join(held_out), "<s> w1 <unk> </s>", ""]
    words = [trigrams.score_words(line) for line in text]
    assert list(trigrams.score_lines_by_word(text)) == words
    scores = trigrams.score_lines(iter(text), threads=3)
    assert scores.log10 == pytest.approx([trigrams.score(line) for line in text])
    assert scores.tokens.tolist() == list(map(len, words))
    assert scores.unknown.tolist() == [sum(word.unknown for word in line) for line in words]
    assert scores.perplexity == pytest.approx(10 ** (-scores.log10 / scores.tokens))


PIECES = [
    "a",
    "A",
    "b",
    "é",
    "e\u0301",
    "ａ",
    "語",
    "longer_than_8",
    "longer_than_9",
    "<s>",
    "</s>",
    "<unk>",
    "a,",
    "\ufeff",
]
GAPS = ["", " ", " ", "\t", "\u00a0", "\u3000", "\x01"]
LINES = st.lists(st.tuples(st.sampled_from(PIECES), st.sampled_from(GAPS)).map("".join), max_size=8).map("".join)


@pytest.mark.parametrize("tokenizer", ["whitespace", "words", "characters"])
def test_the_encoder_agrees_with_the_tokeniser(tokenizer):
    # Token lists put words into the vocabulary that the tokeniser would never give.
    model = lm.train([["A", "a,", "a b", "a\u00a0b", "\n", "ａ"], "a é 語 longer_than_8 <unk>"], tokenizer=tokenizer)

    @given(st.lists(LINES, max_size=5))
    def check(text):
        assert list(model.score_lines_by_word(text)) == [model.score_words(line) for line in text]
        assert model.score_lines(text).log10 == pytest.approx([model.score(line) for line in text])

    check()


def test_perplexity_leaves_out_blank_lines_and_counts_unknown_words(trigrams, corpus, held_out, small_blocks):
    words = [word for line in held_out for word in trigrams.score_words(line)]
    result = trigrams.evaluate(["", *(part for line in held_out for part in (line, " "))])
    seen = set(" ".join(corpus).split())
    assert result.unknown == sum(word not in seen for word in " ".join(held_out).split()) > 0
    assert (result.tokens, result.lines) == (len(words), len(held_out))
    assert result.perplexity == pytest.approx(10 ** -np.mean([word.log10 for word in words]))
    assert result.perplexity_known == pytest.approx(10 ** -np.mean([word.log10 for word in words if not word.unknown]))
    with pytest.raises(InputError, match="0 lines"):
        trigrams.evaluate(["", " "])


def test_a_long_line_keeps_its_context_throughout(corpus):
    model = lm.train(corpus, order=7)
    ids = model.vocabulary.encode(" ".join(corpus).split())
    expected = [model.distribution(ids[:place])[word] for place, word in enumerate(ids)]
    np.testing.assert_allclose(10 ** model.log_probabilities(ids), expected, rtol=1e-4)


def test_huge_lines_and_words_are_scored(trigrams):
    scores = trigrams.score_lines(["w0 w3 " * 200_000, "w0 " + "x" * 50_000, "w0 x"])
    assert scores.tokens.tolist() == [400_001, 3, 3]
    assert np.isfinite(scores.log10[0])
    assert scores.log10[1] == scores.log10[2]


def test_an_id_outside_the_vocabulary_is_not_looked_up(trigrams):
    for word in -1, len(trigrams.vocabulary):
        with pytest.raises(IndexError):
            trigrams.log_probabilities(np.array([word, 0]))


@pytest.mark.parametrize(
    ("name", "content", "lines"),
    [
        ("a.txt", "", []),
        ("a.txt", "\n", [""]),
        ("a.txt", "w0 w3\n\nw1", ["w0 w3", "", "w1"]),
        ("a.txt", "\ufeffw0 w3\r\n\r\nw1\r\n\r\n", ["w0 w3", "", "w1", ""]),
        ("a.txt", "w0\u2028w3\x0cw1\rw2\r", ["w0 w3 w1", "w2"]),
        ("a.csv", 'text\n""\nw0 w3\n""\nw1\n', ["", "w0 w3", "", "w1"]),
        ("a.csv", "id,text\n1,w0 w3\n,\n3,w1 w2\n\n", ["w0 w3", "", "w1 w2"]),
        ("a.csv", 'id,text\n1,"w0\nw3"\n2,\n3,w1 w2\n4,\n', ["w0 w3", "", "w1 w2", ""]),
        ("a.jsonl", '{"text": "w0\\nw3"}\n{"text": null}\n{"text": ["w1", "w2"]}\n', ["w0 w3", "", "w1 w2"]),
    ],
)
def test_each_line_or_row_has_one_score(trigrams, tmp_path, name, content, lines):
    (tmp_path / name).write_bytes(content.encode())
    scores = trigrams.score_lines([tmp_path / name] * 2, column=None if name == "a.txt" else "text")
    assert scores.log10 == pytest.approx([trigrams.score(line) for line in lines] * 2)


def test_each_item_of_a_list_has_one_score(trigrams):
    expected = [trigrams.score(line) for line in ("w0 w3", "", "", "w1 w2")]
    assert trigrams.score_lines(["w0\nw3\n", None, [], ["w1", "w2"]]).log10 == pytest.approx(expected)


def test_several_sentences_are_not_taken_for_one(trigrams, tmp_path):
    for mistake in ["w0 w1", "w2 w3"], tmp_path, [["w0"], ["w1"]]:
        with pytest.raises(InputError, match="score_lines"):
            trigrams.score(mistake)


def test_item_ids_and_decomposed_text_are_found():
    model = lm.train([[100, 200, "caf\u00e9"]] * 3)
    assert not any(word.unknown for word in model.score_words([np.int64(100), 200, "cafe\u0301"]))
    assert model.evaluate(["100 200 cafe\u0301"]).unknown == 0


def test_raw_japanese_is_segmented_by_default(monkeypatch):
    pytest.importorskip("fugashi")
    text = ["私は毎朝コーヒーを飲みます。", "", "彼は毎晩お茶を飲みます。"] * 5
    model = lm.train(text)
    assert model.predict("私は毎朝コーヒーを", 1)[0].word == "飲み"
    expected = pytest.approx([model.score(line) for line in text])
    assert model.score_lines(text).log10 == expected
    monkeypatch.setattr(blocks, "BLOCK_LENGTH", 64)
    assert model.score_lines(text, threads=1).log10 == expected


def test_predictions_are_the_likeliest_words(trigrams):
    scored = {word: trigrams.score_words(["w0", "w3", word])[2].log10 for word in trigrams.vocabulary.words}
    best = sorted(scored, key=scored.get, reverse=True)[:3]
    assert trigrams.predict("w0 w3", 3) == [(word, pytest.approx(10 ** scored[word], rel=1e-5)) for word in best]
    assert len(trigrams.predict(k=10**6)) == len(scored)


@pytest.mark.parametrize("temperature", [1, 0.5])
def test_generated_words_follow_the_distribution(monkeypatch, temperature):
    monkeypatch.setattr("ruisui.lm.sampling._BLOCK", 2)
    model = lm.train(["x a", "x a", "x a", "x b", "x <unk>", "x", "c"], order=2)
    weights = {word: p ** (1 / temperature) for word, p in model.predict("x") if word != "<unk>"}
    drawn = Counter(model.generate("x", lines=3000, max_words=1, temperature=temperature, seed=0))
    expected = {f"x {word}".removesuffix(" </s>"): weight / sum(weights.values()) for word, weight in weights.items()}
    assert {line: count / 3000 for line, count in drawn.items()} == pytest.approx(expected, abs=0.03)


def test_generation_is_seeded_and_can_be_greedy(trigrams):
    assert (
        trigrams.generate(lines=5, seed=1) == trigrams.generate(lines=5, seed=1) != trigrams.generate(lines=5, seed=2)
    )
    assert lm.train(["one two three"] * 3).generate("one", temperature=0) == ["one two three"]
    with pytest.raises(InputError, match="--temperature"):
        trigrams.generate(temperature=-1)
