"""What `commands.py` times. Each module has `JOBS`, and a `prepare()` that makes their inputs in the current folder."""

from typing import NamedTuple


class Job(NamedTuple):
    """One piece of work, done three ways. In the Python programs, only the last line is the call that is timed."""

    name: str
    input: str
    command: str = ""
    python: str = ""
    peer: str = ""
    peer_python: str = ""
