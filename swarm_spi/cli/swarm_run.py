"""One run of a swarm, as ``run`` shows it."""

from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass

from rich.console import Group
from rich.text import Text

from swarm_spi.cli import terminal
from swarm_spi.cli.progress import Display, with_bar
from swarm_spi.cli.role_table import role_lines
from swarm_spi.common.errors import SwarmError
from swarm_spi.common.text import counted, plain
from swarm_spi.core.results import Result
from swarm_spi.core.status import CONTACTS, EPISODE, ArenaState, Snapshot, contacts_in_words
from swarm_spi.jobs.outcomes import tally
from swarm_spi.pictures.movie import Movie
from swarm_spi.roles.discovery.report import held_roles, roles_in_yaml
from swarm_spi.scenario import Scenario
from swarm_spi.scenario.controllers import LEARNER


@dataclass
class SwarmRun:
    scenario: Scenario
    snapshots: Generator[Snapshot, None, None]
    #: As in ``Result``.
    body: str
    loaded: int
    movie: Movie | None = None
    _last: Snapshot | None = None

    def play(self, stop: Callable[[], bool], show: Callable[[Snapshot], None]) -> None:
        with closing(self.snapshots):
            for snapshot in self.snapshots:
                self._last = snapshot
                show(snapshot)
                if stop():
                    break
        last, steps = self._last, self.scenario.steps
        if stop():
            return
        if not (last and last.arena and last.arena.finished):
            raise SwarmError("the arena ended before the run did")
        if failed := [robot for robot in last.robots if robot.failure]:
            others = f" (and {counted(len(failed) - 1, 'other')})" * (len(failed) > 1)
            raise SwarmError(plain(f"{failed[0].name}{others} failed: {failed[0].failure}"))
        if last.arena.step < steps and not (self.scenario.duration and last.live):
            why = "could go on" if last.live else "was left"
            raise SwarmError(f"no robot {why} after step {last.arena.step} of {steps}")

    def save(self) -> None:
        """The swarm has saved itself when its snapshots were closed."""
        if self.movie:
            self.movie.save()

    def to_json(self) -> str:
        if not (self._last and self._last.arena):
            return ""
        return Result.of(self.scenario, self._last, self.body, self.loaded).to_json()

    def summary(self) -> Iterator[Text]:
        if (last := self._last) and last.arena:
            width = terminal.console().width
            yield from role_lines(last, width) + terminal.forest(last, width)
            yield Text("; ".join(self._totals(last, last.arena)) + ".", "bold")
            if self.scenario.discovers_roles:
                yield Text(roles_in_yaml(held_roles([robot.roles for robot in last.live])))

    @contextmanager
    def display(self, *, stderr: bool) -> Iterator[Callable[[Snapshot], None]]:
        """Off a terminal, each tenth of the run also gets a line."""
        console, steps, shown = terminal.console(stderr=stderr), self.scenario.steps, 0
        display = Display(console, 0)

        def show(snapshot: Snapshot) -> None:
            nonlocal shown
            step = snapshot.arena.step if snapshot.arena else 0
            if (tenth := 10 * step // steps) > shown or display.is_due:
                line = f"step {step}/{steps}: {self._state(snapshot)}"
                display.show(line, lambda: self._frame(snapshot, step, console.height))
                shown = tenth

        with closing(display):
            display.show(self._title, lambda: self._title)
            yield show

    @property
    def _title(self) -> str:
        scenario = self.scenario
        names = dict.fromkeys(scenario.controller_of(robot).name for robot in scenario.roster)
        deciders = ", ".join(
            f"learner {scenario.learner.name}" if name == LEARNER.name else f"controller {name}"
            for name in names
        )
        robots = counted(len(scenario.roster), "robot")
        return plain(f"{scenario.name}: {robots}, {deciders}, seed {scenario.seed}")

    def _frame(self, snapshot: Snapshot, step: int, height: int) -> Group:
        """The live view, in at most that many lines."""
        steps = self.scenario.steps
        heading = with_bar(step, steps, f"step {step}/{steps}", Text(self._title, "bold"))
        state = Text(self._state(snapshot), no_wrap=True)
        if snapshot.arena and snapshot.has_rewards:
            episodes = snapshot.arena.episodes[: step // EPISODE][-30:]
            state.append("  " + terminal.sparkline(episodes), "green")
        rows, room = role_lines(snapshot) + terminal.forest(snapshot), max(1, height - 4)
        if len(rows) > room:
            rows[room - 1 :] = [Text(f"… and {len(rows) - room + 1} more", "dim")]
        return Group(heading, state, Text(), *rows)

    def _state(self, snapshot: Snapshot) -> str:
        if not (snapshot.arena and snapshot.arena.step):
            return f"starting, {counted(len(snapshot.live), 'robot')} heard"
        reward = f"reward {snapshot.arena.reward:.1f} per robot; " if snapshot.has_rewards else ""
        return reward + terminal.groups(snapshot)

    def _totals(self, snapshot: Snapshot, arena: ArenaState) -> Iterator[str]:
        steps, trend = counted(arena.step, "step"), ""
        if (seconds := self.scenario.duration) and arena.finished and self.body != "grid":
            steps = f"{seconds:g} s"
        if (whole := arena.step // EPISODE) > 1:
            first, last = arena.episodes[0], arena.episodes[whole - 1]
            trend = f" ({first:.1f} in the first {EPISODE}, {last:.1f} in the last)"
        if snapshot.has_rewards:
            yield f"Reward {arena.reward:.1f} per robot in {steps}{trend}"
        else:
            yield f"Ran {steps}"
        for name, value in arena.figures.items():
            if name not in CONTACTS:
                yield f"{name.replace('_', ' ')} {value:.1f}"
        if jobs := snapshot.jobs(self.scenario):
            yield f"jobs: {tally(jobs)}"
        if contacts := contacts_in_words(arena.figures):
            yield contacts
        if self.scenario.learns:
            yield f"sharing {'on' if any(robot.sharing for robot in snapshot.robots) else 'off'}"
        if failed := sum(bool(robot.failure) for robot in snapshot.robots):
            yield f"{counted(failed, 'controller')} failed"
