"""The runs so far, newest first: picked, renamed and removed here."""

from collections.abc import Iterable
from typing import NamedTuple

from PySide6.QtCore import QAbstractItemModel, QRect, QSize, Qt
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QMenu,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from mlrule_gui.app.state.changes import Change
from mlrule_gui.app.state.document import Document
from mlrule_gui.app.state.rows import Rows
from mlrule_gui.app.state.runs import NamedRun
from mlrule_gui.app.theme import theme
from mlrule_gui.app.widgets.basics import tooltip
from mlrule_gui.app.widgets.table import Index
from mlrule_gui.app.widgets.wording import dagger, percent_text, quoted_measures
from mlrule_gui.app.worker import Worker
from mlrule_gui.engine.evaluation.targets import Target
from mlrule_gui.engine.learners import LEARNERS
from mlrule_gui.engine.plurals import several
from mlrule_gui.errors import InputError

_KEY = Qt.ItemDataRole.UserRole


def summary(run: NamedRun) -> str:
    hidden = getattr(run.model, "hidden", None)
    size = several(hidden.units, "hidden unit") if hidden else several(len(run.rules), "rule")
    states = {"learning…": run.live, "stopped": run.run.stopped_early, "edited": run.edits, "no data": not run.split}
    pins = sum(rule.pinned for rule in run.rules)
    states[f"{pins:,} pinned"] = bool(pins)
    states["on training rows"] = bool(run.training and not run.held_out and not run.live)
    words = [word for word, holds in states.items() if holds]
    return " · ".join([size, *words, *_changed_settings(run)])


def _changed_settings(run: NamedRun) -> list[str]:
    """None for a preset that the run is named after."""
    settings = run.run.settings
    presets = LEARNERS[settings.learner].presets.items()
    return [] if any(own == settings and name in run.name for name, own in presets) else settings.changed_in_words()


class _Score(NamedTuple):
    """A run's main measure on its default rows."""

    model: object
    rows: Rows
    value: float | None

    @classmethod
    def of(cls, run: NamedRun) -> "_Score":
        from mlrule_gui.engine.evaluation.measures import evaluate_prediction

        rows = run.row_sets[0]
        try:
            prediction = run.model.predict(rows.examples.table)
        except InputError:  # an edit has brought in a column that its rows lack
            return cls(run.model, rows, None)
        values = evaluate_prediction(rows.examples, prediction, target=Target.of(rows.examples, run.model))
        return cls(run.model, rows, values.get(quoted_measures(run.model)[0].key))

    def is_of(self, run: NamedRun) -> bool:
        return self.model is run.model and self.rows in run.row_sets[:1]


def score_title(runs: Iterable[NamedRun]) -> str:
    titles = {quoted_measures(run.model)[0].title for run in runs}
    return "Score" if len(titles) > 1 else "".join(titles)


def _details(run: NamedRun, score: str) -> str:
    settings = run.run.settings
    lines = [run.name, f"{LEARNERS[settings.learner].title}, from {run.run.training_rows:,} rows"]
    lines += [f"{score_title([run])} {score} on the {rows}" for rows in run.row_sets[:1] if score]
    return "\n".join([*lines, *settings.changed_in_words(), *(f"Edit: {edit}" for edit in run.edits[-8:])])


class _Delegate(QStyledItemDelegate):
    def __init__(self, view: "RunList", document: Document) -> None:
        super().__init__(view)
        self._view, self._document = view, document

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(100, option.fontMetrics.height() * 2 + 6)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        if not (run := self._document.find(index.data(_KEY))):
            return
        box, picked = option.rect.adjusted(1, 1, -1, -1), run is self._document.run
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if picked or option.state & QStyle.StateFlag.State_MouseOver:
            painter.setPen(theme.color("accent", 1 if picked and self._view.hasFocus() else 0))
            painter.setBrush(theme.color("accent_soft" if picked else "hover"))
            painter.drawRoundedRect(box, 7, 7)
        line = QRect(box.left() + 7, box.top() + 2, box.width() - 14, (box.height() - 4) // 2)
        painter.setFont(theme.font(0.9))
        painter.setPen(theme.color("text"))
        score = self._view.score_text(run)
        painter.drawText(line, Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignRight, score)
        name_width = line.width() - painter.fontMetrics().horizontalAdvance(f" {score}")
        for text, font, token, mode, width in (
            (run.name, theme.font(), "text", Qt.TextElideMode.ElideMiddle, name_width),
            (summary(run), theme.font(0.9), "muted", Qt.TextElideMode.ElideRight, line.width()),
        ):
            painter.setFont(font)
            painter.setPen(theme.color(token))
            painter.drawText(line, Qt.AlignmentFlag.AlignVCenter, painter.fontMetrics().elidedText(text, mode, width))
            line.translate(0, line.height())
        painter.restore()

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: Index) -> None:
        assert isinstance(editor, QLineEdit)
        self._document.rename(index.data(_KEY), editor.text())


class RunList(QListWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._scores: dict[int, _Score] = {}
        self._scorer = Worker(self, document.fail)
        self.setAccessibleName("Runs")
        self.setMinimumHeight(self.fontMetrics().height() * 4)
        self.setItemDelegate(_Delegate(self, document))
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.itemSelectionChanged.connect(self._pick)
        document.changed.connect(self._refresh)

    def sizeHint(self) -> QSize:
        return self.minimumSize()

    def rename_current(self) -> None:
        if (run := self._document.run) and not run.live:
            self.setFocus()
            self.editItem(self.currentItem())

    def _pick(self) -> None:
        if items := self.selectedItems():
            self._document.select_run(items[0].data(_KEY))

    def _refresh(self, change: Change) -> None:
        if not change & (Change.RUNS | Change.RUN):
            return
        runs = self._document.runs[::-1]
        self.blockSignals(True)
        while self.count() > len(runs):
            self.takeItem(self.count() - 1)
        while self.count() < len(runs):
            self.insertItem(0, QListWidgetItem())
        for position, run in enumerate(runs):
            item = self.item(position)
            item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable)
            item.setData(_KEY, run.key)
            item.setText(run.name)
        self.setCurrentRow(runs.index(self._document.run) if self._document.run else -1)
        self.blockSignals(False)
        known = self._scores = {run.key: self._scores[run.key] for run in runs if run.key in self._scores}
        done = [run for run in runs if run.row_sets and not run.live]
        if stale := [run for run in done if not (run.key in known and known[run.key].is_of(run))]:
            self._scorer.compute(
                lambda control: {run.key: _Score.of(run) for run in stale if not control.stopped}, self._show_scores
            )
        self._show_scores({})

    def _show_scores(self, scores: dict[int, _Score]) -> None:
        self._scores |= scores
        for position, run in enumerate(self._document.runs[::-1]):
            self.item(position).setToolTip(tooltip(_details(run, self.score_text(run))))
        self.viewport().update()

    def score_text(self, run: NamedRun) -> str:
        """Empty until it is known."""
        score = self._scores.get(run.key)
        if not (score and score.is_of(run)) or score.value is None:
            return ""
        return percent_text(score.value) + dagger(run, score.rows)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.count():
            with QPainter(self.viewport()) as painter:
                painter.setPen(theme.color("muted"))
                painter.setFont(theme.font(0.9))
                area = self.viewport().rect().adjusted(6, 2, -6, 0)
                painter.drawText(area, Qt.TextFlag.TextWordWrap, "Each time you learn, the result is kept here.")

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        """A drag picks no run: a click can change the learner's form, which moves this list under the pointer."""
        if not event.buttons():
            super().mouseMoveEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self._document.ask("remove")
        else:
            super().keyPressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if self._document.run and (menu := self.window().findChild(QMenu, "run menu")):
            menu.popup(event.globalPos())
