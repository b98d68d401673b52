"""A net's scores for one row, each against its threshold."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen
from PySide6.QtWidgets import QWidget

from mlrule_gui.app.pages.predictions import label_chips
from mlrule_gui.app.pages.predictions.case import Case
from mlrule_gui.app.theme import theme
from mlrule_gui.app.widgets.basics import Label, column
from mlrule_gui.app.widgets.cells import paint_text
from mlrule_gui.app.widgets.painting import Chip, paint_chips
from mlrule_gui.app.widgets.table import Field, TableView


class ScoresView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.summary, self.table = Label(look="muted", wrap=True), TableView(stretch=1, name="Scores and thresholds")
        self.setLayout(column(self.summary, self.table, margins=(0, 8, 0, 0), spacing=6, grow=self.table))

    def show_case(self, case: Case) -> None:
        assert case.outputs
        labels, exclusive = case.listing.labels, case.listing.run.model.exclusive
        scores, thresholds = case.outputs.scores[0], case.outputs.thresholds[0]
        labels_of_row = (labels, case.prediction, case.truth)
        marked = {
            chip.label: chip
            for chip in (*label_chips.true_chips(*labels_of_row), *label_chips.predicted_chips(*labels_of_row))
        }

        def paint_name(painter: QPainter, area: QRectF, q: int) -> None:
            if q in marked:
                paint_chips(painter, area, [marked[q]])
            else:
                paint_text(painter, area.adjusted(4, 0, 0, 0), labels[q], "muted")

        def paint_scale(painter: QPainter, area: QRectF, q: int) -> None:
            _paint_scale(painter, area, q, scores[q], None if exclusive else thresholds[q], bool(case.prediction[q]))

        def name(q: int) -> str:
            return label_chips.chips_text([marked.get(q, Chip(labels[q], q))])

        def verdict(q: int) -> str:
            return "Predicted" if case.prediction[q] else "Not predicted"

        def number(title: str, values: np.ndarray, tip: str, width: int) -> Field:
            return Field(title, lambda q: f"{values[q]:z.2f}", lambda: values, tip, True, width=width)

        fields = [
            Field("Label", name, lambda: np.arange(len(labels)), paint=paint_name, width=140),
            Field("−1 … 1", verdict, lambda: margins, "The dot is the score.", paint=paint_scale),
            number("Score", scores, "The net's output for the label, from −1 to 1. It is no probability.", 58),
        ]
        margins = scores if exclusive else scores - thresholds
        if exclusive:
            self.summary.setText("The class with the highest score is predicted.")
        else:
            self.summary.setText("A label is predicted if its score (dot) is past its threshold (bar).")
            fields.append(number("Threshold", thresholds, "The net sets it anew for each row.", 96))
        if any(case.highlights.values()):
            self.summary.setText(f"{self.summary.text()} The marked words raise the predicted labels' scores most.")
        self.table.source.show(fields, np.argsort(-margins, kind="stable"))


def _paint_scale(
    painter: QPainter, area: QRectF, label: int, score: float, threshold: float | None, predicted: bool
) -> None:
    def at(value: float, rise: float = 0) -> QPointF:
        return area.center() + QPointF(min(max(value, -1), 1) * (area.width() / 2 - 2), rise)

    color = theme.label_color(label)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QPen(theme.color("border"), 3, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap))
    painter.drawLine(at(-1), at(1))
    if threshold is not None:
        painter.setPen(QPen(color if predicted else theme.color("neutral"), 3))
        painter.drawLine(at(threshold), at(score))
        painter.setPen(QPen(theme.color("text"), 2))
        painter.drawLine(at(threshold, -6), at(threshold, 6))
    painter.setPen(QPen(color, 1.5))
    painter.setBrush(color if predicted else theme.color("surface"))
    painter.drawEllipse(at(score), 4, 4)
