import unicodedata
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ruisui.tagging.lexicon import Lexicon
from ruisui.tagging.pretrained import Pretrained
from ruisui.tagging.splitting import Splitter
from ruisui.tagging.style import Style

TREEBANK = "Mr. Li does n't like Bo 's e - mail . No , no . No :)"


def split(training, text):
    counts = Counter(training.split())
    splitter = Splitter(Lexicon.of(counts, Pretrained.reduce(None, counts)), Style.of(counts))
    return " | ".join(" ".join(text[start:end] for start, end in sentence) for sentence in splitter(text))


@pytest.mark.parametrize(
    ("training", "text", "expected"),
    [
        (TREEBANK, "Mr. Wu isn’t Al's (well-read).  No.", "Mr. Wu is n’t Al 's ( well - read ) . | No ."),
        (TREEBANK, 'He said "Go." Then :) at 3.50\nok', 'He said " Go . " | Then :) at 3.50 | ok'),
        (TREEBANK, "See https://a.org/b?c=1, @bo or bo@a.org.", "See https://a.org/b?c=1 , @bo or bo@a.org ."),
        ("I don't re-read it", "Al's well-read", "Al's well-read"),
        (TREEBANK, "So... Ok። Yes۔ no", "So ... | Ok ። | Yes ۔ no"),
        ("l' eau qu' il boit", "l'hôtel", "l' hôtel"),
        ("我们 喜欢 北京 。", "我们去北京。喜欢", "我们 去 北京 。 | 喜欢"),
        ("我 们 A", "我们AB", "我 们 A B"),
        ("हिन्दी भाषा", "हिन्दी भाषा। है", "हिन्दी भाषा । | है"),
    ],
)
def test_text_is_cut_as_the_training_data_was(training, text, expected):
    assert split(training, text) == expected


def test_japanese_offsets_survive_folding():
    pytest.importorskip("fugashi")
    assert split("これ は 本 です", "ﾊﾞｽで東京へ行く。「ＡＢＣ」だ") == "ﾊﾞｽ で 東京 へ 行く 。 | 「 ＡＢＣ 」 だ"


@given(st.text("aZé1.'-@ \n\u0301\u200dﬁ日😀", max_size=20), st.sampled_from([TREEBANK, "日本 です", "日 本"]))
def test_no_character_is_lost_or_repeated(text, training):
    text = unicodedata.normalize("NFD", text)
    assert "".join(split(training, text).replace("|", "").split()) == "".join(text.split())
