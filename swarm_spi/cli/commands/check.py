import math
from typing import TYPE_CHECKING

import click

from swarm_spi.cli import options
from swarm_spi.common.errors import SettingError, SwarmError
from swarm_spi.common.text import counted, plain

if TYPE_CHECKING:
    from swarm_spi.geometry import Pose
    from swarm_spi.scenario import Scenario

#: Seconds of listening once everyone is heard: enough to hear a duplicate id too.
LISTEN = 1.5
_FACING = ("right", "up", "left", "down")


@click.command("check")
@options.scenario
@options.real_or_simulated
@options.overrides
def command(source: str, real: bool | None, overrides: tuple[str, ...]) -> None:
    """Say where each robot goes, how long the run takes, and what is wrong with any robot."""
    from swarm_spi import scenario as scenarios

    scenario = scenarios.load(source, overrides)
    _print_plan(scenario)
    _print_findings(scenario, real)


def _print_plan(scenario: "Scenario") -> None:
    """This part needs no ROS."""
    from swarm_spi.cli import terminal
    from swarm_spi.fleet import checks
    from swarm_spi.scenario.placement import grid_task, placements

    left, bottom, right, top = scenario.floor_map.bounds
    floor = "pen" if scenario.floor_map.free.all() else "floor"
    cells = "" if scenario.drives_freely else f", in cells of {grid_task(scenario).cell:g} m"
    click.echo(
        f"{scenario.name}: a {floor} of {right - left:g} m by {top - bottom:g} m{cells}. "
        f"{counted(scenario.steps, 'step')} take about "
        f"{math.ceil(checks.duration(scenario) / 60)} min.\n"
    )
    try:
        placed = placements(scenario).values()
    except SettingError as error:
        if error.key == ("task", "cell"):  # told robot by robot, among the findings
            return
        raise
    click.echo(f"Put the middle of each axle this far from the {floor}'s bottom left corner:")
    table = terminal.TextTable("robot", "model", "right", "up", "x, y, yaw", "facing")
    for one in placed:
        start = one.start
        table.add_row(
            one.spec.name,
            plain(one.spec.model),
            f"{start.x - left:.2f} m",
            f"{start.y - bottom:.2f} m",
            f"{start.x:.2f}, {start.y:.2f}, {start.yaw:.2f}",
            _facing(start.yaw),
        )
    console = terminal.console()
    console.print(*table.lines(console.width), sep="\n", soft_wrap=True)
    click.echo()


def _print_findings(scenario: "Scenario", real: bool | None) -> None:
    from swarm_spi.cli.operating import await_reports, means_hardware, names_of
    from swarm_spi.fleet import checks
    from swarm_spi.ros.operator.client import operating

    real = means_hardware(scenario, real)
    expected = checks.expected(scenario) if real else names_of(scenario)
    with operating(scenario, real=real) as operator:
        await_reports(operator, expected)
        operator.wait(lambda: False, LISTEN)
        reports, keyless = operator.reports, operator.without_key(expected)
    found = checks.of_swarm(scenario, reports, expected)
    found |= {name: [finding] for name, finding in keyless.items()}
    for name, findings in found.items():
        if not findings:
            report = next(report for report in reports if report.name == name)
            where = f" at {_as_typed(report.pose)}" if report.pose else ""
            click.echo(plain(f"{name}: ok{where}{'; ' * bool(report.stopped)}{report.stopped}"))
        for finding in findings:
            click.echo(plain(f"{name}: {finding.problem}"))
            click.echo(plain(f"  remedy: {finding.remedy}"))
    if problems := sum(map(len, found.values())):
        raise SwarmError(f"found {counted(problems, 'problem')}")


def _facing(yaw: float) -> str:
    nearest, rest = divmod(round(math.degrees(yaw)) + 45, 90)
    side = "anticlockwise" if rest > 45 else "clockwise"
    turned = f"{abs(rest - 45)}° {side} from " if rest != 45 else ""
    return turned + _FACING[nearest % 4]


def _as_typed(pose: "Pose") -> str:
    return f"x {pose.x:.2f}, y {pose.y:.2f}, yaw {pose.yaw:.2f}"
