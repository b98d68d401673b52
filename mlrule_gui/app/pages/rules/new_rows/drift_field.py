"""The column that shows each rule then against now."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from mlrule_gui.app.pages.rules.figure_fields import WAITING
from mlrule_gui.app.pages.rules.typesetting import paint_note, shrink_to_fit
from mlrule_gui.app.theme import theme
from mlrule_gui.app.widgets.table import Field
from mlrule_gui.engine.repair.check import RuleCheck
from mlrule_gui.export.drift import DriftReport, drift_text, mark_of

_MARKS = {
    "worse": ("▼", "wrong"),
    "better": ("▲", "right"),
    "outdated": ("●", "warning"),
    "never fires": ("▼", "warning"),
    "less often": ("▼", "warning"),
    "more often": ("▲", "warning"),
}
_RIGHT_TIP = """The share of the labels that the rule sets which are right, on the earlier rows and on the new file.
worse, better: the change is beyond chance, allowing for the number of rules.
outdated: it is right as often, but other rows now call for an edit of it.
never fires: it decides no row now, which is beyond chance."""
_FIRES_TIP = """The share of the rows that the rule decides, among the earlier rows and in the new file.
A change is marked if it is beyond chance, allowing for the number of rules."""


def drift_field(report: DriftReport | None, is_labelled: bool) -> Field:
    """The line after the last rule is that of a single label's unset cells."""
    checks: list[RuleCheck] = [*report.review.check.rules, *report.review.check.unset.values()] if report else []

    def parts(index: int) -> tuple[str, str]:
        if index >= len(checks):
            return "–" if report else WAITING, ""
        return drift_text(checks[index].precision or checks[index].fires), mark_of(checks[index])

    def paint(painter: QPainter, area: QRectF, index: int) -> None:
        (shares, mark), middle = parts(index), round(area.center().y())
        painter.setFont(theme.font(1.05))
        shrink_to_fit(painter, shares, area.width())
        paint_note(painter, QRectF(area.left(), middle - (17 if mark else 10), area.width(), 20), shares, "text")
        if mark:
            sign, token = _MARKS[mark]
            painter.setFont(theme.font(0.86))
            paint_note(painter, QRectF(area.left(), middle + 1, area.width(), 16), f"{sign} {mark}", token)

    title, tip = ("Right", _RIGHT_TIP) if is_labelled else ("Fires", _FIRES_TIP)
    return Field(f"{title} then → now", lambda index: " ".join(parts(index)).strip(), tip=tip, paint=paint, width=138)
