"""Made-up pairs at both ends of the scale.

Labelled pairs are usually close calls of similar length, and say nothing of most that a search will meet.
"""

import numpy as np

from ruisui.arrays import Floats

_SHARE = 0.05
_LEAST = 100
_LONGEST_PART = 8


def make_anchors(
    pairs: list[tuple[str, ...]], targets: Floats, random: np.random.Generator
) -> tuple[list[tuple[str, ...]], Floats]:
    """Unrelated texts, and a text with itself. Half of them are cut short."""

    def whole() -> str:
        return pairs[random.integers(len(pairs))][random.integers(2)]

    def part(least: int = 1) -> str:
        text, length = whole(), int(random.integers(least, _LONGEST_PART + 1))
        pieces = text.split() if " " in text else list(text)
        start = random.integers(max(len(pieces) - length, 0) + 1)
        return (" " if " " in text else "").join(pieces[start : start + length])

    def reworded(text: str) -> tuple[str, str]:
        words = text.split()
        for place in np.argsort([-len(word) for word in words], kind="stable")[: 1 + len(words) // 4]:
            words[place] = max(part(3).split(), key=len, default="")
        return text, " ".join(words)

    count = max(_LEAST, int(_SHARE * len(pairs)))
    unlike = [(part() if n % 2 else whole(), part() if n % 4 < 2 else whole()) for n in range(count)]
    same = [(text, text) for text, _ in unlike[: count // 2]]
    if np.isin(targets, (0, 1)).all():  # a short text with other main words is a plain no, but its grade is unknown
        unlike += [reworded(part(3)) for _ in range(count // 2)]
    unlike = [(a, b) for a, b in sorted(set(unlike) - set(pairs)) if a != b]
    return [*unlike, *same], np.repeat(np.array([0, 1], np.float32), [len(unlike), len(same)])
