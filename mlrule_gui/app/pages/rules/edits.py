"""Every change that the page can make to a list. Each is one undo step."""

from collections.abc import Callable
from typing import Any

from msgspec.structs import replace
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QWidget

from mlrule_gui.app.pages.rules.snapshot import Focus, without_counts
from mlrule_gui.app.state.document import Document
from mlrule_gui.app.theme import theme
from mlrule_gui.engine.plurals import several
from mlrule_gui.engine.rules import Rule, must_stop


def change_rule(document: Document, focus: Focus, what: str, **fields: Any) -> None:
    """Change the focused rule. Its other thresholds become those shown, so that an edited rule runs as it reads."""
    run, index, snapshot = document.run, focus.rule, focus.snapshot
    if run is None or index is None or run.key != snapshot.run.key or index >= len(run.rules):
        return
    shown = snapshot.rule(index)
    if must_stop(snapshot.model, replace(shown, **fields)):
        fields["stops"] = True
    if (
        without_counts(run.rules[index]) == without_counts(snapshot.run.rules[index])
        and replace(shown, **fields) != shown
    ):
        changed = replace(shown, **fields, origin="edited", steps=(), proven=True, synthetic=0, head_search=None)
        document.edit([*run.rules[:index], changed, *run.rules[index + 1 :]], f"{what} rule {index + 1}")


def set_stop(document: Document, focus: Focus, stops: bool) -> None:
    change_rule(document, focus, "Add STOP to" if stops else "Remove STOP from", stops=stops)


def cut(document: Document, kept: int) -> None:
    if document.run:
        document.edit(document.run.rules[:kept], f"Cut the list to {several(kept, 'rule')}")


def move(document: Document, index: int, target: int) -> None:
    rules = list(document.run.rules if document.run else ())
    if index < len(rules) and 0 <= target < len(rules):
        rules.insert(target, rules.pop(index))
        document.edit(rules, f"Move rule {index + 1} to place {target + 1}", select=target)


def add_rule(document: Document) -> None:
    """A rule that does nothing yet, above the selected one or else at the top, where it overrules the others."""
    if run := document.run:
        position = document.rule or 0
        document.edit(
            [*run.rules[:position], Rule((), ()), *run.rules[position:]], f"Add rule {position + 1}", select=position
        )


class RuleActions:
    """The commands on the selected rule, for the list's keys, its context menu and the pane's buttons."""

    def __init__(self, document: Document, owner: QWidget, toggle_stop: Callable[[], object]) -> None:
        self._document, self._owner = document, owner
        self.menu = QMenu(owner)
        self.up = self._add("Move up", "arrow-up", "Alt+Up", lambda i: move(document, i, i - 1))
        self.down = self._add("Move down", "arrow-down", "Alt+Down", lambda i: move(document, i, i + 1))
        self.switch = self._add("Switch off", "toggle-switch-off-outline", "Space", self._switch)
        self.stop = self._add("Add STOP", "octagon-outline", "S", lambda _: toggle_stop())
        self.naming = self._add("Name and note", "pencil-outline", "N", lambda _: None)  # the page opens the fields
        self.pin = self._add("Pin", "pin-outline", "P", self._pin)
        self.pin.setCheckable(True)
        self.pin.setToolTip("Pin (P): Learn keeps the rule as it is, and fills in around it")
        self.delete = self._add("Delete", "trash-can-outline", "Del", self._delete)
        self.menu.addSeparator()
        self.cut = self._add("Drop the rules below", "content-cut", "", lambda i: cut(document, i + 1))
        self.relearn = self._add("Keep up to here and learn the rest", "school-outline", "", self._relearn)
        self.revert = self.menu.addAction(theme.icon("restore"), "Go back to the list as learned", document.revert)
        self.menu.addSeparator()
        self.tree = self._add("Show its search tree", "sitemap-outline", "", lambda _: document.go("tree"))

    def update(self) -> None:
        run, index = self._document.run, self._document.rule
        for action in self.menu.actions():
            action.setEnabled(bool(run and index is not None and (run.editable or action is self.tree)))
        if run and index is not None and run.editable:
            self.up.setEnabled(index > 0)
            for action in (self.down, self.cut):
                action.setEnabled(index < len(run.rules) - 1)
            self.relearn.setEnabled(not self._document.learning.active)
            self.switch.setText("Switch off" if run.rules[index].enabled else "Switch on")
            self.pin.setChecked(run.rules[index].pinned)
            self.stop.setEnabled(not (run.rules[index].stops and must_stop(run.decision_list, run.rules[index])))
            self.stop.setText("Remove STOP" if run.rules[index].stops else "Add STOP")
        self.revert.setEnabled(bool(run and run.editable and run.learned))

    def _add(self, text: str, icon: str, keys: str, do: Callable[[int], object]) -> QAction:
        action = self.menu.addAction(theme.icon(icon), text)
        action.setShortcut(QKeySequence(keys))
        action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        action.setToolTip(f"{text} ({keys})" if keys else text)
        action.triggered.connect(lambda: self._document.rule is None or do(self._document.rule))
        self._owner.addAction(action)
        return action

    def _rules(self) -> list[Rule]:
        return list(self._document.run.rules) if self._document.run else []

    def _switch(self, index: int) -> None:
        rules = self._rules()
        rules[index] = replace(rules[index], enabled=not rules[index].enabled)
        self._document.edit(rules, f"Switch rule {index + 1} {'on' if rules[index].enabled else 'off'}")

    def _pin(self, index: int) -> None:
        pinned = not self._rules()[index].pinned
        self._document.annotate(index, "Pin" if pinned else "Unpin", pinned=pinned)

    def _delete(self, index: int) -> None:
        rules = self._rules()
        del rules[index]
        self._document.edit(rules, f"Delete rule {index + 1}")

    def _relearn(self, index: int) -> None:
        self._document.learning.relearn_after(index + 1)
