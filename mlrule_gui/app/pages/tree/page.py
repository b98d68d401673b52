"""The Tree page."""

from PySide6.QtWidgets import QWidget

from mlrule_gui.app.page import Page


class TreePage(Page):
    def build(self) -> QWidget:
        return QWidget()
