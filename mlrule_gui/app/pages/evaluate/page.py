"""The Evaluate page."""

from PySide6.QtWidgets import QWidget

from mlrule_gui.app.page import Page


class EvaluatePage(Page):
    def build(self) -> QWidget:
        return QWidget()
