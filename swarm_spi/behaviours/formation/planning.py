"""Making a plan for the robots that there are, from where they stand."""

import statistics
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from swarm_spi.behaviours.formation.assignment import assign
from swarm_spi.behaviours.formation.fitting import Outline
from swarm_spi.behaviours.formation.obstacles import ROBOT_GAP
from swarm_spi.behaviours.formation.orders import Orders
from swarm_spi.behaviours.formation.plan import Frame, Plan, Slot
from swarm_spi.behaviours.formation.records import Record
from swarm_spi.behaviours.formation.shapes import offsets_of, points_of
from swarm_spi.behaviours.formation.stretches import NoWayError, StretchPlanner
from swarm_spi.geometry.frames import Points, wrap
from swarm_spi.maps import Map

#: The share of the top speed at which robots drive to their slots. The rest is for catching up.
FORMING_SPEED = 0.85


class Planned(NamedTuple):
    plan: Plan
    slots: dict[int, Slot]
    #: Why the route cannot be followed, or nothing.
    problem: str


def make_plan(
    plan_id: int,
    floor: Map,
    orders: Orders,
    members: Sequence[Record],
    obstacles: Sequence[complex],
    last: Plan | None,
    time: float,
    pause: float,
    sidestep: complex,
) -> Planned:
    """``time`` is how far the ``last`` plan has got.

    With a ``pause``, the robots only form up, and then stand for that many seconds.
    """
    robots, radius = np.array([one.position for one in members]), max(m.radius for m in members)
    least = 2 * radius + ROBOT_GAP
    offsets = offsets_of(orders.shape, len(members), orders.spacing, least)
    outline = Outline(floor, offsets, radius, np.array(obstacles, complex))
    route = points_of(orders.route).tolist()
    reached = last.reached_at(time) if last and last.checksums[0] == orders.checksums[0] else 0
    frame = _carried_on(outline, robots, last, time) if last else _first(outline, robots, orders)
    if floor.clearance([frame.centre])[0] < radius:
        frame = Frame(complex(robots[np.abs(robots - frame.centre).argmin()]), frame.heading)
    if route and reached == len(route):
        frame = Frame(route[-1], frame.heading)
    if sidestep and floor.is_clear(frame.centre, frame.centre + sidestep, radius):
        frame = Frame(frame.centre + sidestep, frame.heading)
    planner, side, problem = (
        StretchPlanner(outline, route),
        complex(robots.mean()) - frame.centre,
        "",
    )
    try:
        stretch = (planner.stop_at if pause else planner.next_stretch)(frame, reached, side)
    except NoWayError as error:
        stretch, problem = planner.stop_at(frame, reached, side), str(error)
    start = stretch[0].frame
    if is_huddle := not outline.fits(start):
        places = outline.huddle(start.centre, max(orders.spacing, least))
        places = np.append(places, robots[np.argsort(np.abs(robots - start.centre))][len(places) :])
        offsets = (places - start.centre) * np.exp(-1j * start.heading)
        outline = Outline(floor, offsets, radius, np.empty(0, complex))
    top_speed = _top_speed(members)
    slots, gate = assign(outline, start, robots, FORMING_SPEED * top_speed)
    formed_at, speed = max(slot.arrives_at for slot in slots), orders.speed * top_speed
    moves = (key._replace(time=formed_at + pause + key.time / speed) for key in stretch)
    keyframes = stretch[0]._replace(time=formed_at), *moves
    plan = Plan(plan_id, len(members), orders.checksums, keyframes, gate, is_huddle)
    return Planned(plan, {one.id: slot for one, slot in zip(members, slots, strict=True)}, problem)


def _top_speed(members: Sequence[Record]) -> float:
    """That of the slowest robot, not counting any that is under half as fast as most."""
    usual = statistics.median_high(one.max_speed for one in members)
    return min(one.max_speed for one in members if one.max_speed >= usual / 2)


def _first(outline: Outline, robots: Points, orders: Orders) -> Frame:
    """Around the robots' middle. A named shape lies along their longest axis."""
    centre = complex(robots.mean())
    axes = np.sum((robots - centre) ** 2) * np.sum(outline.offsets**2).conjugate()
    is_free = isinstance(orders.shape, str) and abs(axes) > 1e-6
    return Frame(centre, float(np.angle(axes)) / 2 if is_free else 0.0)


def _carried_on(outline: Outline, robots: Points, last: Plan, time: float) -> Frame:
    """The last frame, or the nearest one that suits a group which has grown or shrunk."""
    centre, heading = last.frame_at(time)
    shift = complex(robots.mean()) - centre
    if len(robots) == last.size or (last.gate and time < last.formed_at) or not shift:
        return Frame(centre, wrap(heading))
    if len(robots) < last.size:
        # Each part of a broken formation draws up to the old middle, where it meets the others.
        backs = -(outline.slots(Frame(0j, heading)) / shift).real * abs(shift)
        shift *= min(1.0, (backs.max() + outline.radius + ROBOT_GAP) / abs(shift))
    return Frame(centre + shift, wrap(heading))
