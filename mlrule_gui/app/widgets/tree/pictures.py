"""Parts of a saved picture or a printed page, and ways to arrange them. They are always in the light colours."""

import math
from collections.abc import Callable
from itertools import accumulate
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QFontMetricsF, QPainter, QTransform

from mlrule_gui.app.theme import Theme
from mlrule_gui.app.widgets.tree.drawing import Drawing, Moment
from mlrule_gui.app.widgets.tree.layout import Layout, font

LIGHT = Theme()  # a theme is light until it is applied


class Picture(NamedTuple):
    size: QSizeF
    paint: Callable[[QPainter], object]  # with its top left corner at the origin


def paragraph(text: str, width: float, pixels: int = 13, bold: bool = False, token: str = "text") -> Picture:
    face, wrap = font(pixels, bold), Qt.TextFlag.TextWordWrap
    size = QSizeF(width, QFontMetricsF(face).boundingRect(QRectF(0, 0, width, 0), wrap, text).height())

    def paint(painter: QPainter) -> None:
        painter.setFont(face)
        painter.setPen(LIGHT.color(token))
        painter.drawText(QRectF(QPointF(), size), wrap | Qt.TextFlag.TextDontClip, text)

    return Picture(size, paint)


def tree_picture(layout: Layout, moment: Moment) -> Picture:
    def paint(painter: QPainter) -> None:
        painter.translate(-layout.bounds.topLeft())
        Drawing(painter, LIGHT).tree(layout, moment._replace(selected=None, hovered=None))

    return Picture(layout.bounds.size(), paint)


def stacked(*parts: Picture, gap: float) -> Picture:
    tops = accumulate((part.size.height() + gap for part in parts[:-1]), initial=0.0)
    return _arranged(parts, [QTransform.fromTranslate(0, top) for top in tops])


def beside(*parts: Picture, gap: float) -> Picture:
    lefts = accumulate((part.size.width() + gap for part in parts[:-1]), initial=0.0)
    return _arranged(parts, [QTransform.fromTranslate(left, 0) for left in lefts])


def fitted(part: Picture, width: float, height: float = math.inf) -> Picture:
    """Shrunk, if that is needed to fit."""
    zoom = min(1.0, width / part.size.width(), height / part.size.height())
    return _arranged((part,), [QTransform.fromScale(zoom, zoom)])


def _arranged(parts: tuple[Picture, ...], transforms: list[QTransform]) -> Picture:
    placed = list(zip(parts, transforms, strict=True))
    rects = [transform.mapRect(QRectF(QPointF(), part.size)) for part, transform in placed]

    def paint(painter: QPainter) -> None:
        for part, transform in placed:
            painter.save()
            painter.setTransform(transform, combine=True)
            part.paint(painter)
            painter.restore()

    return Picture(QSizeF(max(rect.right() for rect in rects), max(rect.bottom() for rect in rects)), paint)
