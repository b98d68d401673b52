"""The selected box in full: what became of it, its confusion counts and the arithmetic."""

import re

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from mlrule_gui.app.theme import theme
from mlrule_gui.app.widgets.basics import column, tooltip
from mlrule_gui.app.widgets.tree.diagram import Details
from mlrule_gui.app.widgets.tree.large_type import Prose, type_size

CELL_LOOKS = (("TP", "right"), ("FP", "wrong"), ("FN", "warning"), ("TN", "accent"))
"""The name and the colour of each kind of counted cell."""

_MEANINGS = (
    "TP: a covered cell that the head gets right.\nFP: a covered cell that it gets wrong.\n"
    "FN: a cell that is 1, in a row that is not covered.\nTN: a cell that is 0, in a row that is not covered."
)


class CountTiles(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.counts: tuple[int, ...] = ()
        self.setToolTip(tooltip(_MEANINGS))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        type_size.changed.connect(self.updateGeometry)

    def set(self, counts: tuple[int, ...] | None) -> None:
        self.counts = counts or ()
        self.setAccessibleName(", ".join(f"{n} {look[0]}" for n, look in zip(self.counts, CELL_LOOKS, strict=False)))
        self.setVisible(bool(counts))
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(200, round(38 * type_size.scale))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            width, height = (self.width() + 4) / 4, self.height()
            for index, (count, (name, token)) in enumerate(zip(self.counts, CELL_LOOKS, strict=False)):
                tile, text = QRectF(index * width, 0, width - 4, height), f"{count:,}"
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(theme.color(f"{token}_soft"))
                painter.drawRoundedRect(tile, 6, 6)
                painter.setFont(theme.font(0.8 * type_size.scale, bold=True))
                painter.setPen(theme.color(token))
                painter.drawText(tile.adjusted(0, 3, 0, -height * 0.55), Qt.AlignmentFlag.AlignCenter, name)
                painter.setFont(theme.font(min(1.05, 5.6 / len(text)) * type_size.scale, bold=True))
                painter.setPen(theme.color("text"))
                painter.drawText(tile.adjusted(0, height * 0.4, 0, -2), Qt.AlignmentFlag.AlignCenter, text)


class Inspector(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.title, self.text, self.sums = Prose(scale=1.05, bold=True), Prose(look="muted"), Prose()
        self.tiles = CountTiles()
        self.sums.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.setLayout(column(self.title, self.tiles, self.sums, self.text, None, spacing=7))
        self.set(None)

    def set(self, details: Details | None) -> None:
        details = details or Details("", "Click a box to see how its value comes about.")
        for label, text in (
            (self.title, details.title),
            (self.text, details.text),
            (self.sums, _unbroken("\n".join(details.sums))),
        ):
            label.setText(text)
            label.setVisible(bool(text))
        self.tiles.set(details.counts)


def _unbroken(sums: str) -> str:
    """A long line then wraps before a sign, and not after it or inside short brackets."""
    return re.sub(r"([=≈/] )?\([^()]{1,18}\)|[=≈/] ", lambda part: part[0].replace(" ", "\N{NO-BREAK SPACE}"), sums)
