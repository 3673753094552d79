"""A corpus as whole texts, for results that must line up with its rows."""

from ruisui.text.blocks import LIST_END, TOKEN_END
from ruisui.text.reading import Corpus, Reading
from ruisui.text.sources import Rows


def read_texts(corpus: Corpus, encoding: str | None = None, column: str | None = None) -> list[str]:
    """A text for each line of a file, record of a table or item of a list."""
    blocks = Rows(corpus, Reading(encoding=encoding, column=column)).blocks()
    text = "".join(
        block.data.decode().replace("\n", " ") if block.is_split else block.data.decode() for block in blocks
    )
    return text.replace(TOKEN_END, " ").replace(LIST_END, "\n").split("\n")[:-1]
