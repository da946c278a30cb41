"""A Numba type for eight float32 values in one SIMD register.

The solver fits eight problems at once, and on loops so short Numba's auto-vectorizer spends more on
setup than it saves. `+`, `-`, `*`, `/` and `max` work lane by lane.
"""

# mypy: disable-error-code="no-untyped-def, no-untyped-call, untyped-decorator, misc"
import operator
from functools import reduce

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

LANES = 8

_VECTOR = ir.VectorType(ir.FloatType(), LANES)


class _VectorType(types.Type):
    pass


_vector_type = _VectorType("lanes")


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager, numba_type):
        super().__init__(manager, numba_type, _VECTOR)


def _address(context, builder, signature, arguments):
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    return builder.gep(builder.bitcast(data, _VECTOR.as_pointer()), [arguments[1]])


@intrinsic
def load_vector(_, array, index):
    """Read the `index`th group of eight from a contiguous float32 array."""

    def generate(context, builder, signature, arguments):
        return builder.load(_address(context, builder, signature, arguments), align=4)

    return _vector_type(array, types.int64), generate


@intrinsic
def store_vector(_, array, index, value):
    """Write the `index`th group of eight in a contiguous float32 array."""

    def generate(context, builder, signature, arguments):
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=4)

    return types.void(array, types.int64, _vector_type), generate


@intrinsic
def prefetch(_, array, index):
    """Start to read the cache line of `array[index]`. An index out of range does no harm."""

    def generate(context, builder, signature, arguments):
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        # For reading; keep it in every cache; it is data.
        hints = [cgutils.int32_t(hint) for hint in (0, 3, 1)]
        kind = ir.FunctionType(ir.VoidType(), [each.type for each in (address, *hints)])
        function = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
        builder.call(function, [address, *hints])

    return types.void(array, types.int64), generate


@intrinsic
def broadcast(_, number):
    """Copy one number to every lane."""

    def generate(context, builder, signature, arguments):
        vector = _VECTOR(ir.Undefined)
        for lane in range(LANES):
            vector = builder.insert_element(vector, arguments[0], ir.IntType(32)(lane))
        return vector

    return _vector_type(types.float32), generate


@intrinsic
def sum_lanes(_, value):
    """The sum of the lanes."""

    def generate(context, builder, signature, arguments):
        parts = (builder.extract_element(arguments[0], ir.IntType(32)(i)) for i in range(LANES))
        return reduce(builder.fadd, parts)

    return types.float32(_vector_type), generate


def _overload_operator(functions, instruction):
    @intrinsic
    def apply(_, left, right):
        return _vector_type(_vector_type, _vector_type), lambda _, builder, __, both: instruction(
            builder, *both
        )

    def choose(left, right):
        return (lambda left, right: apply(left, right)) if left == right == _vector_type else None

    for function in functions:
        overload(function)(choose)


_overload_operator([operator.add, operator.iadd], ir.IRBuilder.fadd)
_overload_operator([operator.sub], ir.IRBuilder.fsub)
_overload_operator([operator.mul], ir.IRBuilder.fmul)
_overload_operator([operator.truediv], ir.IRBuilder.fdiv)
_overload_operator(
    [max], lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b)
)
