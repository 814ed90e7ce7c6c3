"""Robots never touch. ``Room.tick`` asserts that of their true poses twenty times a second."""

import math
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import product

import pytest
from support import crowd
from support.base import box
from support.pen import CELL, Room, at
from support.tour import look_alikes

from swarm_spi.bodies.reservation import UNCONFIRMED
from swarm_spi.bodies.saved_pose import Others, Saved, SavedPose, could_be_mistaken
from swarm_spi.common.errors import SwarmError
from swarm_spi.control import GoTo
from swarm_spi.fleet.trials import TrialStore
from swarm_spi.fleet.writer import Writer
from swarm_spi.geometry import Pose
from swarm_spi.geometry.frames import between, length
from swarm_spi.motion import BaseVelocity
from swarm_spi.motion.separation.peers import Sighting
from swarm_spi.motion.separation.regions import Region
from swarm_spi.scenario import load
from swarm_spi.tasks import STAY
from swarm_spi.tasks.grid import FORWARD, LEFT


def settled(size, *starts, **keys):
    """Its robots stay where they are unless a test gives them a plan."""
    room = Room(size, *starts, **keys)
    for robot in room.robots:
        robot.wander = lambda: STAY
    room.run(2)
    return room, *room.robots


def cell_of(room, robot):
    return room.pen.cell_at(robot.base.pose)


def go(room, robot, cell, *actions):
    robot.plan.extend(actions)
    room.until(lambda: not robot.plan and robot.pilot.is_ready and cell_of(room, robot) == cell)


def covers(regions, robot):
    """Whether the robot's true outline lies in these regions."""
    return crowd.covers(regions, robot.position, robot.base.profile.radius)


def is_right(robot):
    error = between(robot.pilot.estimator.pose, robot.base.pose)
    return length(error) < 0.12 and abs(error.yaw) < 0.4


def upset(room, robot):
    """One thing that a lab's day may bring."""
    rng, off = room.random, [other for other in room.robots if not other.pilot]
    event = rng.choice(
        ["end", "cut", "kill", "cut all", "disk", "hand", "place", "away", "turn", "air"]
    )
    if event == "air":
        room.loss, room.delay = rng.choice([0, 0, 0.3, 0.7, 1]), rng.choice([1, 3, 25])
    elif event == "disk":
        robot.disk.is_full, robot.disk.hangs = rng.random() < 0.3, rng.random() < 0.3
    elif event == "cut all":
        for other in room.running:
            other.cut_power()
    elif robot.pilot and event in ("end", "cut", "kill"):
        {"end": robot.terminate, "cut": robot.cut_power, "kill": robot.kill}[event]()
    elif robot.pilot and event == "hand":
        robot.manual = BaseVelocity(rng.choice([0.3, 0.3, -0.3, 0]), rng.choice([0, 0, 0.5, -2]))
    elif robot.pilot and event == "place" and not robot.base.speed:
        place(robot)
    elif robot in off and event == "turn" and not robot.base.speed:
        robot.base.pose = replace(robot.base.pose, yaw=rng.randrange(-4, 4) * math.pi / 4)
    elif robot in off and event == "away":
        robot.in_pen = False
        for other in room.running:
            other.pilot.clear(robot.id)


def place(robot):
    with suppress(SwarmError):
        robot.manual = None
        robot.pilot.place(robot.base.pose)


def switch_on(room, robot):
    """One that was away is put where nobody is or is heading, while the others are held."""
    if robot.in_pen:
        robot.switch_on()
        return
    if len(room.running) < len(room.robots) - 1:
        return
    air, room.loss, room.delay = (room.loss, room.delay), 0, 1
    for other in room.running:
        other.pilot.hold = "paused"
    room.run(1)
    cells = [Pose(*at(*cell, 0)) for cell in product(range(9), repeat=2) if cell in room.pen]
    free = [p for p in cells if all(length(between(p, r.base.pose)) > 0.42 for r in room.running)]
    # No sensor could show that it was carried to the very pose that looks like its last.
    last = (robot.disk.files.get(SavedPose) or SavedPose(robot.placement.start)).pose
    if free := [pose for pose in free if not could_be_mistaken(room.pen.map, [pose], last)]:
        robot.base.pose, robot.in_pen = room.random.choice(free), True
        robot.switch_on()
        robot.pilot.hold = "not started"
        room.run(2)
        place(robot)
        room.run(1)
    room.loss, room.delay = air
    for other in room.running:
        other.pilot.hold = ""


def turn_hostile(room, robot):
    mind, others = crowd.Hostile(room.random.random()), set(room.robots) - {robot}
    robot.wish = lambda: mind.wish(robot, sorted(others, key=lambda other: other.id))


def a_day_in_the_lab(seed, seconds, *, hostile=False):
    """The robots take random steps or, if ``hostile``, drive at each other on a wider floor."""
    size, model = [((4, 1), "tb4_lite"), ((3, 3), "tb3_burger"), ((3, 2), "tb4_lite")][seed % 3]
    size, keys = ((size[0] + 1, size[1] + 1), {"controller": "external"}) if hostile else (size, {})
    starts = [(1, 1, 0), (size[0], size[1], 2), (2, 2, 1)][: 2 + (size[1] > 1)]
    reference = "pose" if seed % 4 == 2 else "walls"
    room = Room(size, *starts, model=model, seed=seed, body={"reference": reference}, **keys)
    for robot in room.robots if hostile else ():
        turn_hostile(room, robot)
    rng = room.random
    while room.ticks < 5 * seconds:
        room.tick()
        for robot in room.robots:
            if robot.pilot and (held := robot.pilot.claims.held):
                assert covers(held, robot)
            if rng.random() < 0.02:
                upset(room, robot)
            if not robot.pilot:
                if rng.random() < 0.1 and not (robot.base.speed or robot.base.turn_rate):
                    switch_on(room, robot)
            elif robot.pilot.lost and rng.random() < 0.03 and not robot.base.speed:
                place(robot)
            elif robot.pilot.is_ready and not robot.pilot.reservation.is_searching:
                assert is_right(robot)
    return room


@pytest.mark.parametrize("seed", [0, *(pytest.param(s, marks=pytest.mark.long) for s in (1, 2))])
def test_no_restart_power_cut_loss_or_order_makes_robots_touch(seed):
    room = a_day_in_the_lab(seed, 100)

    # Once the faults are over and the operator has placed those that ask, every robot goes on.
    room.loss, room.delay = 0, 1
    for robot in room.robots:
        robot.disk.is_full = robot.disk.hangs = False
        robot.manual = None
    room.run(1)
    here = [robot for robot in room.robots if robot.in_pen]
    for robot in here:
        if not robot.pilot:
            robot.switch_on()
        for gone in set(room.robots) - set(here):
            robot.pilot.clear(gone.id)
    room.run(3)
    for robot in here:
        if robot.pilot.lost:
            robot.pilot.place(robot.base.pose)
    steps, cells = (
        [robot.core.stepper.steps + 3 for robot in here],
        [cell_of(room, r) for r in here],
    )
    room.until(lambda: cells != [cell_of(room, robot) for robot in here])
    room.until(lambda: all(r.core.stepper.steps >= n for r, n in zip(here, steps, strict=True)))


def test_no_fault_and_no_command_makes_real_robots_touch_that_drive_freely():
    room = a_day_in_the_lab(1, 50, hostile=True)
    assert sum(robot.metres for robot in room.robots) > 1


@pytest.mark.parametrize("model", ["tb3_burger", "tb4_lite"])
def test_real_robots_swap_places_though_a_third_of_the_claims_are_lost(model):
    room = Room((6, 4), (1, 2, 0), (6, 2, 2), model=model, controller="goto")
    room.loss, (one, other) = 0.3, room.robots
    goals = {one: other.base.pose, other: one.base.pose}
    for robot, goal in goals.items():
        robot.wish = partial(GoTo, goal.x, goal.y)
    room.until(lambda: all(length(between(r.base.pose, goals[r])) < 0.1 for r in goals), 40)


@pytest.mark.parametrize(("metres", "everyone"), [(0.12, False), (0.2, True), (0.26, False)])
def test_a_robot_that_restarts_mid_move_holds_its_floor_and_then_goes_on(metres, everyone):
    room, one, other = settled((7, 1), (2, 1, 0), (1, 1, 0))
    one.plan.append(FORWARD)
    other.wander = lambda: FORWARD
    room.until(lambda: one.base.pose.x > 2.5 * CELL + metres - 0.05)
    for robot in [one, other][: 1 + everyone]:
        robot.terminate()
    room.run(1)
    for robot in [one, other][: 1 + everyone]:
        robot.switch_on()
    one.pilot.hold = "not started"
    room.run(8)
    assert covers(other.pilot.claims.others[1], one)
    one.pilot.hold, one.wander = "", lambda: FORWARD
    room.until(lambda: cell_of(room, other) == (4, 1))


@pytest.mark.parametrize("degrees", [90, 135, 180])
def test_a_robot_that_was_turned_while_off_keeps_its_cell_and_the_others_go_on(degrees):
    room, one, other = settled((4, 3), (1, 1, 0), (2, 3, 3))
    go(room, one, (2, 1), FORWARD)
    one.terminate()
    one.base.pose = replace(one.base.pose, yaw=math.radians(degrees))
    one.switch_on()
    other.wander = lambda: FORWARD
    room.run(12)
    assert (one.pilot.stopped, cell_of(room, other)) == (UNCONFIRMED, (2, 2))


@pytest.mark.parametrize(
    ("size", "start", "found"),
    [
        ((4, 1), (2, 1, 0), (3, 1, 2)),  # turned round, it sees what it saw on its start
        ((3, 1), (1, 1, 0), (2, 1, 2)),  # turned round in the middle, it sees what it last saw
        ((3, 3), (1, 2, 0), (2, 2, 1)),
    ],
)
def test_no_pose_is_confirmed_that_only_looks_right(size, start, found):
    room, one = settled(size, start)
    go(room, one, found[:2], FORWARD)
    one.terminate()
    one.base.pose = Pose(*at(*found))
    one.switch_on()
    room.run(3)
    assert (one.pilot.stopped, covers(one.pilot.claims.held, one)) == (UNCONFIRMED, True)


def test_a_full_disk_stops_only_the_move_that_a_restart_could_mistake():
    room, one = settled((4, 1), (1, 1, 0))
    one.disk.is_full = True
    go(room, one, (4, 1), *[FORWARD] * 3, LEFT, LEFT, STAY)
    assert one.writer.errors
    assert one.base.pose.yaw == pytest.approx(math.pi / 2, abs=0.1)
    one.cut_power()
    one.switch_on()
    room.run(3)
    assert (one.pilot.stopped, covers(one.pilot.claims.held, one)) == (UNCONFIRMED, True)


def test_a_robot_that_cannot_find_itself_stops_the_others_until_it_is_placed():
    tape = {"walls": box(-2, -2, 5, 4), "model": "tb3_burger"}
    room, one, other = settled((4, 3), (1, 1, 0), (4, 3, 2), **tape)
    one.terminate()
    one.switch_on()
    room.run(1)
    other.plan.append(FORWARD)
    room.run(8)
    assert (cell_of(room, other), other.pilot.stopped[-10:]) == ((4, 3), "to find r1")
    one.pilot.place(one.base.pose)
    go(room, other, (3, 3))


def test_a_robot_that_is_carried_off_is_avoided_where_it_is_put_down():
    room, one, other = settled((4, 3), (1, 1, 0), (4, 3, 2))
    one.base.pose = Pose(*at(2, 3, 0.6))
    room.run(2)
    other.wander = lambda: FORWARD
    room.run(12)
    assert (bool(one.pilot.lost), cell_of(room, other)) == (True, (3, 3))


@pytest.mark.parametrize("restart", [False, True])
def test_no_robot_is_placed_on_one_that_is_off_until_that_is_away(restart):
    room, one, other = settled((4, 3), (1, 1, 0), (4, 2, 2))
    go(room, one, (2, 1), FORWARD)
    room.run(1)
    one.cut_power()
    if restart:
        other.terminate()
        other.switch_on()
    room.run(3)
    for pose in at(2, 1, 0), at(2.7, 1, 0):
        with pytest.raises(SwarmError, match="r1 is not heard, and holds that floor"):
            other.pilot.place(Pose(*pose))
    other.pilot.place(other.base.pose)
    other.pilot.clear(1)
    other.pilot.place(Pose(*at(2, 1, 0)))


@pytest.mark.parametrize("disk_is_full", [False, True])
def test_away_outlasts_a_reboot_and_ends_when_the_robot_returns(disk_is_full):
    room, one, other = settled((5, 2), (1, 1, 0), (5, 1, 2))
    one.cut_power()
    other.pilot.clear(1)
    room.tick()
    other.cut_power()
    other.switch_on()
    go(room, other, (4, 1), FORWARD)

    other.disk.is_full = disk_is_full
    one.switch_on()
    one.plan.append(FORWARD)
    room.run(8)
    assert other.pilot.claims.away == []
    # It moves only once no restart can make the other take it to be away.
    assert cell_of(room, one) == ((1, 1) if disk_is_full else (2, 1))
    for robot in one, other:
        robot.cut_power()
    other.switch_on()
    assert other.pilot.claims.away == [1] * disk_is_full


def test_a_robot_that_was_off_learns_from_the_others_that_one_was_taken_away():
    room, gone, told, off = settled((5, 2), (1, 1, 0), (1, 2, 0), (3, 1, 2))
    off.terminate()
    room.run(1)
    gone.cut_power()
    room.run(1)
    told.pilot.clear(1)
    gone.in_pen = False
    told.terminate()
    for robot in told, off:
        robot.switch_on()
    go(room, off, (1, 1), FORWARD, FORWARD)


def test_a_robot_that_was_off_throughout_a_return_does_not_free_that_robots_floor():
    room, off, other, back, witness = settled((5, 2), (2, 1, 2), (3, 2, 0), (1, 1, 0), (5, 2, 0))
    back.cut_power()
    room.run(1)
    for robot in off, other, witness:
        robot.pilot.clear(back.id)
    for robot in off, other:
        robot.terminate()
    back.switch_on()
    room.run(3)
    back.cut_power()
    for robot in off, other:  # with the lowest id, these two are a majority
        robot.switch_on()
    room.run(3)
    witness.cut_power()
    off.wander = lambda: FORWARD
    room.run(8)
    assert (cell_of(room, off), off.pilot.claims.away) == ((2, 1), [])
    assert off.pilot.stopped == "waiting to hear from r3"


@pytest.mark.parametrize("disk_is_full", [False, True])
def test_a_robot_that_is_placed_at_its_look_alike_never_restarts_at_its_old_pose(disk_is_full):
    room, one = settled((4, 3), (1, 1, 0))
    go(room, one, (2, 1), FORWARD)
    room.run(1)
    one.disk.is_full, [one.base.pose] = disk_is_full, look_alikes(room.pen.map, one.base.pose)
    one.pilot.place(one.base.pose)
    room.run(1)
    one.cut_power()
    one.switch_on()
    room.run(3)
    assert covers(one.pilot.claims.held, one)
    assert one.pilot.lost == UNCONFIRMED if disk_is_full else is_right(one)


def test_a_robot_that_is_lifted_to_its_look_alike_holds_that_cell_even_after_a_restart():
    room, one = settled((4, 3), (1, 1, 0))
    go(room, one, (2, 1), FORWARD)
    one.pilot.disturbed, one.pilot.hold = True, "it was lifted"
    [one.base.pose] = look_alikes(room.pen.map, one.base.pose)
    room.run(1)
    assert covers(one.pilot.claims.held, one)
    one.cut_power()
    one.switch_on()
    room.run(3)
    assert (one.pilot.lost, covers(one.pilot.claims.held, one)) == (UNCONFIRMED, True)


@pytest.mark.parametrize(
    ("model", "manual", "metres"),
    [
        ("tb3_burger", None, 0.33),
        ("tb4_lite", None, 0.2),
        ("tb4_lite", BaseVelocity(0.3, 0), 0.3),
        ("tb3_burger", BaseVelocity(0.3, 0.5), 0.3),
    ],
)
def test_a_base_that_runs_on_after_a_kill_stays_inside_its_regions(model, manual, metres):
    room, one = settled((4, 3), (1, 1, 0), model=model)
    one.plan.append(STAY if manual else FORWARD)
    one.manual = manual
    room.until(lambda: one.base.pose.x > 1.5 * CELL + metres)
    reserved = one.pilot.claims.held
    one.kill()
    room.run(2)
    assert covers(reserved, one)


@pytest.mark.parametrize("turn_rate", [0, 0.15])
def test_a_robot_driven_by_hand_stops_short_of_another_and_is_avoided(turn_rate):
    room, one, other = settled((5, 2), (1, 1, 0), (4, 1, 2))
    one.manual = BaseVelocity(0.3, turn_rate)
    room.run(15)
    assert one.base.pose.x > 2.5 * CELL
    one.manual, other.wander = None, lambda: FORWARD
    room.run(10)
    assert covers(other.pilot.claims.others[1], one)
    assert not other.pilot.claims.touching(Region.disc(complex(*at(1, 1, 0)[:2]), CELL / 2))


def test_a_robot_driven_by_hand_needs_the_others_consent_and_stays_inside_tape():
    room, _, one = settled((3, 2), (1, 2, 0), (2, 1, 0), walls=box(-2, -2, 5, 4))
    room.loss, one.manual = 1, BaseVelocity(0.3, 0)
    room.run(4)
    assert one.base.pose.x + 0.171 < 3 * CELL
    room.loss = 0
    room.run(8)
    assert 3 * CELL < one.base.pose.x + 0.171 < 4 * CELL


def test_saved_files_are_read_back_and_a_damaged_one_is_not_trusted(tmp_path):
    store, writer = TrialStore(load("lab", [f"floor.folder={tmp_path}"]), "lite1"), Writer()
    others = Others(
        {"burger1": Sighting(7, 9, away=True)}, {"lite2": (0.75, 1.25, 1.25, 1.25, 0.25)}
    )
    Saved(Others, store, writer).save(others)
    writer.flush()
    assert Saved(Others, store, writer).value == others
    file = store.home / "lite1.others.json"
    file.write_text(file.read_text().replace("0.75,", ""))
    assert Saved(Others, store, writer).is_damaged
    file = store.home / "lite1.whereabouts.json"
    # As release 0.2.0 wrote it.
    head = '{"format": "swarm_spi whereabouts", "version": 1, '
    file.write_text(head + '"pose": {"x": 1.25, "y": 0.75, "yaw": 0.5}}')
    assert Saved(SavedPose, store, writer).value.pose == Pose(1.25, 0.75, 0.5)
    file.write_text(head)
    assert Saved(SavedPose, store, writer).is_damaged
