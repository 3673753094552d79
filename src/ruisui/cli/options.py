"""Arguments and options that several commands share, so that each means the same everywhere."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

VectorsFile = Annotated[Path, Argument(help="A ruisui model, or a word2vec, GloVe or fastText file.")]
ExportFile = Annotated[Path, Argument(help="The file to write. Add .gz, .bz2, .xz or .zst to compress it.")]

ModelOutput = Annotated[Path, Option("--output", "-o", metavar="MODEL", help="Where to save the model.")]
CsvOutput = Annotated[Path | None, Option("--output", "-o", metavar="CSV", help="Write a CSV file instead.")]
Json = Annotated[bool, Option("--json", help="Print JSON for a program.")]
Top = Annotated[int, Option("-k", metavar="N", min=1, help="How many results to give.")]

Limit = Annotated[int | None, Option(metavar="N", min=1, help="Use only the N most frequent words.")]
AnalogyMethod = Annotated[Literal["3cosadd", "3cosmul"], Option(help="How an analogy's three cosines are combined.")]
WordColumn = Annotated[str | None, Option(metavar="NAME", help="The name or number of a list's column of words.")]
RatingColumn = Annotated[str | None, Option(metavar="NAME", help="The name or number of a test's column of ratings.")]

Epochs = Annotated[int | None, Option(metavar="N", help="Passes over the data.")]
Rate = Annotated[float | None, Option(metavar="X", help="The learning rate at the start.")]
Dim = Annotated[int | None, Option(metavar="N", help="The length of a word's vector.")]
Seed = Annotated[int | None, Option(metavar="N", min=0, help="Seed for the random choices.")]
Threads = Annotated[int, Option(metavar="N", help="How many threads to use. 0 means one for each core.")]
Encoding = Annotated[
    str | None, Option(metavar="NAME", help="The files' encoding, such as cp932, if it is not UTF-8 or marked UTF-16.")
]
