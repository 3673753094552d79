"""Loading Numba takes as long as NumPy needs to score a few megabytes. So a process starts without it.

Both ways give the same scores. Once NumPy has cost what the loading would, the kernels take over for good.
"""

_TOKEN_BYTES = 6
_CALL = 2_000  # tokens; NumPy takes about this long over a call, however small

_tokens_left = 500_000


def is_over() -> bool:
    return _tokens_left < 0


def spend(tokens: int) -> None:
    global _tokens_left
    _tokens_left -= tokens + _CALL


def expect(text_bytes: int) -> None:
    """End it now, if a text that is about to be scored would."""
    if (tokens := text_bytes // _TOKEN_BYTES) > _tokens_left:
        spend(tokens)
