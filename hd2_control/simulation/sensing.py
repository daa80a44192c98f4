"""Sensors: which ones the identifier uses, and how they are simulated."""

from typing import Literal

import numpy as np

from hd2_control.control.pose import Pose, moved
from hd2_control.kernels.compiler import kernel
from hd2_control.kernels.delay_line import DelayLine
from hd2_control.kernels.lanes import Lanes
from hd2_control.kernels.measurement import Fix, Measurement, rounded_heading
from hd2_control.kernels.state import State, Table, Vector
from hd2_control.parameters import Parameters, parameter
from hd2_control.plants.plant import Plant


class SensorParameters(Parameters):
    """The identifier's inputs. An `imu` is used whenever one is published."""

    pose: Literal["auto", "none", "topic", "tf"] = parameter(
        "auto",
        "",
        "Outside pose: `auto` uses the `pose` topic if it appears; `topic` waits for it.",
    )
    pose_timeout: float = parameter(2.0, "s", "Coast this long without it, then stop.", (0.05, 60))
    map_frame: str = parameter("map", "", "With `tf`: the frame in which the robot is located.")
    base_frame: str = parameter("base_link", "", "With `tf`: the robot's own frame.")
    odom_sees_slip: bool = parameter(
        True, "", "False for an `odom` from encoders alone. The HD2's always counts as that."
    )
    max_age: float = parameter(
        1.0, "s", "Refuse measurements stamped this long before the ROS clock.", (0.01, 3600)
    )
    weights_file: str = parameter("", "", "Learned weights: restored at start, written by ~/save.")


class Sensing(Parameters):
    """Simulated sensors. Noise applies to the outside pose if there is one, else to `odom`."""

    position_noise: float = parameter(0.0, "m", "Standard deviation on each axis.", (0, 100))
    heading_noise: float = parameter(0.0, "rad", "Standard deviation.", (0, 3))
    wheel_odometry: bool = parameter(False, "", "`odom` integrates the drive, blind to slip.")
    pose_period: float = parameter(0.0, "s", "Period of an outside pose; 0 has none.", (0, 10))
    pose_delay: float = parameter(0.0, "s", "How late it arrives.", (0, 5))
    jump_rate: float = parameter(0.0, "1/s", "How often one pose is far off.", (0, 10))
    jump_size: float = parameter(1.0, "m", "Largest such jump; half as many radians.", (0, 100))
    dropout_rate: float = parameter(0.0, "1/s", "How often the outside pose stops.", (0, 10))
    dropout_duration: float = parameter(1.0, "s", "Longest such dropout.", (0, 100))
    gyro_noise: float = parameter(0.0, "rad/s", "Standard deviation; 0 has no gyro.", (0, 10))

    @property
    def is_blind(self) -> bool:
        """Whether `odom` is wheel odometry, as it always is beside an outside pose."""
        return self.wheel_odometry or self.pose_period > 0

    def draw(self, steps: int, period: float, rng: np.random.Generator) -> Table:
        """By sample: errors in x, y and heading, 1 if a pose arrives, and the gyro's error."""
        sizes = [self.position_noise, self.position_noise, self.heading_noise, 0, self.gyro_noise]
        table = rng.standard_normal((steps, 5)) * sizes
        stride = max(round(self.pose_period / period), 1)
        arrives = np.arange(steps) % stride == 0
        jumped = np.flatnonzero(rng.random(steps) < self.jump_rate * stride * period)
        jumped = jumped[jumped > 0]
        table[jumped, :3] += self.jump_size * rng.uniform(-1, 1, (len(jumped), 3)) * [1, 1, 0.5]
        lost_until = 0
        for first in np.flatnonzero(rng.random(steps) < self.dropout_rate * period).tolist():
            if first > lost_until:  # dropouts never merge into a longer one
                last = first + round(rng.uniform(0.3, 1) * self.dropout_duration / period)
                arrives[first:last], lost_until = False, last + 3 * stride
        table[:, 3] = arrives
        return table


class Sensors(State):
    positions: DelayLine  # of the true pose, relative to the start
    headings: DelayLine
    start_x: float
    start_y: float
    start_heading: float
    odom_x: Lanes
    odom_y: Lanes
    odom_heading: Lanes
    odom_speed: Lanes
    odom_turn_rate: Lanes
    last_heading: Lanes
    wheel_odometry: int
    has_outside_pose: int
    has_gyro: int
    pose_delay_steps: int
    pose_age: float

    def configure(self, sensing: Sensing, period: float, start: tuple[float, float, float]) -> None:
        self.start_x, self.start_y, self.start_heading = start
        self.odom_x, self.odom_y, self.odom_heading = start
        self.last_heading = start[2]
        self.has_outside_pose, self.has_gyro = sensing.pose_period > 0, sensing.gyro_noise > 0
        self.wheel_odometry = sensing.is_blind
        self.pose_delay_steps = round(sensing.pose_delay / period)
        self.pose_age = self.pose_delay_steps * round(period * 1e9) / 1e9

    @kernel
    def read(self, plant: Plant, noise: Vector, measurement: Measurement, fix: Fix) -> None:
        """Call it once for each sample."""
        plant.read_drive(measurement)
        speed, turn_rate = self.odom_speed, self.odom_turn_rate = plant.odometry_twist()
        if self.wheel_odometry:
            step = Pose(speed * plant.period, 0.0 * speed, turn_rate * plant.period)
            odom = moved(Pose(self.odom_x, self.odom_y, self.odom_heading), step)
            self.odom_x, self.odom_y, self.odom_heading = odom
        else:
            odom = Pose(plant.x + noise[0], plant.y + noise[1], plant.heading + noise[2])
        measurement.x, measurement.y = odom.x, odom.y
        measurement.heading = rounded_heading(odom.heading)
        if self.has_outside_pose:
            self._read_outside_pose(plant, noise, fix)
        if self.has_gyro:
            fix.yaw_rate = (plant.heading - self.last_heading) / plant.period + noise[4]
            fix.has_gyro, self.last_heading = 1, plant.heading

    @kernel
    def _read_outside_pose(self, plant: Plant, noise: Vector, fix: Fix) -> None:
        self.positions.push(plant.x - self.start_x, plant.y - self.start_y)
        self.headings.push(plant.heading - self.start_heading, 0.0)
        fix.has_pose, fix.age = int(noise[3]), self.pose_age
        if fix.has_pose:
            x, y = self.positions.read(float(self.pose_delay_steps))
            heading = self.headings.read(float(self.pose_delay_steps))[0]
            fix.x, fix.y = self.start_x + x + noise[0], self.start_y + y + noise[1]
            fix.heading = rounded_heading(self.start_heading + heading + noise[2])
