import math

from hypothesis import example, given
from hypothesis import strategies as st
from support.readers import one_line_at_worst

from swarm_spi.cli.placing import check_pose
from swarm_spi.floor.placement import floor_of
from swarm_spi.geometry import Pose
from swarm_spi.scenario import load

NUMBERS = st.floats() | st.floats(0, 4)


@given(NUMBERS, NUMBERS, NUMBERS)
@example(1.5e308, 1, 0)
@example(1, 1, math.nan)
def test_any_place_is_on_the_floor_or_gets_one_line(x, y, yaw):
    floor = floor_of(load("lab"))
    with one_line_at_worst():
        check_pose(floor, Pose(x, y, yaw))
        left, right, bottom, top = floor.edges
        assert (left <= x <= right, bottom <= y <= top, abs(yaw) < 7) == (True, True, True)
