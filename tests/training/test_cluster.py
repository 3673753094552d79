"""These start real Ray clusters, on loopback."""

import socket
import subprocess
import sys
from collections import Counter
from itertools import count

import psutil
import pytest
import ray
from ray.cluster_utils import Cluster

import ruisui
from ruisui.errors import InputError
from ruisui.training.cluster.connection import loopback_only
from ruisui.training.cluster.exchange import Exchange

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Ray has no clusters of several nodes there")

OPTIONS = {"dim": 24, "window": 3, "epochs": 2, "seed": 3, "threads": 1, "refine": False}
SMALL_NODE = {"num_cpus": 1, "object_store_memory": 100_000_000}


def during_round(monkeypatch, number, act):
    plain, rounds = Exchange._train, count(1)

    def train(*arguments):
        if next(rounds) == number:
            act()
        return plain(*arguments)

    monkeypatch.setattr(Exchange, "_train", train)


def test_a_lost_machine_changes_nothing(language, monkeypatch, caplog):
    corpus = language.lines * 4
    with loopback_only():
        cluster = Cluster(initialize_head=True, head_node_args=SMALL_NODE | {"include_dashboard": False})
        try:
            doomed, _ = cluster.add_node(**SMALL_NODE), cluster.add_node(**SMALL_NODE)
            undisturbed = ruisui.train(corpus, cluster=cluster.address, **OPTIONS)
            during_round(monkeypatch, 30, lambda: cluster.remove_node(doomed, allow_graceful=False))
            survivor = ruisui.train(iter(corpus), cluster=cluster.address, **OPTIONS)
        finally:
            cluster.shutdown()
    assert "of 3 was lost" in caplog.text
    assert language.purity(survivor) > 0.9
    assert survivor.matrix.tobytes() == undisturbed.matrix.tobytes()
    assert survivor.history["training"]["workers"] == 3
    assert dict(zip(survivor.words, survivor.counts, strict=True)) == {
        word: times for word, times in Counter(word for line in corpus for word in line).items() if times >= 5
    }


def test_a_local_cluster_keeps_to_loopback_and_reads_as_one_process_does(language, monkeypatch, cli, tmp_path):
    corpus, addresses, commands = tmp_path / "corpus.txt", set(), []
    lines = [" ".join(line).title() + "." for line in language.lines]
    corpus.write_text("\n".join([*lines, " ".join(lines * 2), *lines]))  # one line is longer than two blocks

    def look():
        for process in psutil.Process(), *psutil.Process().children(recursive=True):
            commands.extend(process.cmdline())
            addresses.update(end.ip for each in process.net_connections() for end in (each.laddr, each.raddr) if end)

    during_round(monkeypatch, 2, look)
    options = "-o", tmp_path / "model", "--dim", 24, "--window", 3, "--epochs", 1, "--seed", 0, "--json"
    spread = cli("train", corpus, *options, "--cluster", "local")
    assert addresses
    assert addresses <= {"127.0.0.1", "::1", "::ffff:127.0.0.1"}
    assert not any(part.endswith("dashboard.py") for part in commands)  # which would ask cloud metadata services
    assert not ray.is_initialized()
    assert "Merged" in spread.err
    assert language.purity(ruisui.load(tmp_path / "model")) > 0.9
    assert spread.json["corpus"] == cli("train", corpus, *options).json["corpus"]


def test_a_dead_address_is_refused_at_once():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="Cannot join the Ray cluster"):
            ruisui.train(["a b"], cluster=f"127.0.0.1:{reserved.getsockname()[1]}")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"cluster": "lokal"}, "no host and port"),
        ({"cluster": "local", "workers": 0}, "--workers is 0"),
        ({"cluster": "local", "phrases": True}, "--phrases"),
        ({"cluster": "local", "method": "svd"}, "--cluster is for"),
        ({"workers": 2}, "--workers is for --cluster"),
    ],
    ids=str,
)
def test_bad_options_are_refused_before_a_cluster_starts(options, cause):
    with pytest.raises(InputError, match=cause):
        ruisui.train(["a b"], **options)


def test_without_ray_the_extra_is_named():
    program = "import sys, ruisui; sys.modules['ray'] = None; ruisui.train(['a b'], cluster='local')"
    assert "ruisui[ray]" in subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stderr
