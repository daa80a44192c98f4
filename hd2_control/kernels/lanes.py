"""`Lanes`: one float for each of `LANES` robots, held in a SIMD vector.

A kernel is written as scalar equations and every operation applies to all lanes, so it is
vectorised by construction. Floats mix in freely; `where` takes the place of `if`.
Operations are strict IEEE, so a lane's result never depends on its neighbours or its caller.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typeconv import Conversion
from numba.extending import (
    lower_builtin,
    lower_cast,
    models,
    register_model,
    type_callable,
)

LANES = 16

Lanes: TypeAlias = Any  # a SIMD vector in kernels; an array of LANES floats in Python
Mask: TypeAlias = Any  # the result of comparing Lanes

VECTOR = ir.VectorType(ir.DoubleType(), LANES)
_INTEGERS = ir.VectorType(ir.IntType(64), LANES)


class VectorType(types.Type):
    """The numba type of `Lanes` and of `Mask`."""

    def __init__(self, name: str, llvm_type: ir.VectorType) -> None:
        super().__init__(name)
        self.llvm_type = llvm_type

    def can_convert_from(self, context: Any, other: types.Type) -> Conversion | None:
        return Conversion.safe if self == lanes_type and _is_real(other) else None

    def unify(self, context: Any, other: types.Type) -> types.Type | None:
        return self if self.can_convert_from(context, other) else None


lanes_type = VectorType("Lanes", VECTOR)
mask_type = VectorType("Mask", ir.VectorType(ir.IntType(1), LANES))


@register_model(VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: VectorType) -> None:
        super().__init__(manager, numba_type, numba_type.llvm_type)


def _is_real(numba_type: types.Type) -> bool:
    return isinstance(numba_type, types.Float | types.Integer)


@lower_cast(types.Float, VectorType)
@lower_cast(types.Integer, VectorType)
def _broadcast(context: Any, builder: Any, source: Any, target: Any, value: Any) -> Any:
    scalar = context.cast(builder, value, source, types.float64)
    first = builder.insert_element(VECTOR(ir.Undefined), scalar, cgutils.int32_t(0))
    return builder.shuffle_vector(first, first, ir.VectorType(cgutils.int32_t, LANES)(None))


def _define(function: Any, emit: Callable[..., Any], signature: Any = None) -> None:
    """Teach numba `function` on lanes. `emit(builder, *operands)` writes its instructions."""
    signature = signature or lanes_type(lanes_type, lanes_type)
    ours = function.__module__ == __name__  # Python's operators keep their meaning on floats

    def typer(*operands: types.Type) -> Any:
        fits = len(operands) == len(signature.args) and all(
            given == wanted or _is_real(given)
            for given, wanted in zip(operands, signature.args, strict=True)
        )
        return signature if fits and (ours or signature.args[0] in operands) else None

    fixed_arity = (
        lambda a: typer(a),
        lambda a, b: typer(a, b),
        lambda a, b, c: typer(a, b, c),
    )[len(signature.args) - 1]
    type_callable(function)(lambda context: fixed_arity)
    lower_builtin(function, *signature.args)(
        lambda context, builder, _, operands: emit(builder, *operands)
    )


def _llvm(name: str) -> Callable[..., Any]:
    def emit(builder: Any, *operands: Any) -> Any:
        function_type = ir.FunctionType(VECTOR, [VECTOR] * len(operands))
        full_name = f"llvm.{name}.v{LANES}f64"
        function = cgutils.get_or_insert_function(builder.module, function_type, full_name)
        return builder.call(function, operands)

    return emit


def sqrt(x: Lanes) -> Lanes:
    return np.sqrt(x)


def rint(x: Lanes) -> Lanes:
    """The nearest whole number."""
    return np.rint(x)


def floor(x: Lanes) -> Lanes:
    return np.floor(x)


def power_of_two(exponent: Lanes) -> Lanes:
    """2 to a whole power between -1022 and 1023."""
    return np.exp2(exponent)


def multiply_add(a: Lanes, b: Lanes, c: Lanes) -> Lanes:
    """a b + c, in one instruction where the processor has it."""
    return a * b + c


def where(condition: Mask, if_true: Lanes, if_false: Lanes) -> Lanes:
    return np.where(condition, if_true, if_false)


def _emit_power_of_two(builder: Any, exponent: Any) -> Any:
    # Adding 2^52 + 1023 leaves the biased exponent in the low bits.
    biased = builder.bitcast(builder.fadd(exponent, VECTOR([2.0**52 + 1023] * LANES)), _INTEGERS)
    return builder.bitcast(builder.shl(biased, _INTEGERS([52] * LANES)), VECTOR)


_UNARY = lanes_type(lanes_type)
_COMPARISON = mask_type(lanes_type, lanes_type)

for _plain, _in_place, _emit in (
    (operator.add, operator.iadd, ir.IRBuilder.fadd),
    (operator.sub, operator.isub, ir.IRBuilder.fsub),
    (operator.mul, operator.imul, ir.IRBuilder.fmul),
    (operator.truediv, operator.itruediv, ir.IRBuilder.fdiv),
):
    _define(_plain, _emit)
    _define(_in_place, _emit)
_define(operator.lt, lambda builder, a, b: builder.fcmp_ordered("<", a, b), _COMPARISON)
_define(operator.gt, lambda builder, a, b: builder.fcmp_ordered(">", a, b), _COMPARISON)
_define(operator.eq, lambda builder, a, b: builder.fcmp_ordered("==", a, b), _COMPARISON)
_define(operator.and_, ir.IRBuilder.and_, mask_type(mask_type, mask_type))
_define(operator.or_, ir.IRBuilder.or_, mask_type(mask_type, mask_type))
_define(operator.invert, ir.IRBuilder.not_, mask_type(mask_type))
_define(floor, _llvm("floor"), _UNARY)
_define(operator.neg, ir.IRBuilder.fneg, _UNARY)
_define(abs, _llvm("fabs"), _UNARY)
_define(sqrt, _llvm("sqrt"), _UNARY)
_define(rint, _llvm("rint"), _UNARY)
_define(power_of_two, _emit_power_of_two, _UNARY)
_define(multiply_add, _llvm("fmuladd"), lanes_type(lanes_type, lanes_type, lanes_type))
_define(where, ir.IRBuilder.select, lanes_type(mask_type, lanes_type, lanes_type))
