"""Cut text that has no spaces, where there is a vocabulary but no segmenter."""

from collections.abc import Container, Iterator

import regex

from ruisui.text.survey import UNSPACED

_UNIT = regex.compile(r"[a-zA-Z0-9.,]+|\X")
_LONGEST_WORD = 12  # units


def longest_words(run: str, known: Container[str]) -> Iterator[str]:
    """The longest known word at each place of a run of Chinese, Thai or Japanese. Any other run is one word."""
    if run.isascii() or not UNSPACED.search(run):
        yield run
        return
    units, start = _UNIT.findall(run), 0
    while start < len(units):
        stops = range(min(start + _LONGEST_WORD, len(units)), start + 1, -1)
        stop = next((stop for stop in stops if "".join(units[start:stop]) in known), start + 1)
        yield "".join(units[start:stop])
        start = stop
