"""The run's scores in each group of a column, with intervals. A group leads to its rows."""

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QLayout

from mlrule_gui.app.page import MARGIN, SPACING
from mlrule_gui.app.pages.evaluate.row_set_tab import RowSetTab
from mlrule_gui.app.pages.evaluate.scorecard import caveat
from mlrule_gui.app.state.changes import Change
from mlrule_gui.app.state.navigation import RowFilter
from mlrule_gui.app.state.rows import Rows
from mlrule_gui.app.state.runs import NamedRun
from mlrule_gui.app.theme import theme
from mlrule_gui.app.widgets.basics import Combo, Label, column, panel, row
from mlrule_gui.app.widgets.painting import paint_interval
from mlrule_gui.app.widgets.panels import Banner, Card
from mlrule_gui.app.widgets.row_sets import RowSetPicker
from mlrule_gui.app.widgets.table import Field, TableView
from mlrule_gui.app.widgets.wording import dagger
from mlrule_gui.data.all_columns import AllColumns
from mlrule_gui.engine.evaluation.group_scores import (
    GROUP_MEASURES,
    SMALL_NOTE,
    GroupScore,
    GroupScores,
    scores_by_group,
)
from mlrule_gui.engine.learning import Control
from mlrule_gui.plots.style import short

_MAX_LISTED = 2_000  # columns
_LEGEND = "The upright line marks all rows. Double-click a group to see its rows."


class GroupsTab(RowSetTab):
    def build(self) -> QLayout:
        self._shown: tuple[Rows, GroupScores] | None = None
        self._offered_for: Rows | None = None
        self.sources, self.caveat, self.note = RowSetPicker(), Banner(), Label(look="small", wrap=True)
        self.by = Combo("Any column, also one that the run does not learn from.", 18, name="Group by")
        self.label = Combo("The label to score.", 14, name="Label")
        self.table = TableView(stretch=0, name="Scores by group")
        self.table.verticalHeader().setDefaultSectionSize(self.table.verticalHeader().defaultSectionSize() + 10)
        self.table.opened.connect(self._open)
        for signal in (self.sources.chosen, self.by.activated, self.label.activated):
            signal.connect(self.score_again)
        self._label_choice = panel(row(8, Label("Label", "muted"), self.label))
        top = row(self.sources, None, Label("Group by", "muted"), self.by, self._label_choice)
        card = Card("", column(self.table, self.note, grow=self.table), padding=10)
        return column(top, self.caveat, card, margins=(MARGIN, SPACING, MARGIN, MARGIN), spacing=10, grow=card)

    def refresh(self, change: Change) -> None:
        run = self.document.run
        assert run
        if change & Change.RUN:
            self._offer_labels(run)
        super().refresh(change)

    def _offer_labels(self, run: NamedRun) -> None:
        labels, chosen = run.model.labels, self.label.currentData()
        self._label_choice.setVisible(len(labels) > 1)
        self.label.clear()
        if len(labels) > 1 + run.model.exclusive:
            self.label.addItem("All labels", None)
        for label in labels:
            self.label.addItem(short(label, 60), label)
        self.label.choose(chosen)

    def _offer_columns(self, rows: Rows) -> None:
        """The choice stays if it can. At first it is a column of categories, if there is one."""
        self._offered_for, self._columns = rows, AllColumns(rows.dataset, rows.index)
        features, chosen = rows.dataset.table.columns, self.by.currentData()
        names = [*self._columns][-_MAX_LISTED:]  # those that are no features come last
        self.by.clear()
        for name in names:
            self.by.addItem(short(name, 60), name)
        wanted = [chosen, *(feature.name for feature in features[-_MAX_LISTED:] if feature.kind == "nominal"), *names]
        self.by.choose(next(filter(set(names).__contains__, wanted), None))

    def score(self, run: NamedRun, rows: Rows) -> None:
        if rows is not self._offered_for:
            self._offer_columns(rows)
        columns, name, label = self._columns, self.by.currentData(), self.label.currentData()

        def work(_: Control) -> GroupScores:
            return scores_by_group(run.model, rows.examples, columns.table([name]), label)

        self.load(work, lambda scores: self._show(run, rows, scores))

    def _show(self, run: NamedRun, rows: Rows, scores: GroupScores) -> None:
        self._shown, lines = (rows, scores), [scores.overall, *scores.groups]
        self.label.choose(scores.label)
        self.caveat.say(caveat(run, rows), "warning")
        self.table.source.show(_fields(lines, dagger(run, rows)), len(lines))
        small = f" * {SMALL_NOTE}" * any(line.is_small for line in lines)
        self.note.setText(f"{scores.caption} On {rows}. {_LEGEND}{small}")

    def _open(self, line: int) -> None:
        if self._shown:
            rows, scores = self._shown
            group = [scores.overall, *scores.groups][line].group
            self.document.go("predictions", RowFilter(rows, group.rows, f"By {scores.column}: {group.name}"))


def _fields(lines: list[GroupScore], dagger_mark: str) -> list[Field]:
    width = 116 if len(lines[0].estimates) > 4 else 160

    def color(line: int) -> str | None:
        return "muted" if lines[line].is_small else None

    def measure_field(key: str) -> Field:
        (title, tip), estimates = GROUP_MEASURES[key], [line.estimates[key] for line in lines]

        def text(line: int) -> str:
            return str(estimates[line] or "–")

        def paint(painter: QPainter, area: QRectF, line: int) -> None:
            painter.setPen(theme.color(color(line) or "text"))
            painter.drawText(area.adjusted(0, 0, 0, -12), Qt.AlignmentFlag.AlignVCenter, text(line))
            if (own := estimates[line]) and (overall := estimates[0]):
                track = QRectF(area.left(), area.bottom() - 11, area.width(), 2)
                usual = track.left() + 3 + (track.width() - 6) * overall.value
                painter.fillRect(QRectF(usual - 0.5, track.top() - 5, 1, 12), theme.color("accent"))
                paint_interval(painter, track, own, lines[line].is_small)

        values = np.array([np.nan if estimate is None else estimate.value for estimate in estimates])
        return Field(title + dagger_mark, text, lambda: values, tip, paint=paint, width=max(width, 9 * len(title)))

    counts = np.array([line.size for line in lines])
    return [
        Field("Group", lambda line: lines[line].name, color=color),
        Field("Rows", lambda line: f"{counts[line]:,}", lambda: counts, numeric=True, color=color),
        *map(measure_field, lines[0].estimates),
    ]
