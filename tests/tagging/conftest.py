import numpy as np
import pytest

from ruisui import tagging


class World:
    """Sentences of who does what to whom, whose tags follow from suffixes, capitals and places."""

    def __init__(self, sentences, seed):
        self._random = np.random.default_rng(seed)
        self.sentences = [self._sentence() for _ in range(sentences)]
        self.words = [[row[0] for row in rows] for rows in self.sentences]

    def _word(self):
        return "".join(self._random.choice(list("bdfgklmaeiou"), 5))

    def _phrase(self, role):
        if self._random.random() < 0.5:
            rows = [["the", "DET", "O"], [self._word() + "tion", "NOUN", "O"]]
        else:
            size = self._random.integers(1, 4)
            rows = [[self._word().title(), "PROPN", "I-PER" if n else "B-PER"] for n in range(size)]
        return [[*row, "-", f"({role}" * (n == 0) + "*" + ")" * (n == len(rows) - 1)] for n, row in enumerate(rows)]

    def _sentence(self):
        stem = self._word()
        verb, stop = [stem + "ed", "VERB", "O", stem, "(V*)"], [".", "PUNCT", "O", "-", "*"]
        return [*self._phrase("ARG0"), verb, *self._phrase("ARG1"), stop]

    def column(self, index):
        return [[row[index] for row in rows] for rows in self.sentences]

    def pairs(self, index):
        return [[(row[0], row[index]) for row in rows] for rows in self.sentences]

    def write(self, path, columns=range(5)):
        lines = ("".join("\t".join(row[n] for n in columns) + "\n" for row in rows) for rows in self.sentences)
        path.write_text("".join(f"{each}\n" for each in lines))
        return path


@pytest.fixture(scope="session")
def seen():
    return World(300, seed=0)


@pytest.fixture(scope="session")
def unseen():
    return World(40, seed=1)


@pytest.fixture(scope="session")
def tagger(seen, tmp_path_factory):
    path = seen.write(tmp_path_factory.mktemp("world") / "all.txt")
    return tagging.train([f"upos={path}:2", f"names={path}:3", path], epochs=8, seed=0, threads=1)
