import getpass
from pathlib import Path

import click

from swarm_spi.cli import options


@click.command("configure")
@options.scenario
@click.argument("folder", type=options.FOLDER)
@click.option("--user", default="ubuntu", show_default=True, help="The account on the robots.")
@click.option(
    "--workspace",
    default="~/swarm_ws/install/setup.bash",
    show_default=True,
    help="The script that puts ROS and swarm_spi into a shell, on every machine.",
)
@click.option(
    "--lidar",
    type=click.Choice(["LDS-01", "LDS-02", "LDS-03"]),
    default="LDS-02",
    show_default=True,
    help="The TurtleBot 3s' lidar.",
)
@options.overrides
def command(
    source: str, folder: Path, user: str, workspace: str, lidar: str, overrides: tuple[str, ...]
) -> None:
    """Write each machine's discovery settings and boot services into FOLDER."""
    from swarm_spi import scenario as scenarios
    from swarm_spi.files import write_atomically
    from swarm_spi.floor.machines import HOME, Installation, by_hand, machines
    from swarm_spi.floor.placement import placements

    scenario = scenarios.load(source, overrides)
    placements(scenario)
    installation = Installation(user, getpass.getuser(), workspace, lidar)
    for machine, files in machines(scenario, installation).items():
        for name, text in files.items():
            write_atomically(folder / machine / name, text.encode())
        click.echo(f"{folder / machine}: {', '.join(files)}")
    click.echo(f"\nCopy each folder to {HOME} on its machine, and there run:")
    click.echo(f"  sudo systemctl enable --now {HOME}/*.service")
    for spec in scenario.roster:
        if steps := by_hand(scenario, spec):
            click.echo(f"On {spec.name}, {steps}.")
