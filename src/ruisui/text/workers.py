"""Japanese segmentation on several cores. MeCab holds the GIL, so each thread feeds a process of its own.

These are plain subprocesses: `multiprocessing` would either fork a process that has threads or run the user's script
again. A worker ends when its input closes, so none outlives a run that is killed.
"""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Generator, Iterable
from contextlib import ExitStack, suppress
from itertools import chain, islice
from typing import IO, TYPE_CHECKING, cast

from ruisui.errors import InputError, RuisuiError
from ruisui.text.japanese import Segmenter
from ruisui.threads import map_in_order

if TYPE_CHECKING:
    from ruisui.text.blocks import Block

_MAX_WORKERS = 16  # about as many as one reader can keep busy


def segment_blocks(blocks: Iterable["Block"], segmenter: Segmenter, threads: int) -> Generator["Block", None, None]:
    """Yield the blocks in order, with their text segmented."""
    blocks = iter(blocks)
    first = list(islice(blocks, 2))
    own = threading.local()

    def segment(block: "Block") -> "Block":
        if block.is_split:
            return block
        if len(first) == 1:  # it is segmented sooner than a worker starts
            return block._replace(data=segmenter(block.data.decode()).encode())
        if not hasattr(own, "worker"):
            own.worker = _Worker(segmenter)
            workers.callback(own.worker.close)
        return block._replace(data=own.worker.segment(block.data))

    with ExitStack() as workers:
        yield from map_in_order(segment, chain(first, blocks), min(threads, _MAX_WORKERS))


class _Worker:
    def __init__(self, segmenter: Segmenter) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, "PYTHONPATH": os.pathsep.join(map(str, sys.path))},
            start_new_session=True,  # Ctrl-C is for the parent to answer
        )
        self._unsent = pickle.dumps(segmenter)

    def segment(self, text: bytes) -> bytes:
        requests, replies = cast(tuple[IO[bytes], IO[bytes]], (self._process.stdin, self._process.stdout))
        try:
            requests.write(self._unsent + pickle.dumps(text))
            requests.flush()
            self._unsent = b""
            reply: bytes | InputError = pickle.load(replies)
        except (OSError, EOFError, pickle.UnpicklingError) as error:
            raise RuisuiError(
                f"The Japanese segmenter stopped with code {self._process.wait()}. "
                "It may have run out of memory; try fewer --threads."
            ) from error
        if isinstance(reply, InputError):
            raise reply
        return reply

    def close(self) -> None:
        self._process.kill()  # after Ctrl-C, it may be far from the end of its block
        with suppress(OSError), self._process:
            pass  # leaving closes the pipes and waits


def _serve(requests: IO[bytes], replies: IO[bytes]) -> None:
    segmenter = pickle.load(requests)
    while True:
        text = pickle.load(requests).decode()
        try:
            pickle.dump(segmenter(text).encode(), replies)
        except InputError as error:
            pickle.dump(error, replies)
        replies.flush()


if __name__ == "__main__":
    with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError), open(1, "wb") as output:
        _serve(sys.stdin.buffer, output)
