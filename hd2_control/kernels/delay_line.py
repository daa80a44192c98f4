"""The recent past of a pair of signals."""

from hd2_control.kernels.compiler import kernel
from hd2_control.kernels.lanes import Lanes
from hd2_control.kernels.state import Rows, State, rows

_CAPACITY = 256
MAX_DELAY_SAMPLES = _CAPACITY - 3


class DelayLine(State):
    samples: Rows = rows(_CAPACITY, 2)
    count: int

    @kernel
    def push(self, first: Lanes, second: Lanes) -> None:
        self.count += 1
        self.samples[self.count % _CAPACITY, 0] = first
        self.samples[self.count % _CAPACITY, 1] = second

    @kernel
    def read(self, age: float) -> tuple[Lanes, Lanes]:
        """The pair `age` samples before the newest, interpolated; zero before the first."""
        whole = int(age)
        part = age - whole
        newer, older = (self.count - whole) % _CAPACITY, (self.count - whole - 1) % _CAPACITY
        return (
            (1.0 - part) * self.samples[newer, 0] + part * self.samples[older, 0],
            (1.0 - part) * self.samples[newer, 1] + part * self.samples[older, 1],
        )
