"""``roles: auto``: the search for causes, the leader's decisions, and whole swarms."""

import random
from dataclasses import replace
from itertools import dropwhile, groupby
from operator import not_

import pytest
from support.command import invoke

from swarm_spi.common.errors import SwarmError
from swarm_spi.comms.encoding import pack_message, unpack_message
from swarm_spi.hierarchy import Member
from swarm_spi.learning import Range, Spaces
from swarm_spi.roles.discovery import history
from swarm_spi.roles.discovery.causes import find_causes
from swarm_spi.roles.discovery.events import Events
from swarm_spi.roles.discovery.history import History, Outcome, Segment
from swarm_spi.roles.discovery.report import roles_in_yaml
from swarm_spi.roles.discovery.review import Decision, Planning, Reviewer
from swarm_spi.roles.discovery.service import Discovery, Findings
from swarm_spi.roles.tree import RoleTree, roles_under_reward
from swarm_spi.scenario import load
from swarm_spi.sim.swarm import Swarm

KEYS = ("nothing", "a", "b", "c")
SPACES = Spaces.of({"key": KEYS, "noise": ("no", "yes"), "lamp": ("no", "yes")}, KEYS)
EVENTS = Events(SPACES)
A, B, C = (EVENTS.goals.index(f"{key} key") for key in "abc")
ROBOTS = 4


class Room:
    """Robots press keys at random, and one history hears of it all. A step is one tick."""

    def __init__(self, pay, seed=0):
        """``pay`` takes the room and the robots' keys, and gives each robot's reward."""
        self.pay, self.random = pay, random.Random(seed)
        self.histories = [History(EVENTS, robot) for robot in range(ROBOTS)]
        self.reviewer = Reviewer(EVENTS, self.histories[0], 1)
        self.decision, self.now, self.lamp, self.past = Decision(), 0, 0, []

    def run(self, steps, planning=None):
        """With ``planning``, which takes the decision, there are also reviews."""
        for _ in range(steps):
            self.now += 1
            keys = self.random.choices(range(4), [30, 1, 1, 1], k=ROBOTS)
            rewards, free = self.pay(self, keys), not self.decision.goals
            self.past.append(keys)
            for own, key, reward in zip(self.histories, keys, rewards, strict=True):
                sensed = key, self.random.randrange(2), self.lamp
                if segment := own.record(Outcome(self.now, key, free, reward, sensed, False)):
                    self.histories[0].add(segment)
            if planning and self.now % 16 == 1:
                before = self.decision
                self.decision = self.reviewer.review(before, self.now, planning(before))
        return self

    def causes(self):
        return set(find_causes(self.histories[0].since(0), EVENTS, (), triggers=False))


def by_own_key(room, keys):
    return [float(key == 1) for key in keys]


def by_lamp(room, keys):
    """The key a lights a lamp. The key b puts it out, and pays."""
    paid = room.lamp and 2 in keys
    room.lamp = int(not paid and (room.lamp or 1 in keys))
    return [float(paid)] * ROBOTS


def by_hidden_order(room, keys):
    """Whoever presses b is paid, if another robot pressed a in the last three steps."""
    early = {robot for past in room.past[-3:] for robot, key in enumerate(past) if key == 1}
    return [float(key == 2 and bool(early - {robot})) for robot, key in enumerate(keys)]


def test_a_cause_is_found_through_the_sensor_that_it_changes():
    assert Room(by_lamp).run(400).causes() == {A, B}


def test_a_rare_large_reward_does_not_hide_the_others():
    def pay(room, keys):
        return [2.0] * ROBOTS if room.now == 9 else by_hidden_order(room, keys)

    assert Room(pay).run(1000).causes() == {A}


def test_a_cause_is_found_before_any_reward_has_come():
    assert Room(lambda room, keys: [0 * r for r in by_lamp(room, keys)]).run(400).causes() == {A, B}


def test_a_cause_is_found_that_no_sensor_shows_and_that_pays_another_robot():
    assert Room(by_hidden_order).run(1000).causes() == {A}


@pytest.mark.parametrize("seed", range(3))
def test_no_cause_is_found_where_each_earns_alone_or_all_by_luck(seed):
    assert not Room(by_own_key, seed).run(600).causes()
    assert not Room(lambda room, _: [room.random.random() < 0.1] * ROBOTS, seed).run(600).causes()


def room_with_roles(pays):
    """The roles a, b and c are on trial, and ``pays`` says whether some goals earn anything."""
    room = Room(lambda room, _: [pays(room) and room.now % 4 == 0] * ROBOTS)
    room.decision = Decision(goals=(A, B, C))
    return room


def plan_of_a_and_b(_):
    return Planning(frozenset([A, B]), 1.0)


def test_a_role_that_no_plan_uses_is_dropped_and_comes_back_when_the_reward_stops():
    room = room_with_roles(lambda room: room.now < 700).run(700, plan_of_a_and_b)
    assert room.decision.goals == (A, B)
    assert room.run(300, plan_of_a_and_b).decision.goals == (A, B, C)


def test_a_role_that_no_plan_uses_is_kept_if_the_reward_falls_without_it():
    room = room_with_roles(lambda room: C in room.decision.goals).run(1000, plan_of_a_and_b)
    assert (room.decision.goals, room.decision.needed) == ((A, B, C), (C,))


def test_roles_that_never_pay_take_ever_less_of_the_time():
    room, on_trial = Room(by_lamp), []
    for _ in range(260):
        on_trial.append(bool(room.run(16, lambda _: Planning()).decision.goals))
    spells = [len(list(spell)) for _, spell in groupby(dropwhile(not_, on_trial))]
    shares = [trial / free for trial, free in zip(spells[::2], spells[1:-1:2], strict=False)][-3:]
    assert shares == sorted(shares, reverse=True)
    assert shares[-1] < shares[0] / 3


def test_a_history_is_bounded_and_takes_a_segment_once(monkeypatch):
    monkeypatch.setattr(history, "MOST_STEPS", 200)
    kept = Room(by_lamp).run(400).histories[0]
    assert 150 < len(kept.since(0)) <= 200
    assert kept.since(0).times.min() > 300
    segments = (kept.record(Outcome(500 + i, 0, True, 0, (0, 0, 0), False)) for i in range(16))
    segment = next(filter(None, segments))
    assert [kept.add(segment), kept.add(segment)] == [True, False]
    assert not kept.add(Segment(7, 600, segment.percepts[:-1]))


def test_a_number_gives_goals_that_a_role_can_have():
    spaces = Spaces.of({"charge": Range(0, 1), "a very long name " * 3 + "!": ("no", "yes")}, 2)
    events = Events(spaces)
    goals = [
        goal for goal, true in zip(events.goals, events.truth([(0.3, 1)])[0], strict=True) if true
    ]
    assert goals[:3] == ["charge >= 0.125", "charge >= 0.25", "charge < 0.375"]
    roles = roles_under_reward(goals)
    assert RoleTree(roles, spaces).goals[1:] == goals
    assert max(len(role.name) for role in roles) == 40


def test_the_decision_that_paid_last_wins_and_damaged_ones_are_ignored():
    adopted = []
    robot = Discovery(SPACES, Member(1), 1, adopted.append)
    paid = Findings(EVENTS.signature, 90, Decision(paid_at=80, version=3, goals=(A, B)), ())
    robot.receive(2, unpack_message(Findings, pack_message(paid)))
    for rival in (
        Decision(paid_at=40, version=9),
        Decision(paid_at=85, goals=(A, A)),
        Decision(paid_at=85, goals=(999,)),
        Decision(paid_at=2**60),
    ):
        robot.receive(3, replace(paid, decision=rival))
    assert [plans.tree.goals for plans in adopted] == [["reward", "a key", "b key"]]


def test_until_roles_are_found_a_swarm_does_what_the_plain_learner_does():
    plain, auto = (
        Swarm(load("pills", ["steps=80", "robots=4", r])) for r in ("roles=[]", "roles=auto")
    )
    assert (auto.run().arena.rewards, auto.poses()) == (plain.run().arena.rewards, plain.poses())
    assert [(s.role, s.problems) for s in auto.snapshot().robots] == [
        (s.role, s.problems) for s in plain.snapshot().robots
    ]


def test_a_swarm_finds_roles_through_loss_and_faults_and_they_can_be_used_again(tmp_path):
    scenario, saved, pasted = (tmp_path / name for name in ("auto.yaml", "saved", "pasted.yaml"))
    scenario.write_text(
        """
        task: {name: team, exclusive: true, size: 9, pads: 2}
        robots: 4
        roles: auto
        steps: 3000
        radio: {loss: 0.1}
        faults: [{step: 40, do: split, duration: 30}, {step: 150, do: kill, duration: 20}]
        """
    )
    swarm = Swarm(load(scenario))
    task = swarm.scenario.task
    order = tuple(f"{colour} pressed" for colour in task.order(0))

    def trees():
        return {tuple(r.controller.roles.plans.tree.goals) for r in swarm.host.robots.values()}

    swarm.run(200)
    while [r.subgoals for r in swarm.host.robots[1].rules()[:1]] != [order] or len(trees()) > 1:
        assert not swarm.finished
        swarm.run(20)
    saved.mkdir()
    for name, content in swarm.host.files().items():
        (saved / name).write_bytes(content())
    [tree] = trees()
    assert set(tree) <= {"reward", *(f"{colour} pressed" for colour in task.items)}

    printed = roles_in_yaml(roles_under_reward(tree[1:]))
    rules = invoke(f"rules {saved}").output
    assert printed in rules
    assert ", ".join(order) in rules
    assert printed in invoke(f"run {scenario} --load {saved} --set steps=10").output
    pasted.write_text(f"task: team\n{printed}")
    assert tuple(load(pasted).role_tree.goals) == tree
    assert tuple(load("team", [f"roles={saved}"]).role_tree.goals) == tree


def test_a_run_that_found_no_roles_says_so(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "roles: []" in invoke("run team --set roles=auto --set steps=2 --save auto").output
    (tmp_path / "again.yaml").write_text("{task: team, roles: ./auto}")
    with pytest.raises(SwarmError, match="that run found no roles"):
        load("again.yaml")
