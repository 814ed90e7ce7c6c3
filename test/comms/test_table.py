"""The shared table, over the radio model."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.controllers import in_line, swarm_of, tick, view
from support.saving import save

from swarm_spi.comms.encoding import pack_message, pack_value
from swarm_spi.comms.table import TableView, records
from swarm_spi.comms.table.view import MOST_ENTRIES
from swarm_spi.core.faults import Faults
from swarm_spi.sim.swarm import Swarm


def quiet(places, radio=(), **keys):
    """The test writes in place of the controllers."""
    return swarm_of(lambda robot: None, places, radio, **{"hierarchy": False, **keys})


def copies(swarm):
    return [dict(robot.view.table) for robot in swarm.host.robots.values()]


def ticks_until(swarm, expected, most):
    for count in range(most + 1):
        if all(copy == expected for copy in copies(swarm)):
            return count
        swarm.tick()
    pytest.fail(f"after {most} ticks the copies are {str(copies(swarm))[:2000]}")


def lattice(columns, rows):
    return [(0.75 + column, 0.75 + row) for column in range(columns) for row in range(rows)]


ROBOTS = st.integers(1, 6)
EVENTS = st.lists(
    st.tuples(st.just("write"), ROBOTS, st.integers(0, 4))
    | st.tuples(st.just("delete"), ROBOTS, st.integers(0, 4))
    | st.tuples(st.just("reboot"), ROBOTS, st.none())
    | st.tuples(st.just("split"), st.sets(ROBOTS), st.none())
    | st.tuples(st.just("wait"), st.integers(1, 8), st.none()),
    max_size=40,
)
RADIOS = st.fixed_dictionaries(
    {
        "loss": st.sampled_from([0, 0.3, 0.6]),
        "delay": st.sampled_from([0, 5]),
        "duplicates": st.sampled_from([0, 0.5]),
    }
)


@settings(max_examples=150)
@given(EVENTS, RADIOS, st.integers(0, 1000), st.booleans())
def test_copies_converge_on_the_latest_record_that_any_robot_holds(events, radio, seed, tree):
    swarm, reboots, apart = quiet(lattice(3, 2), radio, seed=seed, hierarchy=tree), {}, ()
    for number, (event, subject, key) in enumerate(events):
        if event == "write":
            view(swarm, subject).table[key] = number
        elif event == "delete":
            view(swarm, subject).table.pop(key, None)
        elif event == "wait":
            tick(swarm, subject)
        else:
            apart = tuple(subject) if event == "split" else apart
            reboots |= {subject: number + 1} if event == "reboot" else {}
            rebooted = tuple(reboots), tuple(reboots.values())
            swarm.host.apply_faults(Faults((), apart, (0,) * len(apart), *rebooted))
    swarm.host.apply_faults(Faults())
    robots, latest = swarm.host.robots.values(), {}
    for _ in range(200):
        swarm.tick()
        for clock, author, key, value in (
            r for o in robots for r in o.table.state().get("records", ())
        ):
            latest[key] = max(latest.get(key, ()), (clock, author, value))
        if len({robot.table.digest for robot in robots}) == 1:
            break
    assert copies(swarm) == copies(swarm)[:1] * 6
    held = swarm.host.robots[1].table.state().get("records", ())
    assert {key: (clock, author, value) for clock, author, key, value in held} == latest


@pytest.mark.parametrize(
    ("places", "diameter"), [(lattice(10, 10), 18), (lattice(50, 2), 50), (lattice(3, 1), 2)]
)
@pytest.mark.parametrize("loss", [0, 0.3])
def test_a_write_and_a_deletion_spread_within_the_bound(places, diameter, loss):
    bound = 3 * diameter + 10 if loss else diameter + 2
    table = view(swarm := quiet(places, {"loss": loss}), 1).table
    table["target"] = [1, 2]
    assert ticks_until(swarm, {"target": [1, 2]}, bound) > diameter
    del table["target"]
    ticks_until(swarm, {}, bound)


def test_after_a_split_the_later_write_or_deletion_wins():
    swarm = quiet(in_line(2), faults=[{"step": 2, "do": "split", "robots": "r1", "duration": 6}])
    one, two = view(swarm, 1).table, view(swarm, 2).table
    one.update(kept=0, gone=0)
    tick(swarm, 12)
    for number in range(10):
        two.update(kept=number, gone=number)
        swarm.tick()
    one["kept"] = "later"
    del one["gone"]
    ticks_until(swarm, {"kept": "later"}, 40)


def test_a_write_just_after_a_reboot_wins_over_older_ones():
    swarm = quiet(in_line(2), faults=[{"step": 20, "do": "reboot", "robots": "r1"}])
    tick(swarm, 80)
    view(swarm, 2).table.update(old=1, changed=1)
    tick(swarm, 21)
    view(swarm, 1).table["changed"] = 2
    ticks_until(swarm, {"old": 1, "changed": 2}, 20)


def test_thousands_of_entries_reach_all_and_a_newcomer_and_then_cost_a_few_bytes():
    swarm = quiet(in_line(4), {"loss": 0.3})
    entries = {("job", number): {"to": [number, 2.5]} for number in range(2000)}
    view(swarm, 1).table.update(entries)
    tick(swarm, 250)
    swarm.host.apply_faults(Faults(rebooted=(4,), reboots=(1,)))
    tick(swarm, 250)
    assert copies(swarm) == [entries] * 4
    sent, hear = [], swarm.host.hear
    swarm.host.hear = lambda packet: sent.append(packet) or hear(packet)
    for _ in range(50):
        view(swarm, 2).table["job", 7] = entries["job", 7]
        swarm.tick()
    sizes = [len(pack_message(packet.message)) for packet in sent if packet.service]
    assert len(sizes) == 4 * 10
    assert max(sizes) <= 20


def test_a_newcomer_catches_up_while_others_keep_writing():
    swarm, rng = quiet(in_line(3)), random.Random(0)
    view(swarm, 1).table.update(dict.fromkeys(range(300), "old"))
    tick(swarm, 20)
    swarm.host.apply_faults(Faults(rebooted=(3,), reboots=(1,)))
    for _ in range(40):
        view(swarm, 1).table.update({f"busy{n}": rng.random() for n in range(100)})
        swarm.tick()
    assert list(view(swarm, 3).table.values()).count("old") == 300


def test_memory_is_bounded_when_keys_come_and_go(monkeypatch):
    monkeypatch.setattr(records, "MOST_TOMBSTONES", 20)
    table = view(swarm := quiet(in_line(3), {"loss": 0.3}), 1).table
    for number in range(300):
        table[number] = number
        table.pop(number - 2, None)
        swarm.tick()
    ticks_until(swarm, {298: 298, 299: 299}, 50)
    assert len(swarm.host.robots[3].table.state()["records"]) <= 22


def test_an_unused_table_sends_nothing():
    swarm, sent = quiet(in_line(2)), []
    swarm.host.hear = sent.append
    tick(swarm, 20)
    assert {packet.service for packet in sent} == {""}


def test_the_table_is_saved_and_loaded(tmp_path):
    view(swarm := quiet(in_line(2)), 1).table["a", 1] = b"\xff"
    tick(swarm, 3)
    save(swarm, tmp_path)
    assert copies(Swarm(swarm.scenario, tmp_path)) == [{("a", 1): b"\xff"}] * 2


def test_what_does_not_fit_is_refused_and_changes_nothing():
    table = view(quiet(in_line(1)), 1).table
    for key, value in [(1.5, 0), (None, 0), ("k" * 200, 0), ("k", "v" * 900), ("k", object())]:
        with pytest.raises((TypeError, ValueError)):
            table[key] = value
    assert not table
    table.update(dict.fromkeys(range(MOST_ENTRIES), 0))
    table[0] = 1
    with pytest.raises(ValueError, match="full"):
        table["more"] = 0


def test_the_revision_differs_after_every_change_and_only_then():
    table, revisions = TableView(), []
    for change in (
        lambda: table.update(a=1),
        lambda: table.update(a=1),
        lambda: table.apply(pack_value("b"), pack_value(2)),
        lambda: table.pop("a"),
    ):
        change()
        revisions.append(table.revision)
    assert revisions[0] == revisions[1]
    assert len(set(revisions)) == 3
