"""Spaces between Japanese words, from MeCab with the UniDic dictionary. Only using a segmenter needs the extra."""

import csv
import hashlib
import re
import shlex
import subprocess
import sys
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock
from typing import Any, Self

from ruisui.errors import InputError, MissingExtraError
from ruisui.text.spelling import fold

_SCRIPT = "々-〇ぁ-ヿㇰ-ㇿ㐀-䶿一-鿿\uf900-\ufaff\U00020000-\U000323af"
# The patterns are compiled when they are first used, since that is slow and every query imports this.
_JAPANESE = f"[{_SCRIPT}]"
# MeCab slows down on a long input and at last crashes, so it gets a sentence at a time, or failing that a clause.
_IN_SENTENCE = r"[^\s\x00-\x20。\ud800-\udfff]"
_SENTENCE = (
    rf"{_IN_SENTENCE}{{1,2000}}+(?:。|(?!{_IN_SENTENCE}))|{_IN_SENTENCE}{{1,2000}}[、,!?を]|{_IN_SENTENCE}{{1,2000}}"
)
# MeCab also cuts `128gb` and `don't`. Other scripts are left to the rule for words.
_FOREIGN_CUT = f" (?<![{_SCRIPT}] )(?![{_SCRIPT}])"

_BASE_FORM = 10  # UniDic's orthBase: 食べ gives 食べる. Its `lemma` would turn 東京 into トウキョウ.
_ENDINGS = {"助動詞", "助詞", "非自立可能"}
_NOUN = "名詞,普通名詞,一般,*,*,*"
_USER_WORD_COST = 0  # a common noun of UniDic's costs several thousand
_MECAB = Lock()  # a tagger's nodes last only until its next call


@dataclass(frozen=True)
class Segmenter:
    """All that decides where words are cut. It is stored in the model, and checked on first use."""

    dictionary: str
    lemmas: bool = False
    user_words: tuple[str, ...] = ()
    user_file: str | None = None  # a compiled MeCab dictionary
    user_checksum: str | None = None

    @classmethod
    def installed(cls, lemmas: bool = False, user_words: tuple[str, ...] = (), user_file: Path | None = None) -> Self:
        if user_file is None:
            return cls(_dictionary()[0], lemmas, user_words)
        return cls(_dictionary()[0], lemmas, user_words, str(user_file.resolve()), _checksum(user_file))

    def __call__(self, text: str) -> str:
        """The text with its widths folded and spaces between its Japanese words. Lines stay as they are."""
        parse, is_japanese, mend = self.tagger().parse, re.compile(_JAPANESE).search, re.compile(_FOREIGN_CUT).sub

        def segment(sentence: re.Match[str]) -> str:
            return f"{mend('', parse(sentence[0]))} " if is_japanese(sentence[0]) else sentence[0]

        with _MECAB:
            return re.sub(_SENTENCE, segment, fold(text))

    def lemma(self, word: str) -> str:
        """The dictionary form of one word, which may have endings: 食べました gives 食べる."""
        word = fold(word)
        if not (re.fullmatch(_SENTENCE, word) and re.search(_JAPANESE, word)):
            return word
        tagger = self.tagger()
        with _MECAB:
            head, *rest = (node.feature for node in tagger(word))
        inflected = head[0] in ("動詞", "形容詞", "助動詞") and all(_ENDINGS.intersection(more[:2]) for more in rest)
        return str(head[_BASE_FORM]) if inflected and len(head) > _BASE_FORM else word

    def tagger(self) -> Any:
        return _open_tagger(self)


def _dictionary() -> tuple[str, Path]:
    """The installed dictionary's name with its version, and its folder."""
    try:
        import fugashi  # noqa: F401
        import unidic_lite
    except ImportError as error:
        raise MissingExtraError("Segmenting Japanese", "ja") from error
    return f"unidic-lite {unidic_lite.VERSION}", Path(unidic_lite.DICDIR)


def _checksum(user_file: Path) -> str:
    try:
        with user_file.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise InputError(f"Cannot read the user dictionary {user_file}: {error.strerror}.") from error


@lru_cache(maxsize=4)
def _open_tagger(segmenter: Segmenter) -> Any:
    name, folder = _dictionary()
    import fugashi

    if name != segmenter.dictionary:
        raise InputError(
            f"The model's text was segmented with {segmenter.dictionary}, but {name} is installed and may cut words "
            "differently. Install the model's version, or train again."
        )
    user_file = segmenter.user_file
    if user_file and _checksum(Path(user_file)) != segmenter.user_checksum:
        raise InputError(f"The user dictionary {user_file} has changed since training. Restore it, or train again.")

    options = ["-r", str(folder / "mecabrc"), "-d", str(folder)]
    options += ["-O", "", "-F", rf"%f[{_BASE_FORM}]\s", "-U", r"%m\s", "-E", ""] if segmenter.lemmas else ["-Owakati"]
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        if segmenter.user_words:
            user_file = _compile(segmenter.user_words, folder, Path(scratch))
        try:
            return fugashi.GenericTagger(shlex.join([*options, *(["-u", user_file] if user_file else [])]))
        except RuntimeError as error:
            raise InputError(
                f"MeCab cannot load {user_file or folder}. A user dictionary must be compiled for {name}, in UTF-8; "
                "a text file of words, one a line, works too."
            ) from error


def _compile(words: tuple[str, ...], dictionary: Path, scratch: Path) -> str:
    """Make a MeCab user dictionary in which each word is a common noun."""
    contexts = (line.split(" ", 1) for line in (dictionary / "left-id.def").read_text("utf-8").splitlines())
    noun = next(number for number, features in contexts if features.startswith(_NOUN))
    source, compiled = scratch / "words.csv", scratch / "words.dic"
    with source.open("w", encoding="utf-8", newline="") as file:
        rows = ([word, noun, noun, _USER_WORD_COST, *_NOUN.split(","), "*", word, word, "*", word] for word in words)
        csv.writer(file, lineterminator="\n").writerows(rows)
    # In a process of its own, since MeCab's compiler writes to standard output and exits on an error.
    options = shlex.join(["mecab", "-f", "utf8", "-t", "utf8", "-d", str(dictionary), "-u", str(compiled), str(source)])
    build = "import fugashi, sys; fugashi.build_dictionary(sys.argv[1])"
    built = subprocess.run([sys.executable, "-P", "-c", build, options], capture_output=True)
    if built.returncode:
        raise InputError(f"MeCab cannot compile the user dictionary: {built.stderr.decode(errors='replace').strip()}")
    return str(compiled)
