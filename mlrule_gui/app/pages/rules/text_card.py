"""The whole list as text, to be typed, pasted or changed, and then applied as one undo step."""

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QShortcut, QTextCursor

from mlrule_gui.app.pages.rules.snapshot import Snapshot
from mlrule_gui.app.pages.rules.text_editor import RuleTextEdit
from mlrule_gui.app.state.document import Document
from mlrule_gui.app.widgets import questions
from mlrule_gui.app.widgets.basics import Label, button, column, row
from mlrule_gui.app.widgets.panels import Banner, Card
from mlrule_gui.app.worker import Worker
from mlrule_gui.engine.conditions.editing import initial_tests
from mlrule_gui.engine.conditions.terms import ColumnTerm
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.plurals import several
from mlrule_gui.engine.rules import LabelValue, Rule
from mlrule_gui.errors import InputError
from mlrule_gui.export.rule_text.importing import keeping_unchanged, parse_rules
from mlrule_gui.export.rule_text.scanner import RuleTextError
from mlrule_gui.export.rule_text.schema import Schema
from mlrule_gui.export.rule_text.writing import numbered_lines

CHECK_DELAY_MS = 500
HELP = (
    "IF … AND … THEN label, with OR, NOT, parentheses and ELSE as you need them, or a SQL CASE. The order of the lines "
    "counts, and their numbers do not. Tab completes a name, or lists what may follow."
)


class TextCard(Card):
    toggled = Signal(bool)  # whether it is open

    def __init__(self, document: Document) -> None:
        self.editor, self.status = RuleTextEdit(), Banner()
        self.apply_button = button(
            "Apply", self._apply, look="primary", tip="Replace the list with these rules (Ctrl+Enter)"
        )
        cancel, help_text = button("Cancel", self.cancel), Label(HELP, "small", wrap=True)
        footer = row(help_text, 8, cancel, self.apply_button, grow=help_text)
        super().__init__("Rules as text", column(self.editor, self.status, footer, grow=self.editor), padding=12)
        self._document, self._worker = document, Worker(self, self._show_error)
        self._snapshot: Snapshot | None = None  # of the list that the text began as; None while it is closed
        self._original = ""
        self._drafts: dict[int, str] = {}  # by run: what was typed, and left for another run
        self._timer = QTimer(self, singleShot=True, interval=CHECK_DELAY_MS)
        self._timer.timeout.connect(lambda: self._timer.start() if self.editor.choices.is_open else self._check())
        self.editor.textChanged.connect(self._timer.start)
        for keys in ("Ctrl+Return", "Ctrl+Enter"):
            QShortcut(keys, self, self._apply, context=Qt.ShortcutContext.WidgetWithChildrenShortcut)

    @property
    def is_open(self) -> bool:
        return self._snapshot is not None

    def open(self, snapshot: Snapshot, added: str = "") -> None:
        """`added` is text to put under the rules."""
        run = snapshot.run

        def write(control: Control) -> tuple[Schema, str, str]:
            schema = Schema(run.with_all_categories(), run.run.read_options)
            lines = numbered_lines(map(snapshot.rule, range(snapshot.size)), schema)
            return schema, "".join(f"{line}\n" for line in lines), _example(snapshot, schema)

        def show(written: tuple[Schema, str, str]) -> None:
            self._snapshot, (self.editor.schema, self._original, example) = snapshot, written
            self.editor.setPlaceholderText(example)
            self.editor.setPlainText(self._drafts.pop(run.key, self._original))
            self.editor.moveCursor(QTextCursor.MoveOperation.End)
            self.editor.insertPlainText(added)
            self.toggled.emit(True)
            self._check()

        if run.editable:
            self._timer.stop()
            self._worker.compute(write, show)

    def follow(self, snapshot: Snapshot) -> None:
        """Text that was not touched follows an undo. Typed text waits while another run is shown."""
        old, run = self._snapshot, snapshot.run
        if old and old.run.key == run.key and run.editable:
            if not self._is_changed:
                self.open(snapshot)
            return
        if old and self._is_changed:
            self._drafts[old.run.key] = self.editor.text
        self._close()
        if run.key in self._drafts:
            self.open(snapshot)

    @property
    def _is_changed(self) -> bool:
        return self.editor.text != self._original

    def _check(self, and_apply: bool = False) -> None:
        self._timer.stop()
        snapshot, text, schema = self._snapshot, self.editor.text, self.editor.schema
        if snapshot is None or schema is None:
            return

        is_changed = self._is_changed

        def read(control: Control) -> list[Rule]:
            if not is_changed:
                return list(snapshot.run.rules)
            shown = [snapshot.rule(index) for index in range(snapshot.size)]
            return keeping_unchanged(parse_rules(text, schema), snapshot.run.rules, shown)

        def done(rules: list[Rule]) -> None:
            run, old = self._document.run, set(snapshot.run.rules)
            new = [index for index, rule in enumerate(rules) if rule not in old]
            if and_apply and run and run.key == snapshot.run.key:
                self._close()
                self._document.edit(rules, "Edit the rules as text", guided=bool(old), select=min(new, default=None))
                return
            self.editor.underline(None)
            summary = several(len(rules), "rule") + f", {len(new):,} new or changed" * bool(new and old)
            self.status.say(f"{summary}." * bool(text.strip() or old), "success")

        self._worker.compute(read, done, lambda error: self._show_error(error, go_there=and_apply))

    def _show_error(self, error: Exception, go_there: bool = False) -> None:
        if isinstance(error, RuleTextError):
            self.editor.underline(error)
            self.status.say(f"{error.place}: {error.cause}", "error", {"Go there": lambda: self._select(error)})
            if go_there:
                self._select(error)
        elif isinstance(error, InputError):
            self.status.say(str(error), "error")
        else:
            self._document.fail(error)

    def _select(self, error: RuleTextError) -> None:
        self.editor.setTextCursor(self.editor.cursor_over(error.start, error.end))
        self.editor.setFocus()

    def _apply(self) -> None:
        self.editor.choices.dismiss()
        self._check(and_apply=True)

    def cancel(self) -> None:
        if not self._is_changed or questions.ask(self, "Discard what you have typed?", "", "Discard"):
            self._close()

    def _close(self) -> None:
        self._worker.cancel()
        if self._snapshot is not None:
            self._snapshot = None
            self.toggled.emit(False)


def _example(snapshot: Snapshot, schema: Schema) -> str:
    """A rule on the user's own columns, for an empty field."""
    model, rows = schema.model, snapshot.run.training
    terms = (ColumnTerm(column.name) for column in model.columns[:2])
    body = tuple(initial_tests(term, schema.columns, rows.dataset.table if rows else None)[0] for term in terms)
    return f"Type or paste rules, such as:  {Rule(body, (LabelValue(model.labels[-1], 1),))}"
