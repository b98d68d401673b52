"""The Data page."""

from PySide6.QtWidgets import QWidget

from mlrule_gui.app.page import Page


class DataPage(Page):
    def build(self) -> QWidget:
        return QWidget()
