"""The inverse optimal control law: equation 10 of the paper, with R = I."""

from hd2_control.kernels.compiler import kernel
from hd2_control.kernels.lanes import Lanes

Column = tuple[Lanes, ...]


@kernel
def _inner(a: Column, lyapunov: tuple[Column, ...], b: Column) -> Lanes:
    """aᵀ P b."""
    total = 0.0
    for i in range(len(a)):
        for j in range(len(b)):
            total += a[i] * lyapunov[i][j] * b[j]
    return total


@kernel
def inverse_optimal_input(
    lyapunov: tuple[Column, ...], g_first: Column, g_second: Column, free_error: Column
) -> tuple[Lanes, Lanes]:
    """u = -½ (I + ½ gᵀPg)⁻¹ gᵀP f, for e(k+1) = f + g u and V = ½ eᵀPe.

    `lyapunov` is P, `g_first` and `g_second` are the columns of g, and `free_error` is f.
    """
    first_first = 1.0 + 0.5 * _inner(g_first, lyapunov, g_first)
    second_second = 1.0 + 0.5 * _inner(g_second, lyapunov, g_second)
    first_second = 0.5 * _inner(g_first, lyapunov, g_second)
    pull_first = _inner(g_first, lyapunov, free_error)
    pull_second = _inner(g_second, lyapunov, free_error)
    scale = -0.5 / (first_first * second_second - first_second * first_second)
    return (
        scale * (second_second * pull_first - first_second * pull_second),
        scale * (first_first * pull_second - first_second * pull_first),
    )
