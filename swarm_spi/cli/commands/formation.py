from contextlib import suppress

import click

from swarm_spi.cli import options
from swarm_spi.common.errors import SettingError, SwarmError


@click.command("formation")
@options.scenario
@click.option("--shape", help="line, column, wedge, ring, grid, or points: [[0, 0], [0, 1]].")
@click.option("--spacing", type=float, metavar="METRES", help="Between neighbouring slots.")
@click.option("--speed", type=float, metavar="SHARE", help="Of the top speed, on the route.")
@click.option(
    "--to",
    "route",
    type=(float, float),
    multiple=True,
    metavar="X Y",
    help="A new destination. Repeat it for a route.",
)
@options.real_or_simulated
@options.overrides
def command(
    source: str,
    shape: str | None,
    spacing: float | None,
    speed: float | None,
    route: tuple[tuple[float, float], ...],
    real: bool | None,
    overrides: tuple[str, ...],
) -> None:
    """Change the shape or the destination of a formation while it runs."""
    from swarm_spi import scenario as scenarios
    from swarm_spi.behaviours.formation.orders import table_entries
    from swarm_spi.geometry import Pose
    from swarm_spi.settings.document import Document
    from swarm_spi.settings.schema import untyped

    given = {"shape": shape, "spacing": spacing, "speed": speed, "route": route or None}
    with suppress(SwarmError):  # Text that is not YAML is refused below, with the shapes' names.
        given["shape"] = shape and untyped(Document(shape, "--shape").data)
    if not (changes := {name: value for name, value in given.items() if value is not None}):
        raise click.UsageError("give --shape, --spacing, --speed or --to")
    scenario = scenarios.load(source, overrides)
    # A user's own controller may call a formation.
    names = {scenario.controller_of(robot).name for robot in scenario.roster}
    if "formation" not in names and not any(map(scenario.runs_own_code, scenario.roster)):
        raise SwarmError(f"no robot of {scenario.name} runs the controller formation")
    try:
        entries = table_entries(changes)
    except SettingError as error:
        option = "to" if error.key[0] == "route" else error.key[0]
        raise SwarmError(f"--{option}: {error.problem}") from None
    for x, y in route:
        if problem := scenario.floor_map.obstruction(Pose(x, y)):
            raise SwarmError(f"--to: x {x:g}, y {y:g} {problem}")

    from swarm_spi.cli.operating import write_to_table

    write_to_table(scenario, real, entries)
    click.echo(f"The formation has its new {' and '.join(changes)}.")
