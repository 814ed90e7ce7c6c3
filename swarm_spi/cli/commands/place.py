import click

from swarm_spi.cli import options


@click.command("place", context_settings={"ignore_unknown_options": True})  # a yaw may be negative
@options.scenario
@click.argument("name", required=False)
@click.argument("where", nargs=-1, type=float, metavar="[X Y YAW]")
@click.option("--away", is_flag=True, help="It is switched off and out of the pen: free its cell.")
@options.real_or_simulated
@options.overrides
def command(
    source: str,
    name: str | None,
    where: tuple[float, ...],
    away: bool,
    real: bool | None,
    overrides: tuple[str, ...],
) -> None:
    """Say where a robot is, in metres and radians, after a bump, a lift or a move by hand.

    With no pose, the robot is on its start. With no name, all of them are.
    """
    from swarm_spi import scenario as scenarios
    from swarm_spi.cli import placing
    from swarm_spi.geometry import Pose

    if len(where) not in (0, 3) or (away and (where or not name)):
        raise click.UsageError("give NAME X Y YAW, or NAME, or NAME --away, or nothing")
    scenario = scenarios.load(source, overrides)
    robots = [scenario.robot(name)] if name else scenario.roster
    if away:
        placing.clear(scenario, real, *robots)
    else:
        placing.place(scenario, real, robots, Pose(*where) if where else None)
