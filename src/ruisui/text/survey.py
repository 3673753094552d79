"""What `--tokenizer auto` looks for in a text: item ids, and scripts that are written without spaces."""

from collections import Counter

import regex

from ruisui.errors import InputError
from ruisui.text.blocks import Block
from ruisui.text.spelling import fold

_WINDOWS, _WINDOW_BYTES = 8, 256  # the sample of each block
_UNSPACED_SHARE = 0.05  # of the bytes; below it, such text is a quotation
_ID_SHARE = 2 / 3  # of the pieces between spaces
_LISTED_SHARE = 0.1  # of those, with a comma or semicolon

_SOUTH_EAST_ASIAN = r"[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}&&\p{L}]"
UNSPACED = regex.compile(rf"(?V1)[\p{{Han}}\p{{Hiragana}}\p{{Katakana}}{_SOUTH_EAST_ASIAN}]")
# About a syllable each, but a loan word in katakana counts once, however long it is.
_UNIT = regex.compile(rf"(?V1)[\p{{Han}}\p{{Hiragana}}]|[\p{{Katakana}}ー]+|(?:{_SOUTH_EAST_ASIAN}\p{{M}}*){{1,2}}")
_KANA = regex.compile(r"[\p{Hiragana}\p{Katakana}]")
_CLAUSE_UNITS = 6
_ID = regex.compile(r"\d|^/\w|\w[-_/:.@|=#+]+\w")


def is_clause(word: str) -> bool:
    """Whether a token is too long to be one word of a script that is written without spaces."""
    return len(word) > _CLAUSE_UNITS and not word.isascii() and len(_UNIT.findall(word)) > _CLAUSE_UNITS + 2


class Survey:
    """Estimates what a corpus is made of, from a sample of each block."""

    def __init__(self) -> None:
        self._totals: Counter[str] = Counter()
        self._example = ""

    def watch(self, block: Block) -> Block:
        if not block.is_split:
            sample = _sample(block.data, is_first=not self._totals)
            weight = len(block.data) / max(len(sample.encode()), 1)
            for name, amount in self._measure(fold(sample)).items():
                self._totals[name] += round(amount * weight)
        return block

    def _measure(self, text: str) -> Counter[str]:
        pieces = text.split()
        found = Counter(bytes=len(text.encode()), pieces=len(pieces))
        ids = [piece for piece in pieces if not piece.isalpha() and _ID.search(piece)]
        found.update(ids=len(ids), listed=sum("," in piece or ";" in piece for piece in ids))
        for line in text.split("\n") if not text.isascii() and UNSPACED.search(text) else ():
            runs = [piece for piece in line.split() if UNSPACED.search(piece)]
            lengths = [len(_UNIT.findall(run)) for run in runs]
            is_segmented = sum(length <= 2 for length in lengths) > max(2, len(runs) * 2 / 3)
            for run, units in zip(runs, lengths, strict=True):
                size = len(run.encode())
                found["unspaced"] += size
                if not is_segmented and (
                    units >= _CLAUSE_UNITS or (units > 1 and (len(runs) == 1 or run[-1] in "。、"))
                ):
                    found["clauses"] += size
                    found["japanese"] += size if _KANA.search(run) else 0
                    if not _KANA.search(run) and len(self._example) < 20:
                        self._example = max(self._example, run[:20], key=len)
        return found

    @property
    def is_unspaced(self) -> bool:
        totals = self._totals
        return totals["clauses"] > max(_UNSPACED_SHARE * totals["bytes"], totals["unspaced"] / 3)

    def tokenizer(self) -> str:
        """The name of the tokeniser that suits what has been seen."""
        totals = self._totals
        if self.is_unspaced:
            if totals["japanese"] > totals["clauses"] / 3:
                return "ja"
            raise InputError(
                f"The corpus has text without spaces between its words, such as '{self._example}'. Use --tokenizer "
                "characters, or segment it first and use --tokenizer whitespace. If it is Japanese, use --tokenizer "
                "ja; if it is only quoted here and there, --tokenizer words drops its long runs."
            )
        if totals["ids"] < _ID_SHARE * totals["pieces"]:
            return "words"
        return "ids" if totals["listed"] > _LISTED_SHARE * totals["ids"] else "whitespace"


def _sample(data: bytes, is_first: bool) -> str:
    width = _WINDOW_BYTES * (16 if is_first else 1)  # the first block may be all there is
    if len(data) <= _WINDOWS * width:
        return data.decode()
    starts = (len(data) * window // _WINDOWS for window in range(_WINDOWS))
    return " ".join(data[start : start + width].decode(errors="ignore") for start in starts)
