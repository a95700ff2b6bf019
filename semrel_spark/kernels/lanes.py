"""Two loops of the search for neighbours, written on LLVM's vectors, which every processor can run.

Numba's own code for them keeps no sums in registers, and is slower.
"""

from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

WIDE, NARROW = 128, 64  # numbers that `set_weighted_sum` and `reaching` take at once

_INT16, _INT32 = ir.IntType(16), ir.IntType(32)


def _addresses(context: Any, builder: Any, signature: Any, arguments: Any) -> list[Any]:
    """The arguments, with each array as the address of its first element."""
    return [
        context.make_array(kind)(context, builder, own).data if isinstance(kind, numba.types.Array) else own
        for kind, own in zip(signature.args, arguments, strict=True)
    ]


def _vector_at(builder: Any, array: Any, index: Any, kind: ir.VectorType) -> Any:
    return builder.bitcast(builder.gep(array, [index]), kind.as_pointer())


def _repeated(builder: Any, value: Any, lanes: int) -> Any:
    single = builder.insert_element(ir.VectorType(value.type, lanes)(None), value, _INT32(0))
    return builder.shuffle_vector(single, single, ir.VectorType(_INT32, lanes)(None))


def _set_weighted_sum(
    _: Any, sums: Any, at: Any, rows: Any, start: Any, terms: Any, first: Any, end: Any
) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        sums, at, rows, start, terms, first, end = _addresses(context, builder, signature, arguments)
        short, long = ir.VectorType(_INT16, WIDE), ir.VectorType(_INT32, WIDE)
        rows, total = builder.gep(rows, [start]), cgutils.alloca_once_value(builder, long(None))
        with cgutils.for_range(builder, end, first) as loop:
            term = builder.load(builder.gep(terms, [loop.index]))
            offset = builder.mul(builder.lshr(term, term.type(16)), term.type(WIDE))
            row = builder.sext(builder.load(_vector_at(builder, rows, offset, short), align=2), long)
            # With a factor of 15 bits, x86 multiplies and adds in one step.
            factor = _repeated(builder, builder.and_(builder.trunc(term, _INT32), _INT32(0x7FFF)), WIDE)
            builder.store(builder.add(builder.load(total), builder.mul(row, factor)), total)
        builder.store(builder.load(total), _vector_at(builder, sums, at, long), align=4)
        return context.get_dummy_value()

    return numba.void(sums, numba.int64, rows, numba.int64, terms, numba.int64, numba.int64), emit


# set_weighted_sum(sums, at, rows, start, terms, first, end) sets sums[at : at + WIDE] to a weighted sum of
# rows of WIDE 16-bit numbers, which begin at rows[start]. terms[first:end] hold `row << 16 | factor`.
set_weighted_sum: Any = intrinsic(_set_weighted_sum)


def _reaching(_: Any, values: Any, limits: Any, at: Any, limit: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        values, limits, at, limit = _addresses(context, builder, signature, arguments)
        kind = ir.VectorType(_INT32, NARROW)
        values, limits = (
            builder.load(_vector_at(builder, own, at, kind), align=4) for own in (values, limits)
        )
        own, shared = (
            builder.icmp_signed(">=", values, own) for own in (limits, _repeated(builder, limit, NARROW))
        )
        return builder.bitcast(builder.or_(own, shared), ir.IntType(NARROW))

    return numba.int64(values, limits, numba.int64, numba.int32), emit


# reaching(values, limits, at, limit) has bit i set if values[at + i] reaches limits[at + i] or `limit`.
reaching: Any = intrinsic(_reaching)
