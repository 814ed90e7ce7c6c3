"""What a real robot saves about where it and the others are, and how far it trusts that.

The walls show a robot's pose only up to places that look alike, so a restarted robot uses its
saved pose to choose among them. That pose may be old, because no move waits for the
disk. The choice is still right, since a robot makes no move that an old pose could make it mistake.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import ClassVar, Generic, TypeVar

from swarm_spi.common.errors import SettingError, SwarmError
from swarm_spi.fleet.trials import TrialStore
from swarm_spi.fleet.writer import Writer
from swarm_spi.geometry import Pose
from swarm_spi.geometry.frames import between, length
from swarm_spi.maps import Map
from swarm_spi.motion.localisation.locating import has_look_alike, is_within
from swarm_spi.motion.separation.peers import Sighting
from swarm_spi.motion.separation.regions import unflatten

T = TypeVar("T")

#: Metres and radians within which a robot counts as being where it was.
NEAR, NEAR_ANGLE = 0.35, math.radians(60)
#: Metres that a robot may have driven on since its last save, while the disk kept up.
ONWARD = 1.0
#: The share by which those limits are widened for the errors of measuring and of steering.
TOLERANCE = 0.15


@dataclass(frozen=True)
class SavedPose:
    FORMAT: ClassVar[str] = "whereabouts"

    pose: Pose
    #: The robot had lost its place, so it waits to be placed after a restart too.
    lost: bool = False


@dataclass(frozen=True)
class Others:
    """By name: the last sighting of each other robot, and the regions that it last had."""

    FORMAT: ClassVar[str] = "others"

    sightings: Mapping[str, Sighting]
    regions: Mapping[str, tuple[float, ...]]

    def __post_init__(self) -> None:
        for name, numbers in self.regions.items():
            try:
                unflatten(numbers)
            except ValueError:
                raise SettingError(("regions", name), "is not a list of regions") from None


class Saved(Generic[T]):
    """One value in a robot's folder, which is written in the background."""

    def __init__(self, kind: type[T], store: TrialStore, writer: Writer) -> None:
        self._name, self._store, self._writer = kind.__name__, store, writer
        self._kind, self.is_damaged = kind, False
        #: The newest value, or None if there has never been one.
        self.value: T | None = None
        try:
            self.value = store.recall(kind, store.home)
        except SwarmError:
            self.is_damaged = True
        self._written = self._begun = self.value

    @property
    def possible(self) -> tuple[T | None, ...]:
        """Each value that the disk could hold after a power cut."""
        return self.value, self._begun, self._written

    def save(self, value: T) -> None:
        """Call again and again: a write that failed is then repeated."""

        def write() -> None:
            self._begun = value
            self._store.keep(value, self._store.home)
            self._written = value

        is_due, self.value = any(other != value for other in self.possible), value
        if is_due:
            self._writer.submit(self._name, write)

    def invalidate(self) -> None:
        """Have a restart find no usable value until the next is written. This needs no room."""
        self._writer.submit(self._name + " invalidation", partial(self._store.truncate, self._kind))


def has_moved(before: Pose, after: Pose) -> bool:
    step = between(before, after)
    return length(step) > 0.03 or abs(step.yaw) > 0.05


def is_near(one: Pose, other: Pose) -> bool:
    return is_within(one, other, NEAR, NEAR_ANGLE)


def recognise(poses: Sequence[Pose], last: Pose, start: Pose) -> Pose | None:
    """Which of these poses is the one where the robot last was, if that is beyond doubt.

    There is doubt if it could as well have turned, driven on a little, or been put on its start.
    """
    likely = [pose for pose in poses if _follows(last, pose) or is_near(start, pose)]
    return likely[0] if len(likely) == 1 and is_near(last, likely[0]) else None


def could_be_mistaken(floor: Map, path: Iterable[Pose], last: Pose) -> bool:
    """Whether ``recognise`` might choose wrongly after a restart at one of these poses."""
    wider = 1 + TOLERANCE
    return any(
        has_look_alike(floor, pose, last, wider * NEAR, wider * NEAR_ANGLE)
        for pose in path
        if not _follows(last, pose, 1 - TOLERANCE)
    )


def _follows(last: Pose, pose: Pose, scale: float = 1.0) -> bool:
    has_turned = length(between(last, pose)) < scale * NEAR
    return has_turned or is_within(last, pose, scale * ONWARD, scale * NEAR_ANGLE)
