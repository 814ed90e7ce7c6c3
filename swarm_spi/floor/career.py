"""One real robot's mind from trial to trial, and across power cuts."""

from dataclasses import replace

from swarm_spi import storage
from swarm_spi.errors import SwarmError
from swarm_spi.floor.orders import Lesson, Trial
from swarm_spi.floor.trials import Archive
from swarm_spi.scenario import Scenario
from swarm_spi.sim.host import Host


class Career:
    def __init__(self, scenario: Scenario, name: str, host: Host) -> None:
        self._scenario, self._name, self._host = scenario, name, host
        self.archive = Archive(scenario, name)
        #: The trial that the mind belongs to. Nothing is saved while there is none.
        self.trial: Trial | None = None
        #: Why it is not in the trial that it was last asked to enter, or nothing.
        self.refusal = ""
        #: Why the last save failed, or nothing.
        self.unsaved = ""
        self._lesson: Lesson | None = None
        self._wanted = self.archive.last()
        self.enter(self._wanted)

    def enter(self, trial: Trial) -> None:
        self._wanted, self.refusal = trial, ""
        if trial != self.trial:
            self.save()
            try:
                self._change_to(trial)
            except SwarmError as error:
                self.refusal = str(error)

    def receive(self, lesson: Lesson) -> None:
        """It may come before or after the start that it is for."""
        self._lesson = lesson
        self.enter(self._wanted)

    def save(self) -> None:
        """A full disk does not stop the robot."""
        try:
            if self.trial:
                self._host.save(self.archive.folder(self.trial))
            self.unsaved = ""
        except SwarmError as error:
            self.unsaved = str(error)

    def _change_to(self, trial: Trial) -> None:
        if self.unsaved:
            raise SwarmError(f"{self.unsaved}; changing trials now would lose what it has learned")
        archive, folder = self.archive, self.archive.folder(trial)
        file = storage.file_of(folder, self._name)
        if not archive.knows(trial):
            if trial.lessons:
                if not (self._lesson and self._lesson.checksum == trial.lessons):
                    raise SwarmError("it has not got this trial's rules; start it with --load")
                archive.unpack(self._lesson, trial)
            elif file.exists():
                raise SwarmError(f"{file}: is from no trial of this robot; name another trial")
        archive.enter(trial)
        self._host.restart(
            replace(self._scenario, seed=trial.seed), folder if file.exists() else None
        )
        self.trial = trial
