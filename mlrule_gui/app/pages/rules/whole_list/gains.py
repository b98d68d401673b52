"""The gains chart of one label, with a handle that sets the cost of a miss or a budget."""

from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QLayout, QSlider

from mlrule_gui.app.pages.rules.snapshot import Focus
from mlrule_gui.app.pages.rules.tabs import Tab
from mlrule_gui.app.state import flagging
from mlrule_gui.app.state.runs import NamedRun
from mlrule_gui.app.widgets.basics import Combo, Label, column, row, tooltip
from mlrule_gui.app.widgets.number_box import NumberBox
from mlrule_gui.app.widgets.panels import Empty, Segmented
from mlrule_gui.app.widgets.plot import PlotView
from mlrule_gui.app.widgets.wording import DAGGER_NOTE, dagger, percent_text
from mlrule_gui.app.worker import Worker
from mlrule_gui.engine.analysis.figures import lift_text, share_text
from mlrule_gui.engine.analysis.gains import GainsCurve, gains
from mlrule_gui.engine.compact.cuts import flagged_label
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.plurals import several
from mlrule_gui.plots.style import short

if TYPE_CHECKING:
    from matplotlib.axes import Axes

AIMS = {"cost": "Cost of a miss", "budget": "Budget"}
AIM_TIPS = {
    "cost": "What a missed row costs, if a false alarm costs 1. The tiers whose rate repays it are flagged.",
    "budget": "The share of the training rows that may be flagged. Only an unedited list of risk tiers can split a "
    "tier to fill it.",
}


class _Shown(NamedTuple):
    focus: Focus
    gains: GainsCurve
    follows_settings: bool


class GainsTab(Tab):
    title = "Gains"
    tip = "What flagging a share of the rows catches. Move the handle to flag more or fewer."
    _shown: _Shown | None = None

    def empty(self, focus: Focus) -> Empty | None:
        none = Empty("format-list-numbered", "No rules to rank the rows", "Write a rule, or press Learn.")
        return super().empty(focus) or (None if focus.snapshot.size else none)

    def build(self) -> QLayout:
        self.label, self.plot = Combo("The label to flag"), PlotView("Gains", 130)
        self.handle = QSlider(Qt.Orientation.Horizontal)
        self.handle.setAccessibleName("Rows flagged")
        self.handle.setToolTip("Drag here or in the chart, or use the arrow keys. Ctrl+Z takes a move back.")
        self.catch, self.counts = Label(look="strong", wrap=True), Label(look="muted", wrap=True)
        self.aim, self.cost, self.budget = Segmented(AIMS, AIM_TIPS), NumberBox(0.001, 1e6, 6), NumberBox(0, 100, 1)
        self.budget.setSuffix("%")
        for aim, box in (("cost", self.cost), ("budget", self.budget)):
            box.setAccessibleName(AIMS[aim])
            box.setToolTip(tooltip(AIM_TIPS[aim]))
        self._changer = Worker(self, self.document.fail)
        self.plot.setCursor(Qt.CursorShape.SizeHorCursor)
        self.plot.pressed.connect(self._drag)
        self.plot.dragged.connect(self._drag)
        self.plot.released.connect(lambda: self.handle.setSliderDown(False))
        self.handle.valueChanged.connect(self._move)
        self.handle.sliderReleased.connect(self._move)
        self.label.activated.connect(self.refresh_again)
        self.aim.chosen.connect(self._show_present)
        self.cost.valueChanged.connect(lambda cost: self._apply(cost=cost))
        self.budget.valueChanged.connect(lambda percent: self._apply(budget=percent / 100))
        words, boxes = column(self.catch, self.counts, spacing=1), row(self.aim, self.cost, self.budget)
        return column(self.label, self.plot, self.handle, words, boxes, spacing=4, grow=self.plot)

    def refresh(self, focus: Focus) -> None:
        snapshot, rows, labels = focus.snapshot, focus.loaded, focus.snapshot.model.labels
        is_same_run = self._shown and self._shown.focus.snapshot.run.key == snapshot.run.key
        chosen = self.label.currentText() if is_same_run else None
        selected = self.document.rule or 0

        def work(control: Control) -> _Shown:
            run = snapshot.counted
            predicted = (label for rule in run.rules[selected:] for label, value in rule.head if value)
            label = chosen or flagged_label(run.decision_list) or next(predicted, labels[0])
            found = gains(run.decision_list, label, flagging.ranking_rows(run), rows.examples, control)
            return _Shown(focus, found, flagging.follows_settings(run, label))

        def done(shown: _Shown) -> None:
            self._shown, settings = shown, snapshot.run.run.settings
            if not is_same_run:
                self._changer.cancel()
                with QSignalBlocker(self.handle):
                    self.handle.setSliderDown(False)  # a drag ends with its run
                self.label.clear()
                self.label.addItems(labels)
                self.label.setCurrentText(shown.gains.label)
                self.aim.set_value("cost" if getattr(settings, "max_flagged", None) is None else "budget")
            self.label.setVisible(len(labels) > 1 and not shown.follows_settings)
            if not (self._changer.busy or self.handle.isSliderDown()):
                self._show_present()

        self.load(work, done)

    @property
    def _splits_tiers(self) -> bool:
        return bool(self._shown and self._shown.follows_settings and self.aim.value == "budget")

    def _stops(self) -> np.ndarray:
        """The shares of the rows at which the handle can rest."""
        assert self._shown
        return np.arange(101) / 100 if self._splits_tiers else self._shown.gains.shares

    def _show_present(self) -> None:
        """Put the handle and the boxes where the list is."""
        assert self._shown
        found, run = self._shown.gains, self._shown.focus.snapshot.run
        step = int(np.hypot(found.shares - found.present[0], found.recalls - found.present[1]).argmin())
        cost, budget = (
            value if isinstance(value := getattr(run.run.settings, name, None), float) and not run.edits else None
            for name in ("miss_cost", "max_flagged")
        )
        budget = np.ceil(found.training_shares[step].round(9) * 1000) / 1000 if budget is None else budget
        for widget in (self.handle, self.cost, self.budget):
            widget.blockSignals(True)
        self.handle.setRange(0, len(self._stops()) - 1)
        self.handle.setPageStep(10 if self._splits_tiers else 1)
        self.handle.setValue(round(100 * budget) if self._splits_tiers else step)
        self.cost.setValue(cost or found.cost_at(step))
        self.budget.setValue(100 * budget)
        for widget in (self.handle, self.cost, self.budget):
            widget.blockSignals(False)
        self.cost.setVisible(self.aim.value == "cost")
        self.budget.setVisible(self.aim.value == "budget")
        self._describe(*found.present)

    def _describe(self, share: float, recall: float) -> None:
        assert self._shown
        (focus, found, _), name = self._shown, short(self._shown.gains.label, 40)
        flagged, caught = share * found.rows, recall * found.positives
        marked = dagger(focus.snapshot.run, focus.loaded)
        self.catch.setText(f"Flagging {share_text(share)} of the rows catches {share_text(recall)} of “{name}”")
        self.counts.setToolTip(DAGGER_NOTE if marked else "")
        figures = f": precision {share_text(caught / flagged)}, lift {lift_text(recall / share)}" if share else ""
        pins = "\nPinned rules keep their predictions." * any(rule.pinned for rule in focus.snapshot.run.rules)
        self.counts.setText(
            f"{caught:,.0f} of {found.positives:,.0f} in {several(round(flagged), 'row')}{figures}{marked}{pins}"
        )

        def draw(ax: "Axes", dark: bool) -> None:
            from mlrule_gui.plots.gains import plot_gains

            plot_gains(ax, found, dark, (share, recall))

        self.plot.plot(draw, keep=True)

    def _drag(self, share: float) -> None:
        self.handle.setSliderDown(True)
        self.handle.setValue(int(abs(self._stops() - share).argmin()))

    def _move(self) -> None:
        """While the handle is held, it only tells what a move would catch."""
        assert self._shown
        found, place = self._shown.gains, self.handle.value()
        share = float(self._stops()[place])
        self._describe(share, found.recall_at(share) if self._splits_tiers else float(found.recalls[place]))
        if self.handle.isSliderDown():
            return
        if self._splits_tiers:
            self._apply(budget=share)
        else:
            self._apply(cost=found.cost_at(place))

    def _apply(self, cost: float | None = None, budget: float | None = None) -> None:
        assert self._shown
        (focus, found, _), run = self._shown, self.document.run
        if not (run and run.editable and run.key == focus.snapshot.run.key):
            return
        name = short(found.label, 40)
        if cost:
            what = f"Set the cost of missing {name} to {cost:g}"
        else:
            what = f"Flag at most {percent_text(budget or 0)} of the rows as {name}"

        def work(control: Control) -> NamedRun:
            is_refitted = flagging.follows_settings(run, found.label)
            if is_refitted and (refitted := flagging.with_settings(run, cost, budget, control)):
                return refitted
            own = cost or found.cost_at(found.step_within(budget or 0))
            return flagging.with_heads(run, found.label, own, what, focus.snapshot.rounding)

        def done(changed: NamedRun) -> None:
            now = self.document.run
            if now and replace(focus.snapshot, run=run).shows(now) and changed.run != now.run:
                guided = run.guided or (focus.loaded is not run.training and run.held_out is not None)
                self.document.change_run(replace(changed, name=now.name, guided=guided), what)
            self.refresh_again()

        self._changer.compute(work, done)
