"""Sums of count vectors, 32 counts at a time. They are too short for the optimiser to vectorise well on its own."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from mlrule_gui.engine.jit import intrinsic

BLOCK = 32
BATCH = 255  # rows whose 0s and 1s can be summed in bytes
_COUNTS, _BYTES = ir.VectorType(ir.IntType(32), BLOCK), ir.VectorType(ir.IntType(8), BLOCK)


def padded(length: int) -> int:
    return -(-length // BLOCK) * BLOCK


def _arrays(context: Any, builder: Any, signature: Any, args: Any, count: int) -> list[Any]:
    return [context.make_array(signature.args[i])(context, builder, args[i]) for i in range(count)]


def _block(builder: Any, array: Any, index: Any, unit: Any = _COUNTS) -> Any:
    return builder.gep(builder.bitcast(array.data, unit.as_pointer()), [index])


@intrinsic
def subtract_block(_typing: Any, result: Any, whole: Any, part: Any, block: Any) -> Any:
    """In one block of three int32 vectors, `result = whole - part`."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        result, whole, part = (_block(builder, each, args[3]) for each in _arrays(context, builder, signature, args, 3))
        builder.store(builder.sub(builder.load(whole, align=4), builder.load(part, align=4)), result, align=4)

    return types.void(result, whole, part, types.intp), generate


@intrinsic
def add_block(_typing: Any, result: Any, base: Any, lanes: Any, rows: Any, block: Any, take_off: Any) -> Any:
    """In one block, `result = base ± lanes[rows].sum(axis=0)`, for uint8 lanes and at most `BATCH` uint32 rows."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        result, base, lanes, rows = _arrays(context, builder, signature, args, 4)
        block, take_off = args[4:]
        width = builder.udiv(builder.extract_value(lanes.shape, 1), block.type(BLOCK))
        total = cgutils.alloca_once(builder, _BYTES)
        builder.store(_BYTES(None), total)
        with cgutils.for_range(builder, rows.nitems) as loop:
            row = builder.zext(builder.load(builder.gep(rows.data, [loop.index])), block.type)
            cells = builder.load(_block(builder, lanes, builder.add(builder.mul(row, width), block), _BYTES), align=1)
            builder.store(builder.add(builder.load(total), cells), total)
        before, change = builder.load(_block(builder, base, block), align=4), builder.zext(builder.load(total), _COUNTS)
        after = builder.select(take_off, builder.sub(before, change), builder.add(before, change))
        builder.store(after, _block(builder, result, block), align=4)

    return types.void(result, base, lanes, rows, types.intp, types.boolean), generate
