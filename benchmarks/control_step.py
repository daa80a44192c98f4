"""One control step, identifier and law together, called from Python."""

from collections.abc import Iterator

import numpy as np
import padasip

import hd2_control
from benchmarks.nmpc import HORIZON, NmpcGains, Solver
from benchmarks.table import Row, best_seconds
from hd2_control.live.simulator import Simulator


def rows() -> Iterator[Row]:
    settings = hd2_control.load("field")
    simulator, controller, samples = Simulator(settings), settings.new_controller(), []
    table, period = simulator.episode.reference, simulator.episode.period
    while not simulator.finished:
        samples.append((np.array(simulator.sense()), table, simulator.step * period, period))
        simulator.move(*controller.step(*samples[-1]))

    def each(work, inputs) -> float:
        return best_seconds(lambda: [work(*arguments) for arguments in inputs]) / len(inputs) * 1e6

    ours = each(controller.step, samples)
    run = simulator.run({})
    errors = run.reference - run.pose
    problems = [(errors[k], table[2 * k : 2 * k + 5 * HORIZON : 5, 3:5]) for k in range(300)]
    nmpc = each(Solver(NmpcGains(), 1.0, 2.5), problems)
    yield Row("Control step", "µs", ours, "CasADi SQP NMPC, horizon 20", nmpc)
    data = [(float(x.sum()), x) for x in np.random.default_rng(0).normal(size=(2000, 8))]
    rls = each(padasip.filters.FilterRLS(8, mu=0.999).adapt, data)
    yield Row("Control step", "µs", ours, "one padasip RLS update, 8 weights", rls)
