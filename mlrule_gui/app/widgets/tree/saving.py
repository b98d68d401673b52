"""A tree as an SVG, PDF or PNG file, always in the light colours."""

import math
from pathlib import Path

from PySide6.QtCore import QBuffer, QIODevice, QMarginsF, QPointF, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QFontMetricsF, QImage, QPageSize, QPaintDevice, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator

from mlrule_gui.app.theme import Theme
from mlrule_gui.app.widgets.tree.drawing import Drawing, Moment
from mlrule_gui.app.widgets.tree.layout import Layout, font
from mlrule_gui.export import atomic

MARGIN, LEAST_WIDTH, DPI = 18, 560, 72
PNG_ZOOM, PNG_PIXELS = 3.0, 24_000_000
LIGHT = Theme()  # a theme is light until it is applied


def save_tree(path: Path, layout: Layout, moment: Moment, title: str, caption: str, legend: tuple[str, ...]) -> None:
    """The file's suffix gives its format."""
    inner, wrap = max(layout.bounds.width(), LEAST_WIDTH), Qt.TextFlag.TextWordWrap
    texts = [(title, font(15, bold=True), "text"), (caption, font(), "muted")]
    heights = [QFontMetricsF(face).boundingRect(QRectF(0, 0, inner, 0), wrap, text).height() for text, face, _ in texts]
    top = MARGIN + sum(heights) + 16
    size = QSize(math.ceil(inner + 2 * MARGIN), math.ceil(top + layout.bounds.height() + 26 + MARGIN))

    def paint(device: QPaintDevice, zoom: float = 1.0) -> None:
        with QPainter(device) as painter:
            painter.scale(zoom, zoom)
            painter.fillRect(0, 0, size.width(), size.height(), LIGHT.color("surface"))
            drawing, y = Drawing(painter, LIGHT), float(MARGIN)
            for (text, face, token), height in zip(texts, heights, strict=True):
                painter.setFont(face)
                painter.setPen(LIGHT.color(token))
                painter.drawText(QRectF(MARGIN, y, inner, height), wrap | Qt.TextFlag.TextDontClip, text)
                y += height + 4
            drawing.legend(QPointF(MARGIN, size.height() - MARGIN - 6), legend)
            painter.translate(QPointF(MARGIN, top) - layout.bounds.topLeft())
            drawing.tree(layout, moment._replace(selected=None, hovered=None))

    buffer = QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    if path.suffix.lower() == ".svg":
        svg = QSvgGenerator()
        svg.setOutputDevice(buffer)
        svg.setSize(size)
        svg.setViewBox(QRectF(0, 0, size.width(), size.height()))
        svg.setTitle("Search tree")
        paint(svg)
    elif path.suffix.lower() == ".pdf":
        pdf = QPdfWriter(buffer)
        pdf.setResolution(DPI)
        pdf.setPageSize(QPageSize(QSizeF(size), QPageSize.Unit.Point, "", QPageSize.SizeMatchPolicy.ExactMatch))
        pdf.setPageMargins(QMarginsF())
        paint(pdf)
    else:
        zoom = min(PNG_ZOOM, math.sqrt(PNG_PIXELS / (size.width() * size.height())))
        image = QImage(size * zoom, QImage.Format.Format_RGB32)
        image.fill(LIGHT.color("surface"))
        paint(image, zoom)
        image.save(buffer, "PNG")  # type: ignore[call-overload]
    atomic.write_bytes(path, bytes(buffer.data().data()))
