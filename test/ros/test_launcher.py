import sys

import pytest
from support.ros import eventually

from swarm_spi.errors import SwarmError
from swarm_spi.ros.launcher import Launcher
from swarm_spi.ros.plan import Process

DIES_WHEN_ASKED_TO_END = """
import os, pathlib, signal, sys
signal.signal(signal.SIGINT, lambda *_: os.kill(os.getpid(), signal.SIGKILL))
pathlib.Path(sys.argv[1]).touch()
signal.pause()
"""


def test_a_process_that_dies_before_it_has_saved_is_reported(tmp_path):
    ready = tmp_path / "ready"
    process = Process("r1", (sys.executable, "-c", DIES_WHEN_ASKED_TO_END, str(ready)), saves=True)
    with pytest.raises(SwarmError, match="r1 failed as it ended"), Launcher([process]):
        eventually(ready.exists)
