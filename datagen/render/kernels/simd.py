"""16-lane SIMD vectors for Numba kernels.

A `SimdVector` is an LLVM vector of float32, int32 or boolean lanes, which LLVM lowers to the host's SIMD
instructions. Arithmetic, bitwise and comparison operators apply per lane, and a scalar operand is broadcast to every
lane.
"""

import operator
from collections.abc import Callable
from typing import Any, cast

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.core.base import BaseContext
from numba.extending import lower_builtin, models, register_model, type_callable

from datagen.utils.jit import cached_njit

LANE_COUNT = 16
type SimdVector = Any  # Has no Python representation: it exists only inside kernels.
type StructRecord = Any  # An element of a structured array, as a kernel sees it.

_njit: Any = numba.njit
_JIT_OPTIONS = {"error_model": "numpy", "fastmath": {"contract"}, "_nrt": False, "no_cfunc_wrapper": True}


def jit_kernel[F: Callable[..., Any]](function: F) -> F:
    """Compile and cache `function` for calls from Python. Reference counting is off, so it cannot allocate."""
    return cached_njit(**_JIT_OPTIONS)(function)


def jit_inline[F: Callable[..., Any]](function: F) -> F:
    """Compile `function` for inlining into kernels. Python cannot call it."""
    return cast(F, _njit(forceinline=True, no_cpython_wrapper=True, **_JIT_OPTIONS)(function))


def allocate_aligned(count: int, dtype: np.dtype) -> np.ndarray:
    """Return `count` zeroed items of `dtype`, aligned to a 64-byte cache line."""
    buffer = np.zeros(count * dtype.itemsize + 64, np.uint8)
    start = -buffer.ctypes.data % 64
    return buffer[start : start + count * dtype.itemsize].view(dtype)


class _VectorType(types.Type):
    def __init__(self, scalar: Any) -> None:
        self.scalar = scalar
        super().__init__(name=f"lanes({scalar})")


_FLOAT_VECTOR = _VectorType(types.float32)
_INT_VECTOR = _VectorType(types.int32)
_MASK_VECTOR = _VectorType(types.boolean)
_I32 = ir.IntType(32)
_LLVM_TYPES = {
    value_type: ir.VectorType(scalar, LANE_COUNT)
    for value_type, scalar in ((_FLOAT_VECTOR, ir.FloatType()), (_INT_VECTOR, _I32), (_MASK_VECTOR, ir.IntType(1)))
}


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, value_type: _VectorType) -> None:
        super().__init__(manager, value_type, _LLVM_TYPES[value_type])


def _unify_types(*argument_types: Any) -> _VectorType:
    """Return the vector type to which operands of `argument_types` are promoted."""
    vectors = [value_type for value_type in argument_types if isinstance(value_type, _VectorType)]
    if vectors:
        return vectors[0]
    return _FLOAT_VECTOR if isinstance(argument_types[0], types.Float) else _INT_VECTOR


def _emit_shuffle(builder: ir.IRBuilder, first: Any, second: Any, indices: Any) -> Any:
    return builder.shuffle_vector(first, second, ir.Constant(ir.VectorType(_I32, len(indices)), list(indices)))


def _emit_broadcast(
    context: BaseContext, builder: ir.IRBuilder, value: Any, value_type: Any, target_type: _VectorType
) -> Any:
    if isinstance(value_type, _VectorType):
        return value
    undefined = ir.Constant(_LLVM_TYPES[target_type], ir.Undefined)
    first_lane = builder.insert_element(
        undefined, context.cast(builder, value, value_type, target_type.scalar), _I32(0)
    )
    return _emit_shuffle(builder, first_lane, undefined, [0] * LANE_COUNT)


def _emit_intrinsic_call(builder: ir.IRBuilder, name: str, result_type: Any, *values: Any) -> Any:
    signature = ir.FunctionType(result_type, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, f"llvm.{name}"), values)


def _register_binary_operator(function: Any, emit: Callable[..., Any], result_type: _VectorType | None = None) -> None:
    """Overload `function` for vector operands, lowering it with `emit(builder, a, b, is_float)`."""

    def typer(a: Any, b: Any) -> _VectorType | None:
        if {a, b} == {_FLOAT_VECTOR, _INT_VECTOR} or not (isinstance(a, _VectorType) or isinstance(b, _VectorType)):
            return None
        return result_type or _unify_types(a, b)

    def lower(context: BaseContext, builder: ir.IRBuilder, signature: Any, values: Any) -> Any:
        value_type = _unify_types(*signature.args)
        a, b = (
            _emit_broadcast(context, builder, *pair, value_type) for pair in zip(values, signature.args, strict=True)
        )
        return emit(builder, a, b, value_type == _FLOAT_VECTOR)

    type_callable(function)(lambda context: typer)
    for pair in ((_VectorType, _VectorType), (_VectorType, types.Number), (types.Number, _VectorType)):
        lower_builtin(function, *pair)(lower)


def _make_arithmetic_emitter(float_instruction: str, int_instruction: str) -> Callable[..., Any]:
    return lambda builder, a, b, is_float: (
        getattr(builder, float_instruction)(a, b, flags=("contract",))
        if is_float
        else getattr(builder, int_instruction)(a, b)
    )


def _make_comparison_emitter(predicate: str) -> Callable[..., Any]:
    return lambda builder, a, b, is_float: (builder.fcmp_ordered if is_float else builder.icmp_signed)(predicate, a, b)


def _make_min_max_emitter(predicate: str) -> Callable[..., Any]:
    return lambda builder, a, b, is_float: builder.select(
        _make_comparison_emitter(predicate)(builder, a, b, is_float), a, b
    )


for _name, _float_instruction, _int_instruction in (
    ("add", "fadd", "add"),
    ("sub", "fsub", "sub"),
    ("mul", "fmul", "mul"),
    ("truediv", "fdiv", "sdiv"),
    ("and", "", "and_"),
    ("or", "", "or_"),
    ("lshift", "", "shl"),
    ("rshift", "", "ashr"),
):
    for _operator_name in (f"__{_name}__", f"__i{_name}__"):
        _register_binary_operator(
            getattr(operator, _operator_name), _make_arithmetic_emitter(_float_instruction, _int_instruction)
        )
for _name, _predicate in (("lt", "<"), ("le", "<="), ("gt", ">"), ("ge", ">="), ("eq", "=="), ("ne", "!=")):
    _register_binary_operator(getattr(operator, _name), _make_comparison_emitter(_predicate), _MASK_VECTOR)


def _define_intrinsic(typer: Callable[..., Any], emit: Callable[..., Any]) -> Callable[..., Any]:
    """Return a function that kernels can call.

    `typer` maps its argument types to its result type, and `emit(context, builder, argument_types, *values)`
    generates its LLVM IR.
    """

    def function(*arguments: Any) -> Any:
        raise TypeError("SIMD intrinsics can only be called from a jit_kernel or jit_inline function")

    type_callable(function)(lambda context: typer)
    lower_builtin(function, types.VarArg(types.Any))(
        lambda context, builder, signature, values: emit(context, builder, signature.args, *values)
    )
    return function


def _emit_pointer(
    context: BaseContext, builder: ir.IRBuilder, array_type: Any, array: Any, index_type: Any, index: Any, count: int
) -> Any:
    """Return a pointer to `count` items starting at `array[index]`. Omitted trailing indices are 0."""
    is_tuple = isinstance(index_type, types.BaseTuple)
    typed_indices = (
        zip(cgutils.unpack_tuple(builder, index), index_type, strict=True) if is_tuple else [(index, index_type)]
    )
    indices = [context.cast(builder, value, value_type, types.intp) for value, value_type in typed_indices]
    indices += [context.get_constant(types.intp, 0)] * (array_type.ndim - len(indices))
    item_pointer = cgutils.get_item_pointer(
        context, builder, array_type, context.make_array(array_type)(context, builder, array), indices
    )
    return builder.bitcast(item_pointer, ir.VectorType(context.get_data_type(array_type.dtype), count).as_pointer())


def _emit_load(context: BaseContext, builder: ir.IRBuilder, argument_types: Any, array: Any, index: Any) -> Any:
    pointer = _emit_pointer(context, builder, argument_types[0], array, argument_types[1], index, LANE_COUNT)
    return builder.load(pointer, align=1, typ=_LLVM_TYPES[_unify_types(argument_types[0].dtype)])


def _emit_store(
    context: BaseContext, builder: ir.IRBuilder, argument_types: Any, array: Any, index: Any, value: Any
) -> Any:
    value = _emit_broadcast(context, builder, value, argument_types[2], _unify_types(argument_types[0].dtype))
    if argument_types[0].dtype == types.uint8:
        value = builder.trunc(value, ir.VectorType(ir.IntType(8), LANE_COUNT))
    builder.store(
        value, _emit_pointer(context, builder, argument_types[0], array, argument_types[1], index, LANE_COUNT), align=1
    )
    return context.get_dummy_value()


def _emit_store_square(
    context: BaseContext, builder: ir.IRBuilder, argument_types: Any, array: Any, row: Any, column: Any, value: Any
) -> Any:
    index_type = types.UniTuple(types.intp, 2)
    for row_offset in range(4):
        index = context.make_tuple(builder, index_type, [builder.add(row, row.type(row_offset)), column])
        row_lanes = _emit_shuffle(builder, value, value, range(4 * row_offset, 4 * row_offset + 4))
        builder.store(
            row_lanes, _emit_pointer(context, builder, argument_types[0], array, index_type, index, 4), align=1
        )
    return context.get_dummy_value()


def _emit_select(
    context: BaseContext, builder: ir.IRBuilder, argument_types: Any, mask: Any, if_true: Any, if_false: Any
) -> Any:
    value_type = _unify_types(*argument_types[1:])
    return builder.select(
        mask,
        _emit_broadcast(context, builder, if_true, argument_types[1], value_type),
        _emit_broadcast(context, builder, if_false, argument_types[2], value_type),
    )


def _emit_reduce_min(context: BaseContext, builder: ir.IRBuilder, argument_types: Any, value: Any) -> Any:
    for count in (8, 4, 2, 1):
        halves = (_emit_shuffle(builder, value, value, range(start, start + count)) for start in (0, count))
        value = _make_min_max_emitter("<")(builder, *halves, argument_types[0] == _FLOAT_VECTOR)
    return builder.extract_element(value, _I32(0))


def _define_float_intrinsic(name: str) -> Callable[..., Any]:
    return _define_intrinsic(
        lambda v: _FLOAT_VECTOR,
        lambda context, builder, argument_types, v: _emit_intrinsic_call(builder, f"{name}.v16f32", v.type, v),
    )


def _define_conversion(instruction: str, result_type: _VectorType) -> Callable[..., Any]:
    return _define_intrinsic(
        lambda v: result_type,
        lambda context, builder, argument_types, v: getattr(builder, instruction)(v, _LLVM_TYPES[result_type]),
    )


def _define_binary_intrinsic(emit: Callable[..., Any]) -> Callable[..., Any]:
    def function(a: SimdVector, b: SimdVector) -> SimdVector:
        raise TypeError("SIMD intrinsics can only be called from a jit_kernel or jit_inline function")

    _register_binary_operator(function, emit)
    return function


# load(array, index) and store(array, index, value) access 16 consecutive items, starting at array[index].
load = _define_intrinsic(lambda array, index: _unify_types(array.dtype), _emit_load)
store = _define_intrinsic(lambda array, index, value: types.none, _emit_store)
# Stores the lanes as a 4x4 block whose top left item is array[row, column].
store_square = _define_intrinsic(lambda array, row, column, value: types.none, _emit_store_square)
splat = _define_intrinsic(
    lambda value: _unify_types(value),
    lambda context, builder, argument_types, v: _emit_broadcast(
        context, builder, v, argument_types[0], _unify_types(argument_types[0])
    ),
)
where = _define_intrinsic(lambda mask, if_true, if_false: _unify_types(if_true, if_false), _emit_select)
reduce_min = _define_intrinsic(lambda value: value.scalar, _emit_reduce_min)
# Both return the second operand where the first is NaN.
minimum = _define_binary_intrinsic(_make_min_max_emitter("<"))
maximum = _define_binary_intrinsic(_make_min_max_emitter(">"))
sqrt = _define_float_intrinsic("sqrt")
floor = _define_float_intrinsic("floor")
fabs = _define_float_intrinsic("fabs")
to_int = _define_conversion("fptosi", _INT_VECTOR)
to_float = _define_conversion("sitofp", _FLOAT_VECTOR)
bitcast_to_int = _define_conversion("bitcast", _INT_VECTOR)
select_even_lanes = _define_binary_intrinsic(
    lambda builder, a, b, is_float: _emit_shuffle(builder, a, b, range(0, 2 * LANE_COUNT, 2))
)
select_odd_lanes = _define_binary_intrinsic(
    lambda builder, a, b, is_float: _emit_shuffle(builder, a, b, range(1, 2 * LANE_COUNT, 2))
)
# Scales the top left 2x2 quadrant of a 4x4 block to 4x4, by nearest neighbor.
upsample_quadrant = _define_intrinsic(
    lambda v: v,
    lambda context, builder, argument_types, v: _emit_shuffle(
        builder, v, v, [lane // 8 * 4 + lane % 4 // 2 for lane in range(LANE_COUNT)]
    ),
)
mask_to_bits = _define_intrinsic(
    lambda mask: types.int64,
    lambda context, builder, argument_types, v: builder.zext(
        builder.bitcast(v, ir.IntType(LANE_COUNT)), ir.IntType(64)
    ),
)
count_trailing_zeros = _define_intrinsic(
    lambda value: types.uint32,
    lambda context, builder, argument_types, v: builder.trunc(builder.cttz(v, cgutils.true_bit), _I32),
)
count_bits = _define_intrinsic(lambda value: types.int64, lambda context, builder, argument_types, v: builder.ctpop(v))

LANE_INDICES = np.arange(LANE_COUNT, dtype=np.int32)
# The position of each lane in a 4x4 block.
LANE_COLUMNS = (LANE_INDICES % 4).astype(np.float32)
LANE_ROWS = (LANE_INDICES // 4).astype(np.float32)


@jit_inline
def clamp(value: SimdVector, low: SimdVector, high: SimdVector) -> SimdVector:
    return minimum(maximum(value, low), high)


@jit_inline
def dot(a: SimdVector, b: SimdVector) -> SimdVector:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@jit_inline
def cross(a: SimdVector, b: SimdVector) -> SimdVector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@jit_inline
def subtract(a: SimdVector, b: SimdVector) -> SimdVector:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@jit_inline
def transform_point(matrix: np.ndarray, point: SimdVector) -> SimdVector:
    """Apply the (3, 4) affine `matrix` to `point`."""
    return (
        matrix[0, 3] + point[0] * matrix[0, 0] + point[1] * matrix[0, 1] + point[2] * matrix[0, 2],
        matrix[1, 3] + point[0] * matrix[1, 0] + point[1] * matrix[1, 1] + point[2] * matrix[1, 2],
        matrix[2, 3] + point[0] * matrix[2, 0] + point[1] * matrix[2, 1] + point[2] * matrix[2, 2],
    )


@jit_inline
def load3(array: np.ndarray, index: int) -> SimdVector:
    """Load one 3-vector per lane from `array[index]`, where `array` has shape (n, 3, 16)."""
    return load(array, (index, 0)), load(array, (index, 1)), load(array, (index, 2))


@jit_inline
def store3(array: np.ndarray, index: int, vector: SimdVector) -> None:
    store(array, (index, 0), vector[0])
    store(array, (index, 1), vector[1])
    store(array, (index, 2), vector[2])
