"""The verdict above the list. It works out the report that the column and the update show too."""

from PySide6.QtCore import Signal

from mlrule_gui.app.pages.rules.snapshot import Snapshot
from mlrule_gui.app.state.document import Document
from mlrule_gui.app.state.new_file import NewFile
from mlrule_gui.app.widgets.panels import Actions, Banner
from mlrule_gui.app.worker import Worker
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.plurals import several
from mlrule_gui.export.drift import DriftReport, Earlier
from mlrule_gui.plots.style import short


def _report(snapshot: Snapshot, file: NewFile, control: Control) -> DriftReport:
    """Held-out rows are the fairest "then"."""
    run = snapshot.counted
    then, checked = run.held_out or run.training, run.with_model(run.with_all_categories()).run
    now = file.labelled.examples if file.labelled else file.rows.examples.table
    was_updated_on_others = run.before_update and not run.updated_on  # its counts are then the latest
    earlier = Earlier(then.examples, then.kind) if then and not was_updated_on_others else None
    return DriftReport.of(checked, now, earlier, control, run.before_update if run.updated_on else None)


class DriftNotice(Banner):
    changed = Signal()
    update_asked = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document, self._worker = document, Worker(self, self._fail)
        self.snapshot: Snapshot | None = None
        self.report: DriftReport | None = None  # of that snapshot, once it is ready

    def follow(self, snapshot: Snapshot | None) -> None:
        """None hides it."""
        if snapshot is self.snapshot:
            return
        self.snapshot, self.report = snapshot, None
        self._worker.cancel()
        if snapshot is None or snapshot.run.live:
            self.say("")
        elif file := snapshot.run.usable_new_file:
            self._tell("Comparing…")
            self._worker.compute(lambda control: _report(snapshot, file, control), self._show)
        else:
            self._tell("The file lacks a column that a rule tests.", "warning")
        self.changed.emit()

    def _show(self, report: DriftReport) -> None:
        self.report, edits = report, report.review.edits
        then = f"Then: {report.then}." + " The file has no labels." * (not report.is_labelled)
        if edits:
            action = {f"Update: {several(len(edits), 'change')}…": self.update_asked.emit}
            self._tell(f"{then} {report.verdict}", "warning", action)
        elif report.review.check.changed:
            pairs = zip(report.run.rule_list().rules, report.review.check.rules, strict=True)
            is_pinned = any(rule.pinned and found.changed for rule, found in pairs)
            advice = " Pinned rules are not updated." if is_pinned else " No edit would help."
            self._tell(f"{then} {report.verdict}" + advice * report.is_labelled)
        else:
            self._tell(f"{then} {report.verdict}", "success")
        self.changed.emit()

    def _fail(self, error: Exception) -> None:
        self._tell("The rules cannot be compared.", "error")
        self._document.fail(error)

    def _tell(self, text: str, level: str = "info", actions: Actions | None = None) -> None:
        assert self.snapshot and self.snapshot.run.new_file
        document, run, path = self._document, self.snapshot.run, self.snapshot.run.new_file.rows.dataset.path
        always = {
            "Another file…": lambda: document.ask("check"),
            "Close file": lambda: document.set_new_file(run, None),
        }
        self.say(f"Now: {short(path.name, 28) if path else 'new rows'}. {text}", level, {**(actions or {}), **always})
