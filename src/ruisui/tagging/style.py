"""How the training data was cut into tokens, so that raw text can be cut alike."""

from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Self


@dataclass(frozen=True)
class Style:
    by_character: bool
    is_japanese: bool
    keeps_hyphens: bool
    keeps_apostrophes: bool
    abbreviations: Collection[str]

    @classmethod
    def of(cls, counts: Counter[str]) -> Self:
        def share(fits: Callable[[str], bool]) -> float:
            return sum(count for form, count in counts.items() if fits(form)) / counts.total()

        def is_clitic(form: str) -> bool:
            return form != "'" and (form.strip("'") != form or form.lower() == "n't")

        return cls(
            by_character=share(lambda form: len(form) == 1) > 0.98,
            is_japanese=share(lambda form: "ぁ" <= form[0] <= "ヿ") > 0.05,
            keeps_hyphens=share(lambda form: "-" in form.strip("-")) > share("-".__eq__),
            keeps_apostrophes=share(lambda form: "'" in form and not is_clitic(form) and form != "'")
            > share(is_clitic),
            abbreviations=[
                form for form in counts if form[-1] == "." and form[0].isalpha() and counts[form] > counts[form[:-1]]
            ],
        )
