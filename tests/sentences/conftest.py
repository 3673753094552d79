import numpy as np
import pytest

from ruisui import Vectors, sentences
from ruisui.text.tokenizer import Tokenizer


class World:
    """An invented language. Nouns and verbs come in pairs of synonyms, and `not` turns an adjective's sentiment."""

    def __init__(self):
        random = np.random.default_rng(0)
        names = list(dict.fromkeys("".join(random.choice(list("bdfgklmprvaeiou"), 6)) for _ in range(200)))
        self.nouns, self.verbs = np.reshape(names[:80], (-1, 2)), np.reshape(names[80:120], (-1, 2))
        self.good, self.bad = names[120:126], names[126:132]
        words = ["the", "not", "is", *self.good, *self.bad, *self.nouns.ravel(), *self.verbs.ravel()]
        matrix = np.vstack([random.normal(size=(15, 24)), random.normal(size=(60, 24)).repeat(2, axis=0)])
        matrix += 0.3 * random.normal(size=matrix.shape)
        self.vectors = Vectors(words, matrix, np.array([10**6] + [50] * (len(words) - 1)), Tokenizer("words"))

    def say(self, idea, random):
        subject, verb, thing, other = idea
        a, b, c = (self.nouns[noun, random.integers(2)] for noun in (subject, thing, other))
        return f"The {a} {self.verbs[verb % 20, random.integers(2)]} the {b} {c}."

    def pairs(self, count, seed):
        """Two sentences, and how many of their four ideas they share."""
        random, rows = np.random.default_rng(seed), []
        for shared in random.choice([0, 1, 2, 4, 4, 4], count):
            idea = random.integers(40, size=4)
            other = np.where(random.permutation(4) < shared, idea, (idea + random.integers(1, 20, 4)) % 40)
            rows.append((self.say(idea, random), self.say(other, random), int(shared)))
        return rows

    def paraphrases(self, count, seed):
        return [(a, b, int(shared == 4)) for a, b, shared in self.pairs(count, seed)]

    def trees(self, count, seed):
        random = np.random.default_rng(seed)

        def phrase():
            nouns = random.choice(self.nouns.ravel(), random.integers(1, 4))
            return f"(NP (D the) {' '.join(f'(N {noun})' for noun in nouns)})"

        verbs = random.choice(self.verbs.ravel(), count)
        return [f"(S {phrase()} (VP (V {verb}) {phrase()}) (. .))" for verb in verbs]

    def opinions(self, count, seed):
        """Trees with a rating from 0 to 2 on every phrase."""
        random, trees = np.random.default_rng(seed), []
        for is_good, is_negated in random.integers(2, size=(count, 2)):
            rating, noun = 2 * (is_good ^ is_negated), random.choice(self.nouns.ravel())
            word = f"({2 * is_good} {random.choice(self.good if is_good else self.bad)})"
            opinion = f"({rating} (1 not) {word})" if is_negated else word
            trees.append(f"({rating} (1 (1 the) (1 {noun})) ({rating} (1 is) {opinion}))")
        return trees


@pytest.fixture(scope="session")
def world():
    return World()


@pytest.fixture(scope="session")
def matcher(world):
    return sentences.train(world.paraphrases(300, 0), world.vectors)


@pytest.fixture
def write(tmp_path):
    def write(name, lines):
        (tmp_path / name).write_bytes(lines if isinstance(lines, bytes) else "\n".join([*lines, ""]).encode())
        return tmp_path / name

    return write
