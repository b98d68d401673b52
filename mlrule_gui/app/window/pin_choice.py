"""Above Learn: whether the next run keeps the selected run's pinned rules."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QCheckBox

from mlrule_gui.app.state.changes import Change
from mlrule_gui.app.state.document import Document
from mlrule_gui.app.widgets.basics import tooltip
from mlrule_gui.engine.plurals import several

if TYPE_CHECKING:
    from mlrule_gui.engine.rules import Rule


class PinChoice(QCheckBox):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self.setToolTip(tooltip("They stay as they are and in their order, and the learner fills in around them."))
        self._document = document
        self._pinned: tuple[Rule, ...] = ()
        document.changed.connect(self._refresh)
        self.hide()

    @property
    def kept(self) -> tuple[Rule, ...]:
        return self._pinned if self.isChecked() else ()

    def _refresh(self, change: Change) -> None:
        """It stays in place during learning, or Stop would move under the pointer."""
        run, is_learning = self._document.run, self._document.learning.active
        self.setEnabled(not is_learning)
        if not is_learning:
            pinned = tuple(rule for rule in run.rules if rule.pinned) if run else ()
            self.setChecked(self.isChecked() or len(pinned) > len(self._pinned))
            self._pinned = pinned
            self.setText(f"Keep {several(len(pinned), 'pinned rule')}")
            self.setVisible(bool(pinned))
