"""The figures in docs/rescue.md: ``python benchmarks/rescue.py --help``."""

from itertools import pairwise

import click
from sharing import row, seeds_option, spread

from swarm_spi.scenario import load
from swarm_spi.sim.swarm import Swarm

SWARMS = {
    "script": ("learner=scripted", "hierarchy=false"),
    "roles": (),
    "no roles": ("roles=[]",),
    "no hierarchy": ("hierarchy=false",),
}
#: Seconds in each of the three parts of a run.
THIRD = 600


@click.command()
@seeds_option(5)
@click.option("--set", "overrides", multiple=True, help="A change to the scenario.")
@click.option("--only", type=click.Choice(list(SWARMS)), multiple=True, default=list(SWARMS))
def main(seeds, overrides, only):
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


if __name__ == "__main__":
    main()
