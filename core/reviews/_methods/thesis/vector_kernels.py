"""Drawing the topics of one word's tokens, `LANES` topics at a time and with no search.

The compiler cannot vectorise a running sum by itself, so this is written in LLVM's portable vector
types, which become AVX on x86 and NEON on ARM. In NumPy it is:

    edges = np.cumsum(weights * column)
    passed = (chances[first : first + tokens, None] * edges[-1] > edges).sum(axis=0)
    found = -np.diff(passed, prepend=tokens)
    word_tally += found
    document_tally += found

The topics are summed in another order than that: down each lane, and then across the lanes, which
takes one running sum within a vector however many vectors there are.
"""

from collections.abc import Callable
from itertools import accumulate, pairwise
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

LANES = 8

_intrinsic: Callable[[Any], Callable[..., None]] = intrinsic  # callers omit the first argument

_INTEGER = ir.IntType(32)
_FLOATS = ir.VectorType(ir.FloatType(), LANES)
_INTEGERS = ir.VectorType(_INTEGER, LANES)
_PREVIOUS_LANE = [LANES, *range(LANES - 1)]


@_intrinsic
def tally_draws(
    _: Any,
    vectors: Any,
    weights: Any,
    column: Any,
    word_tally: Any,
    document_tally: Any,
    chances: Any,
    first: Any,
    tokens: Any,
) -> Any:
    """`vectors` is a tuple with an item for each vector, so that their number is compiled in.

    Weights are float32 and tallies int32. The tokens' chances start at `first`, and are float32
    above 0 and at most 1.
    """

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        arrays = [
            context.make_array(kind)(context, builder, value)
            for kind, value in zip(signature.args[1:-2], values[1:-2], strict=True)
        ]
        left, right, *tallies, points = arrays

        def addresses(array: Any, kind: Any) -> list[Any]:
            # The last vector goes first: only at the head of a lane is its padding exactly empty.
            first = builder.bitcast(array.data, kind.as_pointer())
            return [builder.gep(first, [_INTEGER(n)]) for n in reversed(range(len(vectors)))]

        products = [
            builder.fmul(builder.load(one, align=4), builder.load(other, align=4))
            for one, other in zip(addresses(left, _FLOATS), addresses(right, _FLOATS), strict=True)
        ]
        start = builder.gep(points.data, [values[-2]])
        found = _count_between(builder, _edges(builder, products), start, values[-1])
        for tally in tallies:
            for address, counts in zip(addresses(tally, _INTEGERS), found, strict=True):
                builder.store(builder.add(builder.load(address, align=4), counts), address, align=4)

    arrays = weights, column, word_tally, document_tally, chances
    return types.void(vectors, *arrays, types.intp, types.intp), generate


@_intrinsic
def prefetch(_: Any, vectors: Any, row: Any) -> Any:
    """Ask the processor for a padded row that will be wanted soon."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        data = context.make_array(row)(context, builder, values[1]).data
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[_INTEGER] * 3])
        hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        for cell in range(0, len(vectors) * LANES + 1, 2 * LANES):  # each line of 64 bytes
            address = builder.bitcast(builder.gep(data, [_INTEGER(cell)]), cgutils.voidptr_t)
            builder.call(hint, [address, *map(_INTEGER, (0, 3, 1))])  # to read, soon, as data

    return types.void(vectors, row), generate


def _edges(builder: Any, products: list[Any]) -> list[Any]:
    """Running sums that never step back in rounding, or a topic's count could be negative."""
    *partial, ends = accumulate(products, builder.fadd)
    for level in range(LANES.bit_length() - 1):  # Sklansky's scan
        last_of_left_half = [
            (lane >> level << level) - 1 if lane >> level & 1 else LANES for lane in range(LANES)
        ]
        ends = builder.fadd(ends, _pick(builder, ends, last_of_left_half))
    starts = _pick(builder, ends, _PREVIOUS_LANE)
    inner = (builder.fadd(starts, sums) for sums in partial)
    return [*(builder.select(builder.fcmp_ordered("<", e, ends), e, ends) for e in inner), ends]


def _count_between(builder: Any, edges: list[Any], chances: Any, tokens: Any) -> list[Any]:
    """How many of the chances, as shares of the last edge, fall just below each edge."""
    total = _pick(builder, edges[-1], [LANES - 1] * LANES)
    counters = [cgutils.alloca_once_value(builder, _INTEGERS(None)) for _ in edges]
    with cgutils.for_range(builder, tokens) as loop:
        chance = builder.load(builder.gep(chances, [loop.index]))
        point = builder.fmul(
            total, _pick(builder, _first_lane(builder, _FLOATS, chance), [0] * LANES)
        )
        for edge, counter in zip(edges, counters, strict=True):
            beyond = builder.zext(builder.fcmp_ordered(">", point, edge), _INTEGERS)
            builder.store(builder.add(builder.load(counter), beyond), counter)
    passed = [builder.load(counter) for counter in counters]
    everything = _first_lane(builder, _INTEGERS, builder.trunc(tokens, _INTEGER))
    reached = builder.add(everything, _pick(builder, passed[-1], _PREVIOUS_LANE))
    return [builder.sub(before, after) for before, after in pairwise([reached, *passed])]


def _pick(builder: Any, vector: Any, lanes: list[int]) -> Any:
    """The given lanes of a vector, where lane `LANES` is zero."""
    return builder.shuffle_vector(vector, vector.type(None), _INTEGERS(lanes))


def _first_lane(builder: Any, kind: Any, value: Any) -> Any:
    return builder.insert_element(kind(None), value, _INTEGER(0))
