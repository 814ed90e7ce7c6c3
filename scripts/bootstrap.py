"""Prepares .work for the Makefile: a virtual environment, ROS 2 and this package's messages.

Each stage leaves a stamp of its inputs and is skipped while they stay the same.
With ``--tests`` the test tools are installed too.
With ``--libraries`` it stops after the libraries.
"""

import hashlib
import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
WORK = ROOT / ".work"
VENV = WORK / "venv"
PIP = [str(VENV / "bin/python"), "-m", "pip", "install", "--disable-pip-version-check"]
WHEELS = "scripts/ros-wheels.txt"
#: The newest Python for which the wheels of ROS 2 are built.
WHEELS_PYTHON = (ROOT / ".python-version").read_text().strip()


def find_ros() -> str:
    """The prefix of the sourced ROS 2, else "wheels" where those exist, else "none"."""
    for prefix in filter(None, os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep)):
        if Path(prefix, "share/rclpy").is_dir() and Path(prefix) != VENV:
            return prefix
    if (sys.platform, platform.machine()) != ("linux", "x86_64"):
        return "none"
    if sys.version_info[:2] <= tuple(map(int, WHEELS_PYTHON.split("."))):
        return "wheels"
    if older := shutil.which(f"python{WHEELS_PYTHON}"):
        os.execv(older, [older, *sys.argv])
    return "none"


def stage(name: str, command: list[str], *inputs: str) -> None:
    """Run the command unless it has already run with the files that match ``inputs``."""
    digest = hashlib.sha256(repr(command).encode())
    for path in sorted(path for pattern in inputs for path in ROOT.glob(pattern)):
        digest.update(bytes(path) + path.read_bytes())
    stamp, log = (WORK / f"{name.replace(' ', '-')}.{suffix}" for suffix in ("stamp", "log"))
    if stamp.exists() and stamp.read_text() == digest.hexdigest():
        return
    print(f"Setting up {name} ...", flush=True)
    with log.open("w") as output:
        failed = subprocess.call(command, cwd=ROOT, stdout=output, stderr=subprocess.STDOUT)
    if failed:
        sys.exit(f"{log.read_text()[-3000:]}\nSetting up {name} failed; the whole log is {log}")
    stamp.write_text(digest.hexdigest())


def start_afresh_unless(made_for: str) -> None:
    """Nothing built for another Python, ROS or folder can be kept."""
    record = WORK / "made-for"
    if record.exists() and record.read_text() != made_for:
        shutil.rmtree(WORK)
    WORK.mkdir(exist_ok=True)
    record.write_text(made_for)


def main() -> None:
    if sys.version_info < (3, 10):  # noqa: UP036
        sys.exit("swarm_spi needs Python 3.10 or later; name one with: make PYTHON=python3.12")
    ros = find_ros()
    start_afresh_unless(f"{ROOT} {sys.base_prefix} {sys.version_info[:2]} {ros}")
    # A sourced ROS 2 relies on libraries that the system's Python holds.
    system = [] if ros in ("wheels", "none") else ["--system-site-packages"]
    if not (VENV / "bin/pip").exists():
        subprocess.run([sys.executable, "-m", "venv", *system, VENV], check=True)
    wheels = ["-r", WHEELS] if ros == "wheels" else []
    stage("libraries", [*PIP, "--editable", ".", *wheels], "setup.py", "package.xml", WHEELS)
    if "--libraries" in sys.argv:
        return
    if "--tests" in sys.argv:
        tools = "scripts/test-tools.txt"
        # Jazzy's launch_testing plug-in, which only a full ROS 2 has, does not load in pytest 9.
        older = [] if ros in ("wheels", "none") else ["pytest<9"]
        stage("test tools", [*PIP, "-r", tools, *older], "setup.py", tools)
    if ros == "none":
        print(
            "No ROS 2 is sourced, so ROS is left out. "
            f"Its wheels need Linux x86-64 and Python {WHEELS_PYTHON} or earlier."
        )
        return
    colcon = (
        ". scripts/env.sh && MAKEFLAGS=-j$(getconf _NPROCESSORS_ONLN)"
        " colcon --log-base .work/log build --symlink-install --merge-install"
        " --paths . --build-base .work/build --install-base .work/install --cmake-force-configure"
        f" --cmake-args -DBUILD_TESTING=OFF -DPYTHON_ONLY={ros == 'wheels'}"
    )
    built_from = ("msg/*", "action/*", "launch/*.py", "*.xml", "CMakeLists.txt")
    stage("messages", ["bash", "-c", colcon], *built_from)


if __name__ == "__main__":
    main()
