"""Made-up pairs at both ends of the scale.

Labelled pairs are usually close calls of similar length, and say nothing of most that a search will meet.
"""

from collections.abc import Callable

import numpy as np

from ruisui.arrays import Floats
from ruisui.sentences.lexicon import Lexicon

_SHARE = 0.05
_LEAST = 100
_LONGEST_PART = 8
_RESTATED = 0.8  # a near word is at times an opposite, so this is no sure yes


def make_anchors(
    pairs: list[tuple[str, ...]], targets: Floats, lexicon: Lexicon, random: np.random.Generator
) -> tuple[list[tuple[str, ...]], Floats]:
    """Unrelated texts, and a text with itself. Half are cut short, and some have words replaced."""

    def whole() -> str:
        return pairs[random.integers(len(pairs))][random.integers(2)]

    def part(least: int = 1) -> str:
        text, length = whole(), int(random.integers(least, _LONGEST_PART + 1))
        pieces = text.split() if " " in text else list(text)
        start = random.integers(max(len(pieces) - length, 0) + 1)
        return (" " if " " in text else "").join(pieces[start : start + length])

    def reworded(change: Callable[[str], str | None], share: float) -> tuple[str, str]:
        words = part(3).split()
        longest = np.argsort([-len(word) for word in words], kind="stable")[: 1 + int(share * len(words))]
        return " ".join(words), " ".join((n in longest and change(word)) or word for n, word in enumerate(words))

    count = max(_LEAST, int(_SHARE * len(pairs)))
    unlike = [(part() if n % 2 else whole(), part() if n % 4 < 2 else whole()) for n in range(count)]
    same, alike = [(text, text) for text, _ in unlike[: count // 2]], []
    if np.isin(targets, (0, 1)).all():  # these are a no and a yes, but their grades are unknown
        unlike += [reworded(lambda _: max(part(3).split(), key=len, default=None), 0.3) for _ in range(count // 2)]
        alike = [(a, b) for a, b in (reworded(lexicon.synonym, random.random()) for _ in range(2 * count)) if a != b]
    unlike = [(a, b) for a, b in sorted(set(unlike) - set(pairs)) if a != b]
    return [*unlike, *alike, *same], np.array([0, _RESTATED, 1], np.float32).repeat(
        [len(unlike), len(alike), len(same)]
    )
