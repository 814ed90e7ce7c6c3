"""Swarms written out by hand, for the inspector to look at."""

from dataclasses import replace

from swarm_spi.core.status import ArenaState, Items, Snapshot, Status
from swarm_spi.geometry import Pose
from swarm_spi.inspector.feed import Feed
from swarm_spi.inspector.frame import Frame

ROOT = "/swarm/sim/given"
MARKUP = '<b>&amp;"\\N<img src=x>'


def arena(step=0, **changes):
    food = Items("food", (2, 3), (4, 5))
    state = ArenaState("given", step, 1000, False, 5.0, 0.5, 25, 25, (food,), (), (), (), ())
    return replace(state, **changes)


def robots(parents, **changes):
    """From each id's parent. ``role={1: "red"}`` and the like set a field, by id."""
    statuses = []
    for robot, parent in parents.items():
        leader = robot
        while parents.get(leader):
            leader = parents[leader]
        children = tuple(other for other in parents if parents[other] == robot)
        near = (*([parent] if parent else []), *children)
        status = Status(
            robot,
            f"r{robot}",
            Pose(1 + robot * 7 % 11, 1 + robot * 3 % 10),
            state="following" if parent else "leading",
            leader=leader,
            parent=parent,
            children=children,
            neighbours=near,
            quality=(1.0,) * len(near),
        )
        own = {field: values[robot] for field, values in changes.items() if robot in values}
        statuses.append(replace(status, **own))
    return tuple(statuses)


def frame(parents, time=0.0, silent=None, listings=(), world=None, **changes):
    snapshot = Snapshot(time, world, robots(parents, **changes), silent or {})
    return Frame.of(snapshot, {listing.request: listing for listing in listings})


def bushy(count, branching=4):
    return {i: (i + branching - 2) // branching for i in range(1, count + 1)}


def holding(parents, roles, time=0.0, **changes):
    """A frame in which robots hold those roles, given by id."""
    names = {robot: held[0].name for robot, held in roles.items()}
    changes = {"role": names, "role_name": names} | changes
    return frame(parents, time, roles=roles, **changes)


class Given(Feed):
    """Gives the frames that a test appends to ``waiting``."""

    room, live = 10_000, True

    def __init__(self, *frames):
        self.waiting, self.asked = list(frames), []

    def swarms(self):
        return [ROOT]

    def choose(self, swarm):
        pass

    def poll(self):
        frames, self.waiting = self.waiting, []
        return frames

    def ask(self, request):
        self.asked.append(request)
