from glob import glob
from pathlib import Path

from setuptools import find_packages, setup

PACKAGE = "hd2_control"
SHARE = f"share/{PACKAGE}"
# Every module of ros_nodes with a `main` is an executable.
NODES = [path.stem for path in Path("ros_nodes").glob("*.py") if "\ndef main(" in path.read_text()]

# Community-built wheels of ROS 2 Kilted, for machines that have no ROS.
ROS = [
    "ros-rclpy[fastrtps]==9.1.2",
    "ros-diagnostic-msgs==5.5.1",
    "ros-geometry-msgs==5.5.1",
    "ros-nav-msgs==5.5.1",
    "ros-rosgraph-msgs==2.3.0",
    "ros-sensor-msgs==5.5.1",
    "ros-std-msgs==5.5.1",
    "ros-std-srvs==5.5.1",
    "ros-trajectory-msgs==5.5.1",
    "ros-visualization-msgs==5.5.1",
]

setup(
    name=PACKAGE,
    version="0.1.0",
    description="Neural inverse optimal tracking for tracked robots, tuned from rosbags",
    license="Apache-2.0",
    python_requires=">=3.11",
    packages=find_packages(include=[f"{PACKAGE}*", "ros_nodes"]),
    package_data={PACKAGE: ["py.typed", "report/page.html"]},
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{PACKAGE}"]),
        (SHARE, ["package.xml"]),
        (f"{SHARE}/launch", glob("launch/*.launch.py")),
        (f"{SHARE}/config", glob("config/*.*")),
        (f"{SHARE}/config/tuned", glob("config/tuned/*.yaml")),
        *(
            (f"{SHARE}/{folder}", glob(f"{folder}/*.*") + glob(f"{folder}/Makefile"))
            for folder in glob("firmware/**/", recursive=True)
            if "build" not in Path(folder).parts
        ),
    ],
    install_requires=[
        "jinja2>=3.1",
        "matplotlib>=3.6",
        "mcap>=1.2",
        "numba>=0.60",
        "numpy>=1.26",
        "pydantic>=2.7",
        "pyserial>=3.5",
        "pyyaml>=6",
        "rich>=13",
        "rosbags>=0.11.9,<0.12",
        "scipy>=1.11",
        "typer>=0.15",
        "zstandard>=0.22",
    ],
    extras_require={
        "ros": ROS,
        "dask": ["dask[distributed]>=2024.5"],
        "gym": ["gymnasium>=1.0"],
        "bench": ["casadi", "cma", "gymnasium", "padasip"],
        "test": [
            "dask[distributed]",
            "filterpy",
            "gymnasium",
            "hypothesis",
            "pytest",
            "pytest-xdist",
        ],
        "lint": ["import-linter", "mypy==2.5.0", "ruff==0.17.8", "types-PyYAML"],
    },
    entry_points={
        "console_scripts": [
            f"hd2 = {PACKAGE}.cli.main:app",
            *(f"{node} = ros_nodes.{node}:main" for node in NODES),
        ]
    },
    zip_safe=False,
)
