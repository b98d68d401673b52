"""A picture of a tiny decision list, which shows a newcomer what the app makes."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFontMetricsF, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from mlrule_gui.app.theme import theme
from mlrule_gui.app.widgets.painting import Chip, chip_height, paint_badge, paint_chips

_RULES = (
    ("sender = unknown  and  links > 3", [Chip("spam", 4)], True),
    ("message mentions any of {invoice*, refund}", [Chip("billing", 1)], False),
    ("plan = business  and  waiting days > 2", [Chip("urgent", 0), Chip("escalate", 3)], False),
)


class ExampleRules(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("An example of three rules")
        metrics = QFontMetricsF(theme.font())
        self._unit = metrics.height()
        self._body_width = max(metrics.horizontalAdvance(body) for body, _, _ in _RULES)
        self.setMinimumSize(round(self._body_width + self._unit * 17.5), round(self._unit * 7.8))

    def paintEvent(self, event: QPaintEvent) -> None:
        unit, middle = self._unit, Qt.AlignmentFlag.AlignVCenter
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for index, (body, chips, stops) in enumerate(_RULES):
                box = QRectF(0.5, round(index * unit * 2.65) + 0.5, self.width() - 1, round(unit * 2.3))
                painter.setPen(theme.color("border"))
                painter.setBrush(theme.color("surface"))
                painter.drawRoundedRect(box, 9, 9)
                then = unit * 3.2 + self._body_width
                painter.setFont(theme.font(0.85, bold=True))
                painter.setPen(theme.color("muted"))
                painter.drawText(box.adjusted(unit * 0.9, 0, 0, 0), middle, "IF")
                painter.drawText(box.adjusted(then, 0, 0, 0), middle, "THEN")
                painter.setFont(theme.font())
                painter.setPen(theme.color("text"))
                painter.drawText(box.adjusted(unit * 2.2, 0, 0, 0), middle, body)
                painter.setFont(theme.font(0.92))
                end = paint_chips(painter, box.adjusted(then + unit * 2.6, 0, -4, 0), chips)
                if stops:
                    top = round(box.center().y() - chip_height(QFontMetricsF(painter.font())) / 2)
                    paint_badge(painter, QPointF(round(end) + 2, top), "STOP")
