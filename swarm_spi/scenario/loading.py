"""From a file or a bundled name, and ``--set`` overrides, to a checked scenario."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from swarm_spi.common.errors import SettingError, SwarmError
from swarm_spi.common.files import SHARE, expanded, naming, read_within
from swarm_spi.common.text import plain
from swarm_spi.scenario.model import Scenario
from swarm_spi.scenario.parsing import names_file, parse, spelled_out
from swarm_spi.settings.document import DEEPEST, LARGEST_FILE, Document, Key
from swarm_spi.settings.schema import suggest
from swarm_spi.stations import is_xml, read_abstractswarm
from swarm_spi.stations.scenario import StationScenario

#: Sections that may be written as a bare word, and the key that the word stands for.
_BARE = {"task": "name", "learner": "name", "controller": "name", "map": "file"}
#: An override of either key replaces both.
_EITHER = (("steps",), ("duration",))


class Override(str):
    """A change ``key.path=value`` that some other option than ``--set`` has asked for."""

    #: What the user typed, which an error then names.
    origin: str

    @classmethod
    def of(cls, change: str, origin: str) -> "Override":
        override = cls(change)
        override.origin = origin
        return override


def bundled() -> dict[str, Path]:
    return {path.stem: path for path in sorted((SHARE / "config").glob("*.yaml"))}


def locate(scenario: str | Path) -> Path:
    """The file itself if there is one, else the bundled scenario of that name."""
    path, known = Path(scenario), bundled()
    if path.exists() and not path.is_dir():
        return path
    if str(scenario) in known:
        return known[str(scenario)]
    raise SwarmError(f"{scenario}: no such file or bundled scenario; {suggest(scenario, known)}")


def load(scenario: str | Path, overrides: Sequence[str] = ()) -> Scenario:
    """Read a swarm's scenario. Each override is ``key.path=value``, with the value in YAML."""
    loaded = load_any(scenario, overrides)
    if isinstance(loaded, StationScenario):
        raise SwarmError(
            f"{scenario}: stations have no robots, and serve only plain 'run' and 'compare'; "
            "the task depots is their counterpart for a swarm"
        )
    return loaded


def load_any(scenario: str | Path, overrides: Sequence[str] = ()) -> Scenario | StationScenario:
    """As ``load``, but also a station scenario, in YAML or in AbstractSwarm's XML."""
    try:
        return _load(scenario, overrides)
    except SwarmError as error:
        raise SwarmError(plain(str(error))) from None  # it may quote a line break


def repeats(overrides: Iterable[str]) -> Iterator[str]:
    """A line for each override that undoes an earlier one: a slip, or a script's last word."""
    earlier: dict[Key, str] = {}
    for override in overrides:
        if (undone := earlier.get(key := key_of(override), override)) != override:
            yield plain(f"{_origin(undone)}: is repeated, so {override} holds")
        earlier[key] = override


def _load(scenario: str | Path, overrides: Sequence[str]) -> Scenario | StationScenario:
    data, place = _read(scenario)
    overridden: dict[Key, str] = {}
    for override in overrides if isinstance(data, dict) else ():
        key, value = _split(override)
        overridden.pop(key, None)  # Of several that could be at fault, the last is blamed.
        overridden[key] = _origin(override)
        if key in _EITHER and isinstance(data, dict):
            data = {name: value for name, value in data.items() if (name,) not in _EITHER}
        data = _override(data, key, value, overridden[key])
    try:
        # A file that is named on the command line may also be in the current folder.
        is_named = any(".py" in override or key_of(override)[0] == "map" for override in overrides)
        return parse(data, [locate(scenario).parent, *[Path()] * is_named])
    except SettingError as error:
        at = tuple(map(str, error.key))
        blamed = [text for key, text in overridden.items() if key[: len(at)] == at[: len(key)]]
        raise SwarmError(f"{(blamed or [place(error.key)])[-1]}: {error}") from None


def _read(scenario: str | Path) -> tuple[object, Callable[[Key], str]]:
    """A file's data, and a function that says where in the file a key stands."""
    with naming(scenario):
        content = read_within(path := locate(scenario), LARGEST_FILE)
    if is_xml(content):
        task = read_abstractswarm(content, str(scenario))
        return {"name": path.name.split(".")[0][:100], "task": task}, lambda _: str(scenario)
    document = Document(content, str(scenario))
    if document.data is None and path.suffix.lower() not in ("", ".yaml", ".yml"):
        raise SwarmError(f"{scenario}: holds no scenario; only a .yaml file may be empty")
    data = {} if document.data is None else document.data
    if isinstance(data, dict) and names_file(roles := data.get("roles")):
        saved = str(path.parent / expanded(str(roles)))
        data["roles"] = saved if names_file(saved) else f"./{saved}"
    return data, document.place


def _origin(override: str, part: str = "") -> str:
    return override.origin if isinstance(override, Override) else f"--set {part or override}"


def key_of(override: str) -> Key:
    return tuple(part.strip() for part in override.partition("=")[0].split("."))


def _split(override: str) -> tuple[Key, object]:
    (path, equals, text), key = override.partition("="), key_of(override)
    if not equals or not all(key):
        raise SwarmError(f"{_origin(override)}: write key.path=value, such as radio.loss=0.3")
    if len(key) > DEEPEST:
        raise SwarmError(f"{_origin(override, path)[:56]}: nests deeper than {DEEPEST} levels")
    return key, Document(text, _origin(override, path)).data


def _override(data: Any, key: Key, value: object, place: str) -> Any:
    """A copy of ``data`` with the value at that key."""
    if not key:
        return value
    first, rest = str(key[0]), key[1:]
    if isinstance(data, list):
        if first not in map(str, range(len(data))):
            raise SwarmError(f"{place}: that list's entries are numbered 0 to {len(data) - 1}")
        return [
            _override(v, rest, value, place) if i == int(first) else v for i, v in enumerate(data)
        ]
    section = data if isinstance(data, dict) else {}
    inner = section.get(first)
    if rest and first in _BARE:
        inner = spelled_out(inner, _BARE[first])
    return {**section, first: _override(inner, rest, value, place)}
