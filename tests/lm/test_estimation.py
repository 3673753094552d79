from collections import Counter, defaultdict
from functools import cache
from math import log10

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ruisui import lm
from ruisui.errors import InputError
from ruisui.lm import spans

METHODS = ("kneser-ney", "katz")


class Textbook:
    """Both estimators straight from their definitions, on dictionaries."""

    def __init__(self, text, method, order, prune=(0,)):
        self.method, self.order = method, order
        self.raw = Counter()
        for line in (["<s>", *line.split(), "</s>"] for line in text):
            for n in range(1, order + 1):
                self.raw.update(tuple(line[i : i + n]) for i in range(len(line) - n + 1))
        del self.raw["<s>",]
        self.words = {gram[0] for gram in self.raw if len(gram) == 1} | {"<unk>"}
        self.kept = {gram for gram, count in self.raw.items() if count > prune[min(len(gram), len(prune)) - 1]}
        preceded = Counter(gram[1:] for gram in self.raw)
        self.after, self.n = defaultdict(dict), defaultdict(Counter)
        for gram, count in self.raw.items():
            if method == "kneser-ney" and len(gram) < order and gram[0] != "<s>":
                count = preceded[gram]
            self.after[gram[:-1]][gram[-1]] = count
            self.n[len(gram)][count] += 1
        self.distribution = cache(self.distribution)

    def discounted(self, count, order):
        n = self.n[order]
        if self.method == "kneser-ney":
            d = [0.5, 1, 1.5]
            if n[1] and n[2] and n[3]:
                y = n[1] / (n[1] + 2 * n[2])
                estimates = [1 - 2 * y * n[2] / n[1], 2 - 3 * y * n[3] / n[2], 3 - 4 * y * n[4] / n[3]]
                d = estimates if min(estimates) > 0 else d
            return count - d[min(count, 3) - 1]
        for k in (5, 4, 3, 2):
            if all(n[r] for r in range(1, k + 2)) and (a := (k + 1) * n[k + 1] / n[1]) < 1:
                ratios = {r: ((r + 1) * n[r + 1] / n[r] / r - a) / (1 - a) for r in range(1, k + 1)}
                if all(1e-9 < ratio < 1 - 1e-9 for ratio in ratios.values()):
                    return count * ratios.get(count, 1)
        return count - 0.5

    def distribution(self, context):
        lower = self.distribution(context[1:]) if context else dict.fromkeys(self.words, 1 / len(self.words))
        if not (counts := self.after.get(context)):
            return lower
        total = sum(counts.values())
        own = {w: self.discounted(c, len(context) + 1) for w, c in counts.items() if (*context, w) in self.kept}
        if self.method == "kneser-ney":
            left = 1 - sum(own.values()) / total
            return {w: own.get(w, 0) / total + left * lower[w] for w in self.words}
        if len(own) == len(self.words):
            return {w: count / total for w, count in counts.items()}
        total += sum(own.values()) == total
        weight = (1 - sum(own.values()) / total) / sum(lower[w] for w in self.words - own.keys())
        return {w: own[w] / total if w in own else weight * lower[w] for w in self.words}

    def logs(self, text):
        for line in text:
            line = ["<s>", *(word if word in self.words else "<unk>" for word in line.split()), "</s>"]
            for i in range(1, len(line)):
                yield log10(self.distribution(tuple(line[max(i - self.order + 1, 0) : i]))[line[i]])


def assert_as_defined(text, probes, method, order, prune):
    model = lm.train(text, method=method, order=order, prune=prune, tokenizer="whitespace")
    expected = Textbook(text, method, order, prune)
    found = [word.log10 for line in model.score_lines_by_word(probes) for word in line]
    np.testing.assert_allclose(found, list(expected.logs(probes)), atol=1e-5)
    sizes = Counter(map(len, expected.kept | {("<unk>",)}))
    assert model.info()["ngrams"] == [sizes[n] for n in range(1, order + 1)]
    return model


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("order", "prune"), [(1, [0]), (2, [0]), (3, [0]), (7, [0]), (3, [0, 1]), (5, [0, 0, 1, 2])])
def test_estimates_follow_the_definitions(corpus, held_out, assert_sums_to_one, monkeypatch, method, order, prune):
    monkeypatch.setattr(spans, "SPAN", 997)
    model = assert_as_defined(corpus, corpus[:30] + held_out[:30], method, order, prune)
    assert_sums_to_one(model, ["", "never seen", *corpus[:10], *held_out[:10]])


SENTENCES = st.lists(st.sampled_from(["a", "b", "c", "<unk>"]), max_size=8).map(" ".join)


@settings(max_examples=60)
@given(
    text=st.lists(SENTENCES.filter(bool), max_size=40),
    probes=st.lists(SENTENCES, min_size=1, max_size=4),
    method=st.sampled_from(METHODS),
    prune=st.lists(st.integers(0, 2), max_size=7).map(lambda later: [0, *sorted(later)]),
)
def test_any_small_corpus_gives_a_valid_model(assert_sums_to_one, text, probes, method, prune):
    model = assert_as_defined(["a", *text], probes + text[:3], method, len(prune), prune)
    assert_sums_to_one(model, probes + text[:3])


def test_katz_leaves_room_after_a_context_with_only_high_counts(corpus, assert_sums_to_one):
    text = [*corpus, *["hong kong"] * 30]
    model = assert_as_defined(text, ["hong w0"], "katz", 2, [0])
    assert model.predict("hong", 1) == [("kong", pytest.approx(30 / 31))]
    assert_sums_to_one(model, ["hong"])


@pytest.mark.parametrize(
    ("text", "tokenizer"),
    [(["I am here", "you are here", "I am not", "here we are"], "auto"), (["abab", "abba", "baab"] * 50, "characters")],
)
def test_tiny_and_character_corpora_train_with_a_notice(text, tokenizer, caplog, assert_sums_to_one):
    assert_sums_to_one(lm.train(text, tokenizer=tokenizer), ["", "I am", "a b"])
    assert "Used fixed ones there: 0.5, 1, 1.5" in caplog.text


@pytest.mark.parametrize("method", METHODS)
def test_ordinary_text_needs_no_fixed_discounts(corpus, method, caplog):
    lm.train(corpus, order=2, method=method, min_count=2 if method == "katz" else 1)
    assert "fixed" not in caplog.text


def test_rare_words_become_unknown(corpus, held_out):
    counts = Counter(" ".join(corpus).split())
    replaced = [" ".join(word if counts[word] >= 3 else "<unk>" for word in line.split()) for line in corpus]
    model = lm.train(corpus, min_count=3)
    assert model.info()["replaced_tokens"] == " ".join(replaced).count("<unk>") > 0
    assert model.evaluate(held_out) == lm.train(replaced).evaluate(held_out)


@pytest.mark.parametrize("tokenizer", ["whitespace", "words", "characters"])
def test_marks_mean_the_same_with_every_tokeniser(tokenizer, monkeypatch):
    monkeypatch.setattr("ruisui.text.interning._MAX_PIECES", 1)
    plain = lm.train(["a <unk> b", "b a"], tokenizer=tokenizer)
    marked = lm.train(["<s> a <unk> b </s>", "<s> </s>", "b <s> a"], tokenizer=tokenizer)
    assert plain.vocabulary.words == marked.vocabulary.words == ["</s>", "<unk>", "a", "b"]
    lines = ["a z b", "a <unk> b", "<s> a <unk> </s> b </s>"]
    scores = marked.score_lines([*lines, *map(str.split, lines)])
    assert [*scores.log10, *map(marked.score, lines)] == pytest.approx([plain.score("a z b")] * 9)
    assert scores.unknown.tolist() == [1, 0, 0] * 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"order": 0}, "--order is 0"),
        ({"order": 10**9}, "from 1 to 32"),
        ({"prune": [1]}, "--min-count"),
        ({"prune": 1}, "--prune is 1"),
        ({"prune": [0, 2, 1]}, "never fall"),
        ({"prune": [0, 0, 1], "order": 2}, "up to 2"),
        ({"method": "laplace"}, "kneser-ney, katz"),
        ({"min_count": 9}, "occurs 2 times"),
        ({"valid": "absent.txt"}, "absent.txt"),
    ],
)
def test_bad_settings_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        lm.train(["a b a"], **options)


def test_wikitext_2_gives_kenlms_perplexity_by_default(data):
    folder = data / "tasks/lm/wikitext-2"
    result = lm.train(folder / "wiki.train.tokens").evaluate(folder / "wiki.test.tokens")
    assert (result.tokens, result.unknown) == (244_102, 0)
    assert result.perplexity == pytest.approx(224.81, rel=1e-3)
