"""Colours that follow the desktop's palette, and the fonts of the drawn views."""

from functools import cache

from qtpy.QtGui import QColor, QFont, QFontInfo, QFontMetricsF, QPalette
from qtpy.QtWidgets import QApplication

from swarm_spi.common import colours

Role = QPalette.ColorRole


class Theme:
    def __init__(self, palette: QPalette) -> None:
        self.paper = palette.color(QPalette.ColorGroup.Active, Role.Base)
        self.ink = palette.color(QPalette.ColorGroup.Active, Role.Text)
        dark = self.paper.lightness() < self.ink.lightness()
        # Secondary text keeps a contrast of at least 4.5 to 1 on the cards.
        self.muted = self.shade(0.66)
        self.line = self.shade(0.5)
        self.edge = self.shade(0.2)
        self.outline = self.shade(0.28)
        self.card = self.shade(0.09) if dark else self.paper
        self.wash = self.shade(0.035)
        self.accent = QColor(colours.SKY if dark else colours.BLUE)
        self.leader = QColor("#14568c")
        self.on_leader = QColor("white")
        self.star = QColor("#ffd24d")
        self.success = QColor("#3cc79b" if dark else "#007353")
        self.warning = QColor(colours.ORANGE if dark else "#b34700")

    def shade(self, amount: float) -> QColor:
        """That far from the paper's colour to the ink's."""
        pairs = zip(self.paper.getRgb(), self.ink.getRgb(), strict=True)
        return QColor(*(round(paper + (ink - paper) * amount) for paper, ink in pairs))


def faded(colour: QColor, opacity: float) -> QColor:
    return QColor(colour.red(), colour.green(), colour.blue(), round(255 * opacity))


def body_font(scale: float = 1.0) -> QFont:
    """The desktop's font, a fifth smaller if it is large: these panes hold a lot of text."""
    made = QApplication.font()
    pixels = QFontInfo(made).pixelSize()
    made.setPixelSize(round(scale * max(min(pixels, 13), 0.8 * pixels)))
    return made


@cache
def font(pixels: int, bold: bool = False) -> QFont:
    made = QFont(QApplication.font().family())
    made.setPixelSize(pixels)
    made.setBold(bold)
    # Unhinted text is as wide at any scale, so what was measured to fit does.
    made.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    return made


@cache
def metrics(pixels: int, bold: bool = False) -> QFontMetricsF:
    return QFontMetricsF(font(pixels, bold))


def palette(dark: bool) -> QPalette:
    """For the inspector's own window, when the desktop's is not wanted."""
    window, paper, ink = (
        ("#2b2e33", "#1c1e22", "#e8eaed") if dark else ("#eceef1", "#ffffff", "#1b1f24")
    )
    made = QPalette(QColor(window), QColor(window))
    made.setColor(Role.Base, QColor(paper))
    made.setColor(Role.Highlight, QColor(colours.BLUE))
    made.setColor(Role.HighlightedText, QColor("white"))
    for role in Role.Text, Role.WindowText, Role.ButtonText:
        made.setColor(role, QColor(ink))
        made.setColor(QPalette.ColorGroup.Disabled, role, QColor(colours.GREY))
    return made
