"""Asking for memory ahead of its use."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic


def emit_prefetch(builder: ir.IRBuilder, pointer: ir.Value, for_writing: bool) -> None:
    arguments = [builder.bitcast(pointer, cgutils.voidptr_t), *map(cgutils.int32_t, (int(for_writing), 3, 1))]
    signature = ir.FunctionType(ir.VoidType(), [argument.type for argument in arguments])
    builder.call(cgutils.get_or_insert_function(builder.module, signature, "llvm.prefetch.p0"), arguments)


@intrinsic  # type: ignore[untyped-decorator]
def prefetch(typing_context: Any, array: Any, index: Any) -> Any:
    """For reading. `simd.prefetch` is for writing, and would take a shared line away from the other threads."""

    def lower(context: Any, builder: Any, _: Any, values: Any) -> None:
        item = builder.gep(context.make_array(array)(context, builder, values[0]).data, [values[1]])
        emit_prefetch(builder, item, for_writing=False)

    return types.none(array, types.int64), lower
