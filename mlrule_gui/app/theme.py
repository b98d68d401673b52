"""Colours, fonts and icons, light and dark. `theme` is the one instance."""

import os
from importlib.resources import files
from string import Template
from typing import Literal

from PySide6.QtCore import QObject, QSettings, Qt, Signal
from PySide6.QtGui import QColor, QFont, QFontDatabase, QFontInfo, QIcon, QPalette
from PySide6.QtWidgets import QApplication

from mlrule_gui.plots import style

Mode = Literal["system", "light", "dark"]


def saved_mode() -> Mode:
    """The user's choice in the View menu."""
    saved = QSettings().value("theme")
    return "light" if saved == "light" else "dark" if saved == "dark" else "system"


def _blend(color: str, ground: str, share: float) -> str:
    top, below = QColor(color), QColor(ground)
    parts = zip((top.red(), top.green(), top.blue()), (below.red(), below.green(), below.blue()), strict=True)
    return QColor(*(round(a * share + b * (1 - share)) for a, b in parts)).name()


def _tokens(dark: bool) -> dict[str, str]:
    plot = style.theme(dark)
    own = {
        "window": ("#f4f5f8", "#15181f"),
        "sidebar": ("#fbfbfd", "#1a1d25"),
        "field": ("#ffffff", "#262b36"),
        "hover": ("#edeff4", "#2c323f"),
        "outline": ("#c9ced9", "#475062"),
        "faint": ("#9199a9", "#6b7487"),
        "on_accent": ("#fefeff", "#0d1526"),
        "warning": ("#96600a", "#f0c03c"),
    }
    tokens = {name: pair[dark] for name, pair in own.items()} | {
        "surface": plot.background,
        "border": plot.grid,
        **{name: getattr(plot, name) for name in ("text", "muted", "accent", "right", "wrong", "neutral")},
    }
    for name in ("accent", "right", "wrong", "warning"):
        tokens[f"{name}_soft"] = _blend(tokens[name], plot.background, 0.2 if dark else 0.11)
    tokens["accent_hover"] = _blend(plot.accent, plot.text, 0.85)
    tokens["stripe"] = _blend(plot.text, plot.background, 0.025)
    return tokens


class Theme(QObject):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.mode: Mode = "system"
        self.dark = False
        self._installed = False
        self._inks = {name: QColor(value) for name, value in _tokens(False).items()}  # icons see them change

    def color(self, token: str, alpha: float = 1.0) -> QColor:
        color = QColor(self._inks[token])
        color.setAlphaF(alpha)
        return color

    def label_color(self, index: int) -> QColor:
        """The colour of the label at this position among the labels."""
        return QColor(style.label_colour(index, self.dark))

    def soft(self, color: QColor) -> QColor:
        """A pale fill of this colour, on which text stays readable."""
        return QColor(_blend(color.name(), self._inks["surface"].name(), 0.22 if self.dark else 0.13))

    def icon(self, name: str, token: str = "muted") -> QIcon:
        """A Material Design icon, such as "play", that follows the theme."""
        import qtawesome

        return qtawesome.icon(f"mdi6.{name}", color=self._inks[token], color_disabled=self._inks["neutral"])

    def font(self, scale: float = 1.0, bold: bool = False, mono: bool = False) -> QFont:
        font = QApplication.font()
        if mono:
            font.setFamilies(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont).families())
        font.setPointSizeF(font.pointSizeF() * scale)
        font.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
        return font

    def apply(self, mode: Mode = "system") -> None:
        """Style the application. The variable MLRULE_THEME takes the place of the system's choice."""
        app = QApplication.instance()
        assert isinstance(app, QApplication)
        asked = mode if mode != "system" else os.environ.get("MLRULE_THEME", "").lower()
        system_dark = app.styleHints().colorScheme() == Qt.ColorScheme.Dark
        dark = asked == "dark" or (asked != "light" and system_dark)
        self.mode = mode
        if self._installed and dark == self.dark:
            return
        if not self._installed:
            self._install(app)
        self.dark, tokens = dark, _tokens(dark)
        for name, value in tokens.items():
            self._inks[name].setRgb(QColor(value).rgb())
        app.setPalette(self._palette())
        resources = files("mlrule_gui.resources")
        sheet = Template((resources / "style" / "app.qss").read_text("utf-8"))
        sizes = {name: f"{app.font().pointSizeF() * scale:.1f}pt" for name, scale in _TYPE_SCALE.items()}
        app.setStyleSheet(sheet.substitute(tokens | sizes, icons=str(resources / "icons").replace("\\", "/")))
        self.changed.emit()

    def _install(self, app: QApplication) -> None:
        self._installed = True
        app.setStyle("Fusion")
        font = app.font()
        if QFontInfo(font).family() == "DejaVu Sans":  # no desktop has chosen a font, and this fallback is very wide
            font.setFamilies(["Inter", "Noto Sans", "Cantarell", "Liberation Sans", "DejaVu Sans"])
            font.setPointSizeF(9.75)
            app.setFont(font)
        app.styleHints().colorSchemeChanged.connect(lambda: self.apply(self.mode))

    def _palette(self) -> QPalette:
        palette = QPalette(self.color("field"), self.color("window"))
        for role, token in _PALETTE.items():
            palette.setColor(QPalette.ColorRole[role], self.color(token))
        for role in ("WindowText", "Text", "ButtonText"):
            palette.setColor(QPalette.ColorGroup.Disabled, QPalette.ColorRole[role], self.color("faint"))
        return palette


_TYPE_SCALE = {"small": 0.9, "heading": 1.1, "title": 1.45, "display": 2.2}
_PALETTE = {
    "Window": "window",
    "WindowText": "text",
    "Base": "surface",
    "AlternateBase": "stripe",
    "Text": "text",
    "Button": "field",
    "ButtonText": "text",
    "Highlight": "accent",
    "HighlightedText": "on_accent",
    "Accent": "accent",
    "Link": "accent",
    "PlaceholderText": "faint",
    "ToolTipBase": "field",
    "ToolTipText": "text",
    "Mid": "border",
}

theme = Theme()
