"""The controls of a cross-validation, and the job behind them. Stop keeps the fits that have finished."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMenu, QProgressBar, QSizePolicy, QWidget

from mlrule_gui.app import kernels
from mlrule_gui.app.state.document import Document
from mlrule_gui.app.state.runs import NamedRun
from mlrule_gui.app.widgets import files
from mlrule_gui.app.widgets.basics import Combo, Item, Label, attach_menu, button, column, panel, row, tooltip
from mlrule_gui.app.widgets.number_box import NumberBox
from mlrule_gui.app.worker import Worker
from mlrule_gui.engine.evaluation.learner_specs import LearnerSpec, default_folds
from mlrule_gui.engine.evaluation.results import Comparison
from mlrule_gui.engine.learning import Control
from mlrule_gui.export import atomic
from mlrule_gui.export.comparison import folds_to_csv, to_csv, to_latex
from mlrule_gui.export.project_file import Evaluation

if TYPE_CHECKING:
    from mlrule_gui.data.dataset import Dataset
    from mlrule_gui.engine.evaluation.compare import ComparisonProgress

_EXPORTS = {
    "summary": ("Means as CSV…", "comparison.csv", {"CSV": (".csv",)}),
    "folds": ("Every fold as CSV…", "folds.csv", {"CSV": (".csv",)}),
    "latex": ("LaTeX tables…", "comparison.tex", {"LaTeX": (".tex",)}),
}


class CrossValidationControls(QWidget):
    """The folds, repeats and seed, and the buttons. Its owner connects `start_requested` to a call of `start`."""

    start_requested = Signal()
    busy_changed = Signal(bool)
    results_picked = Signal()  # the user chose among results that several windows saved

    def __init__(self, document: Document, verb: str, *before: Item) -> None:
        super().__init__()
        self._document, self._worker, self._saver = document, Worker(self, document.fail), Worker(self, document.fail)
        document.stoppable(self._worker)
        self._shown: tuple[Comparison, str | None] | None = None
        self._evaluation: Evaluation | None = None
        self.folds, self.repeats, self.seed = NumberBox(2, 100), NumberBox(1, 100), NumberBox(0, 2**32 - 1)
        self._default_folds = default_folds(0)
        self.folds.setValue(self._default_folds)
        line: list[Item] = [*before]
        for box, title, tip in (
            (self.folds, "Folds", "The rows are split into this many parts, and each is held out once."),
            (self.repeats, "Repeats", "How often new folds are drawn. More repeats steady the means."),
            (self.seed, "Seed", "The same seed gives the same folds, for every learner."),
        ):
            box.setAccessibleName(title)
            box.setToolTip(tooltip(tip))
            box.setFixedWidth(64)
            box.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
            line.append(row(Label(title, "muted", tip=tip), box, spacing=4))
        self.start_button = button(verb, self.start_requested.emit, icon="play")
        self.stop_button = button("Stop", self.stop, icon="stop", tip="The fits that have finished are kept.")
        self.export_button, self.export_menu = button("Export results", tip="As CSV or LaTeX."), QMenu(self)
        for kind, (title, *_) in _EXPORTS.items():
            self.export_menu.addAction(title, partial(self._export, kind))
        attach_menu(self.export_button, self.export_menu)
        self.message, self.bar = Label(look="muted"), QProgressBar(textVisible=False)
        line += [self.start_button, self.stop_button, None, self.export_button]
        self._progress = panel(row(self.bar, self.message, spacing=12, grow=self.bar))
        self.picker = Combo(characters=10, name="Results")
        self.picker.activated.connect(self.results_picked)
        self._picking = panel(row(Label("Several windows saved results here.", "muted"), self.picker, None))
        self._picking.hide()
        self.setLayout(column(row(*line), self._progress, self._picking))
        self._worker.busy_changed.connect(self._show_busy)
        document.was_reset.connect(self._worker.cancel)
        self._show_busy(False)
        self.set_exportable(None)

    @property
    def busy(self) -> bool:
        return self._worker.busy

    def evaluation(self, run: NamedRun | None) -> Evaluation | None:
        """The results to show: of a run's cross-validation or, for None, of a comparison. The boxes follow them."""
        found = self._document.content.evaluations_of(run)
        if self.picker.count() != len(found):
            self.picker.clear()
            self.picker.addItems([f"Results {number}" for number in range(1, len(found) + 1)])
        self._picking.setVisible(len(found) > 1)
        evaluation = found[self.picker.currentIndex()] if found else None
        if (split := self._document.content.split) and not (evaluation or self.busy):
            last, self._default_folds = self._default_folds, default_folds(len(split.dataset.table))
            if self.folds.value() == last:  # else the user has set them
                self.folds.setValue(self._default_folds)
        if evaluation and evaluation is not self._evaluation and not self.busy:
            plan = evaluation.comparison
            for box, value in ((self.folds, plan.folds), (self.repeats, plan.repeats), (self.seed, plan.seed)):
                box.setValue(value)
        self._evaluation = evaluation
        return evaluation

    def start(
        self, datasets: Mapping[str, Dataset], specs: Mapping[str, LearnerSpec], run: NamedRun | None = None
    ) -> None:
        """The results go to the document as they come in, and replace those shown. `run` is the one cross-validated."""
        for box in (self.folds, self.repeats, self.seed):
            box.interpretText()
        folds, repeats, seed = (int(box.value()) for box in (self.folds, self.repeats, self.seed))
        settings, training = (run.run.settings, run.run.fingerprint) if run else (None, "")
        latest = self._evaluation

        def produce(control: Control) -> Iterator[tuple[ComparisonProgress, Evaluation]]:
            from mlrule_gui.engine.evaluation.compare import compare

            if all(kernels.wait_for(own.learner, control) for own in specs.values() if not isinstance(own, str)):
                examples = {name: dataset.examples for name, dataset in datasets.items()}
                fingerprints = tuple(own.fingerprint for own in examples.values())
                for step in compare(examples, specs, control, folds=folds, repeats=repeats, seed=seed):
                    yield step, Evaluation(step.comparison, fingerprints, settings, training)

        def advance(update: tuple[ComparisonProgress, Evaluation]) -> None:
            nonlocal latest
            step, evaluation = update
            if self.busy:
                self.message.setText(step.message)
                self.bar.setRange(0, 1000 if step.result else 0)
                self.bar.setValue(round(1000 * step.fraction))
            if step.result:
                self._document.put_evaluation(evaluation, replacing=latest)
                latest = evaluation

        def end(update: tuple[ComparisonProgress, Evaluation] | None) -> None:
            if update:
                advance(update)
                self._document.notify(f"Finished {update[0].message}. The results are on the Evaluate page.")

        if not self.busy:
            self._worker.follow(produce, advance, end)

    def stop(self) -> None:
        self._worker.stop()
        self.message.setText("Stopping…")

    def set_exportable(self, comparison: Comparison | None, reference: str | None = None) -> None:
        """Set the results that Export writes."""
        self._shown = (comparison, reference) if comparison else None
        self.export_button.setEnabled(comparison is not None)

    def _show_busy(self, busy: bool) -> None:
        to_hide, to_show = (self.start_button, self.stop_button) if busy else (self.stop_button, self.start_button)
        focused = to_hide.hasFocus()
        to_show.show()
        if focused:
            to_show.setFocus()
        to_hide.hide()
        for box in (self.folds, self.repeats, self.seed):
            box.setEnabled(not busy)
        self._progress.setVisible(busy)
        self.bar.setRange(0, 0)
        self.message.setText("Starting…" * busy)
        self.busy_changed.emit(busy)

    def _export(self, kind: str) -> None:
        _, name, kinds = _EXPORTS[kind]
        if not ((shown := self._shown) and (path := files.ask_save(self, "Export results", name, kinds))):
            return
        inputs = self._document.data_files()

        def save(_: Control) -> None:
            atomic.check_target(path, inputs)
            text = folds_to_csv(shown[0]) if kind == "folds" else (to_latex if kind == "latex" else to_csv)(*shown)
            atomic.write_text(path, text)

        self._saver.compute(save, lambda _: self._document.notify(f"Saved {path.name}."))


def dataset_name(dataset: Dataset) -> str:
    return dataset.path.name if dataset.path else "The open data"


def caveat_for(evaluation: Evaluation, datasets: Iterable[Dataset]) -> tuple[str, str]:
    """A banner's text and level, if the results are for other rows than these or if learners failed.

    It may hash all the rows, so it runs in a worker.
    """
    present = {dataset.examples.fingerprint for dataset in datasets}
    pairs = zip(evaluation.comparison.datasets, evaluation.fingerprints, strict=True)
    names = ", ".join(name for name, fingerprint in pairs if fingerprint not in present)
    outdated = f"These results are for {names} as it was earlier. That data has since changed, or is no longer open."
    errors: dict[str, str] = {}  # each learner's first
    for result in evaluation.comparison.results:
        if result.error:
            errors.setdefault(result.learner, f"{result.learner} failed on {result.dataset}: {result.error[:200]}")
    return "\n".join([outdated] * bool(names) + list(errors.values())[:3]), "error" if errors else "warning"
