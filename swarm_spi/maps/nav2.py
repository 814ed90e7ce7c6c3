"""Nav2's maps: a YAML file that names an image, read by the rules of ``nav2_map_server``."""

import io
import warnings
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal

import numpy as np
import yaml
from numpy.typing import NDArray

from swarm_spi.common.errors import SettingError, SwarmError
from swarm_spi.common.files import located, read_within
from swarm_spi.geometry import Pose
from swarm_spi.maps.map import FREE, MOST_CELLS, OCCUPIED, UNKNOWN, Map, check_size
from swarm_spi.settings import REQUIRED, setting
from swarm_spi.settings.document import Document
from swarm_spi.settings.schema import build, declared, read_word

#: Bytes: the largest map, uncompressed, with four bytes for each pixel.
_LARGEST_IMAGE = 128 * 2**20
#: Pillow's names. PPM covers PGM.
_FORMATS = ("PPM", "PNG", "BMP", "JPEG", "TIFF", "GIF")
Pixels = NDArray[np.uint8]


@dataclass(frozen=True)
class Metadata:
    image: str = setting(REQUIRED, "The image, relative to this file.", minLength=1)
    resolution: float = setting(REQUIRED, "Metres for each pixel.", minimum=0.001, maximum=100)
    origin: tuple[float, float, float] = setting(
        REQUIRED, "The x, y and yaw of the bottom left corner.", minimum=-1e8, maximum=1e8
    )
    negate: int | bool = setting(REQUIRED, "Whether white is occupied.")
    occupied_thresh: float = setting(REQUIRED, "A pixel at least this dark is occupied.")
    free_thresh: float = setting(REQUIRED, "A pixel at most this dark is free.", maximum=1)
    mode: Literal["trinary", "scale", "raw"] = setting("trinary", "What other pixels mean.")

    def occupancies(self) -> NDArray[np.int8]:
        """For each grey level. Nav2 computes in 32 bits, which decides a level at a threshold."""
        grey = np.arange(256)
        if self.mode == "raw":
            return np.where(grey <= OCCUPIED, grey, UNKNOWN).astype(np.int8)
        light = grey.astype(np.float32) / np.float32(255)
        dark = light if self.negate else 1 - light
        free, occupied = np.clip([self.free_thresh, self.occupied_thresh], -1, 2).astype(np.float32)
        between = np.full(256, UNKNOWN)
        if self.mode == "scale" and free < occupied:
            between = np.floor((dark - free) / (occupied - free) * OCCUPIED + 0.5)
        values = np.select([dark <= free, dark >= occupied], [FREE, OCCUPIED], between)
        return values.astype(np.int8)


def read_nav2(content: bytes, path: Path) -> Map:
    metadata = _metadata(Document(content, str(path)))
    image = path.parent / metadata.image
    encoded = read_within(image, _LARGEST_IMAGE)
    with located(image):
        grey, alpha = _decode(encoded)
        occupancy = metadata.occupancies()[grey]
        if metadata.mode != "raw":
            occupancy[alpha < 255] = UNKNOWN
        return Map(occupancy[::-1], metadata.resolution, Pose(*metadata.origin))


def files_of(floor: Map, stem: str) -> dict[str, bytes]:
    """A YAML file and its image, by name. Only the raw mode keeps every cell's value."""
    (rows, columns), origin = floor.occupancy.shape, floor.origin
    place = origin.x, origin.y, origin.yaw
    metadata = Metadata(f"{stem}.pgm", floor.resolution, place, 0, 0.65, 0.25, "raw")
    return {
        f"{stem}.yaml": yaml.safe_dump(asdict(metadata), sort_keys=False).encode(),
        metadata.image: b"P5\n%d %d\n255\n" % (columns, rows) + floor.occupancy[::-1].tobytes(),
    }


def _metadata(document: Document) -> Metadata:
    """Like Nav2, it ignores other keys, quotes around numbers and the case of the mode."""
    if not isinstance(document.data, dict) or not document.data.keys() & declared(Metadata):
        raise SwarmError(f"{document.source}: is neither a Nav2 map's YAML nor a MovingAI map")
    keys = {key: value for key, value in document.data.items() if key in declared(Metadata)}
    try:
        return build(Metadata, {k: v if k == "image" else _unquoted(v) for k, v in keys.items()})
    except SettingError as error:
        raise SwarmError(f"{document.place(error.key)}: {error}") from None


def _unquoted(value: object) -> object:
    if isinstance(value, list):
        return list(map(_unquoted, value))
    return read_word(value.lower()) if isinstance(value, str) else value


def _decode(encoded: bytes) -> tuple[Pixels, Pixels]:
    """Each pixel's grey level and opacity, from 0 to 255."""
    from PIL import Image, UnidentifiedImageError

    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # Our limit on the size is lower than Pillow's.
            image = Image.open(io.BytesIO(encoded), formats=_FORMATS)
            check_size(*image.size)
            if image.mode.startswith("I"):  # Pillow would clip 16 bits, and not scale them.
                grey = ((np.asarray(image, np.uint32) + 128) // 257).astype(np.uint8)
                return grey, np.full_like(grey, 255)
            pixels = np.asarray(image.convert("RGBA").convert("LA"))
            return pixels[..., 0], pixels[..., 1]
    except Image.DecompressionBombError:
        raise SwarmError(f"is over the limit of {MOST_CELLS:,} cells; crop it") from None
    except UnidentifiedImageError:
        raise SwarmError("is not a PGM, PNG, BMP, JPEG, TIFF or GIF image") from None
    except (OSError, ValueError, TypeError, SyntaxError, EOFError) as error:
        raise SwarmError(f"is damaged or cut short ({error})") from None
