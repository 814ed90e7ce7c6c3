"""Which trial a real robot is in, and what it has learned there, kept across power cuts."""

from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import replace
from functools import partial
from pathlib import Path

from swarm_spi.common.errors import SwarmError
from swarm_spi.common.files import exists
from swarm_spi.core.host import Host
from swarm_spi.fleet.orders import PolicyUpload, Trial
from swarm_spi.fleet.trials import TrialStore
from swarm_spi.fleet.writer import Writer
from swarm_spi.learning import storage
from swarm_spi.scenario import Scenario


class TrialManager:
    """Files are written in the background, so call ``poll`` often to finish a change of trial."""

    def __init__(self, scenario: Scenario, name: str, host: Host, writer: Writer) -> None:
        self._scenario, self._name, self._host, self._writer = scenario, name, host, writer
        self.store = TrialStore(scenario, name)
        #: The trial that the robot is in. Nothing is saved while there is none.
        self.trial: Trial | None = None
        #: Why it is not in the trial that it was last asked to enter, or nothing.
        self.refusal = ""
        self._upload: PolicyUpload | None = None
        self._change: tuple[Trial, Future[Path | None]] | None = None
        self._wanted = self.store.last()
        self.enter(self._wanted)
        writer.flush()
        self.poll()

    @property
    def is_changing(self) -> bool:
        """The robot must take no step now: it would be missing from the trial that it leaves."""
        return self._change is not None

    @property
    def uploaded(self) -> int:
        """See ``msg/Report.msg``."""
        upload = self._upload
        return len(upload.content) if upload and upload.checksum == self._wanted.lessons else 0

    def enter(self, trial: Trial) -> None:
        self._wanted, self.refusal = trial, ""
        # A change under way has named its trial on the disk, so going back is a change too.
        if trial != self.trial or self._change:
            work = partial(self._prepare, trial, self._upload, self._saving())
            self._change = trial, self._writer.call(work)

    def receive(self, part: PolicyUpload) -> None:
        """Add a part to the upload, which may come before or after the start that it is for."""
        earlier = self._upload
        if part.offset:
            is_same = earlier and earlier.checksum == part.checksum
            if not (earlier and is_same and len(earlier.content) == part.offset):
                return
            part = replace(part, content=earlier.content + part.content, offset=0)
        self._upload = part
        if not part.remaining:
            self.enter(self._wanted)

    def poll(self) -> None:
        if self._change and self._change[1].done():
            (trial, prepared), self._change = self._change, None
            try:
                self._host.restart(replace(self._scenario, seed=trial.seed), prepared.result())
                self.trial = trial
            except SwarmError as error:
                self.refusal = str(error)

    def save(self) -> None:
        if self.trial and not self._change:
            self._writer.submit("learned", self._saving())

    def save_between_steps(self) -> None:
        """As ``save``, without holding up the ticks for a slow controller."""
        [robot] = self._host.robots
        self._host.between_steps(robot, self.save)

    def _saving(self) -> Callable[[], None]:
        """A function that writes what has been learned by now, or raises why it cannot."""
        if not self.trial:
            return lambda: None
        [robot] = self._host.robots
        file = storage.file_of(self.store.folder(self.trial), self._name)
        try:
            return partial(storage.write, file, self._host.capture(robot))
        except SwarmError as error:
            return partial(_raise, error)

    def _prepare(
        self, trial: Trial, upload: PolicyUpload | None, save_last: Callable[[], None]
    ) -> Path | None:
        """Save the last trial and set up this one. Returns the folder to load from, if any."""
        try:
            save_last()
        except SwarmError as error:
            raise SwarmError(
                f"{error}; changing trials now would lose what it has learned"
            ) from None
        store, folder = self.store, self.store.folder(trial)
        file = storage.file_of(folder, self._name)
        store.check_is_ours(trial)
        if not store.knows(trial):
            if trial.lessons:
                if not upload or upload.remaining or upload.checksum != trial.lessons:
                    raise SwarmError("it has not got this trial's rules; start it with --load")
                store.unpack(upload, trial)
            elif exists(file):
                raise SwarmError(f"{file}: is from no trial of this robot; name another trial")
        store.enter(trial)
        return folder if exists(file) else None


def _raise(error: SwarmError) -> None:
    raise error
