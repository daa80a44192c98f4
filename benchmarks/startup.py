"""From starting a process to its being ready."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator

from benchmarks.table import HD2, Row, best_seconds
from ros_nodes.process import private_domain

_READY = """
from ros_nodes import {0} as module, process
with process.ros_context():
    module.{1}()
    print(flush=True)
"""


def seconds_to_ready(module: str, node: str, **environment: str) -> float:
    with private_domain() as domain:
        began = time.perf_counter()
        with subprocess.Popen(
            [sys.executable, "-c", _READY.format(module, node)],
            env=os.environ | environment | {"ROS_DOMAIN_ID": str(domain)},
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        ) as process:
            assert process.stdout.readline()
            return time.perf_counter() - began


def rows() -> Iterator[Row]:
    shell = {k: v for k, v in os.environ.items() if not k.startswith("_ROS_WHEELS")}
    yield Row(
        "hd2 --help",
        "s",
        best_seconds(lambda: subprocess.check_output([*HD2, "--help"], env=shell)),
    )
    for module, node in (("identifier", "IdentifierNode"), ("controller", "ControllerNode")):
        with tempfile.TemporaryDirectory() as cache:
            cold, *warm = (seconds_to_ready(module, node, NUMBA_CACHE_DIR=cache) for _ in range(3))
        yield Row(f"{module} ready, warm", "s", min(warm))
        yield Row(f"{module} ready, empty cache", "s", cold)
