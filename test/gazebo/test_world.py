import math
import re
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest

from swarm_spi.arena.arena import Arena
from swarm_spi.common.errors import SwarmError
from swarm_spi.core.status import Items
from swarm_spi.gazebo import programs, routes
from swarm_spi.gazebo.plan import plan
from swarm_spi.gazebo.scenery import BATCH, Scenery
from swarm_spi.gazebo.world import world
from swarm_spi.geometry import Pose
from swarm_spi.geometry.frames import to_frame
from swarm_spi.maps import Map
from swarm_spi.maps.nav2 import files_of
from swarm_spi.processes.parameters import Parameters
from swarm_spi.processes.plan import reserved
from swarm_spi.scenario import load
from swarm_spi.scenario.placement import placements


def numbers(element, path):
    return list(map(float, element.findtext(path).split()))


def answering(program, words):
    program.write_text(f"#!/bin/sh\necho '{words}'\n")
    program.chmod(0o755)


@pytest.fixture
def installed(tmp_path, monkeypatch):
    """A prefix with files of the right names, for the commands that would start them."""
    (tmp_path / "bin").mkdir()
    answering(tmp_path / "bin/gz", "8.9.0")
    answering(tmp_path / "bin/ldd", "libgz-transport13.so.13")
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setenv("AMENT_PREFIX_PATH", str(tmp_path))
    return tmp_path


def test_each_robot_has_its_profiles_lidar_and_is_wrong_by_the_given_error():
    scenario = load("gazebo", ["gazebo={start_error: 0.03, start_yaw_error: 0.05, slip: 0.1}"])
    root = ElementTree.fromstring(world(scenario))
    for one in placements(scenario).values():
        model, lidar = root.find(f"world/model[@name='{one.spec.name}']"), one.profile.lidar
        x, y, *_, yaw = numbers(model, "pose")
        assert math.dist((x, y), (one.start.x, one.start.y)) == pytest.approx(0.03)
        assert abs(math.remainder(yaw - one.start.yaw, math.tau)) == pytest.approx(0.05)
        assert numbers(model, ".//sensor/pose") == [lidar.x, 0, lidar.height, 0, 0, lidar.yaw]
        (radius,) = numbers(model, "link[@name='left_wheel']/collision//radius")
        assert 0.9 <= radius / one.profile.wheel_radius <= 0.95


@pytest.mark.parametrize("change", ["task.size=[10, 6]", "map=rooms.map", "map=turned.yaml"])
def test_walls_stand_exactly_where_the_free_floor_ends(change, tmp_path, monkeypatch):
    specks = np.random.default_rng(0).choice([0, 100, -1], (30, 40), p=[0.96, 0.02, 0.02])
    for name, content in files_of(Map(specks, 0.2, Pose(-3, -2, 0.5)), "turned").items():
        (tmp_path / name).write_bytes(content)
    monkeypatch.chdir(tmp_path)
    scenario = load("foraging", [change, "robots=2"])
    text, floor = world(scenario), scenario.floor_map
    rng, (left, bottom, right, top) = np.random.default_rng(1), floor.bounds
    points = rng.uniform(left, right, 4000) + 1j * rng.uniform(bottom, top, 4000)
    points = points[floor.clearance(points) > 0]
    nearest, walls = np.inf, ElementTree.fromstring(text).findall(".//link[@name='link']/collision")
    for wall in (wall for wall in walls if wall.get("name") != "ground"):
        (x, y, *_, yaw), sides = numbers(wall, "pose"), numbers(wall, ".//size")
        at = to_frame(Pose(x, y, yaw), points)
        gaps = np.abs([at.real, at.imag]) - np.array(sides[:2])[:, None] / 2
        nearest = np.minimum(nearest, np.hypot(*np.maximum(gaps, 0)))
    assert nearest.min() > 0 and nearest == pytest.approx(floor.clearance(points), abs=0.018)
    assert len(walls) < 60 and "uri" not in text


def test_an_obstacle_stands_in_the_world_though_not_in_the_map():
    scenario = load("gazebo", ["body.obstacles=[{x: 3, y: 3, size: [0.1, 0.2], yaw: 1}]"])
    box = ElementTree.fromstring(world(scenario)).findall(".//link[@name='link']/collision")[-1]
    (x, y, *_, yaw), sides = numbers(box, "pose"), numbers(box, ".//size")
    assert (x, y, yaw, *sides[:2]) == (3, 3, 1, 0.1, 0.2)


def test_the_table_holds_exactly_the_worlds_topics():
    scenario = load("gazebo")
    table = routes.read(routes.table(robot.name for robot in scenario.roster))
    assert {route.topic_name for route in table} == set(
        re.findall("topic>(/.*?)<", world(scenario))
    )


def test_the_bridge_is_used_where_it_is_installed_and_the_relay_elsewhere(installed):
    table = installed / "table.yaml"
    relay = programs.bridge(table)
    assert relay.command[0] == str(installed / "bin/python3")
    assert relay.command[-2:] == ("relay", str(table))
    program = installed / "lib/ros_gz_bridge/parameter_bridge"
    program.parent.mkdir(parents=True)
    program.touch()
    bridge = programs.bridge(table)
    assert bridge.command == (str(program), "--ros-args", "-p", f"config_file:={table}")
    for process in relay, bridge:
        assert process.environment["GZ_IP"] == "127.0.0.1"
        assert process.environment["GZ_PARTITION"].startswith("swarm_spi_")
    answering(installed / "bin/ldd", "libignition-transport11.so.11")
    assert programs.bridge(table) == relay


@pytest.mark.parametrize(
    ("name", "answer"), [("gz", "Invalid arguments"), ("gz", "7.9.0"), ("ign", "6.16.0")]
)
def test_an_older_gazebo_is_named_and_a_recent_one_behind_it_is_found(
    installed, monkeypatch, name, answer
):
    (old := installed / "old").mkdir()
    answering(old / name, answer)
    monkeypatch.setenv("PATH", f"{old}:{installed / 'bin'}")
    assert programs.find_gazebo() == installed / "bin/gz"
    monkeypatch.setenv("PATH", str(old))
    monkeypatch.setenv("ROS_DISTRO", "humble")
    with pytest.raises(SwarmError, match=f"old/{name} is not; install ros-humble-ros-gzharmonic"):
        programs.check()


def test_discs_are_made_once_and_then_moved_or_hidden(installed):
    scenario = load("foraging", ["task.food=1"])
    scenery, state = Scenery(scenario), Arena(scenario).state(False)
    assert scenery.update(state) == []

    def requests(*columns):
        items = Items("food", columns, (1,) * len(columns))
        return [(p.name, p.command[-1]) for p in scenery.update(replace(state, items=(items,)))]

    assert [name for name, _ in requests(1, 2)] == ["create_multiple", "set_pose_vector"]
    assert requests(1, 2) == []
    moved = 'pose {name: "item-0-0" position {x: 2.75 y: 0.75 z: 0.004}}'
    assert requests(1, 5) == [("set_pose_vector", moved)]
    assert "z: -1000" in requests(5)[0][1]
    many = requests(*range(BATCH + 3))
    assert [name for name, _ in many] == ["create_multiple"] * 2 + ["set_pose_vector"]
    assert max(len(text) for _, text in many) < 100_000


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("robots=51", "robots: must be at most 50"),
        ("task.size=1000", "task.size: must give at most"),
        pytest.param(
            f"map={{rows: {['.' * 150, '.#' * 75] * 75}}}",
            "map: takes over 5,000 boxes",
            id="specks",
        ),
        ("task.cell=0.3", "use 0.33 or more"),
        ("body.items=detector", "body.items: must be arena"),
        ("ros.network=true", "could reach real robots"),
    ],
)
def test_what_cannot_work_is_refused_before_anything_starts(change, message):
    with pytest.raises(SwarmError, match=message):
        plan(Parameters("foraging", change))


def test_a_second_run_in_one_domain_is_refused():
    with reserved(load("gazebo")), pytest.raises(SwarmError, match="is using /clock here"):
        plan(Parameters("foraging"))


def test_a_missing_gazebo_says_what_to_install(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(SwarmError, match="make gazebo-setup"):
        plan(Parameters("foraging"))
