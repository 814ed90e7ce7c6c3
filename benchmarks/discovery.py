"""The figures in docs/discovery.md: ``python benchmarks/discovery.py --help``."""

from pathlib import Path
from statistics import fmean

import click
from sharing import row, seeds_option

from swarm_spi.scenario import load
from swarm_spi.sim.swarm import Swarm

TASKS = Path(__file__).parents[1] / "test" / "support" / "discovery.py"
#: For each task that the method was not tuned on, the sub-goals that a person would write.
SUBGOALS = {"Switches": ("lever held", "plate held"), "Chimes": ("bell sounded", "gong sounded")}
NO_ROLES = {"no roles": ["roles=[]"]}

overrides_option = click.option("--set", "overrides", multiple=True, help="Change the scenario.")


def last_thousand(swarm):
    """The reward per robot in the last 1,000 steps of the run."""
    return sum(swarm.run().arena.episodes[swarm.scenario.steps // 100 - 10 :][:10])


def found(swarm):
    robot = next(iter(swarm.host.live.values()))
    return ", ".join(robot.controller.discovery.plans.tree.goals[1:]) or "none"


def compare(seeds, overrides, rivals):
    """``rivals`` has a label and some overrides for each swarm to compare with."""
    row("seed", "auto", *rivals, "found")
    figures = []
    for seed in seeds:
        settings = [f"seed={seed}", "steps=3000", *overrides]
        swarms = [Swarm(load("team", settings + own)) for own in (["roles=auto"], *rivals.values())]
        figures.append(list(map(last_thousand, swarms)))
        row(seed, *(f"{figure:.0f}" for figure in figures[-1]), found(swarms[0]))
    row("mean", *(f"{fmean(column):.0f}" for column in zip(*figures, strict=True)))


@click.group()
def main():
    pass


@main.command()
@seeds_option(10)
@overrides_option
@click.option("--plain/--no-plain", default=True, help="Also run with no roles.")
def team(seeds, overrides, plain):
    """Openings in the last 1,000 of 3,000 steps."""
    compare(seeds, overrides, {"given roles": []} | (NO_ROLES if plain else {}))


@main.command()
@click.argument("task", type=click.Choice(list(SUBGOALS)))
@seeds_option(3)
@overrides_option
def other(task, seeds, overrides):
    """The same on another cooperative task."""
    roles = [{"name": "top", "goal": "reward", "subordinates": list(SUBGOALS[task])}]
    roles += [{"name": goal, "goal": goal} for goal in SUBGOALS[task]]
    rivals = {"given roles": [f"roles={roles}"]} | NO_ROLES
    compare(seeds, [f"task={TASKS}:{task}", *overrides], rivals)


@main.command()
@seeds_option(5)
@overrides_option
def change(seeds, overrides):
    """Openings in each 500 steps, when the lock takes a new order after 1,500 of 3,000."""
    row("seed", *range(500, 3001, 500), "new order", "best plan")
    for seed in seeds:
        settings = [f"seed={seed}", "steps=3000", f"task.name={TASKS}:ChangingTeam", "roles=auto"]
        swarm = Swarm(load("team", [*settings, *overrides]))
        while swarm.steps < swarm.scenario.steps // 2:
            swarm.step()
        swarm.arena.world.change_order(seed)
        episodes = swarm.run().arena.episodes
        openings = (f"{sum(episodes[i : i + 5]):.0f}" for i in range(0, len(episodes) - 4, 5))
        rules = next(iter(swarm.host.live.values())).rules()
        order = ", ".join(swarm.scenario.task.second_order(seed))
        row(seed, *openings, order, rules[0] if rules else "none")


@main.command()
@seeds_option(3)
@overrides_option
def cost(seeds, overrides):
    """Reward per robot in 2,000 steps of tasks in which roles cannot help."""
    row("task", "auto", "no roles", "runs that tried roles")
    for task in "foraging", "pills":
        auto, plain, tried = [], [], 0
        for seed in seeds:
            settings = [f"seed={seed}", "steps=2000", *overrides]
            swarm = Swarm(load(task, [*settings, "roles=auto"]))
            auto.append(swarm.run().arena.reward)
            plain.append(Swarm(load(task, settings)).run().arena.reward)
            tried += any(r.controller.discovery.decision.version for r in swarm.host.live.values())
        row(task, f"{fmean(auto):.1f}", f"{fmean(plain):.1f}", f"{tried} of {len(seeds)}")


if __name__ == "__main__":
    main()
