"""A map from a file of any format, which its content tells apart."""

import json
from pathlib import Path

from swarm_spi.common.errors import SwarmError
from swarm_spi.common.files import expanded, located, read_within
from swarm_spi.maps.map import SYMBOLS, Map
from swarm_spi.maps.movingai import is_movingai, read_movingai
from swarm_spi.maps.nav2 import read_nav2

#: Metres: the side of a cell in a map of text, unless another is given.
DEFAULT_CELL = 0.5
_LARGEST_FILE = 32 * 2**20
_IMAGES = (".pgm", ".png", ".bmp", ".jpg", ".jpeg", ".tif", ".tiff", ".gif")


def read_map(path: str | Path, cell: float | None = None) -> Map:
    """Read a Nav2 map's YAML, or a map of text whose characters are ``cell`` metres wide."""
    path = expanded(str(path))
    if path.suffix.lower() in _IMAGES:
        raise SwarmError(f"{path}: is an image, which has no scale; give the YAML that names it")
    content = read_within(path, _LARGEST_FILE)
    text = content.decode(json.detect_encoding(content), "replace")
    if is_movingai(text):
        with located(path):
            return read_movingai(text, cell or DEFAULT_CELL)
    if (rows := text.split()) and set(rows[0]) <= SYMBOLS.keys() and ":" not in text:
        with located(path):
            return Map.of_rows(rows, cell or DEFAULT_CELL)
    return read_nav2(content, path)
