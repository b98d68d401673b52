"""The labels: how often each occurs, which go together, and the sets that they form."""

from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

from mlrule_gui.app.theme import theme
from mlrule_gui.app.widgets.basics import Label, column, even_row, panel
from mlrule_gui.app.widgets.painting import Chip, paint_chips
from mlrule_gui.app.widgets.plot import Draw, PlotView
from mlrule_gui.app.widgets.table import Field, TableView
from mlrule_gui.engine.analysis.summary import Summary

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MAX_PLOTTED = 15


def _label_plot(plot: str, summary: Summary) -> Draw:
    def draw(ax: "Axes", dark: bool) -> None:
        from mlrule_gui.plots import labels

        getattr(labels, plot)(ax, summary, dark)

    return draw


def _count_fields(counts: np.ndarray, shares: np.ndarray) -> list[Field]:
    most = max(counts.max(initial=0), 1)

    def paint(painter: QPainter, area: QRectF, k: int) -> None:
        bar = QRectF(area.left(), area.center().y() - 4, max(area.width() * counts[k] / most, 1), 8)
        painter.fillRect(bar, theme.color("accent", 0.75))

    def share(k: int) -> str:
        return f"{shares[k]:.1%}"

    return [
        Field("Rows", lambda k: f"{counts[k]:,}", lambda: counts, numeric=True, width=74),
        Field("Share", share, lambda: counts, "Of the rows with known labels.", numeric=True, width=70),
        Field("", share, paint=paint, width=80),
    ]


class LabelsView(QWidget):
    """A few labels get a plot, and many a table."""

    def __init__(self) -> None:
        super().__init__()
        self.frequencies, self.table = PlotView("Label frequencies"), TableView(stretch=0, name="Label frequencies")
        self.cooccurrence = PlotView("Label co-occurrence")
        self.caption = Label(look="strong", wrap=True)
        left = column(self.caption, self.frequencies, self.table)
        self._pairs = panel(column(Label("Which labels go together", "strong"), self.cooccurrence))
        self.setLayout(even_row(left, self._pairs, spacing=20, margins=(0, 4, 0, 0)))

    def set(self, summary: Summary, weighting: str, are_classes: bool) -> None:
        noun = "class" if are_classes else "label"
        self.caption.setText(f"How often each {noun} occurs{weighting}")
        self._pairs.setVisible(not are_classes)
        labels, many = summary.labels, len(summary.labels) > MAX_PLOTTED
        name = Field(
            noun.capitalize(),
            labels.__getitem__,
            lambda: np.array([label.casefold() for label in labels]),
            paint=lambda painter, area, q: paint_chips(painter, area, [Chip(labels[q], q)]),
        )
        order = np.argsort(-summary.frequencies, kind="stable")
        self.table.source.show([name, *_count_fields(summary.frequencies, summary.shares)], order)
        self.table.setVisible(many)
        self.frequencies.setVisible(not many)
        self.frequencies.plot(_label_plot("plot_frequencies", summary))
        self.cooccurrence.plot(_label_plot("plot_cooccurrence", summary))


class SetsView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.caption, self.table, self.sizes = Label(look="strong"), TableView(stretch=0), PlotView("Labels per row")
        self.table.setAccessibleName("Label sets")
        left, right = column(self.caption, self.table), column(Label("Labels per row", "strong"), self.sizes)
        halves = even_row(left, right, spacing=20, margins=(0, 4, 0, 0))
        halves.setStretch(0, 2)
        self.setLayout(halves)

    def set(self, summary: Summary, weighting: str) -> None:
        sets, index = summary.commonest_sets, {label: q for q, label in enumerate(summary.labels)}

        def paint(painter: QPainter, area: QRectF, k: int) -> None:
            paint_chips(painter, area, [Chip(label, index[label]) for label in sets[k].labels], otherwise="no label")

        some = len(sets) < summary.distinct_sets
        which = f"The {len(sets)} commonest of {summary.distinct_sets:,} sets" if some else "Every set"
        self.caption.setText(which + weighting)
        labels = Field("Labels", lambda k: ", ".join(sets[k].labels) or "no label", paint=paint)
        counts = np.array([found.rows for found in sets], dtype=np.int64)
        shares = np.array([label_set.share for label_set in sets])
        self.table.source.show([labels, *_count_fields(counts, shares)], len(sets))
        self.sizes.plot(_label_plot("plot_set_sizes", summary))
