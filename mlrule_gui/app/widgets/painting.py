"""Label chips, badges and right/wrong bars, for delegates and widgets to paint alike."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QBrush, QColor, QFontMetricsF, QPainter, QPainterPath, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy, QWidget

from mlrule_gui.app.theme import theme
from mlrule_gui.app.widgets.basics import tooltip
from mlrule_gui.plots.style import short

GAP = 4


class Chip(NamedTuple):
    """A label in its colour. Each state differs in its mark or its outline, never in colour alone."""

    name: str
    label: int  # its position among the labels
    state: Literal["present", "absent", "true positive", "false positive", "false negative"] = "present"
    letters: int = 28  # a longer name is shortened

    @property
    def text(self) -> str:
        return ("not " if self.state == "absent" else "") + short(self.name, self.letters)


def chip_height(metrics: QFontMetricsF) -> float:
    return round(metrics.height()) + 6


def chip_width(metrics: QFontMetricsF, chip: Chip) -> float:
    return round(metrics.horizontalAdvance(chip.text) + chip_height(metrics) + 8)


def paint_chip(painter: QPainter, corner: QPointF, chip: Chip) -> QRectF:
    """Paint in the painter's font, from the top left corner. Returns the chip's rectangle."""
    metrics = QFontMetricsF(painter.font())
    height, color = chip_height(metrics), theme.label_color(chip.label)
    box = QRectF(corner.x(), corner.y(), chip_width(metrics, chip), height)
    hollow = chip.state in ("absent", "false negative")
    outline = {"absent": QPen(theme.color("outline")), "false positive": QPen(theme.color("wrong"))}
    outline["false negative"] = QPen(theme.color("wrong"), 1, Qt.PenStyle.DashLine)
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(outline.get(chip.state, QPen(Qt.PenStyle.NoPen)))
    painter.setBrush(QBrush() if hollow else QBrush(theme.soft(color)))
    painter.drawRoundedRect(box.adjusted(0.5, 0.5, -0.5, -0.5), height / 2, height / 2)
    _paint_mark(painter, QPointF(box.left() + height / 2 + 1, box.center().y()), height * 0.17, chip.state, color)
    painter.setPen(theme.color("muted" if hollow else "text"))
    painter.drawText(box.adjusted(height - 1, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, chip.text)
    painter.restore()
    return box


def _paint_mark(painter: QPainter, centre: QPointF, radius: float, state: str, color: QColor) -> None:
    def at(x: float, y: float) -> QPointF:
        return centre + QPointF(x, y) * radius

    painter.setPen(QPen(color, radius / 2, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap, Qt.PenJoinStyle.RoundJoin))
    painter.setBrush(QBrush(color) if state == "present" else QBrush())
    if state == "true positive":
        painter.drawPolyline([at(-1, 0.1), at(-0.3, 0.8), at(1, -0.8)])
    elif state == "false positive":
        painter.drawLines([at(-0.8, -0.8), at(0.8, 0.8), at(-0.8, 0.8), at(0.8, -0.8)])
    elif state == "absent":
        painter.drawLine(at(-0.9, 0), at(0.9, 0))
    else:
        painter.drawEllipse(centre, radius * 0.85, radius * 0.85)


def paint_chips(painter: QPainter, area: QRectF, chips: Iterable[Chip], otherwise: str = "") -> float:
    """One line of chips, or a faint word if there are none. Those that do not fit become "+3". Returns its last x."""
    chips, metrics = list(chips), QFontMetricsF(painter.font())
    x, top = area.left(), round(area.center().y() - chip_height(metrics) / 2)
    painter.save()
    painter.setClipRect(area, Qt.ClipOperation.IntersectClip)
    if otherwise and not chips:
        painter.setPen(theme.color("faint"))
        painter.drawText(area, Qt.AlignmentFlag.AlignVCenter, otherwise)
        x += metrics.horizontalAdvance(otherwise) + GAP
    for index, chip in enumerate(chips):
        reserve = metrics.horizontalAdvance(f" +{len(chips)}") if index < len(chips) - 1 else 0
        if index and x + chip_width(metrics, chip) + reserve > area.right():
            more = f"+{len(chips) - index}"
            painter.setPen(theme.color("muted"))
            painter.drawText(QRectF(x, area.top(), 60, area.height()), Qt.AlignmentFlag.AlignVCenter, more)
            x += metrics.horizontalAdvance(more) + GAP
            break
        if (excess := x + chip_width(metrics, chip) + reserve - area.right()) > 0:  # the first one is never left out
            width = metrics.horizontalAdvance(name := short(chip.name, 28)) - excess
            chip = chip._replace(name=metrics.elidedText(name, Qt.TextElideMode.ElideRight, max(width, 40)))
        x = paint_chip(painter, QPointF(x, top), chip).right() + GAP
    painter.restore()
    return x


def paint_badge(painter: QPainter, corner: QPointF, text: str, token: str = "text") -> QRectF:
    """A small outlined word such as STOP, as high as a chip. Returns its rectangle."""
    height = chip_height(QFontMetricsF(painter.font()))
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setFont(theme.font(0.8, bold=True))
    box = QRectF(corner.x(), corner.y(), badge_width(text), height)
    painter.setPen(theme.color(token, 0.45))
    painter.setBrush(theme.color(token, 0.08))
    painter.drawRoundedRect(box.adjusted(0.5, 2.5, -0.5, -2.5), 4, 4)
    painter.setPen(theme.color(token))
    painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)
    painter.restore()
    return box


def badge_width(text: str) -> float:
    return round(QFontMetricsF(theme.font(0.8, bold=True)).horizontalAdvance(text)) + 13


def paint_bar(painter: QPainter, area: QRectF, right: float, wrong: float, total: float = 0) -> None:
    """Right is solid and wrong is hatched, on a track whose whole length stands for `total`, or for their sum."""
    scale = area.width() / max(total, right + wrong, 1e-9)
    track = QPainterPath()
    track.addRoundedRect(area, min(area.height() / 2, 3), min(area.height() / 2, 3))
    good = QRectF(area.left(), area.top(), right and max(right * scale, 2), area.height())
    bad = QRectF(min(good.right(), area.right() - 2), area.top(), wrong and max(wrong * scale, 2), area.height())
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.fillPath(track, theme.color("border"))
    painter.setClipPath(track, Qt.ClipOperation.IntersectClip)
    painter.fillRect(good, theme.color("right"))
    painter.fillRect(bad, theme.color("wrong"))
    painter.fillRect(bad, QBrush(theme.color("surface", 0.75), Qt.BrushStyle.BDiagPattern))
    painter.restore()


def paint_interval(painter: QPainter, track: QRectF, shares: Iterable[float], few_rows: bool) -> None:
    """A value, its low and its high bound, on a track from 0 to 100%. With few rows it is dotted and hollow."""
    point, low, high = (QPointF(track.left() + 3 + (track.width() - 6) * share, track.center().y()) for share in shares)
    painter.fillRect(track, theme.color("border"))
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QPen(theme.color("muted"), 2, Qt.PenStyle.DotLine if few_rows else Qt.PenStyle.SolidLine))
    painter.drawLine(low, high)
    painter.setPen(QPen(theme.color("muted" if few_rows else "text"), 1.2))
    painter.setBrush(theme.color("field" if few_rows else "text"))
    painter.drawEllipse(point, 2.8, 2.8)


class Chips(QWidget):
    """A line of chips."""

    def __init__(self, chips: Iterable[Chip] = ()) -> None:
        super().__init__()
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.set(chips)

    def set(self, chips: Iterable[Chip]) -> None:
        self.chips = list(chips)
        words = [chip.name if chip.state == "present" else f"{chip.name} ({chip.state})" for chip in self.chips]
        self.setToolTip(tooltip(", ".join(words[:60])))
        self.setAccessibleName(", ".join(words))
        self.updateGeometry()
        self.update()

    def sizeHint(self) -> QSize:
        metrics = QFontMetricsF(self.font())
        return QSize(int(sum(chip_width(metrics, chip) + GAP for chip in self.chips)), int(chip_height(metrics)))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            paint_chips(painter, QRectF(self.rect()), self.chips)
