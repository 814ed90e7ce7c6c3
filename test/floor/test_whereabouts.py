import pytest
from support.base import Base, Rig, box, walls_of

from swarm_spi.body import PROFILES, Floor
from swarm_spi.body.frames import between, length
from swarm_spi.floor.whereabouts import Search
from swarm_spi.geometry import Pose

FLOOR = Floor(10, 8, 0.5)
START, LAST, OTHER = Pose(0.75, 1.25), Pose(2.75, 1.75, 1.57), Pose(3.75, 0.75)


def rebooted(truth, walls):
    rig = Rig(Base(PROFILES["tb3_burger"], truth, walls), FLOOR, START)
    rig.driver.paused, search = True, Search(START, LAST)
    for _ in range(100):
        if guess := search.next_guess(rig.driver):
            rig.driver.place(guess)
        rig.tick()
    assert rig.base.pose == truth
    return rig.driver, search


@pytest.mark.parametrize("truth", [LAST, START])
def test_it_finds_itself_where_it_was_or_back_on_its_start(truth):
    driver, search = rebooted(truth, walls_of(FLOOR))
    assert search.is_over
    assert not driver.halted
    assert length(between(driver.pose, truth)) < 0.02


def test_anywhere_else_it_halts():
    assert rebooted(OTHER, walls_of(FLOOR))[0].halted


def test_within_tape_it_takes_nothing_on_trust():
    assert not rebooted(LAST, box(-2, -2, 7, 6))[1].is_over


def test_one_that_never_moved_is_on_its_start():
    assert Search(START, None).is_over
    assert Search(START, Pose(0.76, 1.25)).is_over
