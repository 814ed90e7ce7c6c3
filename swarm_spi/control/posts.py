"""The places at which the robots of a swarm keep watch, and what another place would be worth.

Each robot publishes its post in the shared table. Only the nearest posts are weighed, so that the
work does not grow with the square of the swarm.
"""

import heapq
from collections import Counter
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from swarm_spi.control.steering import longest_link
from swarm_spi.control.view import RobotView
from swarm_spi.maps.sight import patch_area, patches_in_sight

NEAREST = 64
#: Seconds between two signs of life in a post, and without one before the post counts as empty.
BEAT, SILENCE = 5.0, 15.0


class Post(NamedTuple):
    x: float
    y: float
    #: Whether the robot is there and will stay, so that others can count on its radio.
    is_held: bool
    #: It rises every ``BEAT`` seconds, so that the post of a live robot keeps changing.
    beat: int


class Posts:
    """Where the other robots keep watch, as of the last ``read``. A post is such a place."""

    def __init__(self) -> None:
        #: Robots that hold their posts have the same number if such robots connect them.
        self.groups: dict[int, int] = {}
        self.places: list[complex] = []
        # A robot that is on its way needs neither, so each is worked out when it is first used.
        self._parts: list[int] | None = None
        self._watchers: Counter[complex] | None = None
        self._first_seen: dict[tuple[int, Post], float] = {}

    def publish(self, robot: RobotView, place: complex, *, is_held: bool) -> None:
        """Tell the swarm this robot's post. ``is_held`` says that it is there and will stay."""
        robot.publish("post", Post(place.real, place.imag, is_held, int(robot.time / BEAT)))

    def read(self, robot: RobotView, reach: float) -> None:
        """Take the posts from the shared table. A robot watches the floor within ``reach``."""
        published = robot.published("post", Post).items()
        seen = {entry: self._first_seen.get(entry, robot.time) for entry in published}
        live = (e for e, then in seen.items() if robot.time - then < SILENCE and e[0] != robot.id)
        posts = heapq.nsmallest(NEAREST, live, lambda e: abs(_place(e[1]) - robot.position))
        held = {other: _place(post) for other, post in posts if post.is_held}
        self._first_seen, self._floor, self._reach = seen, robot.floor, reach
        self._link = longest_link(robot)
        self.groups = dict(zip(held, _groups(list(held.values()), self._link), strict=True))
        self.places = [_place(post) for _, post in posts]
        self._parts = self._watchers = None

    def worth(self, place: complex) -> float:
        """Square metres in sight of it, divided by eight for each other robot that sees them."""
        floor, reach, watchers = self._floor, self._reach, self._watchers
        if watchers is None:
            watched = (patches_in_sight(floor, other, reach) for other in self.places)
            watchers = self._watchers = Counter(chain(*watched))
        counts = [watchers.get(patch, 0) for patch in patches_in_sight(floor, place, reach)]
        return patch_area(reach) * sum([8.0**-count for count in counts])

    def joins(self, place: complex) -> set[int]:
        """The connected parts of the others' posts to which a robot there would have a link."""
        if self._parts is None:
            self._parts = _groups(self.places, self._link)
        pairs = zip(self._parts, self.places, strict=True)
        return {part for part, other in pairs if abs(other - place) < self._link}


def _place(post: Post) -> complex:
    return complex(post.x, post.y)


def _groups(places: Sequence[complex], link: float) -> list[int]:
    """For each place, a number that it shares with those to which a chain of links leads."""
    labels, points = list(range(len(places))), np.array(places, complex)
    pairs = np.argwhere(np.triu(abs(points[:, None] - points) < link, 1))
    for one, other in pairs.tolist():
        if (old := labels[one]) != (new := labels[other]):
            labels = [new if label == old else label for label in labels]
    return labels
