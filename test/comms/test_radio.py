import math
import random
from collections import Counter
from itertools import groupby, permutations
from statistics import mean

import pytest
from hypothesis import given
from hypothesis import strategies as st

from swarm_spi.common.errors import SettingError
from swarm_spi.comms.radio import Radio, RadioSettings

TICKS = 20_000


def arrivals(seed=0, **settings):
    """For one link, each arrival as (tick sent, tick delivered)."""
    radio = Radio(RadioSettings(**settings), seed)
    radio.place(2, 1.0, 0.0)
    arrived = []
    for tick in range(TICKS):
        radio.send(1, 0.0, 0.0, tick)
        arrived += [(sent, tick) for sent in radio.deliver().get(2, ())]
    return arrived


def heard(radio, places):
    """Every (receiver, sender) when all speak once."""
    for robot, place in places.items():
        radio.place(robot, *place)
    for robot, place in places.items():
        radio.send(robot, *place, robot)
    return {(robot, sender) for robot, inbox in radio.deliver().items() for sender in inbox}


coordinates = st.floats(-12, 12, width=16)
layouts = st.dictionaries(st.integers(1, 12), st.tuples(coordinates, coordinates), min_size=12)


@given(layouts, layouts)
def test_exactly_the_others_in_range_hear_a_sender_wherever_they_move(before, after):
    radio = Radio(RadioSettings(range=5.0), 0)
    for places in before, after:
        pairs = permutations(places, 2)
        near = {(a, b) for a, b in pairs if math.dist(places[a], places[b]) <= 5}
        assert heard(radio, places) == near


@pytest.mark.parametrize(("width", "height"), [(60, 6), (6, 60), (20, 20)])
def test_range_is_exact_in_a_swarm_of_several_strips(width, height):
    rng = random.Random(0)
    places = {robot: (rng.randrange(width), rng.randrange(height)) for robot in range(1, 201)}
    near = {(a, b) for a, b in permutations(places, 2) if math.dist(places[a], places[b]) <= 5}
    assert heard(Radio(RadioSettings(range=5.0), 0), places) == near


def test_a_message_reaches_those_that_were_in_range_when_it_was_sent():
    radio = Radio(RadioSettings(range=5.0), 0)
    radio.place(2, 1.0, 0.0)
    radio.send(1, 0.0, 0.0, "hello")
    radio.place(2, 9.0, 0.0)
    radio.place(3, 1.0, 0.0)
    assert radio.deliver() == {2: ["hello"]}


def test_a_clean_radio_delivers_everything_once_and_at_once():
    assert arrivals() == [(tick, tick) for tick in range(TICKS)]


@pytest.mark.parametrize("burst", [0, 5])
def test_total_loss_delivers_nothing(burst):
    assert arrivals(loss=1, burst=burst) == []


@pytest.mark.parametrize(("burst", "outage"), [(0, 1 / 0.7), (1, 1), (5, 5)])
def test_loss_and_the_length_of_outages_are_as_set(burst, outage):
    sent = {tick for tick, _ in arrivals(loss=0.3, burst=burst)}
    runs = groupby(range(TICKS), sent.__contains__)
    assert len(sent) / TICKS == pytest.approx(0.7, abs=0.02)
    assert mean(len(list(run)) for up, run in runs if not up) == pytest.approx(outage, rel=0.1)


def test_delay_is_spread_evenly_and_reorders():
    arrived = arrivals(delay=2)
    delays = Counter(tick - sent for sent, tick in arrived)
    assert delays == pytest.approx(dict.fromkeys(range(3), TICKS / 3), rel=0.05)
    assert arrived != sorted(arrived)


def test_duplicates_arrive_twice():
    copies = Counter(Counter(arrivals(duplicates=0.2)).values())
    assert copies == pytest.approx({1: 0.8 * TICKS, 2: 0.2 * TICKS}, rel=0.05)


def test_a_one_way_link_always_works_in_the_same_direction():
    radio, places = Radio(RadioSettings(one_way=0.3), 0), dict.fromkeys(range(1, 41), (0.0, 0.0))
    links = heard(radio, places)
    directions = Counter(Counter(map(frozenset, links)).values())
    assert directions[1] + directions[2] == 40 * 39 / 2
    assert directions[1] / (40 * 39 / 2) == pytest.approx(0.3, abs=0.05)
    assert heard(radio, dict.fromkeys(places, (1.0, 1.0))) == links


def test_a_split_holds_until_it_heals():
    radio, places = Radio(RadioSettings(), 0), dict.fromkeys((1, 2, 3), (0.0, 0.0))
    radio.split({3}.__contains__)
    assert heard(radio, places) == {(1, 2), (2, 1)}
    radio.split(None)
    assert heard(radio, places) == set(permutations(places, 2))


def test_a_removed_receiver_misses_what_was_on_its_way():
    radio = Radio(RadioSettings(), 0)
    radio.place(2, 0.0, 0.0)
    radio.send(1, 0.0, 0.0, "hello")
    radio.remove(2)
    assert radio.deliver() == {}


def test_the_seed_decides_everything():
    rough = {"loss": 0.3, "burst": 3, "delay": 2, "duplicates": 0.1}
    assert arrivals(1, **rough) == arrivals(1, **rough) != arrivals(2, **rough)


def test_bursts_too_short_for_the_loss_are_refused():
    with pytest.raises(SettingError, match="at least 4"):
        RadioSettings(loss=0.8, burst=2)
