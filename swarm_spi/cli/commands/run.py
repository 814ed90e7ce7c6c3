from pathlib import Path

import click

from swarm_spi.cli import options


@click.command("run")
@options.scenario
@click.option("--ros", is_flag=True, help="Run each robot as a ROS 2 node.")
@options.overrides
@options.as_json
@options.load
@options.save
def command(
    source: str,
    ros: bool,
    overrides: tuple[str, ...],
    as_json: bool,
    load: Path | None,
    save: Path | None,
) -> None:
    """Run a swarm, by default in this one process."""
    from swarm_spi import scenario as scenarios
    from swarm_spi.cli.progress import follow

    scenario = scenarios.load(source, overrides)
    if ros:
        from swarm_spi.ros.parameters import Parameters
        from swarm_spi.ros.plan import plan
        from swarm_spi.ros.session import snapshots

        parameters = Parameters(source, overrides, load=str(load or ""), save=str(save or ""))
        run = snapshots(scenario, plan(parameters))
    else:
        from swarm_spi.sim.swarm import Swarm

        run = Swarm(scenario, load).snapshots(save)
    follow(scenario, run, as_json=as_json, body="grid")
