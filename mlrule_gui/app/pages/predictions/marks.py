"""A row's labels as chips that tell hits, false alarms and misses apart."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter

from mlrule_gui.app.theme import theme
from mlrule_gui.app.widgets.painting import Chip, paint_chips

LEGEND = (Chip("hit", 11, "hit"), Chip("false alarm", 11, "false alarm"), Chip("miss", 11, "miss"))
LEGEND_TIP = "Hit: predicted and true.\nFalse alarm: predicted, but not true.\nMiss: true, but not predicted."


def predicted_chips(labels: Sequence[str], said: np.ndarray, true: np.ndarray | None) -> list[Chip]:
    """Errors come first, so that they stay in view where not all chips fit."""
    places = said.nonzero()[0].tolist()
    if true is None:
        return [Chip(labels[q], q) for q in places]
    return [Chip(labels[q], q, "hit" if true[q] else "false alarm") for q in sorted(places, key=true.__getitem__)]


def true_chips(labels: Sequence[str], said: np.ndarray, true: np.ndarray | None) -> list[Chip]:
    places = [] if true is None else sorted(true.nonzero()[0].tolist(), key=said.__getitem__)
    return [Chip(labels[q], q, "hit" if said[q] else "miss") for q in places]


def chips_text(chips: Sequence[Chip]) -> str:
    return ", ".join(chip.name if chip.state == "present" else f"{chip.name} ({chip.state})" for chip in chips)


def paint_text(painter: QPainter, area: QRectF, text: str, token: str = "text") -> None:
    """One line, cut short if it must be."""
    painter.setPen(theme.color(token))
    line = painter.fontMetrics().elidedText(" ".join(text.split()), Qt.TextElideMode.ElideRight, int(area.width()))
    painter.drawText(area, Qt.AlignmentFlag.AlignVCenter, line)


def paint_labels(painter: QPainter, area: QRectF, chips: Sequence[Chip], otherwise: str) -> None:
    if chips:
        paint_chips(painter, area, chips)
    else:
        paint_text(painter, area, otherwise, "faint")
