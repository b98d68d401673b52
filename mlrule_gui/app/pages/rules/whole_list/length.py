"""Quality against length, with a handle that cuts the list."""

from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QLayout, QSlider

from mlrule_gui.app.pages.rules import edits
from mlrule_gui.app.pages.rules.snapshot import Focus
from mlrule_gui.app.pages.rules.tabs import Tab
from mlrule_gui.app.widgets.basics import Label, button, column, row
from mlrule_gui.app.widgets.panels import Empty
from mlrule_gui.app.widgets.plot import PlotView
from mlrule_gui.app.widgets.wording import DAGGER_NOTE, dagger, percent_text
from mlrule_gui.engine.analysis.length import LengthCurve, quality_by_length
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.plurals import several

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class _Shown(NamedTuple):
    focus: Focus
    curve: LengthCurve
    training: LengthCurve | None


class LengthTab(Tab):
    title = "Length"
    tip = "How good the first rules are on their own. Cut the list where further rules add little."
    cut_previewed = Signal(object)  # the number of rules that a cut would keep, or None
    _shown: _Shown | None = None

    def empty(self, focus: Focus) -> Empty | None:
        none = Empty("format-list-numbered", "No rules to cut", "Write a rule, or press Learn.")
        return super().empty(focus) or (None if focus.snapshot.size else none)

    def build(self) -> QLayout:
        self.plot, self.handle = PlotView("Quality against length", 140), QSlider(Qt.Orientation.Horizontal)
        self.handle.setAccessibleName("Rules kept")
        self.handle.setToolTip("Drag here or in the plot to choose how many rules to keep.")
        self.kept, self.scores = Label(look="strong"), Label(look="muted", wrap=True)
        self.cut = button("Cut here", self._cut, icon="content-cut", tip="Drop the later rules. This can be undone.")
        self.relearn = button("Learn the rest anew", self._relearn, tip="Keep these rules, and learn what follows.")
        self.plot.setCursor(Qt.CursorShape.SizeHorCursor)
        for signal in (self.plot.pressed, self.plot.dragged):
            signal.connect(lambda x: self.handle.setValue(round(x)))
        self.handle.valueChanged.connect(lambda: self._preview_cut(keep=True))
        words = column(self.kept, self.scores, spacing=1)
        return column(self.plot, self.handle, words, row(self.cut, self.relearn, None), spacing=6, grow=self.plot)

    def refresh(self, focus: Focus) -> None:
        model, rows, training = focus.snapshot.model, focus.loaded, focus.snapshot.run.training

        def work(control: Control) -> tuple[LengthCurve, LengthCurve | None]:
            behind = quality_by_length(model, training.examples, control) if training and training is not rows else None
            return quality_by_length(model, rows.examples, control), behind

        def done(curves: tuple[LengthCurve, LengthCurve | None]) -> None:
            kept = (
                self.handle.value()
                if self._shown and self._shown.focus.snapshot is focus.snapshot
                else focus.snapshot.size
            )
            self._shown = _Shown(focus, *curves)
            self.handle.blockSignals(True)
            self.handle.setRange(0, focus.snapshot.size)
            self.handle.setValue(kept)
            self.handle.blockSignals(False)
            self._preview_cut(keep=False)

        self.load(work, done)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if self._is_current():
            self.cut_previewed.emit(self.handle.value())

    def hideEvent(self, event: QHideEvent) -> None:
        self.cut_previewed.emit(None)

    def _is_current(self) -> bool:
        run = self.document.run
        return bool(self._shown and run and self._shown.focus.snapshot.shows(run))

    def _preview_cut(self, keep: bool) -> None:
        assert self._shown
        (focus, curve, training), kept = self._shown, self.handle.value()
        titles = {measure.key: measure.title for measure in focus.snapshot.measures}
        scores = " · ".join(f"{title} {percent_text(curve.scores[key][kept])}" for key, title in titles.items())
        marked = dagger(focus.snapshot.run, focus.loaded)
        conditions = several(int(curve.conditions[kept]), "condition")
        self.kept.setText(f"Keep {kept:,} of {several(focus.snapshot.size, 'rule')}, with {conditions}")
        self.scores.setText(scores + marked)
        self.scores.setToolTip(DAGGER_NOTE if marked else "")
        self.cut.setEnabled(kept < focus.snapshot.size)
        self.cut_previewed.emit(kept if self.isVisible() else None)

        def draw(ax: "Axes", dark: bool) -> None:
            from mlrule_gui.plots.lists import plot_length

            plot_length(ax, curve, dark, training=training, cut=kept, titles=titles)

        self.plot.plot(draw, keep=keep)

    def _cut(self) -> None:
        if self._is_current():
            edits.cut(self.document, self.handle.value())

    def _relearn(self) -> None:
        if self._is_current():
            self.document.learning.relearn_after(self.handle.value())
