"""Roles across a swarm: section V of Vorobiev and Rovbo (2019)."""

from collections import Counter
from dataclasses import replace

import networkx as nx
import pytest
from support.network import LOSSLESS, ROUGH, SPACING, clique, disc, grid, line
from support.roles import DEEP, FLAT, Miner, RoleNetwork, role_tree

from swarm_spi.comms.neighbours import NeighbourTable
from swarm_spi.comms.radio import RadioSettings
from swarm_spi.roles.messages import Attempt, Plan, RoleRecord, Tally
from swarm_spi.roles.records import RoleRecords

MUDDLED = RadioSettings(loss=0.3, delay=3, duplicates=0.3)


def assigned(places, *arguments, **options):
    network = RoleNetwork(places, *arguments, **options)
    network.run(150).ticks_until(network.is_assigned)
    return network


def trained(places, *arguments, **options):
    network = assigned(places, *arguments, **options)
    network.ticks_until(lambda: network.lock.opened >= 10, limit=5000)
    return network


def test_the_leader_takes_the_root_and_each_other_role_has_a_robot_of_its_own():
    network = assigned(clique(5))
    holders = network.holders()
    assert holders["top"] == network.leader()
    assert sorted(holders.values()) == sorted(network.members)


@pytest.mark.parametrize("places", [clique(7), line(7)], ids=["clique", "line"])
def test_roles_have_their_own_robots_whatever_the_shape_of_the_tree(places):
    assert len(set(assigned(places, DEEP, links=2).holders().values())) == 7


def test_a_robot_hosts_the_roles_that_no_other_is_free_for_and_says_so():
    assert assigned(clique(1)).services[1].status().role == "top, hosts a, b, c, d"


@pytest.mark.parametrize("places", [clique(1), clique(3), line(9), clique(9)], ids=len)
def test_the_order_is_found_however_the_roles_fit(places):
    rule = trained(places).rules()[0]
    assert (rule.subgoals, rule.goal) == (("c here", "a here", "b here"), "reward")


@pytest.mark.parametrize(("by", "actions"), [(1, ("by one robot",)), (2, ())])
def test_a_plan_learns_whether_its_steps_are_for_one_robot_or_two(by, actions):
    (rule,) = trained(line(4), role_tree(top="abc"), order="ca", by=by).rules()
    assert (rule.subgoals, rule.actions) == (("c here", "a here"), actions)


def test_a_role_in_the_middle_learns_an_order_of_its_own():
    rules = trained(line(6), role_tree(top="m", m="cde"), order="ec").rules()
    assert [rule.subgoals for rule in rules] == [("reward",), ("e here", "c here")]


def test_a_role_in_the_middle_acts_alone_if_that_works():
    rules = trained(clique(7), role_tree(top="ab", a="cd"), order="ba", links=3).rules()
    assert (rules[0].subgoals, rules[0].goal) == (("b here", "a here"), "reward")
    assert (rules[1].actions, rules[1].goal) == (("act alone",), "a here")


def test_a_status_follows_a_request_down_and_its_result_up():
    network, seen = trained(line(5)), set()
    for _ in range(200):
        (held,) = network.run(1).services[network.holders()["a"]].status().roles
        seen.add(held.state)
    hops = nx.shortest_path_length(network.graph(), *map(network.holders().get, ("top", "a")))
    assert (held.superior, held.hops) == ("top", hops)
    assert seen >= {"ready", "asked", "reached"}
    top = network.services[network.holders()["top"]]
    network.ticks_until(lambda: top.status().roles[0].plan == ("c", "a", "b"), limit=100)


def test_a_vacant_role_goes_to_the_robot_that_forecasts_best():
    network = trained(clique(6), role_tree(top="a"), order="a")
    favourite = min(network.members.keys() - network.holders().values())
    network.services[favourite].skills.forecasts["a here"] = 0.9
    network.kill(network.holders()["a"])
    assert network.run(40).holders()["a"] == favourite


def test_a_holder_that_keeps_failing_is_replaced():
    network = trained(clique(3), role_tree(top="a"), order="a")
    network.services[network.holders()["a"]].skills.stuck = True
    opened = network.lock.opened
    network.ticks_until(lambda: network.lock.opened > opened + 5)


def test_a_sub_goal_that_cannot_be_reached_is_given_up_and_the_status_says_so():
    network = trained(clique(2), role_tree(top="a"), order="a")
    before = network.tally(1, "a")
    for worker in network.services.values():
        worker.skills.stuck = True
    assert network.run(1000).tally(1, "a").misses > before.misses + 1
    assert network.problems() == ["top: no robot reaches 'a here'"]


def test_the_status_says_when_the_robots_are_too_few():
    network = trained(clique(3), by=3)
    network.kill(network.holders()["b"] if network.holders()["b"] != network.leader() else 1)
    assert network.run(600).problems() == ["top: its plan needs 3 robots, and the group has 2"]
    (problem,) = RoleNetwork(clique(2), by=3).run(600).problems()
    assert problem.startswith("top: no plan works with 2 robots")


def test_a_useless_last_sub_goal_is_dropped_from_a_plan_that_works():
    network = assigned(clique(5))
    network.roles(network.holders()["top"]).plans.merge(Tally(3, 3, 0, 0, network.plan("cabd")))
    network.ticks_until(lambda: network.lock.opened >= 20, limit=5000)
    assert [rule.subgoals for rule in network.rules()] == [("c here", "a here", "b here")]


def test_a_new_order_is_learned():
    network = trained(clique(5))
    network.lock.order = "dba"
    opened = network.lock.opened
    network.ticks_until(lambda: network.lock.opened >= opened + 10, limit=5000)
    assert network.rules()[0].subgoals[0] == "d here"


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("victim", ["top", "a"])
@pytest.mark.parametrize("places", [clique(7), disc(12, 1)], ids=["clique", "disc"])
def test_a_dead_robots_role_is_filled_within_ten_ticks_of_the_repair(places, victim, seed):
    network = assigned(places, role_tree(top="ab"), seed=seed)
    network.kill(network.holders()[victim])
    assert len(network.groups()) == 1
    network.ticks_to_tree()
    assert network.ticks_until(network.is_assigned) <= 10


def test_a_new_root_knows_what_the_old_had_learned_and_the_others_keep_their_roles():
    network = trained(clique(7))
    holders = network.holders()
    learned = network.tally(dead := holders.pop("top"), "cab")
    network.kill(dead)
    network.ticks_to_tree()
    successor = network.run(20).holders()["top"]
    assert network.tally(successor, "cab").hits >= learned.hits - 1
    assert {r: h for r, h in holders.items() if h != successor}.items() <= network.holders().items()
    opened = network.lock.opened
    network.ticks_until(lambda: network.lock.opened > opened, limit=150)


def test_a_rebooted_robot_is_taught_what_the_roles_know():
    network = trained(clique(5))
    network.boot(1, lead="prefer")
    assert network.run(40).tally(1, "cab").hits >= 8


def test_no_role_changes_hands_when_the_tree_and_its_leader_change():
    network = trained(grid(3, 3))
    holders, parents, leader = network.holders(), network.parents(), network.leader()
    network[1 + leader % 9].lead = "prefer"
    for _ in range(100):
        assert network.run(1).holders() == holders
    assert network.leader() != leader and network.parents() != parents


def test_a_minority_leaves_the_lock_alone_and_the_roles_are_whole_after_a_split():
    network = trained(clique(9), by=3)
    minority = [network.holders()[name] for name in "ad"]
    network.split(minority)
    network.run(30).lock.visits.clear()
    opened = network.lock.opened
    assert network.run(200).lock.opened > opened + 3
    assert not {robot for robot, _ in network.lock.visits} & set(minority)
    assert network.problems() == ["the roles need the others: 2 of 9 robots in reach"]
    network.split(None)
    assert network.run(30).is_assigned()


def test_the_survivors_go_on_when_most_robots_are_dead():
    network = trained(clique(9), by=3)
    for robot in sorted(network.members, key=lambda r: r != network.holders()["top"])[:6]:
        network.kill(robot)
    opened = network.lock.opened
    network.ticks_until(lambda: network.lock.opened > opened + 30, limit=1500)


@pytest.mark.parametrize("radio", [LOSSLESS, MUDDLED, ROUGH], ids=["clean", "muddled", "rough"])
def test_no_result_counts_that_no_robot_earned(radio):
    network = RoleNetwork(clique(6), role_tree(top="ab"), order="none", radio=radio)
    for _ in range(12):
        network.run(120).boot(network.random.choice(list(network.members)))
    visits = Counter(place for _, place in network.lock.visits)
    for place in "ab":
        counted = max(network.tally(robot, place).trials for robot in network.members)
        assert 5 < counted <= visits[place]


def test_in_the_strict_form_each_holder_is_a_child_of_its_superiors():
    network = RoleNetwork(clique(10), DEEP, strict=True, links=3).run(150)
    network.ticks_until(network.is_assigned)
    holders = network.holders()
    for superior, subordinates in {"top": "ab", "a": "cd", "b": "ef"}.items():
        assert {network[holders[name]].parent for name in subordinates} == {holders[superior]}


def test_in_the_strict_form_a_deep_branch_goes_to_the_child_that_has_room_for_it():
    places = [(0, 0), (SPACING, 0), (-SPACING, 0), (0, SPACING), (-2 * SPACING, 0)]
    network = RoleNetwork(places, role_tree(top="abd", b="c"), shuffle=False, strict=True)
    network.boot(1, lead="prefer")
    assert network.run(100).holders() == {"top": 1, "a": 2, "b": 3, "d": 4, "c": 5}


def test_the_strict_form_says_that_it_does_not_fit_and_takes_no_roles():
    network = RoleNetwork(line(7), FLAT, strict=True).run(200)
    assert not any(worker.status().role for worker in network.services.values())
    assert "does not fit" in network.services[network.leader()].status().problems[0]
    for robot, place in zip(network.members, clique(7), strict=True):
        network.move(robot, place)
    network.ticks_until(lambda: network.lock.opened >= 10, limit=5000)
    assert not network.problems()


def test_robots_with_other_roles_are_named_and_not_obeyed():
    ours, theirs = assigned(clique(2)), assigned(clique(2), DEEP)
    ours.services[1].receive(7, theirs.roles(1).tick())
    assert ours.services[1].status().problems == ("robot 7 has other roles in its scenario",)


@pytest.mark.parametrize(
    "damage",
    [
        {"forecast": float("nan")},
        {"forecast": 2.0},
        {"x": float("inf")},
        {"role": 99},
        {"attempt": Attempt(1, Plan((9,)), 0, True, False, False)},
        {"attempt": Attempt(1, Plan((1,)), 2, True, False, False)},
    ],
)
def test_an_impossible_record_is_dropped(damage):
    records = RoleRecords(FLAT, NeighbourTable(1, 1))
    sound = RoleRecord(0, 2, 2, 1, 0, 0, 0, 0.0, 0.0, 0.5, 0, None, False, None)
    records.receive(replace(sound, **damage), 0)
    assert records.fresh() == []
    records.receive(sound, 0)
    records.receive(replace(sound, serial=0, request=5), 0)
    assert records.fresh() == [(sound, 1)]


def test_goals_that_last_are_kept_while_the_free_robots_work():
    network = RoleNetwork(line(6), None)
    network.start_roles(role_tree(top="ab"), worker=Miner)
    network.ticks_until(lambda: network.lock.opened >= 100, limit=1500)
    assert str(network.rules()[0]).startswith("a here, b here, kept while the others work")
    statuses = [worker.status() for worker in network.services.values()]
    assert Counter(held.state for s in statuses for held in s.roles)["holding"] == 2
    assert sum(status.role == "helps top" for status in statuses) == 3
