"""Six robots and a laptop, each on a host of its own, with their discovery servers."""

import shutil
import time

import pytest
from support.lab import lab
from support.namespaces import obstacle
from support.ros import eventually

pytestmark = [
    pytest.mark.skipif(bool(obstacle()), reason=str(obstacle())),
    pytest.mark.skipif(not shutil.which("fastdds"), reason="needs Fast DDS's discovery server"),
]


def test_the_generated_settings_connect_the_swarm_and_nothing_else(tmp_path):
    with lab(tmp_path) as room:
        room.launch("arena")
        inspector = room.launch("inspect", "--swarm", "lab", "--real")
        eventually(room.is_organised, 240)
        simulation = room.launch("run", "--ros", "--set=steps=20", "--set=ros.processes=1")
        while simulation.poll() is None:  # with the hardware's scenario, names and settings
            assert not room.is_moving()
            assert "two robots" not in str(room.heard())
            time.sleep(0.2)
        assert simulation.returncode == 0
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
        assert room.heard()["scans"] == 0
        for base in room.bases().values():  # its own node and guard; its own guard and brake
            assert (base["scan_readers"], base["commanders"]) == (2, 2)
