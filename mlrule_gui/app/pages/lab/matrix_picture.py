"""An example's matrix as a plain table, for saved trees and printed sheets."""

from collections.abc import Container

from PySide6.QtCore import QRectF, QSizeF, Qt
from PySide6.QtGui import QFontMetricsF, QPainter

from mlrule_gui.app.widgets.tree.layout import font
from mlrule_gui.app.widgets.tree.pictures import LIGHT, Picture
from mlrule_gui.engine.lab.examples import LabExample
from mlrule_gui.plots.style import short

LINE, PAD, LEAST_WIDTH = 21.0, 7.0, 32.0


def table_picture(table: list[list[str]], bold: Container[int] = (), shaded: Container[int] = ()) -> Picture:
    """The first line is the header. `bold` and `shaded` have indices among the other lines."""
    metrics = QFontMetricsF(font(bold=True))
    widths = [
        max(LEAST_WIDTH, *(metrics.horizontalAdvance(text) + 2 * PAD for text in texts))
        for texts in zip(*table, strict=True)
    ]

    def paint(painter: QPainter) -> None:
        for number, line in enumerate(table):
            for index, text in enumerate(line):
                rect = QRectF(sum(widths[:index]), number * LINE, widths[index], LINE)
                painter.setPen(LIGHT.color("outline"))
                painter.setBrush(LIGHT.color("hover" if number - 1 in shaded else "surface"))
                painter.drawRect(rect)
                painter.setPen(LIGHT.color("text"))
                painter.setFont(font(bold=number == 0 or number - 1 in bold))
                painter.drawText(rect, Qt.AlignmentFlag.AlignCenter, text)

    return Picture(QSizeF(sum(widths), LINE * len(table)), paint)


def matrix_picture(example: LabExample) -> Picture:
    """Covered rows are bold, since shading means pruned. A cell that an earlier rule has set is in brackets."""
    table = [["row", "covered", *(short(name, 20) for name in example.labels)]]
    for number, row in enumerate(example.rows, 1):
        cells = (f"({digit})" if q in row.already_set else digit for q, digit in enumerate(row.truth))
        table.append([short(row.name, 20) or str(number), "yes" if row.covered else "no", *cells])
    return table_picture(table, bold=[index for index, row in enumerate(example.rows) if row.covered])
