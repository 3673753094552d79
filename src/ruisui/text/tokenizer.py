"""Text to tokens. A model stores its tokeniser, so that queries are read as its corpus was.

No token spans whitespace, and what lies beyond whitespace never changes a token. The encoder relies on this to
tokenise each distinct piece of a corpus only once. Phrases are joined afterwards.
"""

from dataclasses import asdict, dataclass, field
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any, Self

from ruisui.errors import InputError
from ruisui.text.japanese import Segmenter
from ruisui.text.spelling import compose, fold, lower

if TYPE_CHECKING:
    import regex

WORD = r"""
    [\p{L}\p{N}] [\p{L}\p{N}\p{M}]*+
    (?: (?: ['·״\u200c\u200d] | _++ | (?<=\d)[.,](?=\d) ) [\p{L}\p{N}\p{M}]++ )*+  # don't, new_york, 3.14
    | \p{Regional_Indicator}{2}
    | (?: \p{Emoji_Presentation} | \p{Extended_Pictographic}\ufe0f ) (?: \p{Emoji_Modifier} | \ufe0f
        | \u200d\p{Extended_Pictographic} )*+
"""
_TOKENS = {
    "whitespace": r"[^\s\x00-\x20]++",
    "ids": r'[^\s\x00-\x20,;"]++',
    "words": WORD,
    "ja": WORD,
    "characters": r"[^\s\x00-\x20\p{Cf}] (?: [\p{M}\p{Emoji_Modifier}] | \u200d\p{Extended_Pictographic} )*+",
}
NAMES = tuple(_TOKENS)
# A run of characters that are tokens by themselves, which is many times faster to match, or else one token.
_RUNS = rf"""
    ( [^\s\x00-\x20\p{{Cf}}\p{{M}}\p{{Emoji_Modifier}}]+ ) (?! [\p{{M}}\p{{Emoji_Modifier}}\u200d] )
    | ( \n | {_TOKENS["characters"]} )
"""


@dataclass(frozen=True)
class Tokenizer:
    """`whitespace` and `ids` keep each token as it is. The others fold widths, and lower-case unless told not to."""

    name: str = "whitespace"
    keep_case: bool = False
    segmenter: Segmenter | None = None  # of `ja` alone
    phrases: tuple[tuple[str, str], ...] = field(default=(), repr=False)  # strongest first

    def __post_init__(self) -> None:
        if self.name not in NAMES:
            raise InputError(f"There is no tokeniser '{self.name}'. Choose one of {', '.join(NAMES)}.")
        if self.is_verbatim:
            object.__setattr__(self, "keep_case", True)
        if self.name == "ja" and self.segmenter is None:
            object.__setattr__(self, "segmenter", Segmenter.installed())

    @property
    def is_verbatim(self) -> bool:
        return self.name in ("whitespace", "ids")

    def __call__(self, text: str) -> list[str]:
        if self.name == "whitespace" and not self.phrases and text.rstrip("\n").isprintable():
            return compose(text).split()  # the same tokens, five times sooner
        tokens = self._tokens(text)
        return self._join_phrases(tokens) if self.phrases else [token for token in tokens if token != "\n"]

    def key(self, word: str) -> str:
        """The form that `word` would have in the vocabulary. Punctuation stays, so that `C++` never finds `c`."""
        if self.phrases and len(joined := self._join_phrases(tokens := self._tokens(word))) == 1 < len(tokens):
            return joined[0]
        if self.segmenter and self.segmenter.lemmas:
            word = self.segmenter.lemma(word.strip())
        return " ".join(self._normalize(word).split())

    def split(self, segmented: str) -> list[str]:
        """The tokens and line ends of text that needs no segmenter, or has been through it."""
        return _pattern(r"\n | " + _TOKENS[self.name]).findall(self._normalize(segmented))

    def spaced(self, segmented: str) -> str:
        """What `split` gives, with a space between each two."""
        if self.name != "characters":
            return " ".join(self.split(segmented))
        return " ".join(" ".join(run) or token for run, token in _pattern(_RUNS).findall(self._normalize(segmented)))

    def _tokens(self, text: str) -> list[str]:
        return self.split(self.segmenter(text) if self.segmenter else text)

    def _normalize(self, text: str) -> str:
        text = compose(text) if self.is_verbatim else fold(text)
        return text if self.keep_case else lower(text)

    def _join_phrases(self, tokens: list[str]) -> list[str]:
        import numpy as np

        from ruisui.text.phrases import choose_joins, spell

        pairs = list(zip(tokens, [*tokens[1:], "\n"], strict=False))
        joins = choose_joins(np.array([self._strengths.get(pair, 0) for pair in pairs])).tolist()
        return [
            spell(pair) if starts else pair[0]
            for pair, starts, ends in zip(pairs, joins, [False, *joins], strict=False)
            if not ends and pair[0] != "\n"
        ]

    @cached_property
    def _strengths(self) -> dict[tuple[str, str], int]:
        return {pair: len(self.phrases) - rank for rank, pair in enumerate(self.phrases)}

    def to_json(self) -> dict[str, Any]:
        settings: dict[str, Any] = {"name": self.name, "keep_case": self.keep_case}
        if self.segmenter:
            settings["segmenter"] = {**asdict(self.segmenter), "user_words": list(self.segmenter.user_words)}
        if self.phrases:
            settings["phrases"] = [list(pair) for pair in self.phrases]
        return settings

    @classmethod
    def from_json(cls, settings: dict[str, Any]) -> Self:
        stored = settings.get("segmenter")
        segmenter = Segmenter(**{**stored, "user_words": tuple(stored["user_words"])}) if stored else None
        phrases = tuple((first, second) for first, second in settings.get("phrases", ()))
        return cls(settings["name"], settings["keep_case"], segmenter, phrases)


@cache
def _pattern(source: str) -> "regex.Pattern[str]":
    import regex  # here, since most queries never need it

    return regex.compile(source, regex.VERBOSE)
