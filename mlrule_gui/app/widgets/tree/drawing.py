"""Paints a laid-out tree, alike on the screen and into a file."""

from collections.abc import Hashable
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QFontMetricsF, QPainter, QPainterPath, QPen

from mlrule_gui.app.theme import Theme
from mlrule_gui.app.widgets.tree.diagram import Box, BoxKind
from mlrule_gui.app.widgets.tree.layout import (
    FOLDS,
    GAP,
    INDENT,
    MARK,
    PAD,
    SPACE,
    TAG_PIXELS,
    UNSCORED,
    Layout,
    Shade,
    font,
    tag_rect,
)

LEFT = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextDontClip | Qt.TextFlag.TextSingleLine
NO_PEN = QPen(Qt.PenStyle.NoPen)
TRENDS = {1: "right", -1: "wrong", 0: "faint"}
LEGEND = {"rises": 1, "falls": -1, "stays": 0}
WORDS = {"rises": "value rises", "pruned": "never scored"}


class Moment(NamedTuple):
    """How far the search has come, and what stands out."""

    step: int
    leader: Hashable = None
    leader_tag: str = ""
    selected: Hashable = None
    hovered: Hashable = None


class Drawing:
    def __init__(self, painter: QPainter, look: Theme) -> None:
        self.painter, self.look = painter, look
        self.plain, self.bold = font(), font(bold=True)
        self._aside_width = 0.0
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.TextAntialiasing)

    def tree(self, layout: Layout, moment: Moment, visible: QRectF | None = None) -> None:
        leader = layout.by_key.get(moment.leader)
        path, rects, self._aside_width = layout.way_to(leader), layout.rects, layout.aside_width
        for shade in layout.shades:
            if shade.step <= moment.step:
                self._shade(shade)
        for box, rect in rects.items():
            # A label that went into the best head gets a line to it, if that stands in the next column.
            joins = leader is not None and box.joins == leader.key and rects[leader].left() < rect.right() + GAP + 1
            if leader and joins and box not in (leader, layout.parents[leader]):
                self._line(_curve(rect, rects[leader]), self._pen("accent", 1.4))
            if parent := layout.parents.get(box):
                self._edge(_curve(rects[parent], rect), box, box.step <= moment.step, box in path or joins)
        for box, rect in rects.items():
            if visible is None or visible.intersects(rect):
                self._box(box, rect, box.step <= moment.step, box is leader)
        for box, rect in rects.items():
            if box.key in (moment.selected, moment.hovered):
                ring = self._pen("text", 1.5) if box.key == moment.selected else self._pen("faint", 1.0)
                self._rounded(rect.adjusted(-2.5, -2.5, 2.5, 2.5), ring, None, 9)
        for box, rect in rects.items():
            if box is leader and moment.leader_tag:
                self._tag(rect, moment.leader_tag, "text")
            elif box.tag and box.step <= moment.step:
                self._tag(rect, box.tag, "wrong" if box.kind == BoxKind.MISSED or box.is_right is False else "muted")

    def legend(self, corner: QPointF, entries: tuple[str, ...]) -> float:
        """One line, from its left middle. Returns the x where it ends."""
        x, y = corner.x(), corner.y()
        for entry in entries:
            if entry in LEGEND:
                self.painter.setPen(self._pen(TRENDS[LEGEND[entry]], 1.8))
                self.painter.drawLine(QPointF(x, y), QPointF(x + 12, y))
                self._arrow(QPointF(x + 20, y), LEGEND[entry], self.look.color(TRENDS[LEGEND[entry]]))
            else:
                self._pruned_ground(QRectF(x, y - 6, 24, 12), 4)
            text = WORDS.get(entry, entry)
            x = self._text(x + 30, QRectF(0, y - 10, 0, 20), text, "muted") + 16
        return x

    def _pen(self, token: str, width: float, dashed: bool = False) -> QPen:
        pen = QPen(self.look.color(token), width)
        if dashed:
            pen.setDashPattern([3, 3])
        return pen

    def _line(self, path: QPainterPath, pen: QPen) -> None:
        self.painter.setPen(pen)
        self.painter.setBrush(QBrush())
        self.painter.drawPath(path)

    def _rounded(self, rect: QRectF, pen: QPen, fill: QColor | None, radius: float = 7) -> None:
        self.painter.setPen(pen)
        self.painter.setBrush(QBrush() if fill is None else QBrush(fill))
        self.painter.drawRoundedRect(rect, radius, radius)

    def _text(self, x: float, line: QRectF, text: str, token: str, bold: bool = False) -> float:
        face = self.bold if bold else self.plain
        width = QFontMetricsF(face).horizontalAdvance(text)
        self.painter.setFont(face)
        self.painter.setPen(self.look.color(token))
        self.painter.drawText(QRectF(x, line.top(), width, line.height()), LEFT, text)
        return x + width

    def _edge(self, path: QPainterPath, box: Box, reached: bool, on_way: bool) -> None:
        if not reached:
            self._line(path, self._pen("border", 1.0))
            return
        if on_way:
            self._line(path, QPen(self.look.color("accent", 0.2), 8, c=Qt.PenCapStyle.FlatCap))
        if box.kind in UNSCORED:
            self._line(path, self._pen("faint", 1.1, dashed=True))
        elif box.trend is None:
            self._line(path, self._pen("accent" if on_way else "outline", 1.4))
        else:
            self._line(path, self._pen(TRENDS[box.trend], 1.8))

    def _pruned_ground(self, rect: QRectF, radius: float, edge: QPen = NO_PEN) -> None:
        """Grey shading, which nothing but unscored heads has."""
        self._rounded(rect, edge, self.look.soft(self.look.color("muted")), radius)

    def _shade(self, shade: Shade) -> None:
        self._pruned_ground(shade.rect, 9)
        offset = 7 * bool(shade.why)
        self._cut_words(shade.words.left(), shade.words.translated(0, -offset), shade.title, "")
        self._text(shade.words.left(), shade.words.translated(0, offset), shade.why, "muted")

    def _cut_words(self, x: float, line: QRectF, title: str, why: str) -> None:
        y = line.center().y()
        scissors = QPainterPath()
        for side in (-1, 1):
            scissors.addEllipse(QPointF(x + 2, y + 3.2 * side), 1.9, 1.9)
            scissors.moveTo(x + 3.6, y + 2.1 * side)
            scissors.lineTo(x + 12, y - 3.8 * side)
        self._line(scissors, self._pen("muted", 1.2))
        self._text(self._text(x + MARK + 4, line, title, "muted", bold=True) + SPACE, line, why, "muted")

    def _box(self, box: Box, rect: QRectF, reached: bool, leads: bool) -> None:
        color, x = self.look.color, rect.left() + PAD
        if not reached:
            if box.kind not in FOLDS:
                self._rounded(rect, self._pen("border", 1.0), color("surface"))
                self._text(x, rect, box.title, "faint")
        elif box.kind == BoxKind.PRUNED:
            self._pruned_ground(rect, 7, self._pen("faint", 1.0, dashed=True))
            self._cut_words(x, rect, box.title, box.value)
        elif box.kind == BoxKind.FOLDED:
            self._rounded(rect.translated(3, 2.5), self._pen("outline", 1.0), color("surface"))
            self._rounded(rect, self._pen("outline", 1.0), color("surface"))
            y = rect.center().y()
            chevron = QPainterPath(QPointF(x + 2, y - 4))
            chevron.lineTo(x + 6, y)
            chevron.lineTo(x + 2, y + 4)
            self._line(chevron, self._pen("accent", 1.8))
            self._text(x + MARK, rect, box.title, "muted", bold=True)
        else:
            self._head(box, rect, leads)

    def _head(self, box: Box, rect: QRectF, leads: bool) -> None:
        color = self.look.color
        ink, faint_ink = "text" if box.kind in (BoxKind.SCORED, BoxKind.MISSED) else "muted", "muted"
        if leads:
            ink = faint_ink = "on_accent"
            self._rounded(rect, self._pen("accent", 1.0), color("accent"))
        elif box.kind == BoxKind.MISSED:
            self._pruned_ground(rect, 7, self._pen("wrong", 1.8))
        elif box.kind == BoxKind.SKIPPED:
            self._pruned_ground(rect, 7, self._pen("faint", 1.0, dashed=True))
        elif box.kind == BoxKind.RIVAL:
            self._rounded(rect, self._pen("border", 1.0), color("surface"))
        else:
            edge = self._pen("outline" if ink == "muted" else "faint", 1.0)
            self._rounded(rect, edge, color("surface"), rect.height() / 2 if box.kind == BoxKind.ROOT else 7)
        if box.share:
            tint = (
                color("on_accent", 0.2) if leads else color("muted", 0.1) if ink == "muted" else color("accent", 0.28)
            )
            self._rounded(rect.adjusted(0, 0, (box.share - 1) * rect.width(), 0), NO_PEN, tint)
        if box.is_right is not None:
            self._rounded(rect, self._pen("right" if box.is_right else "wrong", 1.8), None)
        self._text(rect.left() + PAD, rect, box.title, ink)
        end = rect.right() - PAD - (SPACE + self._aside_width) * bool(box.aside)
        self._text(end + SPACE, rect, box.aside, faint_ink)
        start = end - QFontMetricsF(self.bold).horizontalAdvance(box.value)
        self._text(start, rect, box.value, ink, bold=True)
        if box.trend is not None:
            self._arrow(QPointF(start - 8, rect.center().y()), box.trend, color(ink if leads else TRENDS[box.trend]))

    def _arrow(self, at: QPointF, trend: int, color: QColor) -> None:
        self.painter.setPen(NO_PEN)
        self.painter.setBrush(color)
        if trend:
            corners = [QPointF(-4, 3 * trend), QPointF(4, 3 * trend), QPointF(0, -4 * trend)]
            self.painter.drawPolygon([at + corner for corner in corners])
        else:
            self.painter.drawRects([QRectF(at.x() - 3.5, at.y() + y, 7, 1.5) for y in (-2.5, 1)])

    def _tag(self, rect: QRectF, text: str, token: str) -> None:
        pill = tag_rect(text, rect)
        self._rounded(pill, NO_PEN, self.look.color(token), 6)
        self.painter.setFont(font(TAG_PIXELS, bold=True))
        self.painter.setPen(self.look.color("on_accent"))
        self.painter.drawText(pill, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip, text.upper())


def _curve(start: QRectF, end: QRectF) -> QPainterPath:
    if end.left() < start.right():  # in an outline
        corner = QPointF(start.left() + INDENT / 2, end.center().y())
        path = QPainterPath(QPointF(corner.x(), start.bottom()))
        path.lineTo(corner - QPointF(0, 8))
        path.quadTo(corner, corner + QPointF(8, 0))
        path.lineTo(end.left(), corner.y())
        return path
    one, other = QPointF(start.right(), start.center().y()), QPointF(end.left(), end.center().y())
    path, bend = QPainterPath(one), QPointF((other.x() - one.x()) * 0.55, 0)
    path.cubicTo(one + bend, other - bend, other)
    return path
