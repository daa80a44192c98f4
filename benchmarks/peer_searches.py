"""pycma and SciPy's differential evolution on the unit cube, with our budget."""

import cma
import numpy as np
from scipy.optimize import differential_evolution

POPULATION, BUDGET = 30, 4500


def run_cma(score, dimensions: int, seed: int) -> float:
    """With its own population size, restarting with twice as many. `score` takes a batch."""
    rng, best, used, size = np.random.default_rng(seed), np.inf, 0, 4 + int(3 * np.log(dimensions))
    while used + size <= BUDGET:
        options = {"bounds": [0, 1], "popsize": size, "seed": seed + used + 1, "verbose": -9}
        search = cma.CMAEvolutionStrategy(rng.random(dimensions), 0.25, options)
        while used + size <= BUDGET and not search.stop():
            points = search.ask()
            costs = np.minimum(score(np.array(points)), 1e9)
            search.tell(points, costs.tolist())
            best, used = min(best, costs.min()), used + size
        size *= 2
    return float(best)


def run_de(score, dimensions: int, seed: int, one_at_a_time: bool = False) -> float:
    """SciPy's default updates at once after each candidate; a batch must defer that."""
    batched = {} if one_at_a_time else {"vectorized": True, "updating": "deferred"}
    result = differential_evolution(
        lambda x: np.minimum(score(x[None])[0] if one_at_a_time else score(x.T), 1e9),
        [(0, 1)] * dimensions,
        init=np.random.default_rng(seed).random((POPULATION, dimensions)),
        maxiter=BUDGET // POPULATION - 1,
        tol=0,
        polish=False,
        seed=seed,
        **batched,
    )
    return float(result.fun)
