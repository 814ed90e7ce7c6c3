"""The figures on roles in docs/roles.md: ``python benchmarks/roles.py --help``."""

import sys
from pathlib import Path
from statistics import fmean, median

import click
from matplotlib.figure import Figure
from sharing import row, seeds_option, spread

from swarm_spi.comms.radio import RadioSettings
from swarm_spi.scenario import load
from swarm_spi.sim.swarm import Swarm

sys.path.insert(0, str(Path(__file__).parents[1] / "test"))

from support.network import clique, disc
from support.roles import DEEP, FLAT, RoleNetwork, role_tree

TEAMS = {
    "six": (),
    "six at 2 m": ("radio.range=2",),
    "eight at 2.4 m, 30% loss": ("robots=8", "radio.range=2.4", "radio.loss=0.3"),
    "twelve at 1.5 m": ("robots=12", "radio.range=1.5"),
    "three": ("robots=3",),
    "six with two links": ("hierarchy.links=2",),
    "scripted": ("learner=scripted",),
    "no hierarchy": ("hierarchy=false",),
}


@click.group()
def main():
    pass


@main.command()
@seeds_option(10)
@click.option("--set", "overrides", multiple=True, help="A change to the scenario.")
@click.option("--only", type=click.Choice(list(TEAMS)), multiple=True, default=list(TEAMS))
@click.option("--shift", default=4000, show_default=True, help="Added to each seed.")
def team(seeds, overrides, only, shift):
    """How often the lock opens in 1,000 steps."""
    seeds = [seed + shift for seed in seeds]
    row("", "openings", "fewest", "order found")
    for label in only:
        openings, found = [], 0
        for seed in seeds:
            swarm = Swarm(load("team", [f"seed={seed}", "steps=1000", *overrides, *TEAMS[label]]))
            openings.append(max(swarm.run().arena.rewards))
            order = tuple(f"{colour} pressed" for colour in swarm.scenario.task.order(seed))
            rules = next(iter(swarm.host.live.values())).rules()
            found += bool(rules) and rules[0].subgoals == order
        row(label, spread(openings), f"{min(openings):.0f}", f"{found} of {len(seeds)}")


@main.command()
@seeds_option(40)
def failover(seeds):
    """Ticks from the tree's repair until every role is held again: median and worst."""
    row("robots", "loss", "leader dies", "holder dies")
    for name, places in ("7 in range", lambda _: clique(7)), ("15 spread", lambda s: disc(15, s)):
        for loss in 0, 0.3:
            cells = []
            for victim in "top", "a":
                ticks = []
                for seed in seeds:
                    radio = RadioSettings(loss=loss)
                    network = RoleNetwork(places(seed), None, radio=radio, seed=seed).run(300)
                    network.start_roles(role_tree(top="ab")).run(30).ticks_until(
                        network.is_assigned
                    )
                    network.kill(network.holders()[victim])
                    if len(network.groups()) == 1:
                        network.ticks_to_tree()
                        ticks.append(network.ticks_until(network.is_assigned))
                cells.append(f"{median(ticks):.0f}, {max(ticks)}")
            row(name, f"{loss:.0%}", *cells)


@main.command()
@seeds_option(5)
def motion(seeds):
    """Changes per robot in 1,000 ticks, among ten robots that drive at 0.2 m/s on 10 × 10 m."""
    parents = roles = 0
    for seed in seeds:
        network = RoleNetwork(disc(10, seed), FLAT, seed=seed).run(200)
        for _ in range(2000):
            before = network.parents(), network.holders()
            network.wander(0.04, side=10)
            network.tick()
            parents += len(before[0].items() - network.parents().items())
            roles += len(before[1].items() - network.holders().items())
    row("of parent", "of role")
    row(*(f"{changes / len(seeds) / 20:.1f}" for changes in (parents, roles)))


@main.command()
@seeds_option(40)
@click.option("--plot", type=click.Path(path_type=Path), help="Where to draw the chart.")
def fit(seeds, plot):
    """The chance that the strict form fits the tree of robots at random connected places."""
    charts = {"a root over four roles": FLAT, "seven roles, two under each": DEEP}
    sizes, limits = (5, 7, 10, 15, 25, 40), (3, 4, 6, 0)
    chances = {(name, links): [] for name in charts for links in limits}
    for links in limits:
        for size in sizes:
            swarms = [RoleNetwork(disc(size, s), None, seed=s, links=links).run(150) for s in seeds]
            for name, roles in charts.items():
                chances[name, links].append(fmean(fits(swarm, roles) for swarm in swarms))
    row("roles", "L", *sizes)
    for (name, links), line in chances.items():
        row(name, links or "no limit", *(f"{chance:.0%}" for chance in line))
    if plot:
        figure = Figure(figsize=(9, 3.4), layout="constrained")
        panels = dict(zip(charts, figure.subplots(1, 2, sharey=True), strict=True))
        for (name, links), line in chances.items():
            panels[name].plot(sizes, line, "o-", label=f"L = {links}" if links else "no limit")
            panels[name].set(title=name, xlabel="robots", xticks=sizes)
        figure.axes[0].set_ylabel("chance of a fit")
        figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside right upper")
        figure.savefig(plot, dpi=100)


def fits(network, roles):
    network.start_roles(roles, strict=True).run(8)
    return roles.names[0] in network.holders()


if __name__ == "__main__":
    main()
