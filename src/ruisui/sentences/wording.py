"""What is compared exactly, with no model."""

import re

from ruisui.text.spelling import fold, lower

# Not between digits, and not the colon of a smiley.
_SENTENCE_MARKS = re.compile(r"""(?:[,;!?'"“”„«»…。、「」]|\.(?!\d)|:(?![()]))(?:(?<!\d.)|(?!\d))""")
_FIGURE = re.compile(r"(?:(?<!\w)[-+−])?\d+(?:[-.,/:]\d+)*%?")


def wording(text: str) -> str:
    """A text less its case, spacing, quotes and sentence punctuation. One with nothing else keeps its marks."""
    text = lower(fold(text))
    return " ".join(_SENTENCE_MARKS.sub(" ", text).split() or text.split())


def figures(text: str) -> list[str]:
    """The numbers in a text, with their signs and separators, in any order."""
    return sorted(_FIGURE.findall(fold(text)))
