"""A scenario packed for another process, which may be on a machine that lacks the user's files."""

import pickle
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from swarm_spi.common.files import naming
from swarm_spi.scenario import Scenario
from swarm_spi.scenario.classes import import_file, module_name
from swarm_spi.scenario.parsing import own_files
from swarm_spi.scenario.sources import sources_of
from swarm_spi.sim.runs import AnyScenario


@dataclass(frozen=True)
class Parcel:
    #: It can be unpickled only once the user's files have been imported.
    pickled: bytes
    #: For each file that the scenario names: its content, and that of the files that it imports.
    code: Mapping[Path, Mapping[Path, bytes]]

    @classmethod
    def of(cls, scenario: AnyScenario) -> "Parcel":
        files = own_files(scenario) if isinstance(scenario, Scenario) else []
        return cls(pickle.dumps(scenario), {file: _sources(file) for file in files})

    @contextmanager
    def opened(self, seed: int) -> Iterator[AnyScenario]:
        """A user's file runs where it lies, so that it finds its data, unless it differs there."""
        with TemporaryDirectory(prefix="swarm_spi-") as scratch:
            for file, sources in self.code.items():
                here = file if _are_in_place(sources) else _copied(file, sources, Path(scratch))
                sys.modules[module_name(file, sources[file])] = import_file(here)
            yield replace(pickle.loads(self.pickled), seed=seed)


def _sources(file: Path) -> dict[Path, bytes]:
    with naming(file):
        return {path: path.read_bytes() for path in sources_of(file)}


def _are_in_place(sources: Mapping[Path, bytes]) -> bool:
    try:
        return all(path.read_bytes() == content for path, content in sources.items())
    except OSError:
        return False


def _copied(file: Path, sources: Mapping[Path, bytes], root: Path) -> Path:
    copies = {path: root / path.relative_to(path.anchor) for path in sources}
    for path, copy in copies.items():
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(sources[path])
    return copies[file]
