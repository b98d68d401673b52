"""The list with its heading, its scores and its footnote."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QStackedLayout

from mlrule_gui.app.pages.rules.rule_table import RuleTable
from mlrule_gui.app.pages.rules.snapshot import Findings, ListResults, Snapshot
from mlrule_gui.app.state.rows import Rows
from mlrule_gui.app.widgets.basics import ElidedLabel, Label, button, column, panel, row, tooltip
from mlrule_gui.app.widgets.panels import Banner, Card, Empty, EmptyState
from mlrule_gui.app.widgets.wording import DAGGER, DAGGER_NOTE, dagger, percent_text
from mlrule_gui.engine.analysis.structure import statistics
from mlrule_gui.engine.evaluation.left_out import left_out_by
from mlrule_gui.engine.plurals import several

ORDER = "Rules are tried from the top."
DEFAULT = "A label that no rule sets is not predicted."
FIRST_MATCH = "The first that matches decides."


class _Phrase(ElidedLabel):
    """Shows the first of several wordings that fits."""

    def __init__(self, look: str = "", right: bool = False) -> None:
        super().__init__(look=look)
        self._wordings: tuple[str, ...] = ("",)
        self._tip = ""
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.setAlignment(
            Qt.AlignmentFlag.AlignVCenter | (Qt.AlignmentFlag.AlignRight if right else Qt.AlignmentFlag.AlignLeft)
        )

    def say(self, *wordings: str, tip: str = "") -> None:
        self._wordings, self._tip = wordings, tip
        fitting = (text for text in wordings if self.fontMetrics().horizontalAdvance(text) <= self.width())
        self.setText(next(fitting, wordings[-1]))
        self.setToolTip(tooltip(f"{wordings[0]}\n{tip}".strip()))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.say(*self._wordings, tip=self._tip)


class ListCard(Card):
    def __init__(self) -> None:
        self.table, self.nothing = RuleTable(), EmptyState()
        self.scores, self.size_note = _Phrase(right=True), Label(look="muted")
        self.otherwise = _Phrase("small")
        self.caution = Label(f"{DAGGER} These rows guided an edit", "warning", tip=DAGGER_NOTE)
        self.no_rule, self._noted = Banner(closable=True), (0, "")
        self.left_out = Label(look="small", wrap=True)
        self.gains_link = button("Flag more or fewer…", look="link", tip="Open the gains chart.")
        self._stack = QStackedLayout()
        self._stack.addWidget(self.table)
        self._stack.addWidget(self.nothing)
        views = panel(self._stack)
        footnote = row(self.otherwise, self.caution, self.gains_link, grow=self.otherwise)
        content = column(views, self.no_rule, footnote, self.left_out, spacing=6, grow=views)
        super().__init__("Rules", content, self.scores, padding=12)
        self.header.insertWidget(1, self.size_note)
        self.header.setStretch(2, 0)
        self.header.setStretch(3, 1)
        self.body.setSpacing(4)

    def show_list(
        self, snapshot: Snapshot, shown: np.ndarray, results: ListResults, findings: Findings, rows: Rows | None
    ) -> None:
        run, size = snapshot.run, several(snapshot.size, "rule")
        self.table.show_rules(snapshot, shown, results, findings, rows)
        self.title.setText(size if len(shown) == snapshot.size else f"{len(shown):,} of {size}")
        conditions = statistics(snapshot.model).conditions_text(" · ")
        self.size_note.setText("so far" if run.live else conditions + " · stopped early" * run.run.stopped_early)
        reading = f"{ORDER} {FIRST_MATCH if snapshot.model.first_match_decides else DEFAULT}"
        self.otherwise.say(f"{reading} Click a rule to look into it or change it.", reading, ORDER)
        self.caution.setVisible(bool(rows and dagger(run, rows)))
        self.gains_link.setVisible(bool(snapshot.size and rows))
        self.left_out.setText(left_out_by(run.run.settings, run.model.columns))
        self.left_out.setVisible(bool(self.left_out.text()))
        self._show_scores(snapshot, results, rows)
        self._stack.setCurrentWidget(self.table if len(shown) else self.nothing)
        notes = "\n".join(map(str, findings.no_rule))
        if (run.key, notes) != self._noted:  # once dismissed, it stays so
            self._noted = run.key, notes
            self.no_rule.say(notes if snapshot.size else "")
        if snapshot.size:
            self.nothing.set(Empty("filter-outline", "No rule passes the filters", "Press Show all to see them again."))
        elif run.live:
            self.nothing.set(Empty("timer-sand", "Learning…", "Rules appear here as they are found."))
        else:
            text = (
                notes or "So no label is predicted. Write one with New rule, paste some with As text, or learn again."
            )
            self.nothing.set(Empty("format-list-numbered", "The list has no rules", text))

    def _show_scores(self, snapshot: Snapshot, results: ListResults, rows: Rows | None) -> None:
        if rows is None or rows not in results:
            self.scores.say("" if rows is None or snapshot.run.live else "Counting…")
            return
        scores, flatters = results[rows].scores, bool(dagger(snapshot.run, rows))
        measures = [measure for measure in snapshot.measures if measure.key in scores]
        words = [f"{measure.title} {percent_text(scores[measure.key])}" for measure in measures]
        where, briefly = (f" on {text}{DAGGER * flatters}" for text in (rows.description, rows.brief))
        helps = [f"{measure.title}: {measure.help}" for measure in measures]
        self.scores.say(
            " · ".join(words) + where,
            words[0] + where,
            words[0] + briefly,
            tip="\n".join([*helps, *[DAGGER_NOTE] * flatters]),
        )
