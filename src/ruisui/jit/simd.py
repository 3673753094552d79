"""Explicit SIMD for kernels: a Numba type that holds one or several registers of floats.

Everything here emits portable LLVM vector instructions, so one source serves AVX2, AVX-512 and Arm. Arithmetic works
register by register, and a single register or a number is repeated to match. Memory is reached by address, unchecked.
"""

import operator
import platform
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import config, types
from numba.core import cgutils
from numba.core.codegen import get_host_cpu_features
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable
from numpy.typing import DTypeLike, NDArray

from ruisui.jit.prefetch import emit_prefetch

_FEATURES = get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES

# Arm's registers hold four floats, but it has 32 of them, so pairs stand in for AVX2's 16.
LANES = 16 if "+avx512f" in _FEATURES else 8
LINE = 64  # bytes in a cache line
QUAD = 4  # registers that are worked on together

# Narrow rows hold 16-bit floats wherever the processor converts them: Arm, and x86 since 2012.
NARROW = np.dtype(
    np.float16 if "+f16c" in _FEATURES or platform.machine().lower() in ("aarch64", "arm64") else np.float32
)

Quad: TypeAlias = tuple[int, int, int, int]
"""The addresses of four rows."""

_FLOAT = ir.FloatType()
_INT = ir.IntType(32)
_VECTOR = ir.VectorType(_FLOAT, LANES)
_NARROW_VECTOR = ir.VectorType(ir.HalfType() if np.float16 == NARROW else _FLOAT, LANES)
_FUSE = ["contract"]  # a product and a sum may become one instruction, but sums keep their order


def aligned_rows(rows: int, dim: int, dtype: DTypeLike = np.float32) -> NDArray[Any]:
    """A zero matrix whose rows start on cache lines, and are padded to whole ones."""
    lines = -(-dim * np.dtype(dtype).itemsize // LINE)
    lines += lines % 32 == 0  # rows a multiple of 2 KiB apart would fight for the same few cache sets
    memory = np.zeros((rows * lines + 1) * LINE, np.uint8)
    return memory[-memory.ctypes.data % LINE :][: rows * lines * LINE].reshape(rows, lines * LINE).view(dtype)


@intrinsic  # type: ignore[untyped-decorator]
def address(typing_context: Any, matrix: Any, row: Any) -> Any:
    """Where a row of a matrix starts. Unlike `matrix[row]`, this counts no references."""

    def lower(context: Any, builder: ir.IRBuilder, signature: Any, values: Sequence[ir.Value]) -> ir.Value:
        array = context.make_array(matrix)(context, builder, values[0])
        index = [context.cast(builder, values[1], row, types.intp), context.get_constant(types.intp, 0)]
        pointer = cgutils.get_item_pointer(context, builder, matrix, array, index, boundscheck=bool(config.BOUNDSCHECK))
        return builder.ptrtoint(pointer, ir.IntType(64))

    return types.int64(matrix, row), lower


class Registers(types.Type):  # type: ignore[misc]
    def __init__(self, count: int) -> None:
        self.count = count
        super().__init__(name=f"Registers({count} x {LANES})")


@register_model(Registers)
class _RegistersModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, registers: Registers) -> None:
        super().__init__(manager, registers, ir.ArrayType(_VECTOR, registers.count))


def _instruction(result: Callable[..., Any]) -> Callable[[Callable[..., Any]], Any]:
    """Let kernels call an emitter, less its `builder`. `result` gives the type of its value from its arguments'."""

    def define(emit: Callable[..., Any]) -> Any:
        type_callable(emit)(lambda context: result)
        lower_builtin(emit, types.VarArg(types.Any))(lambda context, builder, _, values: emit(builder, *values))
        return emit

    return define


def _unpack(builder: ir.IRBuilder, value: ir.Value) -> list[ir.Value]:
    """The registers of a Registers, the addresses of a tuple, or a lone value."""
    return list(cgutils.unpack_tuple(builder, value)) if isinstance(value.type, ir.ArrayType) else [value]


def _shuffle(builder: ir.IRBuilder, left: ir.Value, right: ir.Value, lanes: Sequence[int]) -> ir.Value:
    return builder.shuffle_vector(left, right, ir.Constant(ir.VectorType(_INT, len(lanes)), list(lanes)))


def _as_vector(builder: ir.IRBuilder, value: ir.Value) -> ir.Value:
    if value.type == _VECTOR:
        return value
    first_lane = builder.insert_element(_VECTOR(ir.Undefined), builder.fptrunc(value, _FLOAT), _INT(0))
    return _shuffle(builder, first_lane, first_lane, [0] * LANES)


def _pointer(builder: ir.IRBuilder, address: ir.Value, offset: ir.Value, pointee: ir.Type = _VECTOR) -> ir.Value:
    element = getattr(pointee, "element", pointee)
    return builder.bitcast(builder.gep(builder.inttoptr(address, element.as_pointer()), [offset]), pointee.as_pointer())


@_instruction(lambda: Registers(1))
def zero(builder: ir.IRBuilder) -> ir.Value:
    return ir.ArrayType(_VECTOR, 1)(None)


@_instruction(lambda: Registers(QUAD))
def zeros(builder: ir.IRBuilder) -> ir.Value:
    return ir.ArrayType(_VECTOR, QUAD)(None)


@_instruction(lambda rows, offset: Registers(getattr(rows, "count", 1)))
def load(builder: ir.IRBuilder, rows: ir.Value, offset: ir.Value) -> ir.Value:
    """A register from one row, or from each of a tuple of rows, `offset` floats in."""
    vectors = [builder.load(_pointer(builder, row, offset), align=4) for row in _unpack(builder, rows)]
    return cgutils.pack_array(builder, vectors)


@_instruction(lambda row, offset: Registers(1))
def load_narrow(builder: ir.IRBuilder, row: ir.Value, offset: ir.Value) -> ir.Value:
    narrow = builder.load(_pointer(builder, row, offset, _NARROW_VECTOR), align=2)
    return cgutils.pack_array(builder, [builder.fpext(narrow, _VECTOR)])


@_instruction(lambda row, offset, register: types.none)
def store_narrow(builder: ir.IRBuilder, row: ir.Value, offset: ir.Value, register: ir.Value) -> None:
    narrow = builder.fptrunc(*_unpack(builder, register), _NARROW_VECTOR)
    builder.store(narrow, _pointer(builder, row, offset, _NARROW_VECTOR), align=2)


@_instruction(lambda address, offset: Registers(QUAD))
def spread(builder: ir.IRBuilder, address: ir.Value, offset: ir.Value) -> ir.Value:
    """Four consecutive floats, each filling a register."""
    first = _pointer(builder, address, offset, _FLOAT)
    floats = [builder.load(builder.gep(first, [_INT(i)])) for i in range(QUAD)]
    return cgutils.pack_array(builder, [_as_vector(builder, number) for number in floats])


@_instruction(lambda rows, offset, registers: types.none)
def store(builder: ir.IRBuilder, rows: ir.Value, offset: ir.Value, registers: ir.Value) -> None:
    for row, vector in zip(_unpack(builder, rows), _unpack(builder, registers), strict=True):
        builder.store(vector, _pointer(builder, row, offset), align=4)


@_instruction(lambda rows, offset, registers: types.none)
def add_to(builder: ir.IRBuilder, rows: ir.Value, offset: ir.Value, registers: ir.Value) -> None:
    """Add each register to its row in turn, so that a row that is named twice gets both."""
    for row, vector in zip(_unpack(builder, rows), _unpack(builder, registers), strict=True):
        pointer = _pointer(builder, row, offset)
        builder.store(builder.fadd(builder.load(pointer, align=4), vector, flags=_FUSE), pointer, align=4)


@_instruction(lambda start, registers: Registers(1))
def accumulate(builder: ir.IRBuilder, start: ir.Value, registers: ir.Value) -> ir.Value:
    """One register plus all of several."""
    (total,) = _unpack(builder, start)
    for vector in _unpack(builder, registers):
        total = builder.fadd(total, vector, flags=_FUSE)
    return cgutils.pack_array(builder, [total])


@_instruction(lambda address, offset, registers: types.none)
def store_sums(builder: ir.IRBuilder, address: ir.Value, offset: ir.Value, registers: ir.Value) -> None:
    """Store the sums of four registers' lanes as four consecutive floats."""

    def merge(left: ir.Value, right: ir.Value, low: Sequence[int], high: Sequence[int]) -> ir.Value:
        # These shuffles stay inside groups of four lanes, where every processor has them at full speed.
        lanes = ([group + i for group in range(0, LANES, 4) for i in picks] for picks in (low, high))
        return builder.fadd(*(_shuffle(builder, left, right, picked) for picked in lanes), flags=_FUSE)

    a, b, c, d = _unpack(builder, registers)
    interleaved = (0, LANES, 1, LANES + 1), (2, LANES + 2, 3, LANES + 3)
    paired = (0, 1, LANES, LANES + 1), (2, 3, LANES + 2, LANES + 3)
    sums = merge(merge(a, b, *interleaved), merge(c, d, *interleaved), *paired)
    while (half := sums.type.count // 2) >= QUAD:
        sums = builder.fadd(*(_shuffle(builder, sums, sums, range(i, i + half)) for i in (0, half)), flags=_FUSE)
    builder.store(sums, _pointer(builder, address, offset, sums.type), align=4)


@_instruction(lambda register: types.float32)
def total(builder: ir.IRBuilder, register: ir.Value) -> ir.Value:
    """The sum of a register's lanes."""
    (sums,) = _unpack(builder, register)
    while half := sums.type.count // 2:
        sums = builder.fadd(*(_shuffle(builder, sums, sums, range(i, i + half)) for i in (0, half)), flags=_FUSE)
    return builder.extract_element(sums, _INT(0))


@_instruction(lambda test, then, otherwise: Registers(1))
def if_negative(builder: ir.IRBuilder, *operands: ir.Value) -> ir.Value:
    """Lane by lane, `then if test < 0 else otherwise`."""
    test, then, otherwise = (_as_vector(builder, *_unpack(builder, operand)) for operand in operands)
    return cgutils.pack_array(
        builder, [builder.select(builder.fcmp_ordered("<", test, _VECTOR(None)), then, otherwise)]
    )


@_instruction(lambda address, offset: types.none)
def prefetch(builder: ir.IRBuilder, address: ir.Value, offset: ir.Value) -> None:
    """Start to bring in, for writing, the cache line that is `offset` bytes past an address."""
    emit_prefetch(builder, _pointer(builder, address, offset, ir.IntType(8)), for_writing=True)


def _define_operator(name: str, *operators: Callable[[Any, Any], Any]) -> None:
    def result(left: Any, right: Any) -> Registers | None:
        counts = [operand.count for operand in (left, right) if isinstance(operand, Registers)]
        return Registers(max(counts)) if counts else None

    def lower(context: Any, builder: ir.IRBuilder, signature: Any, operands: Sequence[ir.Value]) -> ir.Value:
        left, right = ([_as_vector(builder, part) for part in _unpack(builder, operand)] for operand in operands)
        pairs = [(left[i % len(left)], right[i % len(right)]) for i in range(signature.return_type.count)]
        return cgutils.pack_array(builder, [getattr(builder, name)(a, b, flags=_FUSE) for a, b in pairs])

    for python_operator in operators:
        type_callable(python_operator)(lambda context: result)
        for operand_types in (Registers, Registers), (Registers, types.Float), (types.Float, Registers):
            lower_builtin(python_operator, *operand_types)(lower)


_define_operator("fadd", operator.add, operator.iadd)
_define_operator("fsub", operator.sub)
_define_operator("fmul", operator.mul, operator.imul)
_define_operator("fdiv", operator.truediv)
