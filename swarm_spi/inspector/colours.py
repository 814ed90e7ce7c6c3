"""The Okabe-Ito colours, which people with any common colour blindness can tell apart.

Nothing is shown by colour alone: there is always a word or a shape as well.
"""

ORANGE, SKY, GREEN, YELLOW = "#e69f00", "#56b4e9", "#009e73", "#d9c919"
BLUE, VERMILION, PURPLE, GREY = "#0072b2", "#d55e00", "#cc79a7", "#8a8f98"

_ROLES = (SKY, ORANGE, PURPLE, GREEN, YELLOW, BLUE, VERMILION)
_ITEMS = (GREEN, PURPLE, ORANGE, SKY, YELLOW, VERMILION)


def role(number: int) -> str:
    return _ROLES[number % len(_ROLES)]


def item(number: int) -> str:
    return _ITEMS[number % len(_ITEMS)]
