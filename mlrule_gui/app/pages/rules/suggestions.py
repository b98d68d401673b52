"""A few changes of a rule, or new rules for some errors, each with its effect and a button that takes it."""

from collections import deque
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace
from PySide6.QtWidgets import QFrame, QLayout

from mlrule_gui.app.pages.rules.effect import Effect, effects
from mlrule_gui.app.pages.rules.snapshot import Focus, Snapshot, predict
from mlrule_gui.app.pages.rules.tabs import SidePane, Tab
from mlrule_gui.app.state.document import Document
from mlrule_gui.app.state.navigation import Errors
from mlrule_gui.app.state.rows import Rows
from mlrule_gui.app.state.runs import NamedRun
from mlrule_gui.app.widgets.basics import Label, button, clear, column, divider, panel, row, scrolled
from mlrule_gui.app.widgets.panels import Empty
from mlrule_gui.engine.filling import miss_costs
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.repair.edits import Edit, EditSearch
from mlrule_gui.engine.rules import NO_RULE

CHANCE_TIP = "So few rows speak for it that the best of this many tries could do as well by luck."


class Suggestion(NamedTuple):
    edit: Edit
    effects: list[Effect]  # per set of rows of the run


def _searched_rows(run: NamedRun) -> Rows | None:
    return run.updated_on or run.training or run.held_out or run.new_rows


def _suggestions(focus: Focus, errors: Errors | None, control: Control) -> list[Suggestion]:
    """They are searched on the training rows, so that the held-out ones can judge them. This runs in a worker."""
    run, rounding = focus.snapshot.run, focus.snapshot.rounding
    rows = focus.loaded
    rounding.prepare_rules(run.rules, control)
    model = replace(run.with_all_categories(), rules=tuple(map(rounding.rule, run.rules)))
    settings, examples = run.run.settings, rows.examples
    is_written = run.run.origin == "written"  # then its heads imply no cut
    costs = miss_costs(model.rated(examples), examples, settings) if is_written else None
    search = EditSearch(model, examples, getattr(settings, "forbid", ()), control, costs)
    if errors is None:
        edits = search.of_rule(focus.position)
    else:
        labels = list(range(len(model.labels))) if errors.label is None else [errors.label]
        truth, values = examples.truth[:, labels], {"fn": [1], "fp": [0]}.get(errors.outcome, [0, 1])
        picks = np.flatnonzero(((predict(model, rows, control)[:, labels] != truth) & np.isin(truth, values)).any(1))
        picks = np.intersect1d(picks, errors.among(rows)) if errors.among else picks
        heads = search.commonest_errors(picks, () if model.exclusive else [model.labels[q] for q in labels])
        edits = search.new_rules(picks, heads=heads) if heads else []
    changed = (replace(model, rules=edit.applied(model.rules)) for edit in edits)
    found = (deque(effects(model, after, run.row_sets, control), maxlen=1)[0] for after in changed)
    return list(map(Suggestion, edits, found))


def _title(edit: Edit, size: int) -> str:
    if edit.before:
        return edit.words[0].upper() + edit.words[1:]
    return f"Add a rule above rule {edit.place + 1}" if edit.place < size else "Add a rule at the end"


class SuggestionsTab(Tab):
    title = "Suggestions"
    errors: Errors | None = None  # None improves the selected rule

    def ask(self, errors: Errors | None) -> None:
        """Call `follow` next."""
        self.errors, self.focus, self._wanted = errors, None, None

    def follow(self, focus: Focus) -> None:
        """Neither the rows in view nor, for some errors, the selected rule makes a difference."""
        if self.errors or focus.rule is not None:
            run = focus.snapshot.run
            super().follow(Focus(focus.snapshot, _searched_rows(run), None if self.errors else focus.rule))

    def build(self) -> QLayout:
        self.suggestions: list[Suggestion] = []
        self._cards = column(spacing=10)
        self._area = scrolled(column(self._cards, None, margins=(0, 0, 4, 0)))
        return column(self._area)

    def refresh(self, focus: Focus) -> None:
        errors = self.errors
        self._area.setEnabled(False)  # the old suggestions were for another list

        def done(found: list[Suggestion]) -> None:
            self._area.setEnabled(True)
            self.suggestions = found
            clear(self._cards)
            for suggestion in found:
                self._cards.addWidget(self._card(suggestion, focus.snapshot))
            if found:
                self._present()
            else:
                self._show_empty(self._nothing(focus))

        self.worker.compute(lambda control: _suggestions(focus, errors, control), done)

    def _nothing(self, focus: Focus) -> Empty:
        if self.errors:
            return Empty(
                "lightbulb-outline", "No rule helps", "None mends more of these errors than it makes new ones."
            )
        if not focus.snapshot.run.rules[focus.position].enabled:
            return Empty("lightbulb-outline", "The rule is switched off", "Switch it on to look for changes.")
        text = "No other threshold, set, condition or label lowers the errors on these rows."
        return Empty("lightbulb-outline", "No change helps", text)

    def _card(self, suggestion: Suggestion, snapshot: Snapshot) -> QFrame:
        edit, title = suggestion.edit, Label(_title(suggestion.edit, snapshot.size), "strong", wrap=True)
        take = button("Take", lambda: self._take(edit, snapshot), tip="Change the list. This can be undone.")
        lines = [row(title, take, grow=title)]
        if edit.after and not edit.before:
            lines.append(row(Label(edit.after.brief(), tip=str(edit.after), wrap=True)))
        for rows, effect in zip(snapshot.run.row_sets, suggestion.effects, strict=True):
            measure = next(measure for measure in snapshot.measures if measure.key in effect.after)
            change, look = effect.score_change(measure.key)
            lines.append(row(Label(rows.title, "muted"), None, Label(f"{measure.title} {change}", look)))
            lines.append(row(Label(effect.words, "small", wrap=True)))
        if edit.support <= 0:
            lines.append(row(Label("May be chance", "warning", tip=CHANCE_TIP)))
        return panel(column(*lines, 8, divider(), spacing=2))

    def _take(self, edit: Edit, snapshot: Snapshot) -> None:
        if (run := self.document.run) and snapshot.shows(run):
            verb = "Delete" if edit.after is None else "Improve" if edit.before else "Add"
            self.document.edit(edit.applied(run.rules), f"{verb} rule {edit.place + 1}", select=edit.place)


class SuggestionsPane(SidePane):
    """`links` ask for suggestions on the selected rule."""

    def __init__(self, document: Document, suggest: Callable[[Errors | None], object]) -> None:
        self.tab, self._document = SuggestionsTab(document), document
        super().__init__("Suggestions", [self.tab])
        tip = "A few changes of its conditions or labels, each with its effect."
        improve = button("Improve this rule", lambda: suggest(None), icon="lightbulb-outline", look="link", tip=tip)
        tip = "New rules for the rows that this rule decides and gets wrong."
        for_errors = button("Suggest a rule for its errors", lambda: suggest(self._own_errors()), look="link", tip=tip)
        self.links = row(improve, for_errors, None)

    def follow(self, focus: Focus) -> None:
        self.tab.follow(focus)
        run, errors = focus.snapshot.run, self.tab.errors
        self.title.setText(f"Improve rule {focus.rule + 1}" if focus.rule is not None and not errors else "New rules")
        purpose = f"For the {errors.in_words(run.model.labels)}{errors.scope}. " if errors else ""
        where = "training rows" if run.training and not run.updated_on else "open rows, so their scores flatter them"
        self.note.setText(f"{purpose}Searched on the {where}." if run.row_sets else "")

    def _own_errors(self) -> Errors:
        run, index = self._document.run, self._document.rule
        assert run and index is not None

        def decided_wrongly(rows: Rows) -> np.ndarray:
            prediction, set_by, stopped_by = run.decision_list.explain(rows.examples.table)
            is_own = (set_by == index) | ((set_by == NO_RULE) & (stopped_by == index)[:, None])
            return np.flatnonzero((is_own & (prediction != rows.examples.truth)).any(axis=1))

        return Errors(among=decided_wrongly, scope=f" in the rows of {run.rules[index].name or f'rule {index + 1}'}")
