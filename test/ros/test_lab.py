"""Two robots and a laptop, each on a host of its own, with their discovery servers."""

import re
import shutil
import time

import pytest
from support.lab import SHARED_TOPICS, TWO_ROBOTS, lab
from support.namespaces import obstacle
from support.ros import eventually

from swarm_spi.fleet.orders import ARENA_NAME

pytestmark = [
    pytest.mark.skipif(bool(obstacle()), reason=str(obstacle())),
    pytest.mark.skipif(not shutil.which("fastdds"), reason="needs Fast DDS's discovery server"),
]


def test_the_generated_settings_connect_the_swarm_and_nothing_else(tmp_path):
    with lab(tmp_path, TWO_ROBOTS, SHARED_TOPICS) as room:
        room.switch_on()
        room.launch("arena")
        inspector = room.launch("inspect", "--swarm", "lab", "--real")
        eventually(room.is_organised, 240)
        simulation = room.launch("run", "--ros", "--set=steps=20", "--set=ros.processes=1")
        while simulation.poll() is None:  # with the hardware's scenario, names and settings
            assert not room.is_moving()
            assert "two robots" not in str(room.heard())
            time.sleep(0.2)
        assert simulation.returncode == 0
        room.lan.readdress(1, 77)
        eventually(lambda: is_ready(room))
        room.launch("start", "--real")
        eventually(room.is_moving, 120)

        room.lan.impair(loss=1)
        eventually(lambda: not room.heard()["robots"])
        eventually(lambda: not room.is_moving())
        room.lan.impair()
        eventually(room.is_organised, 120)
        eventually(room.is_moving, 120)

        assert room.run("stop") == f"Stopped: {', '.join(room.names)}.\n"
        eventually(lambda: not room.is_moving())
        assert inspector.poll() is None
        assert room.heard()["scans"] == room.scans_through("10.77.0.3:11811") == 0
        for base in room.bases().values():  # its own node and guard; its own guard and brake
            assert (base["scan_readers"], base["commanders"]) == (2, 2)


def is_ready(room):
    """Whether every robot hears its base and the other robot, and the laptop hears them all.

    The simulated TurtleBot 4 has no bumper, which is no fault of the network.
    """
    lines = re.findall(r"(?m)^[\w-]+: .*", room.run("check", "--real"))
    print(*lines, sep="\n")
    verdicts = [line for line in lines if line.partition(":")[0] in [*room.names, ARENA_NAME]]
    return len(verdicts) == 3 and all(": ok" in v or "bumper" in v for v in verdicts)


@pytest.mark.parametrize("configured", [True, False], ids=["boot services", "by hand"])
@pytest.mark.long
def test_addresses_may_arrive_after_everything_has_started(tmp_path, configured):
    with lab(tmp_path, TWO_ROBOTS, configured=configured) as room:
        room.lan.readdress(0, None)
        room.lan.readdress(1, None)
        room.lan.connect(2, False)  # This one has a static address, and no access point.
        room.switch_on()
        room.launch("arena")
        eventually(lambda: all(base["commanders"] == 2 for base in room.bases().values()))
        room.lan.readdress(1, 2)
        room.lan.connect(2)
        room.lan.readdress(0, 1)
        eventually(lambda: is_ready(room))
