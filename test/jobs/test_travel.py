import random
from itertools import product

from swarm_spi.jobs.travel import Travel
from swarm_spi.maps import Map
from swarm_spi.motion.planning.roadmap import Roadmap

FLOOR = Map.of_rows(["........", "..####..", ".....#..", "........"], 0.6)


def test_many_starts_share_the_search_of_a_goal_and_get_the_same_metres(monkeypatch):
    travel = Travel(FLOOR, 0.1)
    *starts, goal = map(complex, random.Random(0).sample(list(travel.points), 21))
    alone = [Travel(FLOOR, 0.1).metres(start, goal) for start in starts]
    searched, search = [], Roadmap.search
    monkeypatch.setattr(Roadmap, "search", lambda *given: searched.append(1) or search(*given))
    assert [travel.metres(start, goal) for start in starts] == alone
    assert len(searched) == 3


def test_many_goals_share_the_search_of_a_start(monkeypatch):
    travel = Travel(FLOOR, 0.1)
    searched, search = [], Roadmap.search
    monkeypatch.setattr(Roadmap, "search", lambda *given: searched.append(1) or search(*given))
    for x, y in product((0.3, 2.1, 4.5), (0.3, 2.1)):
        assert travel.metres(0.3 + 1.2j, complex(x, y)) < 8
    assert len(searched) == 1
