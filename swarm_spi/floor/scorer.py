"""The arena from trial to trial, and across power cuts."""

from dataclasses import replace

from swarm_spi.errors import SwarmError
from swarm_spi.floor.orders import ARENA_NAME, PARKED, Trial
from swarm_spi.floor.trials import Archive
from swarm_spi.results import Result
from swarm_spi.scenario import Scenario
from swarm_spi.sim.arena import Arena, Score
from swarm_spi.sim.exchange import WorldEnd
from swarm_spi.status import EPISODE, Snapshot


class Scorer:
    def __init__(self, scenario: Scenario) -> None:
        self._scenario = scenario
        self.archive = Archive(scenario, ARENA_NAME)
        #: What the robots last said of themselves.
        self.snapshot = Snapshot(0.0, None, ())
        self._change_to(self.archive.last())

    @property
    def is_finished(self) -> bool:
        """Every robot that is able to has made its steps."""
        arena = self.arena
        roster = zip(arena.scenario.roster, arena.steps, strict=True)
        done = {spec.id for spec, steps in roster if steps >= arena.scenario.steps}
        able = {robot.id for robot in self.snapshot.live if robot.state != PARKED}
        return bool(done) and able - set(arena.faults.state.down) <= done

    def enter(self, trial: Trial) -> None:
        if trial != self.trial:
            self.save()
            self._change_to(trial)

    def save(self) -> None:
        """Only what is new: robots that have been switched off since are not the record's."""
        if (score := self.arena.score) != self._saved:
            folder = self.archive.folder(self.trial)
            snapshot = replace(self.snapshot, arena=self.arena.state(self.is_finished))
            Result.of(self.arena.scenario, snapshot, "real").write(folder)
            self.archive.keep(score, folder)
            self._saved: Score = score

    def _change_to(self, trial: Trial) -> None:
        arena = Arena(replace(self._scenario, seed=trial.seed))
        known = self.archive.knows(trial)
        if known and (score := self.archive.recall(Score, self.archive.folder(trial))):
            if not _is_possible(score, len(arena.steps)):
                folder = self.archive.folder(trial)
                raise SwarmError(f"{folder}: the arena's score does not fit; name a new trial")
            arena.resume(score)
        self.archive.enter(trial)
        self.trial, self.arena, self.end, self._saved = trial, arena, WorldEnd(arena), arena.score


def _is_possible(score: Score, robots: int) -> bool:
    counted = range(len(score.episodes) * EPISODE + 1)
    complete = score.episodes and len(score.steps) == len(score.rewards) == robots
    return bool(complete) and all(steps in counted for steps in score.steps)
