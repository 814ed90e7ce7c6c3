"""The scenario's ``map``: a file, rows of text or the size of an empty pen."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from swarm_spi.common.errors import SettingError, SwarmError
from swarm_spi.common.files import SHARE, expanded
from swarm_spi.maps import Map, read_map
from swarm_spi.maps.reading import DEFAULT_CELL
from swarm_spi.settings import setting
from swarm_spi.settings.schema import build


@dataclass(frozen=True)
class MapSettings:
    file: str | None = setting(
        None, "A Nav2 map's YAML or a MovingAI map, relative to the scenario.", minLength=1
    )
    rows: tuple[str, ...] | str | None = setting(
        None, "The map as text, from the top: . is floor and # is wall.", minItems=1
    )
    size: tuple[float, float] | None = setting(
        None, "The width and height in metres of an empty pen.", minimum=0.1, maximum=2000
    )
    cell: float | None = setting(
        None,
        "Metres for each character of a map of text. It and task.cell default to each other.",
        minimum=0.05,
        maximum=100,
    )

    def __post_init__(self) -> None:
        if sum(form is not None for form in (self.file, self.rows, self.size)) != 1:
            raise SettingError((), "needs exactly one of file, rows and size")

    @cached_property
    def content(self) -> Map:
        """A file is read once, and its map then travels with these settings."""
        if self.size:
            return Map.pen(*self.size)
        try:
            if self.file:
                return read_map(self.file, self.cell)
            rows = self.rows.split() if isinstance(self.rows, str) else self.rows
            return Map.of_rows(rows or (), self.cell or DEFAULT_CELL)
        except SwarmError as error:
            raise SettingError(("map", "rows") if self.rows else ("map",), str(error)) from None


def choose_map(section: object, folders: Sequence[Path]) -> MapSettings:
    """A bare word is a file. It gets its full path, and may be one of those bundled."""
    keys = section if isinstance(section, Mapping) else {"file": section}
    if isinstance(rows := keys.get("rows"), list) and None in rows:
        problem = "is empty; put each row in quotes, since # begins a comment"
        raise SettingError(("map", "rows", rows.index(None)), problem)
    chosen = build(MapSettings, keys, "map")
    if not chosen.file:
        return chosen
    paths = [folder / expanded(chosen.file) for folder in (*folders, SHARE / "config")]
    return replace(chosen, file=str(next(filter(Path.exists, paths), paths[0]).absolute()))
