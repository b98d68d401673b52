"""A row's labels as chips that tell true positives, false positives and false negatives apart."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QRectF, Signal
from PySide6.QtGui import QFontMetricsF, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from mlrule_gui.app.theme import theme
from mlrule_gui.app.widgets.basics import tooltip
from mlrule_gui.app.widgets.painting import GAP, Chip, chip_height, chip_width, paint_chips

_SLACK = 24  # what `paint_chips` keeps free for a "+3"
LEGEND = (
    Chip("true pos.", 11, "true positive"),
    Chip("false pos.", 11, "false positive"),
    Chip("false neg.", 11, "false negative"),
)
LEGEND_TIP = """True positive: predicted and true.
False positive: predicted, but not true.
False negative: true, but not predicted."""


def predicted_chips(labels: Sequence[str], predicted: np.ndarray, true: np.ndarray | None) -> list[Chip]:
    """Errors come first, so that they stay in view where not all chips fit."""
    indices = predicted.nonzero()[0].tolist()
    if true is None:
        return [Chip(labels[q], q) for q in indices]
    return [
        Chip(labels[q], q, "true positive" if true[q] else "false positive")
        for q in sorted(indices, key=true.__getitem__)
    ]


def true_chips(labels: Sequence[str], predicted: np.ndarray, true: np.ndarray | None) -> list[Chip]:
    indices = [] if true is None else sorted(true.nonzero()[0].tolist(), key=predicted.__getitem__)
    return [Chip(labels[q], q, "true positive" if predicted[q] else "false negative") for q in indices]


def all_chips(labels: Sequence[str], predicted: np.ndarray, true: np.ndarray | None) -> list[Chip]:
    """The predicted and the missed labels, errors first."""
    chips = dict.fromkeys(predicted_chips(labels, predicted, true) + true_chips(labels, predicted, true))
    return sorted(chips, key=lambda chip: chip.state == "true positive")


def chips_text(chips: Sequence[Chip]) -> str:
    return ", ".join(chip.name if chip.state == "present" else f"{chip.name} ({chip.state})" for chip in chips)


def _right_edges(metrics: QFontMetricsF, chips: list[Chip]) -> np.ndarray:
    return np.cumsum([chip_width(metrics, chip) + GAP for chip in chips])


def in_lines(metrics: QFontMetricsF, chips: list[Chip], width: float) -> list[list[Chip]]:
    """Those that fit on one line, and then any others."""
    fitting = max(1, int(np.searchsorted(_right_edges(metrics, chips[:20]), width - _SLACK)))
    return [chips[:fitting], *filter(None, [chips[fitting:]])]


def line_pitch(metrics: QFontMetricsF) -> int:
    return int(chip_height(metrics)) + 2


def paint_lines(painter: QPainter, area: QRectF, chips: list[Chip], otherwise: str) -> None:
    """On two lines, if they need them and the area is high enough."""
    metrics = QFontMetricsF(painter.font())
    pitch = line_pitch(metrics)
    lines = in_lines(metrics, chips, area.width()) if area.height() >= 2 * pitch else [chips]
    top = area.center().y() - len(lines) * pitch / 2
    for index, line in enumerate(lines):
        paint_chips(painter, QRectF(area.left(), top + index * pitch, area.width(), pitch), line, otherwise)


class LabelLines(QWidget):
    """Chips on one line or two, or a word in their place. `clicked` gives a chip's label."""

    clicked = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setFont(theme.font(0.92))
        self.set([], "")

    def set(self, chips: list[Chip], otherwise: str) -> None:
        self.chips, self._otherwise = chips, otherwise
        self.setAccessibleName(chips_text(chips) or otherwise)
        self.setToolTip(tooltip(chips_text(chips[:100])))
        self._wrap()

    def _wrap(self) -> None:
        metrics = QFontMetricsF(self.font())
        self._lines, self._pitch = in_lines(metrics, self.chips, self.width()), line_pitch(metrics)
        self.setFixedHeight(len(self._lines) * self._pitch)
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._wrap()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            paint_lines(painter, QRectF(self.rect()), self.chips, self._otherwise)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        chips = self._lines[min(int(event.position().y()) // self._pitch, len(self._lines) - 1)]
        if (index := int(np.searchsorted(_right_edges(QFontMetricsF(self.font()), chips), event.position().x()))) < len(
            chips
        ):
            self.clicked.emit(chips[index].label)
