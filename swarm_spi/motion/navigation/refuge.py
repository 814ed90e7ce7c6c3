"""Where a robot can go to be out of another's way."""

import cmath
import math
from collections.abc import Sequence

import numpy as np

from swarm_spi.geometry.segments import distances_to
from swarm_spi.motion.navigation.avoidance import BERTH
from swarm_spi.motion.navigation.course import nearest_on
from swarm_spi.motion.navigation.lanes import LANE, SLACK, Lane
from swarm_spi.motion.planning.costs import CostGrid
from swarm_spi.motion.planning.planner import ESCAPE, Planner
from swarm_spi.motion.planning.roadmap import LEVELS, PathTree, Roadmap, straightened
from swarm_spi.motion.separation.occupants import Occupant
from swarm_spi.motion.separation.regions import Region

#: The metres that a robot will drive so as not to stand at the edge of a lane, inside one that it
#: need not clear at once, or where the one that it must clear will go next.
_EDGE, _INSIDE, _BEYOND = 0.5, 1.5, 2.0


def step_aside(
    here: complex,
    aim: complex,
    lane: Lane,
    lanes: Sequence[Lane],
    others: Sequence[Occupant],
    planner: Planner,
) -> complex | None:
    """A refuge straight to the side of the lane, if nothing is in the way. It needs no search."""
    foot, run = nearest_on(lane.line, here)
    across = cmath.rect(lane.width + SLACK, cmath.phase(run) + math.pi / 2)
    for place in sorted(
        (foot + across, foot - across), key=lambda p: 2 * abs(p - here) + abs(p - aim)
    ):
        way = Region(here, place, 0.0)
        if (
            planner.is_straight(here, place)
            and all(one.gap(place) > SLACK / 2 for one in lanes)
            and all(
                way.distance(one.position)
                >= min(one.radius + planner.radius + BERTH, abs(one.position - here))
                for one in others
            )
        ):
            return place
    return None


def to_refuge(
    grid: CostGrid, here: complex, aim: complex, lane: Lane, lanes: Sequence[Lane]
) -> list[complex] | None:
    """The path to the best place outside the lane. Places near ``aim`` are better."""
    if not (found := _search(grid, here, levels=0)):
        return None
    start, tree = found
    points = tree.roadmap.points
    scores = tree.costs + np.abs(points - aim) / 2 + (grid.cost[grid.cells_of(points)] - 1) / 4
    for one in lanes:
        gaps = one.gaps(points)
        scores[gaps < SLACK] += _EDGE
        scores[gaps < SLACK / 3] += math.inf if one is lane else _INSIDE
    *_, before, end = lane.line
    if end != before:
        beyond = end + (end - before) / abs(end - before) * LANE
        scores[distances_to(points, end, beyond) < lane.width] += _BEYOND
    best = int(scores.argmin())
    return None if math.isinf(scores[best]) else _path(tree, start, best)


def way_out(grid: CostGrid, here: complex, other: complex) -> list[complex] | None:
    """The path past the other robot to the furthest place, which leads out of any dead end."""
    if not (found := _search(grid, here)) or (there := grid.nearest_free(other, ESCAPE)) is None:
        return None
    start, tree = found
    is_beyond = tree.roadmap.search(tree.roadmap.node_at(there)).costs < tree.costs
    reach = np.where(is_beyond & np.isfinite(tree.costs), tree.costs, 0)
    return _path(tree, start, int(reach.argmax())) if reach.any() else None


def _search(grid: CostGrid, here: complex, levels: int = LEVELS) -> tuple[complex, PathTree] | None:
    if (start := grid.nearest_free(here, ESCAPE)) is None:
        return None
    roadmap = Roadmap(grid, levels)
    return start, roadmap.search(roadmap.node_at(start))


def _path(tree: PathTree, start: complex, node: int) -> list[complex]:
    return straightened(tree.roadmap.grid, np.append(start, tree.to_root(node)[::-1]))
