import unicodedata
from dataclasses import replace
from pathlib import Path

import pytest

from ruisui.errors import InputError
from ruisui.text import japanese
from ruisui.text.blocks import BLOCK_LENGTH

pytest.importorskip("fugashi")
unidic_lite = pytest.importorskip("unidic_lite")


def test_a_megabyte_on_one_line_is_segmented_and_folded(read):
    lines, tokenizer = read(["ＡＢＣのﾊﾞｽとパスは128gbだ。" * 24_000])
    assert lines == [["abc", "の", "バス", "と", "パス", "は", "128gb", "だ"] * 24_000]
    assert [tokenizer.key(word) for word in ("ﾊﾞｽ", "ＡＢＣ", unicodedata.normalize("NFD", "パス"))] == [
        "バス",
        "abc",
        "パス",
    ]


def test_decomposed_kana(read):
    assert read([unicodedata.normalize("NFD", "バスとパスは違う。")])[0] == [["バス", "と", "パス", "は", "違う"]]


@pytest.mark.parametrize("space", [" ", "\u3000", "\t"])
def test_segmented_text_keeps_its_words(read, space):
    words = ["東京", "の", "動物園", "と", "国立国会図書館", "に", "行っ", "た"]
    assert read([space.join([*words, "。"])])[0] == [words]


def test_lemmas_and_user_words(read, tmp_path):
    (tmp_path / "words.txt").write_text("動物園\n", "utf-8")
    lines, tokenizer = read(["動物園で食べた"], lemmas=True, user_dictionary=tmp_path / "words.txt")
    assert lines == [["動物園", "で", "食べる", "た"]]
    assert tokenizer.key("食べました") == "食べる"


def test_a_compiled_dictionary_is_used_and_checked(read, tmp_path):
    compiled = Path(japanese._compile(("動物園",), Path(unidic_lite.DICDIR), tmp_path))
    lines, tokenizer = read(["動物園に行く"], user_dictionary=compiled)
    assert lines == [["動物園", "に", "行く"]]
    japanese._open_tagger.cache_clear()  # as in a later run
    compiled.unlink()
    compiled.write_bytes(b"something else")
    with pytest.raises(InputError, match="has changed since training"):
        tokenizer("動物園")
    with pytest.raises(InputError, match="MeCab cannot load"):
        read(["動物園に行く。" * (BLOCK_LENGTH // 3)], user_dictionary=compiled)  # enough to go to the workers


def test_another_dictionary_is_refused():
    with pytest.raises(InputError, match=r"segmented with unidic-lite 0\.1"):
        replace(japanese.Segmenter.installed(), dictionary="unidic-lite 0.1")("猫だ")
