"""Eight floats in one SIMD register, for use inside kernels.

The solver works on eight problems at once, and for loops so short Numba's own vectorizer spends
more on setting up than it saves. `+`, `-`, `*`, `/` and `max` work lane by lane.
"""

# mypy: disable-error-code="no-untyped-def, no-untyped-call, untyped-decorator, misc"
import operator
from functools import reduce

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, overload, register_model

LANES = 8

_VECTOR = ir.VectorType(ir.FloatType(), LANES)


class _Lanes(types.Type):
    pass


_lanes = _Lanes("lanes")


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager, numba_type):
        super().__init__(manager, numba_type, _VECTOR)


def _address(context, builder, signature, arguments):
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    return builder.gep(builder.bitcast(data, _VECTOR.as_pointer()), [arguments[1]])


@intrinsic
def load(_, array, index):
    """The `index`th group of eight in a contiguous float32 array."""

    def generate(context, builder, signature, arguments):
        return builder.load(_address(context, builder, signature, arguments), align=4)

    return _lanes(array, types.int64), generate


@intrinsic
def store(_, array, index, value):
    """Write the `index`th group of eight in a contiguous float32 array."""

    def generate(context, builder, signature, arguments):
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=4)

    return types.void(array, types.int64, _lanes), generate


@intrinsic
def spread(_, number):
    """One number in every lane."""

    def generate(context, builder, signature, arguments):
        vector = _VECTOR(ir.Undefined)
        for lane in range(LANES):
            vector = builder.insert_element(vector, arguments[0], ir.IntType(32)(lane))
        return vector

    return _lanes(types.float32), generate


@intrinsic
def total(_, value):
    """The sum of the lanes."""

    def generate(context, builder, signature, arguments):
        parts = (builder.extract_element(arguments[0], ir.IntType(32)(i)) for i in range(LANES))
        return reduce(builder.fadd, parts)

    return types.float32(_lanes), generate


def _define(functions, instruction):
    @intrinsic
    def apply(_, left, right):
        return _lanes(_lanes, _lanes), lambda _, builder, __, both: instruction(builder, *both)

    def choose(left, right):
        return (lambda left, right: apply(left, right)) if left == right == _lanes else None

    for function in functions:
        overload(function)(choose)


_define([operator.add, operator.iadd], ir.IRBuilder.fadd)
_define([operator.sub], ir.IRBuilder.fsub)
_define([operator.mul], ir.IRBuilder.fmul)
_define([operator.truediv], ir.IRBuilder.fdiv)
_define([max], lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
