"""A tree as an SVG, PDF or PNG file, always in the light colours."""

import math
from pathlib import Path

from PySide6.QtCore import QBuffer, QIODevice, QMarginsF, QPointF, QRectF, QSize, QSizeF
from PySide6.QtGui import QImage, QPageSize, QPaintDevice, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator

from mlrule_gui.app.widgets.tree.drawing import Drawing, Moment
from mlrule_gui.app.widgets.tree.layout import Layout
from mlrule_gui.app.widgets.tree.pictures import LIGHT, Picture, beside, paragraph, stacked, tree_picture
from mlrule_gui.export import atomic

MARGIN, LEAST_WIDTH, DPI = 18, 560, 72
PNG_ZOOM, PNG_PIXELS = 3.0, 24_000_000


def captioned_tree(
    layout: Layout, moment: Moment, title: str, caption: str, legend: tuple[str, ...], matrix: Picture | None
) -> Picture:
    """The title's first line is bold, and the matrix stands beside the tree."""
    drawn = beside(*filter(None, (matrix, tree_picture(layout, moment))), gap=2 * MARGIN)
    width, (heading, *subtitles) = max(drawn.size.width(), LEAST_WIDTH), title.split("\n")
    texts = [paragraph(heading, width, 15, bold=True), *(paragraph(text, width) for text in subtitles)]
    words = stacked(*texts, paragraph(caption, width, token="muted"), gap=4)
    key = Picture(QSizeF(width, 12), lambda painter: Drawing(painter, LIGHT).legend(QPointF(0, 6), legend))
    return stacked(words, drawn, key, gap=14)


def save_picture(path: Path, whole: Picture) -> None:
    """The file's suffix gives its format."""
    size = QSize(math.ceil(whole.size.width() + 2 * MARGIN), math.ceil(whole.size.height() + 2 * MARGIN))

    def paint(device: QPaintDevice, zoom: float = 1.0) -> None:
        with QPainter(device) as painter:
            painter.scale(zoom, zoom)
            painter.fillRect(0, 0, size.width(), size.height(), LIGHT.color("surface"))
            painter.translate(MARGIN, MARGIN)
            whole.paint(painter)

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
