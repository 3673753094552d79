"""Join a Ray cluster, or start one that speaks to this machine alone."""

import logging
import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from unittest.mock import patch
from urllib.parse import urlsplit

import ray
from ray._private import node, ray_constants

from ruisui.errors import InputError

_CONNECTION_TIMEOUT = 5  # seconds


@contextmanager
def connected(address: str) -> Iterator[None]:
    """A program that has connected to Ray itself keeps its connection."""
    if ray.is_initialized():
        yield
        return
    try:
        _connect(address)
        yield
    finally:
        ray.shutdown()


def _connect(address: str) -> None:
    quiet = {"logging_level": logging.ERROR, "log_to_driver": False}
    try:
        if address == "local":
            with loopback_only():
                ray.init("local", include_dashboard=False, **quiet)
            return
        if address != "auto":  # Ray would go on trying a dead address for minutes
            place = urlsplit(address if "//" in address else f"//{address}")
            if not (place.hostname and place.port):
                raise ValueError("it has no host and port")
            socket.create_connection((place.hostname, place.port), _CONNECTION_TIMEOUT).close()
        ray.init(address, **quiet)
    except (OSError, ValueError, RuntimeError, ray.exceptions.RayError) as error:
        raise InputError(
            f"Cannot join the Ray cluster '{address}': {str(error).rstrip('.')}. "
            "Give the HOST:PORT that `ray start --head` printed, or local."
        ) from error


@contextmanager
def loopback_only() -> Iterator[None]:
    """Nodes that start in this context neither listen to the network nor speak to it.

    Ray's options cannot do this. It swaps a loopback address for a public one unless clusters are switched off, and
    even with reports disabled, its API server asks cloud metadata services where it is running.
    """
    switches = {ray_constants.ENABLE_RAY_CLUSTERS_ENV_VAR: "0", "RAY_USAGE_STATS_ENABLED": "0"}
    with (
        patch.dict(os.environ, switches),
        patch.object(ray_constants, "ENABLE_RAY_CLUSTER", False),
        patch.object(node.Node, "start_api_server"),
    ):
        yield
