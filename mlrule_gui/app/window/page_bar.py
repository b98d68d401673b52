"""The row of page tabs, with Undo, Redo and Export at its end."""

from collections.abc import Mapping

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QAction, QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QStyle, QStyleOptionTab, QTabBar, QToolButton

from mlrule_gui.app.pages import PAGES
from mlrule_gui.app.theme import theme
from mlrule_gui.app.widgets.basics import button, row, set_look, tooltip

_PADDING, _ICON, _GAP = 13, 18, 7


class PageTabs(QTabBar):
    """Painted here, since a style sheet can neither tint the current icon nor keep it close to its word."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Pages")
        self.setExpanding(False)
        self.setUsesScrollButtons(False)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        for index, entry in enumerate(PAGES.values()):
            self.addTab(entry.title)
            self.setTabToolTip(index, tooltip(entry.tip))

    def tabSizeHint(self, index: int) -> QSize:
        metrics = self.fontMetrics()
        return QSize(
            2 * _PADDING + _ICON + _GAP + metrics.horizontalAdvance(self.tabText(index)), metrics.height() + 24
        )

    def minimumTabSizeHint(self, index: int) -> QSize:
        return self.tabSizeHint(index)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for index, entry in enumerate(PAGES.values()):
                box, current, option = self.tabRect(index), index == self.currentIndex(), QStyleOptionTab()
                self.initStyleOption(option, index)
                focused = (
                    current
                    and self.hasFocus()
                    and self.window().testAttribute(Qt.WidgetAttribute.WA_KeyboardFocusChange)
                )
                painter.setPen(Qt.PenStyle.NoPen)
                if focused or option.state & QStyle.StateFlag.State_MouseOver:
                    painter.setBrush(theme.color("accent_soft" if focused else "hover"))
                    painter.drawRoundedRect(box.adjusted(3, 5, -3, -6), 7, 7)
                if current:
                    painter.setBrush(theme.color("accent"))
                    painter.drawRoundedRect(QRect(box.left() + 8, box.bottom() - 2, box.width() - 16, 6), 3, 3)
                icon = QRect(box.left() + _PADDING, box.center().y() - _ICON // 2, _ICON, _ICON)
                theme.icon(entry.icon, "accent" if current else "muted").paint(painter, icon)
                painter.setPen(theme.color("text" if current else "muted"))
                painter.drawText(
                    box.adjusted(_PADDING + _ICON + _GAP, 0, 0, -1), Qt.AlignmentFlag.AlignVCenter, entry.title
                )


class PageBar(QFrame):
    def __init__(self, tabs: PageTabs, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        set_look(self, "pagebar")
        line = row(tabs, None, spacing=2, margins=(4, 0, 12, 0))
        for name in ("undo", "redo"):
            tool = QToolButton()
            tool.setDefaultAction(actions[name])
            tool.setIconSize(QSize(_ICON, _ICON))
            line.addWidget(tool)
        export = actions["export"]
        tip = "Export the rules as text, a report, Python or SQL. In the lab: its tree, examples or exercises."
        exporter = button("Export", export.trigger, icon="export-variant", tip=tip)
        export.enabledChanged.connect(exporter.setEnabled)
        line.addSpacing(8)
        line.addWidget(exporter)
        self.setLayout(line)
