"""The newest TF transforms, on the plane."""

import cmath
import math

Pose = tuple[float, float, float]


def compose(outer: Pose, inner: Pose) -> Pose:
    position = complex(*outer[:2]) + complex(*inner[:2]) * cmath.exp(1j * outer[2])
    return position.real, position.imag, outer[2] + inner[2]


def inverse(pose: Pose) -> Pose:
    position = -complex(*pose[:2]) * cmath.exp(-1j * pose[2])
    return position.real, position.imag, -pose[2]


class Frames:
    def __init__(self) -> None:
        self._links: dict[str, tuple[str, Pose, int | None]] = {}  # by child; no stamp if static

    def note(self, parent: str, child: str, pose: Pose, stamp_ns: int | None) -> None:
        if math.isfinite(sum(pose)):
            self._links[child.strip("/")] = parent.strip("/"), pose, stamp_ns

    def locate(
        self, frame: str, within: str, now_ns: int, max_age: float
    ) -> tuple[Pose, int] | None:
        """The pose of `frame` in `within` and the stamp of the moving link nearest to `frame`.

        None if they are not connected, or only through a link older than `max_age` seconds.
        """
        upwards, downwards = self._ancestors(frame), self._ancestors(within)
        for common, (pose, stamps) in upwards.items():
            if common in downwards:
                other, other_stamps = downwards[common]
                stamps = stamps + other_stamps
                if any(now_ns - stamp > max_age * 1e9 for stamp in stamps):
                    return None
                return compose(inverse(other), pose), next(iter(stamps), now_ns)
        return None

    def _ancestors(self, frame: str) -> dict[str, tuple[Pose, list[int]]]:
        """`frame` as seen from itself and from each frame above it, with the stamps on the way."""
        found: dict[str, tuple[Pose, list[int]]] = {}
        pose: Pose = (0.0, 0.0, 0.0)
        stamps: list[int] = []
        while frame not in found:
            found[frame] = pose, stamps
            if frame in self._links:
                frame, link, stamp = self._links[frame]
                pose, stamps = compose(link, pose), stamps if stamp is None else [*stamps, stamp]
        return found
