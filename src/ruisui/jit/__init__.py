"""Numba's settings, in one place. Importing this loads Numba, so light commands must not."""

import inspect
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from numba.extending import register_jitable
from xxhash import xxh3_64_hexdigest

from ruisui.progress import log

Function = TypeVar("Function", bound=Callable[..., Any])

u64 = np.uint64  # unsigned indices spare Numba its test for negative ones

# Full fastmath would remove the NaN checks that detect divergence.
_OPTIONS = {"nogil": True, "error_model": "numpy", "fastmath": {"reassoc", "contract"}}


def kernel(function: Function) -> Function:
    """Compile a function that Python calls, and cache it on disk. It may call into its own package and this one."""
    dispatcher = numba.njit(**_OPTIONS, no_cfunc_wrapper=True)(function)
    with suppress(RuntimeError):  # with nowhere to write, each run compiles
        dispatcher._cache = _KernelCache(function)
    return cast(Function, dispatcher)


def inline(function: Function) -> Function:
    """Let kernels call a function, which is merged into them. It stays an ordinary function for Python."""
    return cast(Function, register_jitable(**_OPTIONS, forceinline=True)(function))


class _KernelCache(FunctionCache):  # type: ignore[misc]
    def _index_key(self, signature: Any, codegen: Any) -> Any:
        # Numba notices a change to the kernel's own file, but not to a callee's, a constant's or a flag.
        sources = _fingerprint(Path(inspect.getfile(self._py_func)).parent)
        return super()._index_key(signature, codegen), sources, numba.config.BOUNDSCHECK

    def load_overload(self, signature: Any, context: Any) -> Any:
        # Numba would first import its whole compiler and SciPy, at 0.3 s and 30 MB. Compiled code needs only this.
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)


@cache
def _fingerprint(package: Path) -> str:
    sources = [file.read_bytes() for folder in (package, Path(__file__).parent) for file in sorted(folder.glob("*.py"))]
    return xxh3_64_hexdigest(b"".join(sources))


class _CompileNotice(event.Listener):  # type: ignore[misc]
    """Explains the pause of a first run, once."""

    said = False

    def on_start(self, started: Any) -> None:
        dispatcher = started.data["dispatcher"]
        if not self.said and dispatcher.py_func.__module__.startswith("ruisui."):
            self.said = True
            is_kept = isinstance(dispatcher._cache, _KernelCache)
            later = "Later runs reuse the result." if is_kept else "To keep the result, set NUMBA_CACHE_DIR."
            log.info(f"Compiling for this processor. {later}")

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())
