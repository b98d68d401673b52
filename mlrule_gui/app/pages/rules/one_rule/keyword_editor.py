"""A condition's set of keywords or items: its members, a field to add some, and suggestions."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from PySide6.QtCore import QStringListModel, Qt, Signal
from PySide6.QtWidgets import QCompleter, QLineEdit, QWidget

from mlrule_gui.app.pages.rules.one_rule.keyword_table import KeywordTable
from mlrule_gui.app.pages.rules.snapshot import Focus
from mlrule_gui.app.state.document import Document
from mlrule_gui.app.state.navigation import RowFilter
from mlrule_gui.app.widgets.basics import Label, column, tooltip
from mlrule_gui.app.worker import Worker
from mlrule_gui.engine.analysis.keywords import KeywordEffect, keyword_effects, suggested_keywords
from mlrule_gui.engine.conditions import TextTest
from mlrule_gui.engine.conditions.parsing import parse_keywords
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.plurals import name_list
from mlrule_gui.engine.table import Column
from mlrule_gui.errors import InputError
from mlrule_gui.plots.style import short

ENTRY = {  # by the column's kind: the field's placeholder and its tip
    "words": (
        "Add a word, a phrase or a prefix*",
        "Press Enter to add. Put commas between several. refund* also finds refunds and refunded.\n"
        "Letter case and punctuation make no difference.",
    ),
    "list": ("Add an item", "Press Enter to add. Put commas between several."),
}


class _Counted(NamedTuple):
    members: dict[str, KeywordEffect]
    suggested: dict[str, KeywordEffect] | None = None  # None until they are found


def _count(focus: Focus, position: int, control: Control) -> Iterator[_Counted]:
    def by_keyword(effects: list[KeywordEffect]) -> dict[str, KeywordEffect]:
        return {effect.keyword: effect for effect in effects}

    model, training = focus.snapshot.model, focus.snapshot.run.training
    members = by_keyword(keyword_effects(model, focus.loaded.examples, focus.position, position, control))
    yield _Counted(members)
    suggested = suggested_keywords(model, training.examples, focus.position, position, control) if training else []
    yield _Counted(members, by_keyword(suggested))


def _why_uncounted(focus: Focus) -> str | None:
    rule = focus.snapshot.run.rules[focus.position]
    if focus.snapshot.run.live:
        return "Hits and false alarms appear when the list is finished."
    if focus.rows is None:
        return "Open the model's data to see hits and false alarms."
    return None if rule.head or rule.stops else "Add a label to see hits, false alarms and suggestions."


class KeywordEditor(QWidget):
    changed = Signal(object, str)  # the new condition, and the edit in words, such as "Add refund to"

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document, self._worker = document, Worker(self, document.fail)
        self.members, self.suggestions = KeywordTable(suggests=False), KeywordTable(suggests=True)
        self.entry, self._items = QLineEdit(), QStringListModel(self)
        completer = QCompleter(self._items, self, caseSensitivity=Qt.CaseSensitivity.CaseInsensitive)
        completer.setFilterMode(Qt.MatchFlag.MatchContains)
        self.entry.setCompleter(completer)
        self.problem, self.note = Label(look="wrong", wrap=True), Label(look="small", wrap=True)
        parts = self.members, self.entry, self.problem, self.note, self.suggestions
        self.setLayout(column(*parts, spacing=4, margins=(0, 0, 0, 6)))
        self._test: TextTest
        self._subject: object = None
        self._effects: dict[str, KeywordEffect] = {}
        self._suggested: dict[str, KeywordEffect] | None = None
        self.members.chosen.connect(self._remove)
        self.members.opened.connect(self._open_rows)
        self.suggestions.chosen.connect(lambda keyword: self._add([keyword]))
        for signal in (self.entry.returnPressed, completer.activated):  # queued, as the completer fills the field last
            signal.connect(self._add_typed, Qt.ConnectionType.QueuedConnection)
        self.entry.textEdited.connect(self.problem.hide)

    def set(self, focus: Focus, position: int, tested: Column) -> None:
        """`position` is the condition's place in the body."""
        test = focus.snapshot.run.rules[focus.position].body[position]
        assert isinstance(test, TextTest)
        subject = focus.snapshot.run.key, focus.rule, tested.name, test.negated
        has_grown = subject == self._subject and len(test.values) > len(self._test.values)
        self._focus, self._test = focus, test
        if subject != self._subject:
            self._subject, self._effects, self._suggested = subject, {}, None
            self._start(tested)
        self.problem.hide()
        self._worker.cancel()
        self._show_members(is_stale=True)
        self._show_suggestions(is_stale=True)
        if has_grown:
            self.members.select(len(test.values) - 1)
        elif self.members.selected is not None:
            self.members.select(min(self.members.selected, len(test.values) - 1))
        if not _why_uncounted(focus):
            self._worker.follow(lambda control: _count(focus, position, control), self._take, self._take)

    def stop(self) -> None:
        """For when it is no longer shown."""
        self._worker.cancel()
        self._subject = None

    def _start(self, tested: Column) -> None:
        placeholder, tip = ENTRY[tested.kind]
        self.entry.clear()
        self.entry.setPlaceholderText(placeholder)
        self.entry.setAccessibleName(placeholder)
        self.entry.setToolTip(tooltip(tip))
        self._items.setStringList(list(tested.values))
        for table in (self.members, self.suggestions):
            table.select(None)
            table.scrollToTop()

    def _take(self, counted: _Counted | None) -> None:
        if counted:
            self._effects = counted.members
            self._show_members(is_stale=False)
        if counted and counted.suggested is not None:
            self._suggested = counted.suggested
            self._show_suggestions(is_stale=False)

    def _show_members(self, is_stale: bool) -> None:
        effects = None if _why_uncounted(self._focus) else self._effects
        self.members.show_keywords(self._test, self._test.values, effects, is_stale)

    def _show_suggestions(self, is_stale: bool) -> None:
        training, uncounted = self._focus.snapshot.run.training, _why_uncounted(self._focus)
        keywords = [keyword for keyword in self._suggested or () if keyword not in self._test.values and not uncounted]
        self.suggestions.show_keywords(self._test, keywords, self._suggested, is_stale)
        self.suggestions.setVisible(bool(keywords))
        if training is None:
            remark = "Suggestions need the training rows."
        elif keywords:
            remark = "Click a suggestion to add it."
        else:
            remark = "Looking for suggestions…" if is_stale else "No suggestion would help."
        self.note.setText(uncounted or f"▲ rows better, ▼ worse. {remark}")

    def _add(self, keywords: list[str]) -> bool:
        return self._change(lambda: self._test.adding(keywords), f"Add {self._named(keywords)} to")

    def _remove(self, keyword: str) -> None:
        self._change(lambda: self._test.removing(keyword), f"Remove {self._named([keyword])} from")

    def _named(self, keywords: list[str]) -> str:
        return name_list([short(self._test.quoted(keyword)) for keyword in keywords], 3)

    def _change(self, change: Callable[[], TextTest], what: str) -> bool:
        try:
            changed = change()
        except InputError as error:
            self.problem.setText(str(error))
            self.problem.show()
            return False
        self.changed.emit(changed, what)
        return True

    def _add_typed(self) -> None:
        """What is refused stays in the field."""
        if (typed := parse_keywords(self.entry.text())) and self._add(typed):
            self.entry.clear()

    def _open_rows(self, member: int) -> None:
        keyword, focus = self._test.values[member], self._focus
        if not self._worker.busy and (effect := self._effects.get(keyword)) and not _why_uncounted(focus):
            title = f"With {self._test.quoted(keyword)} at rule {focus.position + 1}"
            self._document.go("predictions", RowFilter(focus.loaded, effect.rows, title))
