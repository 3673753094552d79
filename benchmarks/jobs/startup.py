"""The quickest commands, and the first run of the main one, which `--cold` times."""

from pathlib import Path

from jobs import Job


def prepare() -> None:
    with Path("data/wiki17m.txt").open(encoding="utf-8") as file:
        Path("start.txt").write_text(file.read(1_000_000), encoding="utf-8")


JOBS = [
    Job("--help", "", "--help", peer="Python alone", peer_python="pass"),
    *(
        Job(f"train {options}", "1 MB", f"train start.txt -o start.ruisui --epochs 5 {options}")
        for options in ("", "--method skipgram --subwords --seed 1")
    ),
]
