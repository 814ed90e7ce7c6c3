"""The ``swarm-spi`` command. Each module of ``commands`` is one sub-command.

Those modules import the rest of the package only when they run, to keep ``--help`` quick.
"""

import gc
import importlib.util
import pkgutil
import sys

import click

from swarm_spi.cli import commands
from swarm_spi.common.errors import SwarmError
from swarm_spi.common.text import plain
from swarm_spi.fleet.rehearsal import is_rehearsing

#: New objects between two looks for garbage. Importing makes about twice as many.
GARBAGE_THRESHOLD = 50_000


def _is_from_ros(module: str) -> bool:
    if module == "swarm_spi":  # what ``from swarm_spi import msg`` fails with
        return not importlib.util.find_spec("swarm_spi.msg")
    return module.startswith(("rcl", "_rclpy")) or module.endswith("_msgs")


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(module.name for module in pkgutil.iter_modules(commands.__path__))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = importlib.import_module(f"{commands.__name__}.{cmd_name}").command
        # Click would cut the list of commands off at one line each.
        command.short_help = " ".join((command.help or "").split("\n\n")[0].split())
        return command

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except SwarmError as error:
            raise click.ClickException("\n".join(map(plain, str(error).split("\n")))) from None
        except ImportError as error:
            if not _is_from_ros(str(error.name)):
                raise
            raise click.ClickException(
                "this needs ROS 2: source a workspace in which colcon has built swarm_spi, or in a "
                "checkout run 'make setup' and 'source scripts/env.sh'"
            ) from None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="swarm_spi")
def cli() -> None:
    """Robot swarms that organise themselves and learn rules a person can read.

    SCENARIO is a YAML file or the name of a bundled one. Try: swarm-spi run foraging
    """
    if is_rehearsing():
        _stay_in_rehearsal(click.get_current_context().invoked_subcommand)


def _stay_in_rehearsal(verb: str | None) -> None:
    from swarm_spi.processes import rehearsal

    if verb == "configure":
        raise SwarmError("this terminal is in a rehearsal; configure real machines from another")
    rehearsal.enter()
    if verb not in ("node", "robot", "rehearse"):
        click.echo("REHEARSAL: no real robot can be reached from this terminal.", err=True)


def main() -> None:
    gc.set_threshold(GARBAGE_THRESHOLD)
    # Rules and trees hold characters that a terminal set to ASCII or Latin-1 cannot show.
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    cli(prog_name="swarm-spi")
