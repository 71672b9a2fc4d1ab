"""Machine operations that numba has no spelling for.

Each is plain LLVM with no processor named, so it compiles to the widest instructions at hand, and
to ordinary ones elsewhere. None checks bounds.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from tilewise.runtime.compiling import element_pointer

VECTOR = 32


def _pointer(context: Any, builder: Any, kind: Any, array: Any, index: Any, to: ir.Type) -> Any:
    return builder.bitcast(element_pointer(context, builder, kind, array, index), to.as_pointer())


@intrinsic
def count_ones(_: Any, word: Any) -> Any:
    return types.uint64(types.uint64), lambda context, builder, sig, args: builder.ctpop(args[0])


@intrinsic
def trailing_zeros(_: Any, word: Any) -> Any:
    """Count the zeros below the lowest one, which for a word of zeros is 64."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], ir.Constant(ir.IntType(1), 0))

    return types.uint64(types.uint64), emit


@intrinsic
def fused_multiply_add(_: Any, a: Any, b: Any, c: Any) -> Any:
    """Compute a * b + c, rounded once."""
    double = types.float64
    return double(double, double, double), lambda context, builder, sig, args: builder.fma(*args)


@intrinsic
def load_word(_: Any, text: Any, at: Any) -> Any:
    """Load the eight bytes from `text[at]` on, the first one lowest."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        word = _pointer(context, builder, text, args[0], args[1], ir.IntType(64))
        return builder.load(word, align=1)

    return types.uint64(text, types.uint64), emit


@intrinsic
def add_vector(_: Any, target: Any, at: Any, source: Any, start: Any) -> Any:
    """Do `target[at : at + VECTOR] += source[start : start + VECTOR]`, as one operation."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        vector = ir.VectorType(ir.IntType(target.dtype.bitwidth), VECTOR)
        into = _pointer(context, builder, target, args[0], args[1], vector)
        added = _pointer(context, builder, source, args[2], args[3], vector)
        total = builder.add(builder.load(into, align=1), builder.load(added, align=1))
        builder.store(total, into, align=1)

    return types.void(target, types.uint64, source, types.uint64), emit


@intrinsic
def accumulate_vector(_: Any, array: Any, at: Any, carry: Any) -> Any:
    """Replace `array[at : at + VECTOR]` by `carry` plus its running sums, and give the last."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector = ir.VectorType(ir.IntType(array.dtype.bitwidth), VECTOR)
        pointer = _pointer(context, builder, array, args[0], args[1], vector)
        zeros, index = ir.Constant(vector, None), ir.IntType(32)

        def shuffled(source: Any, picks: list[int]) -> Any:
            return builder.shuffle_vector(
                source, zeros, ir.Constant(ir.VectorType(index, VECTOR), picks)
            )

        sums = builder.load(pointer, align=1)
        for shift in (1 << step for step in range(VECTOR.bit_length() - 1)):
            sums = builder.add(sums, shuffled(sums, [VECTOR] * shift + list(range(VECTOR - shift))))
        carried = shuffled(builder.insert_element(zeros, args[2], index(0)), [0] * VECTOR)
        builder.store(builder.add(sums, carried), pointer, align=1)
        return builder.add(args[2], builder.extract_element(sums, index(VECTOR - 1)))

    return array.dtype(array, types.uint64, array.dtype), emit
