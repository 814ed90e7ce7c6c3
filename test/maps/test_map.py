import pickle

import numpy as np
import pytest

from swarm_spi.geometry import Pose
from swarm_spi.geometry.frames import from_frame, to_frame
from swarm_spi.maps import Map


def scattered(side: float) -> Map:
    walls = np.random.default_rng(1).random((14, 17)) < 0.08
    return Map(walls * 100, side, Pose(-3.1, 2.2, 0.7))


def points_around(floor: Map, count: int):
    x, y = np.random.default_rng(2).uniform(-1, 18, (2, count))
    return from_frame(floor.origin, (x + 1j * y) * floor.resolution)


def true_clearance(floor: Map, points):
    """By trying every square of wall, and of a wide frame around the map."""
    rows, columns = np.nonzero(np.pad(~floor.free, 5, constant_values=True))
    offsets = to_frame(floor.origin, points)[:, None] / floor.resolution
    offsets = offsets - (columns - 4.5 + 1j * (rows - 4.5))
    gaps = np.maximum(np.abs([offsets.real, offsets.imag]) - 0.5, 0)
    return np.hypot(*gaps).min(axis=1) * floor.resolution


@pytest.mark.parametrize("side", [0.02, 0.05, 0.6])
def test_clearance_is_never_too_high_and_hardly_too_low(side):
    floor = scattered(side)
    points = points_around(floor, 3000)
    shortfall = true_clearance(floor, points) - floor.clearance(points)
    assert shortfall.min() > -1e-9 and shortfall.max() < 0.018
    singly = [floor.clearance_at(point.real, point.imag) for point in points]
    assert singly == pytest.approx(floor.clearance(points), abs=1e-7)


def test_an_empty_pen_has_the_clearance_of_its_edges():
    floor = Map(np.zeros((14, 17)), 0.3, Pose(1, -2, 3))
    points = points_around(floor, 1000)
    assert floor.clearance(points) == pytest.approx(true_clearance(floor, points), abs=0.013)


def test_a_point_that_is_not_a_number_has_no_clearance():
    floor = Map.pen(2, 2)
    assert floor.clearance_at(np.nan, 1) == floor.clearance([complex(1, np.nan)])[0] == 0


def test_a_segment_is_clear_only_if_all_of_it_is():
    floor, verdicts = scattered(0.3), []
    for a, b in points_around(floor, 300).reshape(-1, 2):
        b = a + (b - a) / 2
        least = true_clearance(floor, np.linspace(a, b, 150)).min()
        verdicts.append(floor.is_clear(a, b, 0.1))
        assert least > 0.1 if verdicts[-1] else least < 0.115
    assert 20 < sum(verdicts) < 130


@pytest.mark.parametrize("size", [(8, 6), (2.35, 7.99), (3, 3), (0.47 * 23, 0.47 * 5)])
def test_a_pen_has_the_size_asked_for(size):
    assert Map.pen(*size, 1 - 2j).bounds == pytest.approx((1, -2, 1 + size[0], size[1] - 2))


def test_rows_are_written_from_the_top():
    floor = Map.of_rows(["#.?", "..."], 1.0)
    assert floor.free.tolist() == [[True, True, True], [False, True, False]]
    assert floor.unknown.sum() == floor.unknown[1, 2] == 1


def test_maps_are_equal_by_content_and_survive_pickling():
    floor = Map.of_rows(["#.", ".."], 0.6)
    floor.clearance_at(0.3, 0.3)
    assert pickle.loads(pickle.dumps(floor)) == floor == Map.of_rows(["@G", ".."], 0.6)
    assert floor != Map.of_rows([".#", ".."], 0.6)
    assert floor != Map.of_rows(["#.", ".."], 0.5)
