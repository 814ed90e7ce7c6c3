import random
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.inspector import bushy, frame

from swarm_spi.inspector.layout import SILENT, Layout
from swarm_spi.inspector.qt.tree_view import SMALLEST_SCALE

HEADING = 0.5


def places(layout):
    return {
        robot: (block.left + column, block.top + row)
        for block in layout.blocks
        for robot, (column, row) in block.cells.items()
    }


def check(layout, shown):
    at = places(layout)
    assert at.keys() == shown.robots.keys()
    for (x, y), (other_x, other_y) in combinations(at.values(), 2):
        assert max(abs(x - other_x), abs(y - other_y)) > 0.999
    assert all(at[robot][1] > at[parent][1] for robot, parent in shown.parents.items() if parent)


@given(st.integers(1, 60), st.integers(2, 14), st.integers(2, 14), st.integers(0, 10**6))
def test_cards_never_overlap_and_hang_below_their_parents_as_the_tree_changes(
    count, columns, rows, seed
):
    rng, layout = random.Random(seed), None
    parents = {robot: rng.randrange(robot) for robot in range(1, count + 1)}
    silent = {}
    for _ in range(8):
        shown = frame(parents, silent=silent)
        if not (layout and layout.patch(shown)):
            layout = Layout(shown, columns, rows, HEADING)
        check(layout, shown)
        mover = rng.randint(1, count)
        parents[mover] = rng.randrange(mover)
        silent = {mover: 3.0} if rng.random() < 0.15 else silent


@pytest.mark.parametrize(
    "change",
    [{}, {7: 3}, {7: 5}, {8: 4}, {8: 1}],
    ids=[
        "nothing",
        "to a cousin's parent",
        "under a leaf",
        "newcomer",
        "newcomer under the leader",
    ],
)
def test_when_one_robot_moves_no_other_does(change):
    parents = {1: 0, 2: 1, 3: 1, 4: 1, 5: 2, 6: 3, 7: 2}
    layout = Layout(frame(parents), 6, 5, HEADING)
    before = places(layout)
    assert layout.patch(frame(parents | change))
    check(layout, frame(parents | change))
    assert {robot for robot, at in places(layout).items() if at != before.get(robot)} == set(change)


@pytest.mark.parametrize("branching", [2, 4, 9, 30, 99])
def test_a_hundred_robots_fit_the_default_window(branching):
    assert Layout(frame(bushy(100, branching)), 14.5, 15.5, 1).fit >= SMALLEST_SCALE


def test_a_line_deeper_than_the_stack_and_a_loop_of_stale_parents_are_laid_out():
    line = frame(bushy(1200, 1))
    assert len(places(Layout(line, 10, 10, HEADING))) == 1200
    looped = frame({1: 0, 2: 1, 3: 2, 4: 0}, parent={1: 3}, silent={4: 5.0})
    layout = Layout(looped, 10, 10, HEADING)
    check(layout, looped)
    assert layout.blocks[-1].key == SILENT


@given(st.integers(2, 60), st.integers(2, 14), st.integers(3, 14), st.integers(0, 10**6))
def test_a_deep_tree_is_folded_with_no_overlap_and_never_fits_worse(count, columns, rows, seed):
    rng = random.Random(seed)
    shown = frame({i: max(0, i - rng.choice([1, 1, 2, 3])) for i in range(1, count + 1)})
    layout = Layout(shown, columns, rows, HEADING, fold_below=0.8)
    at = places(layout)
    assert sum(len(block.cells) for block in layout.blocks) == len(at) == count
    for (x, y), (other_x, other_y) in combinations(at.values(), 2):
        assert max(abs(x - other_x), abs(y - other_y)) > 0.999
    for block in layout.blocks:
        assert {shown.parents[robot] for robot in block.cells} <= {block.below, *block.cells}
    assert layout.fit >= Layout(shown, columns, rows, HEADING).fit
