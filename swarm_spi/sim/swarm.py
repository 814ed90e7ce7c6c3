"""A whole swarm in one process, in lockstep. The same scenario and seed repeat exactly."""

import math
import random
import time
from collections.abc import Generator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from PIL.Image import Image

from swarm_spi.arena.arena import Arena
from swarm_spi.common.outputs import OutputFolder, move_aside
from swarm_spi.core import results
from swarm_spi.core.host import Host
from swarm_spi.core.listings import LocalListings
from swarm_spi.core.measures import measures_of
from swarm_spi.core.saving import Autosave, save_folder
from swarm_spi.core.status import Snapshot, Status
from swarm_spi.core.trace import Trace
from swarm_spi.geometry import Pose
from swarm_spi.pictures.movie import Movie
from swarm_spi.pictures.picture import picture_of
from swarm_spi.scenario import Scenario
from swarm_spi.sim.cells import CellsBody
from swarm_spi.wire.names import topic_root

if TYPE_CHECKING:
    from swarm_spi.sim.wheels.body import WheelsBody

#: Seconds between snapshots, unless every step is recorded. Ctrl-C is heeded only at one.
SHORTEST_PERIOD, LONGEST_PERIOD = 0.1, 1.0
#: Within those bounds, the period is this many times as long as making a snapshot takes.
PERIOD_FACTOR = 20


class Swarm:
    """A scenario's robots in their world. ``load`` is a folder of what robots have learned."""

    def __init__(self, scenario: Scenario, load: Path | None = None) -> None:
        self.scenario = scenario
        self.arena = Arena(scenario)
        self.host = Host(scenario, scenario.roster, random.Random(f"{scenario.seed} boots"), load)
        #: Steps of the clock. On wheels, a robot's move takes several.
        self.steps = 0
        self._load, self._loaded = load, results.checksum_of(load, scenario)
        self.body = _body_for(self.host, self.arena)
        self._ticks = 0
        self._trace: Trace | None = None
        self._movie: Movie | None = None
        self._last_alive: dict[int, int] = {}

    @property
    def finished(self) -> bool:
        """Whether the scenario has ended."""
        return self.steps >= self.scenario.steps and not self.body.is_behind

    @property
    def time(self) -> float:
        """Simulated seconds since the start."""
        radio = self.scenario.radio
        return (self.steps * radio.ticks_per_step + self._ticks) / radio.rate

    def tick(self) -> None:
        """Advance by one tick, in which each controller is called once."""
        radio, seconds = self.scenario.radio, self.time
        if not self._ticks and self.arena.play_faults(self._statuses, self.steps):
            self._last_alive.update(dict.fromkeys(self.host.live, self.steps))
            self.host.apply_faults(self.arena.faults.state)
            self.body.after_faults()
        self.host.tick(self.body, self.host.hear)
        self._ticks = (self._ticks + 1) % radio.ticks_per_step
        if not self._ticks:
            self.body.end_step()
            self.steps += 1
        if self._trace:
            self._trace.add(seconds, self.snapshot())
        if self._movie and (self._movie.wants(self.time) or self.finished):
            self._movie.add(replace(self.snapshot(), time=self.time))

    def step(self) -> None:
        """Advance to the end of this step, which is five ticks long by default."""
        self.tick()
        while self._ticks:
            self.tick()

    def run(self, seconds: float = math.inf) -> Snapshot:
        """Go on for that many simulated seconds, or until the scenario ends."""
        end = self.time + seconds - 1e-9
        while self.time < end and (self._ticks or not self.finished):
            self.tick()
        return self.snapshot()

    def poses(self) -> dict[str, Pose]:
        """Each robot's true pose, by its name."""
        poses = self.body.state(finished=self.finished).poses
        return {spec.name: pose for spec, pose in zip(self.scenario.roster, poses, strict=True)}

    def measures(self) -> dict[str, float]:
        """The numbers that ``compare`` writes for a run, as they are now."""
        return measures_of(self.result())

    def picture(self) -> Image:
        """The floor and the tree, as a Pillow image. A notebook shows it, and ``save`` keeps it."""
        return picture_of(replace(self.snapshot(), time=self.time))

    def snapshots(
        self,
        save: Path | None = None,
        record: Path | None = None,
        trace: Path | None = None,
        movie: Movie | None = None,
    ) -> Generator[Snapshot, None, None]:
        """Run, with a snapshot now and then. Closing the generator early still saves."""
        names = (spec.name for spec in self.scenario.roster)
        folder = save_folder(save, names, self._load) if save else None
        self._movie = movie
        if trace:
            self._trace = Trace(trace, self.scenario, folder.make_room if folder else move_aside)
        if not record:
            return self._snapshots(folder, every=False)
        from swarm_spi.recording.writing import recorded  # MCAP is not on every robot

        listings = LocalListings(self.host.robots)
        root = topic_root(self.scenario.name, real=False)
        return recorded(self._snapshots(folder, every=True), record, root, listings, folder)

    def _snapshots(
        self, folder: OutputFolder | None, every: bool
    ) -> Generator[Snapshot, None, None]:
        def save() -> None:
            if folder:
                folder.write({**self.host.files(), results.FILE: self.result().encode})

        period, autosave = SHORTEST_PERIOD, Autosave()
        try:
            while not self.finished:
                due = time.monotonic() + period
                self.step()
                while not (every or self.finished) and time.monotonic() < due:
                    self.step()
                began, snapshot = time.monotonic(), self._with_jobs(self.snapshot())
                wanted = PERIOD_FACTOR * (time.monotonic() - began)
                period = min(max(wanted, SHORTEST_PERIOD), LONGEST_PERIOD)
                yield snapshot
                autosave.when_due(save)
        finally:
            save()
            if self._trace:
                self._trace.close()

    def snapshot(self) -> Snapshot:
        """The ``Snapshot`` of the swarm as it is now."""
        seconds = self.scenario.radio.ticks_per_step / self.scenario.radio.rate
        down = self.arena.faults.state.down
        silent = {i: (self.steps - self._last_alive[i]) * seconds for i in down}
        state = self.body.state(finished=self.finished)
        return Snapshot(self.steps * seconds, state, self._statuses(), silent)

    def result(self) -> results.Result:
        """The result so far, with the fields that ``run --json`` prints."""
        scenario, snapshot = self.scenario, self._with_jobs(self.snapshot())
        return results.Result.of(scenario, snapshot, scenario.body_kind, self._loaded)

    def _with_jobs(self, snapshot: Snapshot) -> Snapshot:
        if not self.scenario.job_kinds:
            return snapshot
        copies = {robot.table.digest: robot.table.view for robot in self.host.robots.values()}
        return replace(snapshot, table_rows=set().union(*(c.packed() for c in copies.values())))

    def _statuses(self) -> tuple[Status, ...]:
        return tuple(map(self.body.annotate, map(self.host.status, self.host.robots.values())))


def _body_for(host: Host, arena: Arena) -> "CellsBody | WheelsBody":
    if arena.scenario.body_kind != "wheels":
        return CellsBody(host, arena)
    from swarm_spi.sim.wheels.body import WheelsBody  # SciPy is slow to load

    return WheelsBody(host, arena)
