"""The scans' inner steps as SIMD instructions, written in LLVM's portable form.

Their loops are too short for the optimiser to vectorise well.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import register_jitable

from mlrule_gui.engine.jit import intrinsic

BLOCK = 32
BATCH = 255  # rows whose 0s and 1s can be summed in bytes
_COUNTS, _BYTES = ir.VectorType(ir.IntType(32), BLOCK), ir.VectorType(ir.IntType(8), BLOCK)


@register_jitable  # for Python and for kernels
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
def add_block(_typing: Any, result: Any, base: Any, row_counts: Any, rows: Any, block: Any, negate: Any) -> Any:
    """In one block, `result = base ± row_counts[rows].sum(axis=0)`, for up to `BATCH` uint32 rows.

    The counts are 0 or 1: a byte each, or a bit each in words of 32 bits.
    """
    unit = _BYTES if row_counts.dtype == types.uint8 else ir.IntType(BLOCK)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        result, base, row_counts, rows = _arrays(context, builder, signature, args, 4)
        block, negate = args[4:]
        width = builder.udiv(builder.extract_value(row_counts.shape, 1), block.type(BLOCK if unit is _BYTES else 1))
        total = cgutils.alloca_once(builder, _BYTES)
        builder.store(_BYTES(None), total)
        with cgutils.for_range(builder, rows.nitems) as loop:
            row = builder.zext(builder.load(builder.gep(rows.data, [loop.index])), block.type)
            place = builder.add(builder.mul(row, width), block)
            cells = builder.load(_block(builder, row_counts, place, unit), align=1)
            if unit is not _BYTES:
                cells = builder.zext(builder.bitcast(cells, ir.VectorType(ir.IntType(1), BLOCK)), _BYTES)
            builder.store(builder.add(builder.load(total), cells), total)
        before, change = builder.load(_block(builder, base, block), align=4), builder.zext(builder.load(total), _COUNTS)
        after = builder.select(negate, builder.sub(before, change), builder.add(before, change))
        builder.store(after, _block(builder, result, block), align=4)

    return types.void(result, base, row_counts, rows, types.intp, types.boolean), generate


@intrinsic
def prefix_score_range(_typing: Any, rows: Any, tp_rows: Any, gain: Any, cost: Any, limit: Any) -> Any:
    """The highest and the lowest `gain × TP − cost × FP`, in 32 bits, over the prefixes of a word of rows.

    Only the prefixes that hold some rows, but fewer than `limit`, take part.
    """

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        words, scores = ir.VectorType(ir.IntType(64), 64), ir.VectorType(ir.IntType(32), 64)

        def call(name: str, result: Any, vector: Any) -> Any:
            declared = cgutils.get_or_insert_function(builder.module, ir.FunctionType(result, [vector.type]), name)
            return builder.call(declared, [vector])

        def broadcast(number: Any) -> Any:
            first = builder.insert_element(words(ir.Undefined), number, ir.IntType(32)(0))
            return builder.shuffle_vector(first, first, scores(None))

        count, tp = (
            builder.trunc(
                call("llvm.ctpop.v64i64", words, builder.shl(broadcast(word), words(list(range(64))))), scores
            )
            for word in args[:2]
        )
        gain, cost, limit = (builder.trunc(broadcast(number), scores) for number in args[2:])
        score = builder.sub(builder.mul(gain, tp), builder.mul(cost, builder.sub(count, tp)))
        takes_part = builder.and_(builder.icmp_signed(">", count, scores(None)), builder.icmp_signed("<", count, limit))
        ends = [
            call(
                f"llvm.vector.reduce.{end}.v64i32",
                scores.element,
                builder.select(takes_part, score, scores([neutral] * 64)),
            )
            for end, neutral in (("smax", 1 - 2**31), ("smin", 2**31 - 1))
        ]
        return context.make_tuple(builder, signature.return_type, [builder.sext(end, words.element) for end in ends])

    return types.UniTuple(types.int64, 2)(types.uint64, types.uint64, types.int64, types.int64, types.int64), generate
