"""Every pose on a map at which a robot could have taken a scan.

The search is branch and bound. It halves boxes of position and heading, and drops a box once too
few of the scan's points could reach a wall from anywhere in it. What is left is refined by the
localiser and judged by casting rays. Floor is reserved by the answer, so the answer is all the
poses that fit or else none, which means that the robot could be anywhere.
"""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from swarm_spi.geometry import Pose
from swarm_spi.geometry.frames import Points, between, length
from swarm_spi.maps import Map
from swarm_spi.motion.localisation.localiser import Localiser
from swarm_spi.motion.localisation.walls import Fit, Walls, shares_of, walls_of
from swarm_spi.motion.sensing.obstacles import SECTORS, sector_ranges

Bounds = tuple[float, float, float, float]

#: A pose fits if its score is within this of the best one's, and the best is at least ``GOOD``.
SCORE_MARGIN, GOOD = 0.15, 0.5
#: Metres and radians within which two poses are the same answer.
SAME, SAME_ANGLE = 0.2, math.radians(12)
#: Past these, the search gives up: poses that fit, poses that are tried, and boxes of one size.
MOST_POSES, MOST_TRIED, MOST_BOXES = 32, 1500, 2_000_000
#: The first boxes' side in metres, how many headings they have, and how often they are halved.
SIDE, HEADINGS, HALVINGS = 0.8, 16, 3
#: The points of a scan that bound a box, and the metres by which they may miss a wall.
SAMPLES, SLACK = 48, 0.06
#: Metres to which a lidar is taken to see, in imagining a scan.
REACH = 8.0
#: Boxes that are bounded in one turn of a search, which then takes about 5 ms.
BATCH = 6000


@dataclass(frozen=True, slots=True)
class Hypothesis:
    pose: Pose
    fit: Fit
    #: The walls in view leave no direction open, as they would in a corridor.
    is_complete: bool


class TooManyError(Exception):
    """The scan is too bare to tell places apart within the limits of a search."""


class Search:
    """Call ``advance`` until it gives the poses that fit, so that no call takes long.

    ``guess`` is tried first. It is an answer even where most of the map's walls are missing.
    """

    def __init__(self, walls: Walls, points: Points, guess: Pose) -> None:
        self._walls, self._points = walls, points
        self._turns = self._run(guess)
        self._result: list[Pose] | None = None

    def advance(self) -> list[Pose] | None:
        if self._result is None:
            try:
                self._result = next(self._turns)
            except TooManyError:
                self._result = []
        return self._result

    def _run(self, guess: Pose) -> Iterator[list[Pose] | None]:
        walls, points = self._walls, self._points
        found = [first := _refine(walls, points, guess)]
        fit, best = first.fit, first.fit.score
        is_unobstructed = fit.on_walls + fit.through_walls > 1 - SCORE_MARGIN
        is_borne_out = first.is_complete and is_unobstructed and fit.on_walls > GOOD / 2
        # A high bar prunes far more, so it is lowered only as far as the best fit needs.
        for bar in 0.8, 0.6, (GOOD / 2 if is_borne_out else GOOD) - SCORE_MARGIN:
            bar = max(bar, best - SCORE_MARGIN)
            for hypothesis in hypotheses(walls, points, bar):
                if hypothesis:
                    found.append(hypothesis)
                    best = max(best, hypothesis.fit.score)
                yield None
            if best >= GOOD and best - SCORE_MARGIN >= bar:
                yield _all_that_fit(found, best - SCORE_MARGIN)
        yield _all_that_fit(found, fit.score - SCORE_MARGIN) if is_borne_out else []


class Locator:
    """Keeps the poses that fit up to date, searching again only when the scene has changed."""

    def __init__(self, walls: Walls) -> None:
        self._walls = walls
        self._search: Search | None = None
        self._scene = np.zeros(SECTORS)

    def advance(self, points: Points, guess: Pose) -> list[Pose] | None:
        scene = sector_ranges(points)
        changed = np.abs(scene - self._scene) > SLACK * (1 + scene / 2)
        if not self._search or changed.mean() > SCORE_MARGIN:
            self._search, self._scene = Search(self._walls, points, guess), scene
        return self._search.advance()


def poses_that_fit(floor: Map, points: Points, guess: Pose) -> list[Pose]:
    """The whole of a ``Search`` at once, for a scan taken at rest."""
    search = Search(walls_of(floor), points, guess)
    while (poses := search.advance()) is None:
        pass
    return poses


@lru_cache(maxsize=256)
def has_look_alike(floor: Map, pose: Pose, near: Pose, metres: float, radians: float) -> bool:
    """Whether a scan from ``pose`` might be taken to fit another pose so close to ``near``."""
    walls = walls_of(floor)
    if len(points := walls.view(pose, REACH)) < 3:
        return False
    # Obstacles could hide some of the difference, so the margin is doubled.
    bar = 1 - 2 * SCORE_MARGIN
    bounds = near.x - metres, near.y - metres, near.x + metres, near.y + metres
    seeds = (
        seed
        for seed in _seeds(walls, points, bar, bounds)
        if seed and is_within(near, seed, metres + SAME, radians + SAME_ANGLE)
    )
    return any(
        one.is_complete
        and one.fit.score >= bar
        and is_within(near, one.pose, metres, radians)
        and not is_within(pose, one.pose)
        for one in filter(None, _refined(walls, points, bar, seeds))
    )


def hypotheses(walls: Walls, points: Points, bar: float) -> Iterator[Hypothesis | None]:
    """The poses that may score ``bar`` or more. None marks a pause in the work."""
    return _refined(walls, points, bar, _seeds(walls, points, bar, walls.map.bounds))


def is_within(one: Pose, other: Pose, metres: float = SAME, radians: float = SAME_ANGLE) -> bool:
    step = between(one, other)
    return length(step) < metres and abs(step.yaw) < radians


def _refined(
    walls: Walls, points: Points, bar: float, seeds: Iterable[Pose | None]
) -> Iterator[Hypothesis | None]:
    for tried, seed in enumerate(seeds):
        if seed and walls.fit(seed, points).score > bar - 2 * SCORE_MARGIN:
            yield _refine(walls, points, seed)
        elif not seed or tried % 10 == 0:
            yield None


def _refine(walls: Walls, points: Points, seed: Pose) -> Hypothesis:
    match = Localiser(walls, seed).settle(points)
    is_on_floor = walls.map.clearance_at(match.pose.x, match.pose.y) > 0
    fit = walls.fit(match.pose, points) if is_on_floor else Fit(through_walls=1.0)
    return Hypothesis(match.pose, fit, match.is_complete)


def _all_that_fit(found: list[Hypothesis], least: float) -> list[Pose]:
    poses: list[Pose] = []
    for hypothesis in sorted(found, key=lambda one: -one.fit.score):
        is_new = not any(is_within(hypothesis.pose, pose) for pose in poses)
        if hypothesis.fit.score >= least and is_new:
            if not hypothesis.is_complete or len(poses) == MOST_POSES:
                return []
            poses.append(hypothesis.pose)
    return poses


def _squares(left: float, bottom: float, right: float, top: float) -> Points:
    """The middles of squares that cover the rectangle."""
    x, y = (np.arange(low, high, SIDE) + SIDE / 2 for low, high in ((left, right), (bottom, top)))
    return np.asarray(x + 1j * y[:, None]).ravel()


def _seeds(walls: Walls, points: Points, bar: float, bounds: Bounds) -> Iterator[Pose | None]:
    """A pose in each place where that share of the points may be on walls. None is a pause."""
    chosen = np.searchsorted(shares_of(points).cumsum(), (np.arange(SAMPLES) + 0.5) / SAMPLES)
    samples = points[chosen].astype(np.complex64)
    squares = _squares(*bounds)
    side, angle = SIDE, math.tau / HEADINGS
    places = np.repeat(squares, HEADINGS)
    yaws = np.tile(np.arange(HEADINGS) * angle, len(squares))
    for halvings in range(HALVINGS + 1):
        if halvings:
            side, angle = side / 2, angle / 2
            corners = np.array([1 + 1j, 1 - 1j, -1 + 1j, -1 - 1j]) * side / 2
            places = (places[:, None] + corners.repeat(2)).ravel()
            yaws = (yaws[:, None] + np.tile([-angle / 2, angle / 2], 4)).ravel()
        if len(places) > MOST_BOXES:
            raise TooManyError
        costs = np.empty(len(places))
        for first in range(0, len(places), BATCH):
            batch = slice(first, first + BATCH)
            costs[batch] = _costs(walls, samples, places[batch], yaws[batch], side, angle, bar)
            yield None
        kept = np.flatnonzero(np.isfinite(costs))
        kept = kept[np.argsort(costs[kept])]
        places, yaws = places[kept], yaws[kept]
    for _ in range(MOST_TRIED):
        if not len(places):
            return
        yield Pose(float(places[0].real), float(places[0].imag), float(yaws[0]))
        is_apart = np.abs(places - places[0]) > 1.5 * SAME
        is_apart |= np.cos(yaws - yaws[0]) < math.cos(SAME_ANGLE)
        places, yaws = places[is_apart], yaws[is_apart]
    raise TooManyError


def _costs(
    walls: Walls,
    samples: NDArray[np.complex64],
    places: Points,
    yaws: NDArray[np.float64],
    side: float,
    angle: float,
    bar: float,
) -> NDArray[np.float64]:
    """How far the points miss the walls from each box's middle. Infinite if no pose in it fits."""
    middles, turns = places.astype(np.complex64), np.exp(1j * yaws).astype(np.complex64)
    spread = SLACK + side / math.sqrt(2)
    slack = spread + np.abs(samples) * np.float32(angle / 2)
    misses = walls.distances(middles[:, None] + turns[:, None] * samples)
    may_fit = np.count_nonzero(misses < slack, axis=1) >= bar * len(samples)
    may_fit &= (walls.map.clearance(places) > 0) | (walls.distances(middles) < spread)
    return np.where(may_fit, np.minimum(misses, slack).sum(axis=1), np.inf)
