"""Smooth lines, symbols and text on an image, and the colours of a picture."""

from collections.abc import Iterable
from functools import cache, lru_cache
from typing import NamedTuple

from PIL import Image, ImageDraw, ImageFont

from swarm_spi.common import colours
from swarm_spi.inspector.symbols import Point, corners_of

PAPER, INK, MUTED, LINE = "#ffffff", "#1c1c1c", "#606060", "#a8a8a8"
SUCCESS = "#007353"
WALL, UNKNOWN = "#787878", "#dcdcdc"
ROBOT, LEADER, STAR, FAULT = colours.BLUE, "#14568c", "#ffd24d", colours.VERMILION
#: Pillow does not smooth edges, so everything is drawn this many times as large and then shrunk.
OVERSAMPLING = 2


class Box(NamedTuple):
    left: float
    top: float
    width: float
    height: float

    def overlaps(self, other: "Box") -> bool:
        return (
            -other.width < other.left - self.left < self.width
            and -other.height < other.top - self.top < self.height
        )


class Canvas:
    """All places and sizes are in pixels of the finished image."""

    def __init__(self, width: int, height: int) -> None:
        self._image = Image.new("RGB", (width * OVERSAMPLING, height * OVERSAMPLING), PAPER)
        self._draw = ImageDraw.Draw(self._image)

    def finished(self) -> Image.Image:
        return self._image.reduce(OVERSAMPLING)

    def paste(self, oversampled: Image.Image, corner: Point) -> None:
        self._image.paste(oversampled, _pixels([corner])[0])

    def line(self, points: Iterable[Point], colour: str, width: float = 1.0) -> None:
        self._draw.line(_pixels(points), colour, round(width * OVERSAMPLING))

    def polygon(self, corners: Iterable[Point], fill: str) -> None:
        self._draw.polygon(_pixels(corners), fill)

    def symbol(
        self,
        shape: str,
        at: Point,
        radius: float,
        fill: str | None,
        outline: str | None = None,
        turn: float = 0.0,
    ) -> None:
        """A ``circle``, a ``ring``, a ``cross`` or one of the inspector's shapes."""
        x, y = at
        left, top, right, bottom = x - radius, y - radius, x + radius, y + radius
        if shape in ("circle", "ring"):
            width = OVERSAMPLING * (2 if shape == "ring" else 1)
            self._draw.ellipse(_pixels([(left, top), (right, bottom)]), fill, outline, width)
        elif shape == "cross":
            self.line([(left, top), (right, bottom)], fill or INK, 2)
            self.line([(left, bottom), (right, top)], fill or INK, 2)
        else:
            self._draw.polygon(_pixels(corners_of(shape, at, radius, turn)), fill, outline)

    def text(
        self, text: str, at: Point, colour: str = INK, pixels: int = 12, anchor: float = 0.0
    ) -> None:
        """One line, centred in height on ``at``. ``anchor`` is 0 for left and 1 for right."""
        corner = at[0] - anchor * width_of(text, pixels), at[1] - 0.6 * pixels
        self._image.paste(colour, _pixels([corner])[0], _lettering(text, pixels))


def tint(colour: str, strength: float) -> str:
    """That far from the paper's white to the colour."""
    parts = (round(255 * (1 + (part - 1) * strength)) for part in colours.rgb(colour))
    return f"#{bytes(parts).hex()}"


@lru_cache(maxsize=1024)
def width_of(text: str, pixels: int = 12) -> float:
    return _font(pixels).getlength(text) / OVERSAMPLING


def elided(text: str, room: float, pixels: int = 12) -> str:
    """As much of the text as fits in that width."""
    text = text[: max(0, int(room))]
    while len(text) > 1 and (width := width_of(text, pixels)) > room:
        text = text[: max(0, min(len(text) - 2, int(len(text) * room / width)))] + "…"
    return text


@lru_cache(maxsize=256)
def _lettering(text: str, pixels: int) -> Image.Image:
    """Setting text is slow, and most of it is the same in each frame of a movie."""
    size = _pixels([(width_of(text, pixels) + 1, 1.3 * pixels)])[0]
    mask = Image.new("L", size)
    ImageDraw.Draw(mask).text((0, 0), text, 255, _font(pixels))
    return mask


@cache
def _font(pixels: int) -> ImageFont.FreeTypeFont:
    """Matplotlib brings this font along, so a machine needs none of its own."""
    from matplotlib.font_manager import findfont

    return ImageFont.truetype(str(findfont("DejaVu Sans")), pixels * OVERSAMPLING)


def _pixels(points: Iterable[Point]) -> list[tuple[int, int]]:
    return [(round(x * OVERSAMPLING), round(y * OVERSAMPLING)) for x, y in points]
