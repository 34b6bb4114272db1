"""Two operations on `LANES` float32 values at once, for drawing a topic without branches.

The compiler cannot vectorise a running sum by itself. These are written in LLVM's portable
vector types, which become AVX on x86 and NEON on ARM.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

LANES = 8

_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_INDEX = ir.IntType(32)


def _address(context: Any, builder: Any, kind: Any, array: Any, start: Any) -> Any:
    data = context.make_array(kind)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [start]), _VECTOR.as_pointer())


def _pick(builder: Any, vector: Any, lanes: list[int]) -> Any:
    """The given lanes of a vector, where lane `LANES` is zero."""
    order = ir.Constant(ir.VectorType(_INDEX, LANES), lanes)
    return builder.shuffle_vector(vector, ir.Constant(_VECTOR, None), order)


def _repeat(builder: Any, value: Any) -> Any:
    vector = builder.insert_element(ir.Constant(_VECTOR, None), value, _INDEX(0))
    return _pick(builder, vector, [0] * LANES)


@intrinsic  # type: ignore[untyped-decorator]
def accumulate_products(_: Any, left: Any, right: Any, out: Any, start: Any, carry: Any) -> Any:
    """With `s = slice(start, start + LANES)`: `out[s] = carry + cumsum(left[s] * right[s])`.

    Returns the last of those sums.
    """

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        first, second, target = (
            _address(context, builder, kind, array, values[3])
            for kind, array in zip(signature.args[:3], values[:3], strict=True)
        )
        sums = builder.fmul(builder.load(first, align=4), builder.load(second, align=4))
        for level in range(LANES.bit_length() - 1):
            shifted = [lane - 2**level if lane >= 2**level else LANES for lane in range(LANES)]
            sums = builder.fadd(sums, _pick(builder, sums, shifted))
        sums = builder.fadd(sums, _repeat(builder, values[4]))
        builder.store(sums, target, align=4)
        return builder.extract_element(sums, _INDEX(LANES - 1))

    return types.float32(left, right, out, types.intp, types.float32), generate


@intrinsic  # type: ignore[untyped-decorator]
def count_below(_: Any, array: Any, start: Any, limit: Any) -> Any:
    """`sum(array[start : start + LANES] < limit)`."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector = builder.load(_address(context, builder, signature.args[0], *values[:2]), align=4)
        below = builder.fcmp_ordered("<", vector, _repeat(builder, values[2]))
        mask = builder.bitcast(below, ir.IntType(LANES))
        return builder.ctpop(builder.zext(mask, context.get_value_type(types.intp)))

    return types.intp(array, types.intp, types.float32), generate
