"""`Lanes`: 16 float32 values that kernels add and multiply as one. LLVM maps them to any processor's vector registers.

The rows of a net's weights are too short for the optimiser to vectorise well on its own.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import models, overload, register_model

from mlrule_gui.engine.jit import intrinsic, kernel_inline

LANES = 16
_VECTOR = ir.VectorType(ir.FloatType(), LANES)
Lanes = Any
_Build = Callable[[Any, Any, Any], Any]


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__("Lanes")


_lanes = _LanesType()


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTOR)


def zeros(*shape: int) -> np.ndarray:
    """A float32 array that starts on a cache line, so that no load straddles two."""
    spare = np.zeros(math.prod(shape) + LANES, dtype=np.float32)
    start = -spare.ctypes.data % (4 * LANES) // 4
    return spare[start : start + math.prod(shape)].reshape(shape)


def _address(context: Any, builder: Any, signature: Any, args: Any, unit: Any = _VECTOR) -> Any:
    data = context.make_array(signature.args[0])(context, builder, args[0]).data
    return builder.gep(builder.bitcast(data, unit.as_pointer()), [args[1]])


def _widened(context: Any, builder: Any, value: Any, numba_type: Any) -> Any:
    if numba_type == _lanes:
        return value
    number = context.cast(builder, value, numba_type, types.float32)
    first = builder.insert_element(_VECTOR(ir.Undefined), number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))


@intrinsic
def load(_typing: Any, array: Any, index: Any) -> Any:
    """The `index`th run of 16 values in a C-contiguous float32 array of any shape."""
    return _lanes(array, types.intp), lambda *call: call[1].load(_address(*call), align=4)


@intrinsic
def load_splat(_typing: Any, array: Any, index: Any) -> Any:
    """The `index`th single value of such an array, in every lane."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        number = builder.load(_address(context, builder, signature, args, ir.FloatType()))
        return _widened(context, builder, number, types.float32)

    return _lanes(array, types.intp), generate


@intrinsic
def store(_typing: Any, array: Any, index: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, signature, args), align=4)

    return types.void(array, types.intp, _lanes), generate


@intrinsic
def splat(_typing: Any, number: Any) -> Any:
    """The number in every lane."""
    return _lanes(number), lambda context, builder, _, args: _widened(context, builder, args[0], number)


@intrinsic
def lane_sum(_typing: Any, value: Any) -> Any:
    """The sum of the lanes."""

    def generate(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        signature = ir.FunctionType(ir.FloatType(), [ir.FloatType(), _VECTOR])
        add = cgutils.get_or_insert_function(builder.module, signature, f"llvm.vector.reduce.fadd.v{LANES}f32")
        return builder.call(add, [ir.FloatType()(-0.0), args[0]], fastmath=("reassoc",))

    return types.float32(_lanes), generate


def _lane_by_lane(build: _Build) -> Any:
    """An operation on two values, of which one may be a plain number."""

    @intrinsic
    def operation(_typing: Any, left: Any, right: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            return build(builder, *(_widened(context, builder, *arg) for arg in zip(args, signature.args, strict=True)))

        return _lanes(left, right), generate

    return operation


def _overload_operator(symbol: Any, instruction: str) -> None:
    operation = _lane_by_lane(lambda builder, a, b: getattr(builder, instruction)(a, b, flags=("contract",)))

    @overload(symbol, jit_options={"forceinline": True})
    def _(left, right):  # type: ignore[no-untyped-def]  # numba compares this signature with the lambda's
        return (lambda left, right: operation(left, right)) if _lanes in (left, right) else None


for _symbol, _instruction in (
    (operator.add, "fadd"),
    (operator.iadd, "fadd"),
    (operator.sub, "fsub"),
    (operator.mul, "fmul"),
    (operator.truediv, "fdiv"),
):
    _overload_operator(_symbol, _instruction)

larger = _lane_by_lane(lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
smaller = _lane_by_lane(lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))


@kernel_inline
def tanh(x: Lanes) -> Lanes:
    """Lambert's continued fraction, cut off after seven terms: right to 1e-4."""
    x = larger(smaller(x, 4.8), -4.8)
    xx = x * x
    return x * (135135.0 + xx * (17325.0 + xx * (378.0 + xx))) / (135135.0 + xx * (62370.0 + xx * (3150.0 + xx * 28.0)))


@kernel_inline
def exp(x: Lanes) -> Lanes:
    """Taylor's series, for x from −1 to 1 only: right to 1e-4."""
    xx = x * x
    even = 1.0 + xx * (1 / 2 + xx * (1 / 24 + xx * (1 / 720)))
    return even + x * (1.0 + xx * (1 / 6 + xx * (1 / 120 + xx * (1 / 5040))))
