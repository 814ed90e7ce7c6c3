"""The speed of simulated wheels and of their lidar, beside IR-SIM and VMAS on the same trials.

    python benchmarks/wheels.py [--peers PYTHON] [--robots 100 --robots 1000] [--map FILE]

PYTHON is one that has ir-sim, pyrvo and vmas. Each figure is the best of ``--repeats`` runs, which
take turns, so that a busy moment of the machine counts against nobody.
"""

import json
import math
import random
import subprocess
import time
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import click

from swarm_spi.control import Controller, Velocity
from swarm_spi.gazebo.walls import boxes
from swarm_spi.scenario import parse
from swarm_spi.scenario.placement import placements
from swarm_spi.sim.swarm import Swarm

#: Simulated seconds in a run, and the CPU seconds after which a slow run is cut short.
SECONDS, MOST_CPU = 20, 20
#: Metres: as far as ORCA looks, and the default.
RANGES = 1.5, 5.0
#: The most robots that each is given. With 1,000, one step of VMAS takes about ten seconds.
PEERS = {"IR-SIM": math.inf, "VMAS": 100}


@dataclass
class Straight(Controller):
    """Heads straight for its goal, as the peers' robots do, and is steered round the others."""

    uses_radio = False

    to: tuple[float, float] = (0.0, 0.0)

    def step(self, robot):
        return Velocity(self.to[0] - robot.pose.x, self.to[1] - robot.pose.y)


class Scanning(Straight):
    def step(self, robot):
        assert len(robot.scan.ranges) == 360
        return super().step(robot)


def make_trial(floor, count, seed, *, scans):
    """Random starts. Each robot's goal is another's start."""
    scenario = parse({"map": floor, "robots": count, "seed": seed, "controller": "goto"})
    starts = [[p.start.x, p.start.y, p.start.yaw] for p in placements(scenario).values()]
    left, bottom, right, top = scenario.floor_map.bounds
    walls = [[b.centre.x, b.centre.y, b.length, b.width] for b in boxes(scenario.floor_map)]
    return {
        "map": floor,
        "size": [right - left, top - bottom],
        "walls": walls if scans else [],
        "starts": starts,
        "goals": [start[:2] for start in random.Random(seed).sample(starts, count)],
        "scans": scans,
        "seconds": SECONDS,
        "most_cpu": MOST_CPU,
    }


def swarm_of(trial, controller="goto", **keys):
    name = controller if controller == "goto" else f"{__file__}:{controller}"
    robots = [
        {
            "name": f"r{number}",
            "start": dict(zip(("x", "y", "yaw"), start, strict=True)),
            "controller": {"name": name, "to": goal},
        }
        for number, (start, goal) in enumerate(zip(trial["starts"], trial["goals"], strict=True))
    ]
    return Swarm(parse({"map": trial["map"], "robots": robots, **keys}))


def ours(trial, **keys):
    """As ``peer_wheels.py`` does it. Every part of the tick is counted, the radio included."""
    swarm = swarm_of(trial, **keys)
    simulator, cpu, metres, steps = swarm.body.simulator, 0.0, 0.0, 0
    swarm.tick()
    while simulator.time < SECONDS - 1e-6 and cpu < MOST_CPU:
        before, began = simulator.bases.poses.points, time.process_time()
        swarm.tick()
        cpu += time.process_time() - began
        metres += abs(simulator.bases.poses.points - before).sum()
        steps += 1
    assert not any(robot.failure for robot in swarm.host.robots.values())
    contacts = sum(simulator.contacts.measures.values())
    seconds = simulator.time
    return {"cpu": cpu, "steps": steps, "seconds": seconds, "metres": metres, "contacts": contacts}


def theirs(python, peer, trial):
    command = [python, str(Path(__file__).with_name("peer_wheels.py")), peer]
    output = subprocess.check_output(command, input=json.dumps(trial), text=True, timeout=1200)
    return json.loads(output.splitlines()[-1])


def compare(title, trial, unit, variants, peers, repeats):
    """``unit`` names what each robot is counted by: its seconds, or its steps, which are scans."""
    count = len(trial["starts"])
    rivals = [peer for peer in peers if count <= PEERS[peer]]
    entrants = {peer: partial(theirs, peers[peer], peer, trial) for peer in rivals}
    entrants |= {name: partial(ours, trial, **keys) for name, keys in variants.items()}
    rounds = [{name: run() for name, run in entrants.items()} for _ in range(repeats)]
    rates = {name: max(count * r[name][unit] / r[name]["cpu"] for r in rounds) for name in entrants}
    best_peer = max((rates[peer] for peer in rivals), default=math.nan)
    click.echo(f"\n| {title} | Per CPU second | × the better peer | Mean m/s | Contacts |")
    click.echo("|---|--:|--:|--:|--:|")
    for name, run in rounds[0].items():
        speed = run["metres"] / run["seconds"] / count
        figures = f"{rates[name]:,.0f} | {rates[name] / best_peer:.2f} | {speed:.2f}"
        click.echo(f"| {name} | {figures} | {run.get('contacts', '')} |")


@click.command(help=__doc__)
@click.option("--peers", "python", metavar="PYTHON")
@click.option("--peer", "names", multiple=True, type=click.Choice(list(PEERS)), default=list(PEERS))
@click.option("--robots", "counts", multiple=True, type=int, default=[100, 1000])
@click.option("--map", "floor", default="rooms.map", help="The map for the scans.")
@click.option("--only", type=click.Choice(["driving", "scans"]))
@click.option("--seed", default=9001)
@click.option("--repeats", default=3)
def main(python, names, counts, floor, only, seed, repeats):
    peers = dict.fromkeys(names, python) if python else {}
    for count in counts if only != "scans" else ():
        trial = make_trial({"size": [count**0.5] * 2}, count, seed, scans=False)
        variants = {}
        for controller in "goto", "Straight":
            variants[f"`{controller}`, no tree"] = {"controller": controller, "hierarchy": False}
            for reach in RANGES:
                keys = {"controller": controller, "radio": {"range": reach}}
                variants[f"`{controller}`, the tree, radio of {reach:g} m"] = keys
        compare(f"Robot-seconds, {count:,} robots", trial, "seconds", variants, peers, repeats)
    if only != "driving":
        trial = make_trial(floor, 100, seed, scans=True)
        keys = {"controller": "Scanning", "hierarchy": False}
        variants = {
            "Seeing walls and robots": keys | {"body": {"lidar_sees_robots": True}},
            "Seeing walls, as Burgers do": keys,
        }
        compare(f"Scans in {Path(floor).name}", trial, "steps", variants, peers, repeats)


if __name__ == "__main__":
    main()
