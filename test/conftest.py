"""Keeps the tests' traffic on this machine, and skips those that need ROS where there is none."""

import os
import platform
from contextlib import suppress
from importlib.util import find_spec

import pytest
from hypothesis import settings

from swarm_spi.processes.isolation import InUseError, reserve, stay_on_this_machine

HAS_ROS = bool(find_spec("rclpy") and find_spec("swarm_spi.msg"))


def take_a_domain():
    """Processes that test side by side each need their own ROS domain and Gazebo partition."""
    for offset in range(100):
        os.environ["ROS_DOMAIN_ID"] = str(1 + (os.getpid() + offset) % 100)
        with suppress(InUseError):
            return reserve("/tests")
    raise pytest.UsageError("every ROS domain is taken by other tests")


DOMAIN_LOCK = take_a_domain() if HAS_ROS else None
os.environ["QT_QPA_PLATFORM"] = "offscreen"
stay_on_this_machine()

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

collect_ignore = [] if HAS_ROS else ["ros", "gazebo"]


def pytest_configure():
    if os.environ.get("CI") and platform.machine() == "x86_64" and not HAS_ROS:
        raise pytest.UsageError("CI must test on ROS 2, but rclpy or our messages are missing")


def pytest_collection_modifyitems(items):
    """Tests of ROS processes mostly wait, so their files are spread among the others, early on."""
    places = {}
    for is_ros, span in (True, 0.6), (False, 1):
        paths = (i.path for i in items if (i.path.parent.name in ("ros", "gazebo")) == is_ros)
        files = dict.fromkeys(paths)
        places |= {path: span * number / len(files) for number, path in enumerate(files)}
    items.sort(key=lambda item: (places[item.path], item.path))


def pytest_terminal_summary(terminalreporter):
    if not HAS_ROS:
        terminalreporter.write_line("No ROS 2 here: test/ros and test/gazebo were left out.")
