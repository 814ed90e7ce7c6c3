"""The figures in docs/rescue.md: ``python benchmarks/rescue.py --help``."""

import sys
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

import click
from sharing import row, seeds_option, spread

from swarm_spi.processes.parameters import Parameters
from swarm_spi.scenario import load
from swarm_spi.sim.swarm import Swarm

sys.path.insert(0, str(Path(__file__).parents[1] / "test"))

from support.referee import Referee
from support.saving import save

SWARMS = {
    "script": ("learner=scripted", "hierarchy=false"),
    "roles": (),
    "no roles": ("roles=[]",),
    "no hierarchy": ("hierarchy=false",),
}
#: Seconds in each of the three parts of a run.
THIRD = 600


@click.group()
def main():
    pass


@main.command()
@seeds_option(5)
@click.option("--set", "overrides", multiple=True, help="A change to the scenario.")
@click.option("--only", type=click.Choice(list(SWARMS)), multiple=True, default=list(SWARMS))
def rates(seeds, overrides, only):
    """Victims rescued in each ten minutes of thirty, and the contacts in all runs."""
    row("", "0-10 min", "10-20 min", "20-30 min", "fewest then", "contacts")
    for label in only:
        runs, contacts = [], 0
        for seed in seeds:
            swarm = Swarm(load("rescue", [f"seed={seed}", *overrides, *SWARMS[label]]))
            totals = [0, *(sum(swarm.run(THIRD).arena.rewards) for _ in range(3))]
            runs.append([after - before for before, after in pairwise(totals)])
            contacts += swarm.measures()["wall_contacts"] + swarm.measures()["robot_contacts"]
        thirds = list(zip(*runs, strict=True))
        row(label, *map(spread, thirds), f"{min(thirds[-1]):.0f}", f"{contacts:.0f}")


@main.command()
@click.option("--seed", default=1000, show_default=True)
@click.option("--seconds", default=360, show_default=True)
@click.option("--kill", default=150, show_default=True, help="The second at which the leader dies.")
def gazebo(seed, seconds, kill):
    """Learn in one process, and go on in Gazebo with other victims. The leader dies there."""
    swarm = Swarm(load("rescue", [f"seed={seed}"]))
    click.echo(f"{sum(swarm.run().arena.rewards):.0f} rescued in one process")
    changes = f"seed={seed + 1}", f"duration={seconds}", f"faults=[{{at: {kill}, do: kill}}]"
    with TemporaryDirectory() as folder:
        save(swarm, Path(folder))
        referee = Referee(Parameters("rescue", ("gazebo.window=false", *changes), load=folder))
        row("second", "rescued", "lights on", "roles")
        shown = 0
        for snapshot in referee.watch():
            if (arena := snapshot.arena) and arena.step >= shown + (1 if arena.finished else 30):
                shown = arena.step
                roles = ", ".join(f"{robot.name} {robot.role}" for robot in snapshot.live)
                row(shown, *(f"{value:.0f}" for value in arena.measures[:2]), roles)
    gaps = f"{referee.robot_gap * 100:.1f} cm between robots, {referee.wall_gap * 100:.1f} cm"
    click.echo(f"The least gap by true poses is {gaps} to a wall")


if __name__ == "__main__":
    main()
