import pytest

from ruisui.errors import InputError
from ruisui.refinement.relations import read_pairs


def test_a_folder_is_read_as_wordnet(tmp_path):
    for part in "noun", "verb", "adj", "adv":
        (tmp_path / f"data.{part}").write_text("  1 The licence\n")
        (tmp_path / f"{part}.exc").write_text("")
    (tmp_path / "data.adj").write_text("00000001 00 s 02 Ample 0 galore(ip) 0 001 & 00000002 a 0000 | many\n")
    (tmp_path / "verb.exc").write_text("lying lie\n")
    assert list(read_pairs(tmp_path)) == [("lie", "lying", "verb ing"), ("ample", "galore", "synonym")]
    (tmp_path / "data.adv").write_text("cut sh")
    with pytest.raises(InputError, match=r"data\.adv, line 1"):
        list(read_pairs(tmp_path))
