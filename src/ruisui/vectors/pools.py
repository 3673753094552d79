"""Limits on the threads that BLAS and OpenMP start for themselves."""

import sys
from contextlib import AbstractContextManager
from functools import lru_cache
from typing import Any

from threadpoolctl import ThreadpoolController


def limiting_pools(threads: int, user_api: str | None = None) -> AbstractContextManager[Any]:
    """Like `threadpool_limits`, which spends over a millisecond of each call in finding the libraries."""
    return _libraries(len(sys.modules)).limit(limits=threads, user_api=user_api)  # type: ignore[no-any-return]


@lru_cache(1)
def _libraries(_modules: int) -> Any:
    """They are looked for again after any import, which may have loaded another."""
    return ThreadpoolController()
