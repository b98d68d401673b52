"""Compiles kernels, and gives them the few machine operations that numba lacks."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import binding, ir
from numba import extending, types
from numba.core import codegen, compiler

from mlrule_gui.engine.kernel_cache import KernelCache

Function = TypeVar("Function", bound=Callable[..., Any])
intrinsic: Any = extending.intrinsic  # its stubs count the typing context as an argument


class _UnoptimisedLibrary(codegen.JITCodeLibrary):
    """The code of a kernel that only kernels call. It stays LLVM IR, of which each caller links in a copy.

    numba would optimise it and its callees, and make machine code of them, anew at each level of calls.
    """

    _final_module: Any

    def _optimize_final_module(self) -> None:
        """Left to the kernel that Python calls."""

    def _finalize_final_module(self) -> None:
        """Keep the IR for linking, and load only the variables in which numba stores each function's environment."""
        self._finalized = True
        linked = self._get_module_for_linking()
        variables = self._codegen._create_empty_module(self.name)
        for name in (variable.name for variable in linked.global_variables if "NumbaEnv" in variable.name):
            variable = ir.GlobalVariable(variables, ir.IntType(64), name)
            variable.linkage, variable.initializer = "common", ir.IntType(64)(0)
        self._final_module = binding.parse_assembly(str(variables))
        super()._finalize_final_module()


class _InnerCompiler(compiler.Compiler):
    def compile_extra(self, function: Callable[..., Any]) -> Any:
        self.state.library = _UnoptimisedLibrary(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        return super().compile_extra(function)


@contextmanager
def _without_garbage_collection() -> Iterator[None]:
    """The compiler makes so many objects that collecting would take a tenth of its time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def kernel_with(**options: Any) -> Callable[[Function], Function]:
    """Like `@kernel`, with further options of `numba.njit`."""
    options["no_cfunc_wrapper"] = True
    if options.get("no_cpython_wrapper"):
        options["pipeline_class"] = _InnerCompiler

    def compile_lazily(function: Function) -> Function:
        compiled = numba.njit(nogil=True, error_model="numpy", **options)(function)
        compiled.compile = _without_garbage_collection()(compiled.compile)
        resolve = compiled.get_call_template  # else numba compiles a callee anew for each constant passed to it
        compiled.get_call_template = lambda args, keywords: resolve(tuple(map(types.unliteral, args)), keywords)
        compiled._cache = KernelCache(function)  # what `enable_caching` does, with our own class
        return cast(Function, compiled)

    return compile_lazily


def kernel(function: Function) -> Function:
    """Compile on first call, cache on disk, and run without the GIL. It may call only its own package's kernels."""
    return kernel_with()(function)


kernel_lean = kernel_with(_nrt=False)
"""A kernel that allocates nothing, and so need not count references to the arrays that it passes on."""

kernel_inline = kernel_with(_nrt=False, forceinline=True, no_cpython_wrapper=True)
"""A small lean kernel for hot loops. Only kernels may call it."""

kernel_inner = kernel_with(_nrt=False, no_cpython_wrapper=True)
"""A lean kernel that only kernels call, which compiles sooner."""

kernel_inner_allocating = kernel_with(no_cpython_wrapper=True)
"""Likewise, but it may make arrays."""


@intrinsic
def stopped(_typing: Any, flag: Any) -> Any:
    """Read `Control.flag` afresh; the optimiser would hoist a plain read out of its loop."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        data = context.make_array(signature.args[0])(context, builder, args[0]).data
        return builder.trunc(builder.load_atomic(data, "monotonic", 1), context.get_value_type(types.boolean))

    return types.boolean(flag), generate


@intrinsic
def popcount(_typing: Any, word: Any) -> Any:
    """The number of set bits in a uint64."""
    return types.int64(types.uint64), lambda context, builder, signature, args: builder.ctpop(args[0])


@intrinsic
def lowest_bit(_typing: Any, word: Any) -> Any:
    """The position of the lowest set bit of a uint64 that is not 0."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], context.get_constant(types.boolean, True))

    return types.int64(types.uint64), generate


@intrinsic
def larger(_typing: Any, one: Any, other: Any) -> Any:
    """The larger of two floats that are not NaN. Unlike `max`, it lets a loop use vector instructions."""

    def generate(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        number = args[0].type
        maximum = builder.module.declare_intrinsic("llvm.maxnum", [number], ir.FunctionType(number, [number, number]))
        return builder.call(maximum, args, fastmath=("nnan", "nsz"))

    return types.float64(types.float64, types.float64), generate


_FOUR = ir.VectorType(ir.DoubleType(), 4)


def zeros_by_four(rows: int) -> np.ndarray:
    """Rows × 4 for `add_four`, placed so that no row straddles two cache lines."""
    memory = np.zeros(4 * rows + 3)
    start = -memory.ctypes.data % 32 // 8
    return memory[start : start + 4 * rows].reshape(rows, 4)


def _address_of_four(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, args[0]).data
    row = context.cast(builder, args[1], signature.args[1], types.int64)
    return builder.gep(builder.bitcast(data, _FOUR.as_pointer()), [row], source_etype=_FOUR)


@intrinsic
def four_at(_typing: Any, array: Any, row: Any) -> Any:
    """`tuple(array[row])` as one vector instruction, for a C-ordered float64 array of four columns."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector = builder.load(_address_of_four(context, builder, signature, args), align=8, typ=_FOUR)
        numbers = [builder.extract_element(vector, ir.IntType(32)(lane)) for lane in range(4)]
        return context.make_tuple(builder, signature.return_type, numbers)

    return (types.UniTuple(types.float64, 4)(array, row), generate) if array.layout == "C" else None


@intrinsic
def add_four(_typing: Any, array: Any, row: Any, amounts: Any) -> Any:
    """Likewise `array[row] += amounts`, for a tuple of four floats."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector, address = _FOUR(ir.Undefined), _address_of_four(context, builder, signature, args)
        for lane in range(4):
            vector = builder.insert_element(vector, builder.extract_value(args[2], lane), ir.IntType(32)(lane))
        builder.store(builder.fadd(builder.load(address, align=8, typ=_FOUR), vector), address, align=8)
        return context.get_dummy_value()

    return (types.void(array, row, amounts), generate) if array.layout == "C" else None
