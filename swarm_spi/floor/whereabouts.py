"""Where a robot is after a restart: where it was, or put back on its start, or unknown."""

from dataclasses import dataclass

from swarm_spi.body import Driver
from swarm_spi.body.frames import between, length
from swarm_spi.geometry import Pose

#: Metres of uncertainty that only a fix gives: a robot that was just put down has more.
CONFIRMED = 0.025
UNCONFIRMED = "it cannot tell where it is since it restarted; say so with `swarm-spi place`"


@dataclass(frozen=True)
class Whereabouts:
    pose: Pose


def has_moved(before: Pose, after: Pose) -> bool:
    step = between(before, after)
    return length(step) > 0.03 or abs(step.yaw) > 0.05


class Search:
    """Tries each guess until the walls or the pose topic bear one out."""

    def __init__(self, start: Pose, remembered: Pose | None) -> None:
        # One that has never left its start is taken to be there, as at its first boot.
        moved = remembered is not None and has_moved(start, remembered)
        self._guesses = [remembered, start] if remembered and moved else []
        self._trying = False

    @property
    def is_over(self) -> bool:
        return not self._guesses

    def end(self) -> None:
        self._guesses.clear()

    def next_guess(self, driver: Driver) -> Pose | None:
        """Where to place the driver now, if anywhere."""
        if self.is_over:
            return None
        if not self._trying:
            self._trying = True
            return self._guesses[0]
        if driver.halted:
            del self._guesses[0]
            return next(iter(self._guesses), None)
        if driver.uncertainty < CONFIRMED:
            self.end()
        return None
