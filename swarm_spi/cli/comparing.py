"""The work of ``compare``: the runs that are missing, and then the table, CSV files and plots."""

import json
import time
from bisect import insort
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

from swarm_spi.cli import terminal
from swarm_spi.common.comparison import BaseArm, ResultsFolder, Row
from swarm_spi.common.csv_files import as_csv
from swarm_spi.common.errors import SwarmError
from swarm_spi.common.outputs import Contents, tell
from swarm_spi.common.text import counted, plain
from swarm_spi.core.saving import SAVE_PERIOD, Autosave
from swarm_spi.sim import run_log
from swarm_spi.sim.experiment import beside
from swarm_spi.sim.parallel import Request, Runner
from swarm_spi.sim.parcel import Parcel
from swarm_spi.sim.plots import plots
from swarm_spi.sim.runs import AnyScenario, Run, runs_in

#: After writing the tables, wait this many times as long as that took before writing them again.
WRITE_BACKOFF = 10
#: Results are held in memory, so the arms times the seeds are limited.
MOST_RUNS = 100_000
#: A caption has at most this many lines.
MOST_CAPTIONS = 10


class Comparison:
    def __init__(
        self,
        scenarios: Sequence[AnyScenario],
        arms: Sequence[BaseArm[Any]],
        seeds: int,
        out: Path,
        runner: Runner,
    ) -> None:
        """Each scenario is run for the arm of the same number. Further arms hold saved runs."""
        if (count := seeds * len(scenarios)) > MOST_RUNS:
            raise SwarmError(f"{count:,} runs are over the limit of {MOST_RUNS:,}; lower --seeds")
        self._scenarios, self._all_arms, self._seeds, self._runner = scenarios, arms, seeds, runner
        self._conditions = list(map(run_log.conditions_of, scenarios))
        self._parcels = list(map(Parcel.of, scenarios))
        self._folder, self._log = ResultsFolder(out), run_log.RunLog(out)
        self.total, self._done = seeds * sum(map(runs_in, scenarios)), 0

    def play(self, stop: Callable[[], bool], show: Callable[[float], None]) -> None:
        """The tables are written as runs end, so that a crash loses few of them."""
        missing = list(self._resume())
        if self._done:
            tell(f"Found {self._done:,} of {counted(self.total, 'run')} in {self._folder.path}")
        autosave, written, due = Autosave(), self._done, 0.0
        try:
            with closing(self._runner(missing)) as news:
                for ended, under_way in news:
                    for number, run in ended:
                        # A signal to the whole group also ends a process that is just starting.
                        if run.result or not stop():
                            self._add(number, run)
                            self._log.add(self._conditions[number], run)
                    if self._done > written and (began := time.monotonic()) >= due:
                        autosave.attempt(lambda: self._folder.write(self._tables()))
                        written, now = self._done, time.monotonic()
                        due = now + min(WRITE_BACKOFF * (now - began), SAVE_PERIOD)
                    if stop():
                        break
                    show(self._done + under_way)
        except (EOFError, OSError):
            if not stop():
                raise
        finally:
            show(self._done)
        played = self._all_arms[: len(self._scenarios)]
        if not (stop() or any(arm.results for arm in played)):
            raise SwarmError(plain(f"every run failed: {min(played[0].errors.items())[1]}"))

    def save(self) -> None:
        if not (arms := self._arms):
            return
        files = {**self._tables(), **plots(self._scenarios[0].name, arms)}
        if any(arm.timelines for arm in arms):
            files["timeline.csv"] = partial(_timeline_csv, arms)
        self._folder.write_and_tell({**files, **arms[0].more_files(arms)})
        if self._done < self.total:
            tell(f"To go on, repeat the command with --out {self._folder.path}")

    def to_json(self) -> str:
        rows = [arm.json_row() for arm in self._arms]
        return json.dumps({"learners": rows, "folder": str(self._folder.path)}) if rows else ""

    def summary(self) -> Iterator[terminal.FigureTable]:
        if self._arms:
            yield table(self._arms)

    @property
    def _arms(self) -> list[BaseArm[Any]]:
        """Those of which a run has ended. Saved runs alone make no comparison."""
        return [arm for arm in self._all_arms if (arm.results or arm.errors) and self._done]

    def _resume(self) -> Iterator[Request]:
        """Take up the runs that the folder has, and give the others, one seed at a time."""
        for offset in range(self._seeds):
            for number, scenario in enumerate(self._scenarios):
                seed = scenario.seed + offset
                if run := self._log.find(scenario, self._conditions[number], seed):
                    self._add(number, run)
                else:
                    yield Request(number, self._parcels[number], seed)

    def _add(self, number: int, run: Run) -> None:
        arm = self._all_arms[number]
        if run.result:
            insort(arm.results, run.result, key=lambda result: result.seed)
        else:
            arm.errors[run.seed] = run.error
        if run.timeline:
            arm.timelines[run.seed] = run.timeline
        self._done += runs_in(self._scenarios[number])

    def _tables(self) -> Contents:
        """The log comes first, so that it has every run that the others show."""
        arms = self._arms
        files: dict[str, Callable[[], bytes]] = {run_log.FILE: self._log.encode}
        for name in arms[0].tables():
            files[name] = partial(_table_csv, arms, name)
        return files | {"summary.csv": lambda: as_csv(_grid(arm.summary() for arm in arms))}


def _table_csv(arms: Sequence[BaseArm[Any]], name: str) -> bytes:
    return as_csv(_grid(row for arm in arms for row in arm.tables()[name]))


def _timeline_csv(arms: Sequence[BaseArm[Any]]) -> bytes:
    rows = (
        keys | {"seed": seed} | beside(keys, dict(zip(timeline, values, strict=True)))
        for arm, keys in ((arm, arm.key_columns) for arm in arms)
        for seed, timeline in sorted(arm.timelines.items())
        for values in zip(*timeline.values(), strict=True)
    )
    return as_csv(_grid(rows))


def table(arms: Sequence[BaseArm[Any]]) -> terminal.FigureTable:
    """A row begins with its learner, if it has one, and the value of each varied key."""
    keys, *labels = _grid({k: v for k, v in arm.description.items() if v} for arm in arms)
    figures = arms[0].table(arms)
    columns, *rows = _grid({k: v for k, v in row.items() if k != "learner"} for row in figures)
    headings = [*keys, *(plain(column).replace("_", "\n") for column in columns)]
    shown = terminal.FigureTable(headings, len(keys))
    for label, row in zip(labels, rows, strict=True):
        shown.add_row(*map(_cell, [*label, *row]))
    captions = dict.fromkeys(plain(line) for arm in arms for line in arm.captions())
    shown.caption = "\n".join(list(captions)[:MOST_CAPTIONS])
    return shown


def _grid(rows: Iterable[Row]) -> list[list[Any]]:
    """The names of all the rows' columns, and then each row's values under them."""
    rows = list(rows)
    columns = list(dict.fromkeys(column for row in rows for column in row))
    return [columns, *([row.get(column) for column in columns] for row in rows)]


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.1f}"
    return "" if value is None else plain(str(value))
