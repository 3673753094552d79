"""What a corpus may be, and the settings for reading one."""

import csv
from collections.abc import Container, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, SupportsIndex, TypeAlias

from ruisui.errors import InputError, whole_number
from ruisui.files import PathLike, find_codec, read_lines
from ruisui.progress import log
from ruisui.text.japanese import Segmenter
from ruisui.text.spelling import fold
from ruisui.text.tokenizer import NAMES, Tokenizer

if TYPE_CHECKING:
    from ruisui.text.survey import Survey

Document: TypeAlias = str | Iterable[str | SupportsIndex]
"""A text, or a list of tokens or integer ids."""

Corpus: TypeAlias = PathLike | Iterable[PathLike | Document]
"""A file, folder, glob or `-`; or an iterable, in which a `Path` is one of those and a `str` is text."""


@dataclass(frozen=True)
class Reading:
    """How a corpus becomes words. Up to `min_count`, each field is the command-line option of the same name."""

    tokenizer: str = "auto"
    keep_case: bool = False
    phrases: bool = False
    lemmas: bool = False
    user_dictionary: PathLike | None = None
    encoding: str | None = None
    column: str | None = None
    min_count: int | None = None  # 5, or 1 for a tiny corpus
    inherited: Tokenizer | None = None
    """The tokeniser of a model that is trained further."""
    known_words: Container[str] = field(default=(), repr=False)
    """Those of such a model, which are kept however rare they are in this corpus."""

    def __post_init__(self) -> None:
        if self.tokenizer not in ("auto", *NAMES):
            raise InputError(f"There is no tokeniser '{self.tokenizer}'. Choose one of auto, {', '.join(NAMES)}.")
        if self.asks_for_japanese and self.tokenizer not in ("auto", "ja"):
            raise InputError(
                f"--lemmas and --user-dictionary are for Japanese, but the tokeniser is '{self.tokenizer}'. "
                "Leave them out, or use --tokenizer ja."
            )
        if self.min_count is not None:
            whole_number("--min-count", self.min_count)
        find_codec(self.encoding)

    @property
    def asks_for_japanese(self) -> bool:
        return self.lemmas or self.user_dictionary is not None

    @property
    def chosen_tokenizer(self) -> str | None:
        """The tokeniser's name, unless the text is to decide it."""
        if self.inherited:
            return self.inherited.name
        return "ja" if self.asks_for_japanese else None if self.tokenizer == "auto" else self.tokenizer

    def check_inherited(self, survey: "Survey") -> None:
        """A tokeniser that cuts at spaces would take the clauses of Japanese or Chinese for words."""
        name = self.inherited.name if self.inherited and self.tokenizer == "auto" else None
        if name not in (None, "ja", "characters") and survey.is_unspaced:
            raise InputError(
                f"The text has no spaces between its words, and --vectors was read with the '{name}' tokeniser. "
                f"Segment the text as the old was, or give --tokenizer {name} to read it as it is."
            )

    def make_tokenizer(self, name: str) -> Tokenizer:
        return self.inherited or Tokenizer(name, self.keep_case, self._segmenter() if name == "ja" else None)

    def _segmenter(self) -> Segmenter:
        if self.user_dictionary is None:
            return Segmenter.installed(self.lemmas)
        path = Path(self.user_dictionary)
        if path.suffix.lower() == ".dic":
            return Segmenter.installed(self.lemmas, user_file=path)
        return Segmenter.installed(self.lemmas, _read_user_words(path, self.encoding))


def _read_user_words(path: Path, encoding: str | None) -> tuple[str, ...]:
    """The first column of a word list or a MeCab CSV."""
    lines = (line.split("\t")[0].strip() for line in read_lines(path, encoding))
    entries = {fold(next(csv.reader([line]))[0]).strip() for line in lines if line and not line.startswith("#")}
    split = Tokenizer("words", keep_case=True)
    words = {entry for entry in entries if split(entry) == [entry]}
    if not words:
        raise InputError(f"The user dictionary {path} has no words. Write one a line, without spaces or punctuation.")
    if unusable := entries - words:
        log.warning(
            f"Left out {len(unusable):,} entries of {path}, such as '{max(unusable)}': "
            "a word cannot hold a space or punctuation."
        )
    return tuple(sorted(words))
