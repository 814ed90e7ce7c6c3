"""Times each feature through each interface, on a small and a large input, beside the peers.

    python benchmarks/speed.py [--only GROUP,...] [--controllers NAME,...] [--peers PYTHON ...]

Use an idle machine. The peers need conflicting libraries, so name a Python for each one that this
environment lacks: lbforaging, jumanji, pogema.
"""

import argparse
import gc
import json
import multiprocessing
import os
import random
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median

import numpy as np
import yaml
from PIL import Image
from workloads import NAMES, SEED, crowd, driving, scenario_of

from swarm_spi.control import path_between
from swarm_spi.learning import make_learner
from swarm_spi.maps import read_map
from swarm_spi.scenario import load
from swarm_spi.sim.swarm import Swarm
from swarm_spi.tasks import Foraging

HERE = Path(__file__).parent.resolve()
COMMAND = [sys.executable, "-m", "swarm_spi"]
Rows = Iterator[tuple[str, str]]
Options = argparse.Namespace


def cpu(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def sets(*changes: str) -> list[str]:
    return [word for change in (f"seed={SEED}", *changes) for word in ("--set", change)]


def wall(*words: str) -> float:
    start = time.perf_counter()
    subprocess.run([*COMMAND, *words], check=True, capture_output=True, timeout=900)
    return time.perf_counter() - start


def children_cpu() -> float:
    return sum(os.times()[2:4])


def command_cpu(*words: str) -> float:
    before = children_cpu()
    wall(*words)
    return children_cpu() - before


def wall_and_cpu(*words: str) -> str:
    before = children_cpu()
    return f"{wall(*words):.1f} s, and {children_cpu() - before:.1f} s of CPU"


def world_rate(robots: int) -> float:
    task = load("foraging", crowd(robots)).task
    world, rng, steps = task.world([None] * robots, SEED), random.Random(SEED), 200_000 // robots
    actions = [[rng.randrange(3) for _ in range(robots)] for _ in range(steps)]

    def play() -> None:
        for step in actions:
            for robot, action in enumerate(step):
                world.act(robot, action)
            for robot in range(robots):
                world.observe(robot), world.collect(robot)

    return robots * steps / cpu(play)


def pettingzoo_rate() -> float:
    from swarm_spi.tasks.environments import TaskEnvironment

    env, rng = TaskEnvironment(Foraging()), random.Random(SEED)
    env.reset(seed=SEED)
    actions = [{agent: rng.randrange(3) for agent in env.agents} for _ in range(1999)]
    return len(actions) * len(env.agents) / cpu(lambda: [env.step(each) for each in actions])


def world(options: Options) -> Rows:
    """One foraging world stepped from Python, with random actions and observations."""
    rates: dict[str, float] = {}
    for python in [sys.executable, *options.peers]:
        command = [python, str(HERE / "peer_worlds.py")]
        rates |= json.loads(subprocess.check_output(command, timeout=900).splitlines()[-1])
    yield from ((name, f"{rate:,.0f} robot-steps/s") for name, rate in rates.items())
    # Only this row is like the peers': an environment behind the field's interface.
    rate = median(pettingzoo_rate() for _ in range(3))
    ratio = f", {rate / max(rates.values()):.1f} × the fastest peer" if rates else ""
    yield "PettingZoo, 10 robots", f"{rate:,.0f} robot-steps/s{ratio}"
    for name, measure in [
        ("World alone, 10 robots", lambda: world_rate(10)),
        ("World alone, 1,000 robots", lambda: world_rate(1000)),
        ("Swarm with its tree and learners", lambda: 1 / cost(2000, 10)),
    ]:
        yield name, f"{median(measure() for _ in range(3)):,.0f} robot-steps/s"


def learners(_: Options) -> Rows:
    """CPU per step of one learner alone in the world, from Python."""
    for name in "fs", "spi", "q":
        for vision in 1, 3:
            task = Foraging(vision=vision)
            learner = make_learner(name, task.sensors, task.actions, SEED)
            place, spent = task.world([None], SEED), 0.0
            for _step in range(4000):
                percept, start = (place.observe(0), place.collect(0)), time.process_time()
                action = learner.step(*percept)
                spent += time.process_time() - start
                place.act(0, action)
            yield f"{name}, {len(task.sensors)} sensors", f"{spent / 4000 * 1e6:.0f} µs"


def command(_: Options) -> Rows:
    """Wall time of the command line."""
    yield "--help", f"{median(wall('--help') for _ in range(5)):.2f} s"
    start = time.perf_counter()
    with subprocess.Popen([*COMMAND, "run", "foraging"], stdout=subprocess.PIPE) as child:
        child.stdout.readline()
        yield "run: first output", f"{time.perf_counter() - start:.2f} s"
        child.kill()
    for label, words in {
        "run foraging": ["run", "foraging", *sets(), "--save", "small"],
        "run foraging --record": ["run", "foraging", *sets(), "--record", "small.mcap"],
        "run foraging, 200 robots, 100 steps": [
            *("run", "foraging", "--save", "large", "--record", "large.mcap"),
            *sets("steps=100", *crowd(200)),
        ],
        **{f"run {name}": ["run", name, *sets()] for name in ("pills", "team", "depots", "school")},
        **{f"run {name}": ["run", name, *sets()] for name in ("rooms", "formation", "warehouse")},
        "rules, 1 robot": ["rules", "small"],
        "rules --all, 200 robots": ["rules", "large", "--all"],
        "inspect --screenshot, 10 robots": ["inspect", "small.mcap", "--screenshot", "a.png"],
        "inspect --screenshot, 200 robots": ["inspect", "large.mcap", "--screenshot", "b.png"],
        "compare foraging": ["compare", "foraging", *sets("hierarchy=false")],
        "compare production": ["compare", "production", *sets()],
    }.items():
        yield label, f"{wall(*words):.1f} s"


def cost(steps: int, robots: int) -> float:
    swarm = Swarm(load("foraging", [f"seed={SEED}", f"steps={steps}", *crowd(robots)]))
    return cpu(swarm.run) / steps / robots


def scale(_: Options) -> Rows:
    """CPU per robot-step in one process, with the hierarchy and sharing on."""
    base = cost(2000, 10)
    yield "10 robots, 2,000 steps", f"{base * 1e6:.0f} µs"
    yield "10 × the steps", f"{cost(20_000, 10) / base:.2f} ×"
    yield "10 × the robots", f"{cost(2000, 100) / base:.2f} ×"


def controller_cost(name: str, robots: int, seconds: int) -> float:
    swarm = Swarm(scenario_of(name, robots, seconds))
    spent = cpu(swarm.run)
    assert not any(robot.failure for robot in swarm.host.robots.values())
    return spent / len(swarm.host.robots) / seconds


def controllers(options: Options) -> Rows:
    """CPU per robot and simulated second, and the same at ten times the robots."""
    few, seconds = options.robots, options.seconds
    for name in options.controllers:
        controller_cost(name, 4, 2)  # This loads the modules that it needs.
        small, large = (controller_cost(name, robots, seconds) for robots in (few, 10 * few))
        yield name, f"{small * 1e3:.2f} ms, {large * 1e3:.2f} ms: {large / small:.1f} ×"


def resident_megabytes() -> float:
    gc.collect()
    return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize() / 2**20


def memory_in_thirds(name: str, minutes: int) -> list[tuple[float, int]]:
    swarm, marks = Swarm(scenario_of(name, 4, 60 * minutes)), []
    for _third in range(3):
        swarm.run(20 * minutes)
        marks.append((resident_megabytes(), sys.getallocatedblocks()))
    return marks


def memory(options: Options) -> Rows:
    """Resident MB and thousands of Python's objects, after each third of a run of four robots."""
    for name in options.controllers:
        with multiprocessing.get_context("fork").Pool(1) as fresh:
            marks = fresh.apply(memory_in_thirds, (name, options.minutes))
        yield name, ";  ".join(f"{size:.1f}, {blocks / 1000:.1f}" for size, blocks in marks)


def thousand(options: Options) -> Rows:
    """Ticks per CPU second of 1,000 robots: in all, and in the first and the last 40 steps."""
    for learner in options.learners:
        swarm = Swarm(load("foraging", [f"seed={SEED}", *crowd(1000), f"learner={learner}"]))
        steps = [cpu(swarm.step) for _step in range(options.steps)]
        rates = (5 * len(part) / sum(part) for part in (steps, steps[:40], steps[-40:]))
        yield learner, ", ".join(f"{rate:.1f}" for rate in rates)
    yield "peak memory", f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB"


def write_map(side: int) -> Path:
    """A Nav2 map of that many pixels of 5 cm each way: rooms of 4 m, with a door in each wall."""
    rng, pixels = random.Random(SEED), np.full((side, side), 254, np.uint8)
    for walls in pixels, pixels.T:
        for line in range(0, side, 80):
            walls[line : line + 2] = 0
            for room in range(0, side, 80):
                door = room + rng.randrange(5, 55)
                walls[line : line + 2, door : door + 20] = 254
    Image.fromarray(pixels).save(f"{side}.pgm")
    keys = {"image": f"{side}.pgm", "resolution": 0.05, "origin": [0, 0, 0], "negate": 0}
    keys |= {"occupied_thresh": 0.65, "free_thresh": 0.25}
    (path := Path(f"{side}.yaml")).write_text(yaml.safe_dump(keys))
    return path


def map_costs(side: int) -> str:
    path, rng, began = write_map(side), random.Random(SEED), time.process_time()
    floor = read_map(path)
    reading = time.process_time() - began

    def plan() -> None:
        ends = (complex(*(2 + 4 * rng.randrange(side // 80) for _ in "xy")) for _ in "ab")
        assert path_between(floor, *ends, 0.11)

    first, later = cpu(plan), median(cpu(plan) for _ in range(9))
    return f"{reading * 1e3:.0f} ms, {first * 1e3:.0f} ms, {later * 1e3:.1f} ms"


def maps(_: Options) -> Rows:
    """CPU to read a map, to plan the first path in it, and to plan one to each further goal."""
    map_costs(160)  # This loads SciPy.
    for side in 400, 2000:
        yield f"{side // 20} m × {side // 20} m", map_costs(side)


def stepping(_: Options) -> Rows:
    """CPU per call of a flock from Python, for 20 robots and for 200."""
    costs = []
    for robots in 20, 200:
        began, swarm = time.process_time(), Swarm(scenario_of("flock", robots, 60))
        costs.append({"Swarm(...)": time.process_time() - began})
        swarm.run(2)
        for call in swarm.tick, swarm.poses, swarm.measures, swarm.picture:
            costs[-1][f"{call.__name__}()"] = median(cpu(call) for _ in range(3))
    for name in costs[0]:
        yield name, ", ".join(f"{each[name] * 1e3:.1f} ms" for each in costs)


def outputs(_: Options) -> Rows:
    """CPU of the command on a flock, start-up included: 10 robots for 60 s, and 100 for 20 s."""
    for robots, seconds in (10, 60), (100, 20):
        Path(f"{robots}.yaml").write_text(yaml.safe_dump(driving("flock", robots, seconds)))
    for label, (verb, *words) in {
        "run": ["run"],
        "run --trace": ["run", "--trace", "trace.csv"],
        "run --record": ["run", "--record", "flock.mcap"],
        "run --movie": ["run", "--movie", "flock.gif"],
    }.items():
        spent = (command_cpu(verb, f"{robots}.yaml", *words) for robots in (10, 100))
        yield label, ", ".join(f"{seconds:.1f} s" for seconds in spent)
    # Its workers are not this process's children, so only the clock shows what they take.
    sweep = "--vary", "radio.loss=0,0.3", "--seeds", "2"
    spent = (wall("compare", f"{robots}.yaml", *sweep) for robots in (10, 100))
    yield "compare, four runs, in wall time", ", ".join(f"{seconds:.1f} s" for seconds in spent)


def ros(_: Options) -> Rows:
    """Whole runs of ROS nodes, start-up included."""
    for robots in 10, 100:
        words = "run", "foraging", "--ros", *sets("steps=100", *crowd(robots))
        yield f"--ros, {robots} robots, 100 steps", wall_and_cpu(*words)


def gazebo(_: Options) -> Rows:
    """Whole runs in headless Gazebo as fast as it goes, start-up included."""
    for robots in 2, 10:
        changes = sets("steps=20", f"robots={robots}", "gazebo.window=false", "gazebo.speed=10")
        words = "run", "foraging", "--gazebo", *changes
        yield f"--gazebo, {robots} robots, 20 steps", wall_and_cpu(*words)


def inspector(_: Options) -> Rows:
    """The live inspector's updates of every view, under traffic over DDS."""
    for robots in 10, 200:
        words = [sys.executable, HERE / "inspector.py", "live", f"--robots={robots}"]
        lines = subprocess.check_output(words, text=True, timeout=900).splitlines()
        for what, figures in (line.split(", ", 1) for line in lines if "CPU ms" in line):
            yield f"{robots} robots, {what}", figures


def main() -> None:
    every = [memory, world, learners, command, scale, controllers, maps, stepping, outputs]
    every += [thousand, ros, gazebo, inspector]
    groups = {group.__name__: group for group in every}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default=",".join(groups), help="groups, with commas between")
    parser.add_argument("--peers", nargs="*", default=[], metavar="PYTHON", type=os.path.abspath)
    parser.add_argument("--controllers", default=NAMES, type=lambda text: text.split(","))
    parser.add_argument("--robots", default=20, type=int, help="in the smaller run of a controller")
    parser.add_argument("--seconds", default=60, type=int, help="of each run of a controller")
    parser.add_argument("--minutes", default=30, type=int, help="of each run for memory")
    parser.add_argument("--steps", default=400, type=int, help="of 1,000 robots")
    parser.add_argument("--learners", nargs="*", default=["scripted", "fs"], help="of 1,000 robots")
    options = parser.parse_args()
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for name in options.only.split(","):
            print(f"\n{groups[name].__doc__}")
            for label, figure in groups[name](options):
                print(f"  {label:40}{figure}", flush=True)


if __name__ == "__main__":
    main()
