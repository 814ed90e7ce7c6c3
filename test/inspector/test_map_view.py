import math

import numpy as np
import pytest
from qtpy.QtCore import QPoint
from qtpy.QtGui import QContextMenuEvent
from support.inspector import arena, frame

from swarm_spi.core.status import ReportedValue
from swarm_spi.geometry import Pose
from swarm_spi.inspector.history import History
from swarm_spi.inspector.qt.map_view import MapView
from swarm_spi.inspector.qt.scene import Scene
from swarm_spi.inspector.tracks import paths_of, slots_of, trails_of
from swarm_spi.maps import Map

pytestmark = pytest.mark.qt


def test_walls_and_a_robots_size_are_drawn_to_scale_in_a_turned_map(qapp):
    cells = np.zeros((4, 6))
    cells[0, 1], cells[3, 1] = 100, -1
    floor = Map(cells, 1.0, Pose(-1, -5, math.pi / 2))  # x from -5 to -1, y from -5 to 1
    world = arena(map=floor, items=(), radio_range=0, robots=(1, 2), radii=(0.1, 0.6))
    poses = {1: Pose(-4, 0), 2: Pose(-2, -1.5)}
    view = MapView()
    view.resize(500, 500)
    view.display(Scene(History(10), frame({1: 0, 2: 1}, world=world, pose=poses), 1))
    picture, ((x1, _), (x2, y2)) = view.grab().toImage(), map(view.place, poses)

    def lightness(x, y):
        scale = (x2 - x1) / 2
        return picture.pixelColor(
            int(x2 + (x + 2) * scale), int(y2 - (y + 1.5) * scale)
        ).lightness()

    wall, unknown, free = (lightness(x, -3.5) for x in (-1.5, -4.5, -3))
    assert wall < unknown < free
    assert lightness(-2, -2.05) < lightness(-2, -2.15) == free


def test_slots_paths_and_trails_are_drawn_and_nonsense_is_left_out(qapp):
    reports = {
        1: (ReportedValue("slot", "[4, 5]"), ReportedValue("path", '[[1, 1], "x", [2, 1]]')),
        2: (ReportedValue("slot", "[1e300, 0]"), ReportedValue("path", "7")),
    }
    history, world = History(10_000), arena(map=Map.pen(8, 8))
    for second in range(30):
        poses = {1: Pose(second / 10, 2), 2: Pose(6, 6)}
        own = {"pose": poses, "reports": reports, "path": {2: (7.0, 6.0, math.nan, 0.0)}}
        history.add(last := frame({1: 0, 2: 1}, second, world=world, **own))
    assert slots_of(last) == {1: (4, 5)}
    assert paths_of(last) == [[(1, 1), (2, 1)], [(6, 6), (7, 6)]]
    assert trails_of(history.before(last, 10, 2), [1, 2]) == {1: [(1.9, 2), (2.4, 2)]}
    view, pictures = MapView(), []
    for scene in Scene(history, last, 1), Scene(History(10), last, 1):
        view.display(scene)
        pictures.append(view.grab().toImage())
    assert pictures[0] != pictures[1]


def test_the_menu_sends_a_formation_to_the_place_that_was_clicked(qapp):
    view, chosen, world = MapView(live=True), [], arena(map=Map.pen(8, 6))
    view.resize(500, 500)
    view.acted.connect(chosen.append)
    shown = frame({1: 0}, world=world, pose={1: Pose(6, 1)}, controller={1: "formation"})
    view.display(Scene(History(10), shown, 1))
    at = QPoint(*map(round, view.place(1)))
    view.contextMenuEvent(QContextMenuEvent(QContextMenuEvent.Reason.Mouse, at, at))
    view.menu.actions()[0].trigger()
    view.menu.close()
    [(_, key, [place])] = chosen
    assert (key, place) == ("formation.route", pytest.approx([6, 1], abs=0.02))
