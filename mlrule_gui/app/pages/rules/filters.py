"""Narrows the list to the rules on a label, on a column or term, of a kind, or that a search finds."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from mlrule_gui.app.theme import theme
from mlrule_gui.app.widgets.basics import Combo, button, icon_button, row, tooltip
from mlrule_gui.engine.analysis.rule_search import RuleSearch
from mlrule_gui.engine.conditions import Condition, LabelIs, columns_of, terms_of
from mlrule_gui.engine.rules import DecisionList, Rule

SEARCH_TIP = """Find rules by a keyword, a category, a column or a label (Ctrl+F).
A whole message finds the rules that have a keyword of it."""
KINDS: dict[str, Callable[[Rule], bool]] = {
    "Stopping": lambda rule: rule.stops,
    "Label-dependent": lambda rule: rule.depends_on_labels,
    "Multi-label heads": lambda rule: len(rule.head) > 1,
    "Edited": lambda rule: rule.origin == "edited",
    "Unproven": lambda rule: not rule.proven,
    "Switched off": lambda rule: not rule.enabled,
}


def _names_label(rule: Rule, label: str) -> bool:
    sets = (label, 1) in rule.head or (label, 0) in rule.head
    return sets or any(isinstance(test, LabelIs) and test.label == label for test in rule.body)


def tested_names(conditions: Iterable[Condition]) -> set[str]:
    """Of the columns that they read, and of the terms that are computed from those."""
    conditions = list(conditions)
    return {*columns_of(conditions), *map(str, terms_of(conditions))}


class FilterChoices(NamedTuple):
    labels: Sequence[str]
    columns: Sequence[str]
    kinds: Sequence[str]

    @classmethod
    def of(cls, model: DecisionList) -> "FilterChoices":
        """A kind is left out if it would show every rule or none."""
        kinds = [kind for kind, fits in KINDS.items() if len(set(map(fits, model.rules))) > 1]
        columns = sorted(tested_names(model.conditions()), key=str.casefold)
        return cls(model.labels * (len(model.labels) > 1), columns * (len(columns) > 1), kinds)


class _Choice(Combo):
    """One of some names, or all of them."""

    def __init__(self, everything: str, tip: str) -> None:
        super().__init__(tip, characters=9)
        self.setAccessibleName(tip)
        self.setMinimumWidth(72)
        self._everything = everything
        self._names: Sequence[str] = ()
        self.offer([None], [everything])
        self.hide()

    def offer_names(self, names: Sequence[str]) -> None:
        """The chosen name stays on offer."""
        chosen = self.currentData()
        names = [*names, chosen] if chosen is not None and chosen not in names else names
        if names != self._names:
            self._names = names
            self.offer([None, *names], [self._everything, *names])
            self.choose(chosen)


class Filters(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.label = _Choice("All labels", "Only the rules that set or test this label")
        self.column = _Choice("All columns", "Only the rules that test this column or term")
        self.column.setMinimumWidth(112)  # its words are the longest
        self.kind = _Choice("All kinds", "Only the rules of this kind")
        self._choices = (self.label, self.column, self.kind)
        self.search = QLineEdit(placeholderText="Search")
        self.search.setAccessibleName("Search the rules")
        self.search.addAction(theme.icon("magnify"), QLineEdit.ActionPosition.LeadingPosition)
        self.search.setToolTip(tooltip(SEARCH_TIP))
        self.search.setMinimumWidth(76)
        self.search.setMaximumWidth(220)
        self.search.textEdited.connect(self.changed)
        self._clear = button("Show all", self.show_all, look="link", tip="Drop the filters.")
        self.more = icon_button("filter-outline", "Filter by label, column or kind", self._fold)
        self.more.setCheckable(True)
        self.setLayout(row(self.search, self.more, *self._choices, self._clear, spacing=6))
        self._clear.hide()
        for choice in self._choices:
            choice.activated.connect(self.changed)

    @property
    def query(self) -> RuleSearch:
        return RuleSearch(self.search.text())

    def offer(self, choices: FilterChoices) -> None:
        for choice, names in zip(self._choices, choices, strict=True):
            choice.offer_names(names)
        self._show_choices()

    def _show_choices(self) -> None:
        self.more.setVisible(any(choice.count() > 1 for choice in self._choices))
        for choice in self._choices:
            choice.setVisible(self.more.isChecked() and choice.count() > 1)

    def _fold(self) -> None:
        """No filter acts unseen."""
        self._show_choices()
        if not self.more.isChecked():
            for choice in self._choices:
                choice.setCurrentIndex(0)
            self.changed.emit()

    def reset(self) -> None:
        self.search.clear()
        for choice in self._choices:
            choice.setCurrentIndex(0)

    def show_all(self) -> None:
        self.reset()
        self.changed.emit()

    def apply(self, rules: Sequence[Rule]) -> np.ndarray:
        """The indices of the rules to show."""
        label, column, kind = (choice.currentData() for choice in self._choices)
        query = self.query
        self._clear.setVisible((label, column, kind) != (None, None, None) or bool(query))
        shown = [
            index
            for index, rule in enumerate(rules)
            if (kind is None or KINDS[kind](rule))
            and (label is None or _names_label(rule, label))
            and (column is None or column in tested_names(rule.body))
            and (not query or query.finds(rule))
        ]
        return np.array(shown, dtype=np.intp)
