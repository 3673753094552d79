"""Training that is stopped, killed or out of disk loses only its last moments, and resumes to the same result."""

import signal
import subprocess
import sys
from dataclasses import replace
from itertools import count

import pytest

import ruisui
from ruisui import checkpoint, store
from ruisui.errors import DivergedError, InputError
from ruisui.training.team import Team

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")

OPTIONS = {"dim": 24, "epochs": 3, "seed": 7, "threads": 2}
FLAGS = [f"--{name}={value}" for name, value in OPTIONS.items()] + ["--no-refine"]
# The command, with a checkpoint after every round.
PROGRAM = """
import os, resource, signal, itertools
import ruisui.cli
from ruisui import checkpoint, store
from ruisui.training.model import Model
from ruisui.training.worker import Worker
signal.signal(signal.SIGINT, signal.default_int_handler)
checkpoint._INTERVAL = checkpoint._WORK_PER_SAVE = 0

def after(owner, name, calls, act, counts=lambda *arguments: True):
    plain, done = getattr(owner, name), itertools.count(1)
    def wrapped(*arguments):
        result = plain(*arguments)
        if counts(*arguments) and next(done) == calls:
            act(*arguments)
        return result
    setattr(owner, name, wrapped)

kill = lambda *_: os.kill(os.getpid(), signal.SIGKILL)
half_written = lambda tensors, path, label: (os.truncate(path, path.stat().st_size // 2), kill())
is_model = lambda tensors, path, label: path.suffix == ".ruisui"
fill_disk = lambda *_: resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))
{}
ruisui.cli.main()
"""
DISASTERS = {
    "killed in a round": ("after(Worker, 'train', 60, kill)", -signal.SIGKILL),
    "killed writing a checkpoint": ("after(store, 'save_file', 17, half_written)", -signal.SIGKILL),
    "killed just after one": ("after(store, 'save', 14, kill)", -signal.SIGKILL),
    "killed writing the model": ("after(store, 'save_file', 1, half_written, is_model)", -signal.SIGKILL),
    "disk full at a checkpoint": ("after(store, 'save', 5, fill_disk)", 2),
    "disk full at the model": ("after(Model, 'finish', 1, fill_disk)", 2),
    "ctrl-c before any checkpoint": (
        "checkpoint._INTERVAL = 99; after(Worker, 'train', 70, lambda *_: os.kill(os.getpid(), signal.SIGINT))",
        130,
    ),
}


@pytest.fixture(scope="module")
def corpus(language, tmp_path_factory):
    path = tmp_path_factory.mktemp("text") / "corpus.txt"
    path.write_text("\n".join(map(" ".join, language.lines * 3)))
    return path


@pytest.fixture(scope="module")
def undisturbed(corpus):
    return ruisui.train(corpus, refine=False, **OPTIONS)


@pytest.mark.parametrize("disaster", DISASTERS)
def test_the_same_command_resumes_to_the_same_bits(disaster, corpus, undisturbed, model, cli, tmp_path):
    output, (setting, code) = tmp_path / "model.ruisui", DISASTERS[disaster]
    model.save(output)
    old, command = output.read_bytes(), ["train", corpus, "-o", output, *FLAGS]
    stopped = subprocess.run([sys.executable, "-c", PROGRAM.format(setting), *command], capture_output=True, text=True)
    assert stopped.returncode == code, stopped.stderr
    assert "Traceback" not in stopped.stderr
    assert output.read_bytes() == old
    assert all(array.size for array in store.ModelFile(f"{output}.checkpoint", checkpoint.KIND).values())

    resumed = cli(*command)
    assert "Resuming" in resumed.err
    assert "at 0%" not in resumed.err
    assert ruisui.load(output).matrix.tobytes() == undisturbed.matrix.tobytes()
    assert ruisui.load(output).history == undisturbed.history
    assert list(tmp_path.iterdir()) == [output]  # neither the checkpoint nor a draft is left


@pytest.fixture
def stop(monkeypatch, tmp_path):
    """Train until Ctrl-C is pressed in the third round, and return the checkpoint."""

    def train(corpus, **options):
        plain, rounds = Team.train, count(1)

        def interrupted(team, pieces):
            if next(rounds) == 3:
                signal.raise_signal(signal.SIGINT)
            return plain(team, pieces)

        handler = signal.signal(signal.SIGINT, signal.default_int_handler)
        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):  # noqa: PT012
            patch.setattr(Team, "train", interrupted)
            ruisui.train(corpus, checkpoint=tmp_path / "run", **options)
        signal.signal(signal.SIGINT, handler)
        return tmp_path / "run"

    return train


@pytest.mark.parametrize("options", [{"method": "skipgram", "threads": 1}, {"subwords": True}, {"dim": 32}], ids=str)
def test_other_kinds_of_run_resume_to_the_same_bits(corpus, model, stop, options):
    options = OPTIONS | {"epochs": 1, "refine": False, "vectors": model if "dim" in options else None} | options
    resumed = ruisui.train(corpus, checkpoint=stop(corpus, **options), **options)
    assert resumed.matrix.tobytes() == ruisui.train(corpus, **options).matrix.tobytes()


def test_a_run_without_a_seed_resumes_even_on_other_threads(language, stop, caplog):
    options = {"dim": 24, "epochs": 8, "refine": False}
    with caplog.at_level("INFO", "ruisui"):
        vectors = ruisui.train(
            language.lines, checkpoint=stop(language.lines, threads=1, **options), threads=3, **options
        )
    assert "Resuming" in caplog.text
    assert len(vectors.history["losses"]) == 8
    assert language.purity(vectors) > 0.9


def test_a_checkpoint_of_other_data_or_settings_is_refused_and_kept(language, model, stop):
    options = OPTIONS | {"dim": 32}
    path = stop(language.lines, **options)
    saved = path.read_bytes()
    reordered = [*language.lines[:-2], *language.lines[:-3:-1]]
    for corpus, changed, cause in [
        (reordered, {}, "hash of the tokenised corpus"),
        (language.lines, {"min_count": 30}, "hash of the tokenised corpus"),
        (language.lines, {"window": 4}, "--window was 10 and is 4"),
        (language.lines, {"threads": 1}, "--threads was 2 and is 1"),
        (language.lines, {"seed": None}, "--seed was 7 and is not given"),
        (language.lines, {"vectors": model}, "hash of --vectors was not given"),
    ]:
        with pytest.raises(InputError, match=cause):
            ruisui.train(corpus, checkpoint=path, **options | changed)
    assert path.read_bytes() == saved


def test_a_checkpoint_from_the_same_vectors_without_their_outputs_is_refused(language, model, stop):
    options = {"epochs": 3, "window": 3, "threads": 1}
    path = stop(language.lines, vectors=model, **options)
    with pytest.raises(InputError, match="hash of --vectors"):
        ruisui.train(language.lines, vectors=replace(model.unrefined(), originals={}), checkpoint=path, **options)


def test_a_run_that_diverges_leaves_no_checkpoint_in_the_way(language, tmp_path, monkeypatch):
    monkeypatch.setattr(checkpoint, "_INTERVAL", 0)
    plain, rounds = Team.train, count(1)
    monkeypatch.setattr(Team, "train", lambda *given: plain(*given)._replace(loss=1e9 if next(rounds) == 3 else 1.0))
    with pytest.raises(DivergedError):
        ruisui.train(language.lines, checkpoint=tmp_path / "run", **OPTIONS)
    assert not list(tmp_path.iterdir())
