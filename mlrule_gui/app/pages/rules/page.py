"""The Rules page: the list first, and beside it, on demand, one rule or the list as a whole."""

from functools import partial

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QKeySequence, QResizeEvent, QShortcut
from PySide6.QtWidgets import QApplication, QLayout, QSplitter, QWidget

from mlrule_gui.app.page import MARGIN, SPACING, Page
from mlrule_gui.app.pages.rules import edits
from mlrule_gui.app.pages.rules.effect import EffectStrip
from mlrule_gui.app.pages.rules.filters import FilterChoices, Filters
from mlrule_gui.app.pages.rules.list_card import ListCard
from mlrule_gui.app.pages.rules.new_rows.drift_field import drift_field
from mlrule_gui.app.pages.rules.new_rows.notice import DriftNotice
from mlrule_gui.app.pages.rules.panes import WIDTH, Panes
from mlrule_gui.app.pages.rules.row_choice import RowChoice
from mlrule_gui.app.pages.rules.snapshot import Findings, Focus, ListResults, Snapshot
from mlrule_gui.app.pages.rules.text_card import TextCard
from mlrule_gui.app.state.changes import Change
from mlrule_gui.app.state.navigation import Errors, RulesPayload, TypedRules
from mlrule_gui.app.state.rows import NEW, Rows
from mlrule_gui.app.widgets.basics import button, column, panel, row
from mlrule_gui.app.widgets.leak_notice import LeakNotice
from mlrule_gui.app.widgets.panels import Empty
from mlrule_gui.engine.learning import Control

ROOMY_HEIGHT = 720  # a lower page cannot hold the gains chart between the drift banner and the effect strip


class RulesPage(Page):
    kinds = ("rules",)
    follows = Change.RUN | Change.MODEL | Change.RULE

    def empty(self) -> Empty | None:
        run = self.document.run
        if run and run.kind == "net":
            text = "A net has no rules to read. Under Evaluate you can see how it does, and explain it with rules."
            actions = {"Evaluate it": lambda: self.document.go("evaluate")}
            return Empty("swap-horizontal", "This run is a neural net", text, actions)
        empty, document = super().empty(), self.document
        if empty and "Learn" in empty.actions:
            start = partial(document.loading.start_list, lambda: document.go("rules", TypedRules()))
            return empty._replace(actions={**empty.actions, "Type or paste rules": start})
        return empty

    def build(self) -> QLayout:
        document = self.document
        self.snapshot: Snapshot | None = None  # the newest state, which the list may not show yet
        self._results: ListResults = {}
        self._counter, self._finder = self.worker(), self.worker()
        self.filters, self.card, self.effect = Filters(), ListCard(), EffectStrip(document)
        self.table, self.leak = self.card.table, LeakNotice(document)
        self.commands = edits.RuleActions(document, self.table, self._toggle_stop)
        self.row_choice, self.drift = RowChoice(document), DriftNotice(document)
        self.attach = button(
            "Open its data…", lambda: document.ask("attach"), look="link", tip="For counts and scores."
        )
        tip = "Write a rule. It goes above the selected one, or else to the top."
        self.new_rule = button("New rule", self._add_rule, tip=tip)
        tip = "The flow of rows, the gains chart, quality against length, label dependencies and statistics."
        self.overview = button("Whole list", self._toggle_overview, tip=tip)
        self.overview.setCheckable(True)
        tip = "Type or paste rules, or a SQL CASE."
        self.text, self.as_text = TextCard(document), button("As text", self._edit_text, tip=tip)
        self.panes = Panes(document, self.commands, self.drift, self.table)
        splitter = QSplitter(childrenCollapsible=False)
        splitter.addWidget(self.card)
        splitter.addWidget(self.panes)
        splitter.setStretchFactor(0, 1)
        splitter.setSizes([WIDTH, WIDTH])
        self._connect()
        tools = row(
            self.filters,
            None,
            self.attach,
            self.row_choice.link,
            self.row_choice,
            self.new_rule,
            self.as_text,
            self.overview,
        )
        margins = (MARGIN, SPACING, MARGIN, SPACING)
        parts = tools, self.leak, self.drift, splitter, self.effect
        self._list_view = panel(column(*parts, spacing=SPACING - 2, grow=splitter))
        self.text.hide()
        return column(self._list_view, self.text, margins=margins)

    def _connect(self) -> None:
        table, panes = self.table, self.panes
        table.picked.connect(self.document.select_rule)
        for signal in (table.tapped, table.opened):
            signal.connect(lambda: panes.open(panes.rule_pane))
        table.moved.connect(lambda index, target: edits.move(self.document, index, target))
        table.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        table.customContextMenuRequested.connect(self._show_menu)
        self.filters.changed.connect(self._show_list)
        self.row_choice.chosen.connect(self._show_all)
        self.drift.changed.connect(self._show_list)
        self.drift.changed.connect(self._follow_panes)
        panes.switched.connect(self._follow_panes)
        panes.length.cut_previewed.connect(table.fade_from)
        self.card.gains_link.clicked.connect(lambda: panes.open(panes.gains))
        self.effect.rows_asked.connect(self._show_changes)
        self.effect.baseline_changed.connect(self._show_panes)
        QShortcut(QKeySequence.StandardKey.Find, self, self.filters.search.setFocus)
        within = Qt.ShortcutContext.WidgetWithChildrenShortcut
        QShortcut("Esc", self, lambda: self.text.cancel() if self.text.is_open else panes.close_pane(), context=within)
        paste = QKeySequence.StandardKey.Paste
        QShortcut(paste, self, lambda: self._edit_text(QApplication.clipboard().text()), context=within)
        self.text.toggled.connect(self._show_text)

    def main_widget(self) -> QWidget:
        return self.text.editor if self.text.is_open else self.table

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self.content:
            self._follow_panes()

    def refresh(self, change: Change) -> None:
        run, old = self.document.run, self.snapshot
        assert run
        if change & Change.RUN or old is None:
            self.filters.reset()
            self.panes.suggestions.tab.ask(None)
            self.row_choice.offer(run)
            self.attach.setVisible(not (run.held_out or run.training))
            self._load(Snapshot.of(run))
        elif change & Change.MODEL and not old.shows(run):
            self._load(Snapshot(run, old.rounding))
            if not (run.live or old.run.live):  # an edit brings no new thresholds to round, so it shows at once
                self._show_panes()
        elif self.table.snapshot is old and (change & Change.RULE or self.table.selected != self.document.rule):
            if self.document.rule is not None and self.table.source.line_of(self.document.rule) is None:
                self.filters.show_all()  # it was picked elsewhere
            self.table.reveal(self.document.rule)
            self._show_panes()
            self.panes.flow.outline_selected()
        self.commands.update()
        self.new_rule.setEnabled(run.editable)
        self.as_text.setEnabled(run.editable)

    def receive(self, payload: RulesPayload) -> None:
        if isinstance(payload, TypedRules):
            self._edit_text(payload.text)
        elif isinstance(payload, Errors):
            self.panes.suggest(payload)
        elif payload == "length":
            self.panes.open(self.panes.length)
        elif NEW in self.row_choice.buttons:
            self.row_choice.set_value(NEW)
            if self.table.snapshot is self.snapshot:  # or else it is shown once it is loaded
                self._show_all()

    @property
    def rows(self) -> Rows | None:
        """The rows that the counts and the panes are about. A new file without labels has none to count on."""
        return self.snapshot.run.rows_of(self.row_choice.value) if self.snapshot else None

    # Computing

    def _load(self, snapshot: Snapshot) -> None:
        """The counts come with a small list. For a large one they follow, once it is learned."""
        run, quick, self.snapshot = snapshot.run, snapshot.is_quick, snapshot
        self._counter.cancel()
        self._finder.cancel()
        self.table.fade_from(None)
        self.effect.follow(snapshot)
        self.leak.follow(run)
        self.text.follow(snapshot)

        def work(control: Control) -> tuple[FilterChoices, ListResults, Findings]:
            snapshot.rounding.prepare_rules(run.rules, control)
            choices = FilterChoices.of(snapshot.model)
            if not quick:
                return choices, {}, Findings(snapshot.model)
            return choices, [{}, *snapshot.results(control)][-1], snapshot.findings(control)

        def count(results: ListResults | None) -> None:
            self._present(snapshot, results or {})

        def found(findings: Findings) -> None:
            self._findings = findings
            self._show_list()

        def done(result: tuple[FilterChoices, ListResults, Findings]) -> None:
            (choices, results, self._findings), selected = result, self.table.selected
            self.filters.offer(choices)
            self._present(snapshot, results)
            if selected != self.document.rule:
                self.table.reveal(self.document.rule)
            if not (quick or run.live):
                self._counter.follow(snapshot.results, count, count)
                self._finder.compute(snapshot.findings, found)

        self.load(work, done)

    # Showing

    def _present(self, snapshot: Snapshot, results: ListResults) -> None:
        self._listed, self._results = snapshot, results
        self._show_all()

    def _show_all(self) -> None:
        self.drift.follow(self._listed if self.row_choice.value == NEW else None)
        self._show_list()
        self._show_panes()

    def _show_list(self) -> None:
        snapshot, self.table.query = self._listed, self.filters.query
        rows, is_labelled = self.rows, bool(snapshot.run.new_rows)
        self.table.drift = drift_field(self.drift.report, is_labelled) if self.drift.snapshot else None
        counted_on = rows if is_labelled or not self.drift.snapshot else None
        self.card.show_list(snapshot, self.filters.apply(snapshot.run.rules), self._results, self._findings, counted_on)

    def _show_panes(self) -> None:
        snapshot, rows, index = self.snapshot, self.rows, self.document.rule
        assert snapshot is not None
        index = index if index is not None and index < snapshot.size else None
        result = self._results.get(rows) if rows and snapshot is self.table.snapshot else None
        self.panes.follow(Focus(snapshot, rows, index, self.effect.before), result)

    def _follow_panes(self) -> None:
        panes = self.panes
        self.overview.setChecked(panes.shows(panes.list_pane))
        self.effect.give_way(panes.shows(panes.gains) and not self.drift.isHidden() and self.height() < ROOMY_HEIGHT)

    # The user's moves

    def _toggle_overview(self) -> None:
        self.panes.open(self.panes.list_pane) if self.overview.isChecked() else self.panes.close_pane()

    def _show_changes(self, rows: Rows) -> None:
        self.row_choice.set_value(rows.kind)
        self._show_all()
        self.panes.open(self.panes.changes)

    def _show_menu(self, at: QPoint) -> None:
        self.commands.update()
        self.commands.menu.popup(self.table.viewport().mapToGlobal(at))

    def _edit_text(self, added: str = "") -> None:
        if self.snapshot is not None and not self.text.is_open:
            self.text.open(self.snapshot, added)

    def _show_text(self, is_open: bool) -> None:
        had_focus = is_open or self.text.editor.hasFocus()
        self._list_view.setVisible(not is_open)
        self.text.setVisible(is_open)
        if had_focus:
            self.take_focus()

    def _add_rule(self) -> None:
        self.filters.reset()
        edits.add_rule(self.document)
        self.panes.open(self.panes.editor)

    def _toggle_stop(self) -> None:
        run, index = self.document.run, self.document.rule
        if run and index is not None and self.snapshot is not None and index < self.snapshot.size:
            edits.set_stop(self.document, Focus(self.snapshot, None, index), not run.rules[index].stops)
