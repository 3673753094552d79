import csv

import pytest

from ruisui.errors import OutputError
from ruisui.spreadsheet import check_target, write_csv


def written(tmp_path, row):
    write_csv(tmp_path / "table.csv", [row])
    with (tmp_path / "table.csv").open(encoding="utf-8-sig", newline="") as file:
        return next(csv.reader(file))


@pytest.mark.parametrize(
    "text", ["=1+1", "+a", "-ing", "@user", " =A1", "\t=A1", "＝1", "007", "1e5", "3/4", "TRUE", "'s"]
)
def test_text_that_a_spreadsheet_would_interpret_is_marked_as_text(tmp_path, text):
    assert written(tmp_path, [text]) == [f"'{text}"]


def test_other_text_and_real_numbers_are_left_alone(tmp_path):
    row = ["語", 'a,"b"\nc', "128gb", "x=1", -0.5, 3, None]
    assert written(tmp_path, row) == ["語", 'a,"b"\nc', "128gb", "x=1", "-0.5", "3", ""]


def test_excel_is_told_the_encoding_and_cannot_split_a_cell(tmp_path):
    write_csv(tmp_path / "table.csv", [["a;=1+1"]])
    assert (tmp_path / "table.csv").read_bytes() == b'\xef\xbb\xbf"a;=1+1"\r\n'


@pytest.mark.parametrize("header", [["line", "text"], ["2024", 'say "so"', "長" * 500]])
def test_only_an_earlier_table_may_be_replaced(tmp_path, header):
    write_csv(tmp_path / "ours.csv", [header, ["a"] * len(header)])
    check_target(tmp_path / "ours.csv", header)
    write_csv(tmp_path / "wider.csv", [[*header, "speaker"]])
    (tmp_path / "from-r.csv").write_bytes((tmp_path / "ours.csv").read_bytes()[3:])
    for name in "wider.csv", "from-r.csv":
        with pytest.raises(OutputError, match="may be your data"):
            check_target(tmp_path / name, header)
