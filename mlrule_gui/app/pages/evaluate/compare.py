"""Our learners and scikit-learn's, on the same folds of the open data and of further files."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QLayout, QMenu, QSizePolicy, QStackedLayout

from mlrule_gui.app.page import MARGIN, SPACING, Page
from mlrule_gui.app.pages.evaluate.comparison_view import ComparisonView
from mlrule_gui.app.pages.evaluate.controls import CrossValidationControls, caveat_for, dataset_name
from mlrule_gui.app.state import recent
from mlrule_gui.app.state.changes import Change
from mlrule_gui.app.widgets import files
from mlrule_gui.app.widgets.basics import Label, attach_menu, button, column, no_mnemonic, row, tooltip
from mlrule_gui.app.widgets.import_dialog import ImportDialog
from mlrule_gui.app.widgets.panels import Banner, Empty, EmptyState
from mlrule_gui.app.widgets.picker import NamePicker
from mlrule_gui.data.read_options import ReadOptions
from mlrule_gui.engine.evaluation.learner_specs import DEFAULT_LEARNERS, SKLEARN_LEARNERS, TEXT_LEARNER, LearnerSpec
from mlrule_gui.engine.learners import LEARNERS
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.plurals import several
from mlrule_gui.errors import InputError

if TYPE_CHECKING:
    from mlrule_gui.data.dataset import Dataset
    from mlrule_gui.export.project_file import Evaluation


class CompareTab(Page):
    kinds = ()
    follows = Change.DATA | Change.RUNS | Change.RESULTS

    def empty(self) -> Empty | None:
        return None if self.document.split or self.document.content.evaluations_of(None) else self.no_data()

    def build(self) -> QLayout:
        self._evaluation: Evaluation | None = None
        self._checker = self.worker(outlives_run=True)
        self._names: list[str] = []
        self.learners = NamePicker(self._names)
        self.learners.setFixedWidth(112)
        self.learners.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.learners.setAccessibleName("Learners")
        self._defaults: list[str] = []
        self.learners.changed.connect(self._update)
        self.data_button, self.data_menu = button("", tip="Add further files to compare on."), QMenu(self)
        attach_menu(self.data_button, self.data_menu)
        picking = row(Label("Learners", "muted"), self.learners, spacing=4)
        self.controls = CrossValidationControls(self.document, "Compare", picking, self.data_button)
        self.controls.start_requested.connect(self._start)
        self.controls.busy_changed.connect(self._update)
        self.controls.results_picked.connect(self._show_results)
        self.caveat, self.results = Banner(), ComparisonView(self.worker(outlives_run=True))
        self.results.shown.connect(self.controls.set_exportable)
        self.results.shown.connect(self._update)
        self.document.was_reset.connect(lambda: self.results.set(None))
        self._idle, self._views = EmptyState(), QStackedLayout()
        self._views.addWidget(self._idle)
        self._views.addWidget(self.results)
        margins = (MARGIN, SPACING, MARGIN, MARGIN)
        return column(self.controls, self.caveat, self._views, margins=margins, spacing=10, grow=self._views)

    def refresh(self, change: Change) -> None:
        self._names[:] = self._learner_specs()
        is_untouched = set(self.learners.chosen) == set(self._defaults)
        has_text = any(dataset.table.texts for dataset in self._datasets().values())
        keys = (*DEFAULT_LEARNERS, *[TEXT_LEARNER] * has_text)
        self._defaults = [(LEARNERS.get(key) or SKLEARN_LEARNERS[key]).title for key in keys]
        self.learners.choose(self._defaults if is_untouched else filter(self._names.__contains__, self.learners.chosen))
        self._show_results()
        self._list_data()

    def _show_results(self) -> None:
        evaluation, datasets = self.controls.evaluation(None), list(self._datasets().values())
        if evaluation is not self._evaluation:
            self._evaluation = evaluation
            self.results.set(evaluation.comparison if evaluation else None)
            if not evaluation:
                self.controls.set_exportable(None)
            elif not self.controls.busy:
                self.learners.choose(name for name in evaluation.comparison.learners if name in self._names)
        if evaluation:
            self._checker.compute(lambda _: caveat_for(evaluation, datasets), lambda found: self.caveat.say(*found))
        else:
            self._checker.cancel()
            self.caveat.say("")

    def _learner_specs(self) -> dict[str, LearnerSpec]:
        """Each learner with its defaults, scikit-learn's, and the settings of each run that changed some."""
        ours = {learner.title: learner.settings() for learner in LEARNERS.values()}
        tuned = {f"As run '{run.name}'": run.run.settings for run in self.document.runs if run.run.settings.changed()}
        return {**ours, **tuned, **{learner.title: key for key, learner in SKLEARN_LEARNERS.items()}}

    def _datasets(self) -> dict[str, Dataset]:
        named: dict[str, Dataset] = {}
        for dataset in filter(None, (self.document.dataset, *self.document.content.compared)):
            name = dataset_name(dataset)
            named[f"{name} ({len(named) + 1})" if name in named else name] = dataset
        return named

    def _list_data(self) -> None:
        datasets = self._datasets()
        self.data_button.setText(several(len(datasets), "data set"))
        self.data_menu.clear()
        self.data_menu.addAction("Add a file…", self._ask_file)
        for dataset in self.document.content.compared:
            self.data_menu.addAction(no_mnemonic(f"Remove {dataset_name(dataset)}"), partial(self._remove, dataset))
        self._update()

    def _update(self) -> None:
        analysis, busy, chosen = self.results.analysis, self.controls.busy, self.learners.chosen
        self.learners.setToolTip(tooltip("\n".join(chosen) or "Pick the learners to compare."))
        self.controls.start_button.setEnabled(bool(chosen and self._datasets()))
        for widget in (self.learners, self.data_button):
            widget.setEnabled(not busy)
        self._views.setCurrentIndex(1 if analysis else 0)
        if busy:
            self._idle.set(Empty("timer-sand", "Comparing…", "Results appear here as the folds finish."))
        else:
            plan = f"Press Compare to try {', '.join(chosen)} on the same folds of {', '.join(self._datasets())}."
            text = plan if chosen else "Pick some learners above, and press Compare."
            self._idle.set(Empty("scale-balance", "What do readable rules cost in accuracy?", text))

    def _start(self) -> None:
        specs = {name: spec for name, spec in self._learner_specs().items() if name in self.learners.chosen}
        self.controls.start(self._datasets(), specs)

    # Further files

    def _ask_file(self) -> None:
        if not (path := files.ask_open(self, "Add a data set")):
            return
        path, dataset = path.resolve(), self.document.dataset
        if dataset and dataset.path == path:
            self.document.fail(InputError(f"{path.name} is the open data, which takes part anyway."))
            return

        def load(options: ReadOptions, done: Callable[[], object], failed: Callable[[Exception], object]) -> None:
            def read(control: Control) -> Dataset:
                from mlrule_gui.data import load

                return load.read(path, options, control)

            def add(found: Dataset) -> None:
                done()
                others = [other for other in self.document.content.compared if other.path != path]
                self.document.set_compared([*others, found])
                self.document.notify(f"Added {path.name}. Press Compare to include it.")

            self.document.loading.run(f"Reading {path.name}…", read, add, failed)

        ImportDialog(self, self.document, path, recent.read_options_of(path) or ReadOptions(), load).open()

    def _remove(self, dataset: Dataset) -> None:
        self.document.set_compared(other for other in self.document.content.compared if other is not dataset)
