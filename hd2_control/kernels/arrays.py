"""Move lanes into ordinary arrays."""

from typing import Any

from numba import types
from numba.extending import intrinsic

from hd2_control.kernels.lanes import VECTOR, lanes_type


@intrinsic
def store_lanes(typing_context: Any, row: Any, value: Any) -> Any:
    """`store_lanes(row, lanes)`: fill a contiguous array of `LANES` floats."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array = context.make_array(row)(context, builder, arguments[0])
        builder.store(arguments[1], builder.bitcast(array.data, VECTOR.as_pointer()), align=8)
        return context.get_dummy_value()

    return types.none(row, lanes_type), emit
