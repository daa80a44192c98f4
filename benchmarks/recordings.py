"""Reading bags, and the time from a bag to gains."""

import contextlib
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from rosbags.highlevel import AnyReader

import hd2_control
from benchmarks.table import Row, best_seconds, hd2
from hd2_control.live.sim_messages import write_run
from hd2_control.recordings.bag import Bag
from hd2_control.recordings.writer import BagWriter

CAMERA_BYTES, CAMERA_RATE = 55_556, 10  # 2 GB in an hour


def record(path: Path, scenario: str, seconds: float, camera: bool = False) -> Path:
    changes = {"reference.duration": seconds, "reference.excite": True, "seed": 11}
    settings, plain = hd2_control.load(scenario, changes=changes), path.with_suffix(".plain")
    write_run(plain, hd2_control.simulate(settings).command, settings)
    if not camera:
        return plain
    with AnyReader([plain]) as reader, BagWriter(path, settings) as bag:
        image, due_ns = bag.blank("sensor_msgs/msg/CompressedImage"), 0
        image.data = np.random.default_rng(0).integers(256, size=CAMERA_BYTES, dtype=np.uint8)
        for connection, time_ns, data in reader.messages():
            bag.write(connection.topic, connection.msgtype, time_ns, data)
            if time_ns >= due_ns:
                bag.write_message("/camera", time_ns, image)
                due_ns = time_ns + 10**9 // CAMERA_RATE
    return path


def rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        out, bag = ("--out", folder / "gains.yaml"), record(folder / "long", "field", 400)

        def ours() -> None:
            with contextlib.ExitStack() as stack:
                Bag(bag, stack).read({"/odom"})

        def plain() -> None:
            with AnyReader([bag]) as reader:
                odom = [c for c in reader.connections if c.topic == "/odom"]
                for connection, _, data in reader.messages(odom):
                    reader.deserialize(data, connection.msgtype)

        each = [best_seconds(work) / 20_000 * 1e6 for work in (ours, plain)]
        yield Row("Reading one Odometry", "µs", each[0], "rosbags", each[1])
        for scenario, level in (("field", "volts at 50 Hz"), ("husky", "twists at 10 Hz")):
            bag = record(folder / scenario, scenario, 90)
            seconds = min(hd2("tune", bag, *out)["wall"] for _ in range(2))
            yield Row(f"90 s of {level} to gains, whole command", "s", seconds)
        short, hour = (
            hd2("tune", record(folder / f"camera{seconds}", "field", seconds, camera=True), *out)
            for seconds in (360, 3600)
        )
        yield Row(
            "An hour inside 2 GB of images to gains",
            "s",
            hour["wall"],
            "6 minutes, times 10",
            10 * short["wall"],
        )
        yield Row("An hour inside 2 GB of images, peak memory", "MB", hour["megabytes"])
