"""Set the process up for JAX's steps on a CPU."""

import ctypes
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import jax

_TRIM_THRESHOLD, _MMAP_THRESHOLD, _MMAP_MAX = -1, -3, -4  # from glibc's malloc.h
_KEEPING = {_MMAP_MAX: 0, _TRIM_THRESHOLD: 1 << 30}
_USUAL = {_MMAP_MAX: 65_536, _MMAP_THRESHOLD: 32 << 20, _TRIM_THRESHOLD: 64 << 20}  # where glibc settles by itself


def limit_threads(threads: int) -> None:
    """XLA reads these once, when the process first computes."""
    os.environ["PJRT_NPROC"] = str(threads)
    # Each step's loss is awaited anyway, and glibc keeps large blocks only for the main thread.
    jax.config.update("jax_cpu_enable_async_dispatch", False)  # type: ignore[no-untyped-call]


@contextmanager
def keeping_memory() -> Iterator[None]:
    """XLA frees its workspace after each step. Past 32 MB glibc would unmap it, and page faults take half the time."""
    _tell_allocator(_KEEPING)
    try:
        yield
    finally:
        _tell_allocator(_USUAL)


def _tell_allocator(settings: dict[int, int]) -> None:
    if sys.platform == "linux":
        for setting in settings.items():
            ctypes.CDLL(None).mallopt(*setting)
