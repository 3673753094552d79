"""The arguments and options that say how a corpus is read. Each is a field of `ruisui.text.reading.Reading`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

CorpusPaths = Annotated[
    list[Path],
    Argument(
        metavar="CORPUS...",
        help="Files, folders or globs, or - for standard input: text, CSV, TSV, JSON Lines or Parquet, packed or not.",
    ),
]
TokenizerName = Annotated[
    str, Option("--tokenizer", metavar="NAME", help="auto, words, whitespace, ids, ja (Japanese) or characters.")
]
KeepCase = Annotated[bool, Option("--keep-case", help="Do not lower-case the text.")]
Phrases = Annotated[bool, Option("--phrases", help="Join words that go together, such as new_york.")]
Column = Annotated[
    str | None, Option("--column", metavar="NAME", help="The column of a table that holds the texts or token lists.")
]
MinCount = Annotated[
    int | None,
    Option("--min-count", metavar="N", help="Drop words seen fewer times.  [default: 5, or 1 for a tiny corpus]"),
]
Lemmas = Annotated[bool, Option("--lemmas", help="Use the dictionary forms of Japanese words.")]
UserDictionary = Annotated[
    Path | None,
    Option(
        "--user-dictionary", metavar="FILE", help="Japanese words to keep whole: one a line, or a MeCab CSV or .dic."
    ),
]
