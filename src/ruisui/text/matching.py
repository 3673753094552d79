"""Words in a script without spaces, where there is a vocabulary but no segmenter."""

from collections.abc import Container

import regex

from ruisui.text.survey import UNSPACED

_LETTER = regex.compile(r"[a-zA-Z0-9.,]+|\X")
_LONGEST_WORD = 12  # letters


def longest_words(run: str, vocabulary: Container[str]) -> list[str]:
    """The longest known word at each place, or else one letter. A run of any other script stays whole."""
    if run.isascii() or not UNSPACED.search(run):
        return [run]
    letters, words, start = _LETTER.findall(run), [], 0
    while start < len(letters):
        stops = range(min(start + _LONGEST_WORD, len(letters)), start + 1, -1)
        stop = next((stop for stop in stops if "".join(letters[start:stop]) in vocabulary), start + 1)
        words.append("".join(letters[start:stop]))
        start = stop
    return words
