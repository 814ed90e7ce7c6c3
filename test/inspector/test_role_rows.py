from dataclasses import replace

import pytest
from support.inspector import holding

from swarm_spi import scenario
from swarm_spi.cli.role_table import role_lines
from swarm_spi.inspector import role_words
from swarm_spi.inspector.role_rows import role_groups
from swarm_spi.roles.status import HeldRole
from swarm_spi.sim.swarm import Swarm

CHAIN = {1: 0, 2: 1, 3: 2, 4: 3}
CHIEF = HeldRole("chief", "reward", "", ("red", "blue"), "asked", ("red", "blue"), attempt=10)
RED = HeldRole("red", "red pressed", "chief", state="asked", request=10, hops=3)


def outline(group):
    return [(row.depth, row.name, row.holders) for row in group.rows]


@pytest.mark.parametrize(
    ("step", "state", "number", "shown"),
    [
        (0, "ready", 10, "↓ request sent"),
        (0, "reached", 8, "↓ request sent"),
        (0, "asked", 10, "↓ asked"),
        (0, "reached", 10, "↑ reached, sent"),
        (0, "failed", 10, "↑ failed, sent"),
        (1, "reached", 10, "↑ reached"),
        (1, "holding", 10, "↑ holding"),
    ],
)
def test_a_request_goes_down_and_its_result_comes_up(step, state, number, shown):
    roles = {1: (replace(CHIEF, step=step),), 4: (replace(RED, state=state, request=number),)}
    [group] = holding(CHAIN, roles).role_groups
    assert role_words.state(group.rows[1]) == shown


def test_the_roles_of_a_silent_robot_are_vacant_and_the_others_stay_below_them():
    [group] = holding(CHAIN, {1: (CHIEF,), 4: (RED,)}, silent={1: 3.0}).role_groups
    assert outline(group) == [(0, "chief", ()), (1, "red", (4,))]


def test_groups_that_have_parted_each_have_their_own_roles():
    shown = holding({1: 0, 2: 0, 3: 2, 4: 0}, {1: (CHIEF, RED), 2: (CHIEF,), 4: (RED,)})
    assert list(map(outline, shown.role_groups)) == [
        [(0, "chief", (2,)), (1, "red", (4,)), (1, "blue", ())],
        [(0, "chief", (1,)), (1, "red", (1,)), (1, "blue", ())],
    ]


def test_roles_in_a_loop_are_each_listed_once():
    loop = HeldRole("a", "", "b", ("b",)), HeldRole("b", "", "a", ("a",))
    [group] = holding(CHAIN, {2: loop}).role_groups
    assert outline(group) == [(0, "a", (2,)), (1, "b", (2,))]


def test_the_terminal_shows_the_hierarchy():
    helping = {"helps": {2: True}, "role_name": {2: "red"}}
    shown = holding(CHAIN, {1: (CHIEF,), 4: (RED,)}, **helping)
    assert [line.plain for line in role_lines(shown.snapshot, 80)] == [
        "role     holder  hops  state    plan",
        "chief    r1                     red, blue",
        "├─ red   r4 +1   3     ↓ asked",
        "└─ blue                vacant",
        "",
    ]


def test_a_real_swarm_shows_its_roles_with_requests_and_results():
    swarm, states = Swarm(scenario.load("team", ["learner=scripted", "steps=40"])), set()
    while not swarm.finished:
        swarm.step()
        groups = role_groups(swarm.snapshot())
        states |= {role_words.state(row) for group in groups for row in group.rows}
    [group] = groups
    assert [row.name for row in group.rows] == ["coordinator", "red", "green", "blue", "yellow"]
    assert {"↓ asked", "ready", "↑ reached", "idle"} <= states
