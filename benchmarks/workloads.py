"""A scenario for each controller, at any number of robots and the same density, for ``speed.py``.

The robots that drive start 1.5 m apart. Their radio reaches 2.5 m, which is eight neighbours, and
loses 10% of its messages.
"""

import math
import random
from dataclasses import dataclass
from pathlib import Path

from swarm_spi.control import Controller, Velocity
from swarm_spi.scenario import load, parse

#: No default was tuned on this seed.
SEED = 9001
#: Metres between two starts, and the side of a cell of the map.
PITCH, CELL = 1.5, 0.5
#: Seconds between two jobs for each robot.
JOB_PERIOD = 60


@dataclass
class Notes(Controller):
    """A user's class. It circles, tells its neighbours, and now and then writes to the table."""

    def step(self, robot):
        robot.send("notes", [robot.pose.x, robot.pose.y])
        robot.report("heard", len(robot.inbox("notes")))
        if robot.is_leader and robot.random.random() < 0.2:
            robot.table[robot.random.randrange(50)] = robot.time
        robot.report("note", robot.table.get(0))
        robot.contribute("robots", 1)
        return Velocity(0.1 * math.cos(robot.time / 2), 0.1 * math.sin(robot.time / 2))


def crowd(robots):
    """Changes to ``foraging`` for that many robots, at the paper's density of robots and food."""
    side = round(23 * (robots / 10) ** 0.5) + 2
    return [f"robots={robots}", f"task.size={side}", f"task.food={10 * robots}"]


def pillars(columns, rows):
    """A text map with a pillar between every other pair of starts."""
    return [
        "".join("#" if x % 6 == y % 6 == 2 else "." for x in range(3 * columns + 1))
        for y in reversed(range(3 * rows + 1))
    ]


def driving(name, robots, seconds):
    """The keys of a scenario on wheels."""
    rng, columns = random.Random(SEED), math.ceil(robots**0.5)
    rows = math.ceil(robots / columns)
    places = [
        [PITCH * (n % columns + 0.5) - 0.2 + rng.uniform(-0.1, 0.1), PITCH * (n // columns + 0.5)]
        for n in range(robots)
    ]

    def near(place):
        return rng.choice([other for other in places if math.dist(place, other) < 4 * PITCH])

    middle = [PITCH * columns / 2, PITCH * rows / 2]
    route = [[middle[0] + 1, middle[1]], [middle[0] - 1, middle[1]]] * 10
    goals = rng.sample(places, robots)
    settings = {
        "goto": lambda n: {"to": goals[n]},
        "vote": lambda n: {"prefers": rng.randrange(3)},
        "follow": lambda n: {"route": route},
        "formation": lambda n: {"shape": "grid", "spacing": 0.8, "route": route},
    }.get(name, lambda n: {})
    own = {"own class": f"{Path(__file__).resolve()}:Notes"}
    keys = {
        "seed": SEED,
        "duration": seconds,
        "map": {"size": [PITCH * columns + CELL, PITCH * rows + CELL]},
        "radio": {"range": 2.5, "loss": 0.1},
        "robots": [
            {
                "name": f"r{n + 1}",
                "start": {"x": x, "y": y, "yaw": rng.uniform(-3, 3)},
                "controller": {"name": own.get(name, name), **settings(n)},
            }
            for n, (x, y) in enumerate(places)
        ],
    }
    if name in ("goto", "wander", "jobs"):
        keys["map"] = {"rows": pillars(columns, rows), "cell": CELL}
    if name == "jobs":
        pickups = rng.choices(places, k=math.ceil(robots * seconds / JOB_PERIOD))
        keys["jobs"] = [
            {"from": place, "to": near(place), "at": round(n * JOB_PERIOD / robots, 1)}
            for n, place in enumerate(pickups)
        ]
    return keys


def learning(name, robots, seconds):
    """A bundled scenario on a grid, whose steps take a second each."""
    scenario, learner = LEARNING[name]
    side = round(23 * (robots / 10) ** 0.5) + 2
    size = crowd(robots) if scenario == "foraging" else [f"robots={robots}", f"task.size={side}"]
    return load(scenario, [f"seed={SEED}", f"steps={seconds}", *size, *learner])


DRIVING = [
    *("goto", "wander", "aggregate", "disperse", "flock", "follow", "gradient", "vote"),
    *("formation", "jobs", "own class"),
]
LEARNING = {
    "fs": ("foraging", []),
    "spi": ("foraging", ["learner=spi"]),
    "q": ("foraging", ["learner=q"]),
    "chains": ("depots", []),
    "roles": ("team", []),
    "auto": ("team", ["roles=auto"]),
}
NAMES = [*DRIVING, *LEARNING, "rescue"]


def scenario_of(name, robots, seconds):
    if name == "rescue":  # Its building has one size, and room for a quarter as many.
        return load(name, [f"seed={SEED}", f"duration={seconds}", f"robots={max(4, robots // 4)}"])
    if name in LEARNING:
        return learning(name, robots, seconds)
    return parse(driving(name, robots, seconds))
