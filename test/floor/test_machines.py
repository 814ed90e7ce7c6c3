import shutil
import subprocess

import pytest

from swarm_spi.errors import SwarmError
from swarm_spi.floor.fingerprint import fingerprint
from swarm_spi.floor.machines import LAPTOP, Installation, by_hand, local, machines
from swarm_spi.floor.placement import floor_of
from swarm_spi.scenario import load
from swarm_spi.sim.swarm import Swarm

LAB = load("lab", ["floor.laptop=10.0.0.9", "floor.namespaces={burger1: /}"])
INSTALLATION = Installation("ubuntu", "me", "~/ws/install/setup.bash", "LDS-02")


def servers(text):
    script = f"{text}echo $ROS_DISCOVERY_SERVER"
    return subprocess.check_output(["bash", "-c", script], text=True).strip()


def test_a_bring_up_knows_only_its_own_server_and_our_node_the_laptops_too():
    files = machines(LAB, INSTALLATION)
    second = files["burger2"]
    assert "fastdds discovery -i 2 " in second["swarm-spi-discovery.service"]
    assert servers(second["bringup.bash"]) == ";;127.0.0.1:11811"
    assert servers(second["swarm.bash"]) == "10.0.0.9:11811;;127.0.0.1:11811"
    assert local(servers(second["swarm.bash"])) == servers(second["bringup.bash"])
    assert local("10.0.0.9:11811") == "10.0.0.9:11811"
    assert "namespace:=burger2" in second["swarm-spi-bringup.service"]
    assert "namespace:=" not in files["burger1"]["swarm-spi-bringup.service"]
    assert "-i 0 " in files[LAPTOP]["swarm-spi-discovery.service"]


def test_a_turtlebot_4_keeps_its_makers_services():
    files = machines(LAB, INSTALLATION)["lite1"]
    assert set(files) == {"swarm.bash", "swarm-spi.service", "scenario.yaml"}
    assert "with id 4 " in by_hand(LAB, LAB.robot("lite1"))
    assert servers(files["swarm.bash"]).split(";")[4] == "127.0.0.1:11811"


@pytest.mark.parametrize("name", ["lab", "team", "depots"])
def test_the_robots_copy_is_the_same_scenario(tmp_path, name):
    copy, scenario = tmp_path / "scenario.yaml", load(name, ["floor.laptop=10.0.0.9"])
    copy.write_text(machines(scenario, INSTALLATION)[scenario.roster[0].name]["scenario.yaml"])
    assert list(fingerprint(load(copy)).items()) == list(fingerprint(load(name)).items())


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="needs systemd")
def test_systemd_accepts_the_services(tmp_path):
    for name, text in machines(LAB, INSTALLATION)["burger2"].items():
        (tmp_path / name).write_text(text)
    command = ["systemd-analyze", "verify", *tmp_path.glob("*.service")]
    verdict = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert verdict.returncode == 0
    assert "swarm-spi" not in verdict.stderr


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ("floor.laptop=null", "give the laptop a fixed address"),
        ("floor.laptop=laptop.local", "must be an address"),
        ("floor.namespaces={burger1: 'a b'}", "is not a ROS namespace"),
        ("floor.namespaces={nobody: /}", "no robot is called"),
    ],
)
def test_bad_settings_are_refused(change, words):
    with pytest.raises(SwarmError, match=words):
        machines(load("lab", ["floor.laptop=10.0.0.9", change]), INSTALLATION)


def test_a_path_that_a_unit_file_would_misread_is_refused():
    with pytest.raises(SwarmError, match="cannot go into a boot service"):
        Installation("ubuntu", "me", "~/my ws/100%.bash", "LDS-02")


def test_the_lab_fills_its_pen_and_starts_as_one_tree_of_two_levels_or_more():
    assert floor_of(LAB).edges == (0.5, 4.5, 0.5, 3.5)
    *_, last = Swarm(load("lab", ["learner=none", "steps=30"]), None).snapshots(None)
    branches = last.branches()
    [leader] = branches[0]
    assert any(child.id in branches for child in branches[leader.id])
