"""Installs Gazebo from conda-forge into .work/gazebo, unless a usable one is already here."""

import os
import shutil
import subprocess
import sys
from ctypes.util import find_library
from pathlib import Path

from swarm_spi.errors import SwarmError
from swarm_spi.gazebo import programs

PREFIX = Path(__file__).resolve().parent.parent / ".work/gazebo"
#: Ionic: conda-forge's Harmonic has no Python bindings. The relay loads rclpy into this Python.
PACKAGES = (
    f"python={sys.version_info.major}.{sys.version_info.minor}",
    "gz-sim9",
    "gz-transport14-python",
    "gz-msgs11-python",
)
ADVICE = """Install one of these, and try again:
  with ROS 2 from apt:  sudo apt install ros-$ROS_DISTRO-ros-gz
  anywhere on Linux:    micromamba, see https://mamba.readthedocs.io"""


def install() -> None:
    if not (tool := next(filter(shutil.which, ("micromamba", "mamba", "conda")), None)):
        sys.exit(f"There is no usable Gazebo, and no micromamba to install it with. {ADVICE}")
    print(f"Setting up Gazebo with {tool} (3 GB) ...", flush=True)
    shutil.rmtree(PREFIX, ignore_errors=True)
    log = PREFIX.with_suffix(".log")
    channel = "--override-channels", "--channel", "conda-forge"
    with log.open("w") as output:
        command = tool, "create", "--yes", "--prefix", str(PREFIX), *channel, *PACKAGES
        failed = subprocess.call(command, stdout=output, stderr=subprocess.STDOUT)
    if failed:
        sys.exit(f"{log.read_text()[-2000:]}\nThat failed; the whole log is {log}. {ADVICE}")


def main() -> None:
    try:
        programs.check()
    except SwarmError as error:
        if (found := shutil.which("gz")) and not Path(found).is_relative_to(PREFIX):
            sys.exit(str(error))
        install()
        os.environ["PATH"] += f"{os.pathsep}{PREFIX / 'bin'}"
        programs.check()
    if not (find_library("EGL_mesa") or find_library("EGL_nvidia")):
        sys.exit(
            "Gazebo's lidars need an EGL driver: sudo apt install libegl-mesa0 libgl1-mesa-dri"
        )


if __name__ == "__main__":
    main()
