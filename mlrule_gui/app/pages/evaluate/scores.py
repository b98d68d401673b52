"""The run's measures beside a baseline, and each label's confusion counts. A click on a count shows its rows."""

import numpy as np
from PySide6.QtCore import QModelIndex, QRectF, Qt
from PySide6.QtGui import QFontMetricsF, QPainter
from PySide6.QtWidgets import QLayout, QStackedWidget

from mlrule_gui.app.page import MARGIN, SPACING
from mlrule_gui.app.pages.evaluate.measure_views import HeadlineTiles, MeasureTable
from mlrule_gui.app.pages.evaluate.row_set_tab import RowSetTab
from mlrule_gui.app.pages.evaluate.scorecard import Scorecard, caveat
from mlrule_gui.app.state.changes import Change
from mlrule_gui.app.state.navigation import Errors, LabelFilter
from mlrule_gui.app.state.rows import Rows
from mlrule_gui.app.state.runs import NamedRun
from mlrule_gui.app.widgets.basics import ElidedLabel, Label, button, column, row
from mlrule_gui.app.widgets.leak_notice import LeakNotice
from mlrule_gui.app.widgets.painting import Chip, chip_width, paint_bar, paint_chips
from mlrule_gui.app.widgets.panels import Banner, Card, Segmented
from mlrule_gui.app.widgets.row_sets import RowSetPicker
from mlrule_gui.app.widgets.table import Field, TableView
from mlrule_gui.app.widgets.wording import dagger, percent_text, score_text
from mlrule_gui.engine.neural.imitation import agreement, imitation_rows
from mlrule_gui.engine.neural.net import Net
from mlrule_gui.engine.weights import whole

_COUNTS = {
    "support": ("Support", "The rows that truly have the label."),
    "tp": ("True pos.", "True positives: predicted and true."),
    "fp": ("False pos.", "False positives: predicted, but not true."),
    "fn": ("False neg.", "False negatives: true, but not predicted."),
}
_COUNTS_TITLES = {"labels": "By label", "classes": "By class", "yes_no": "Counts"}
_RATES = {
    "precision": ("Precision", "Of the rows that are given the label, the share that truly have it."),
    "recall": ("Recall", "Of the rows that truly have the label, the share that are given it."),
    "f1": ("F1", "The balance of precision and recall."),
}


class ScoresTab(RowSetTab):
    def build(self) -> QLayout:
        self.card: Scorecard | None = None
        self.sources, self.summary = RowSetPicker(), Label(wrap=True)
        self.sources.chosen.connect(self.score_again)
        tip = "See on the Rules page what each further rule adds, and cut the list there."
        self.shorten = button(
            "Quality against length",
            lambda: self.document.go("rules", "length"),
            icon="content-cut",
            look="link",
            tip=tip,
        )
        self.caveat, self.agreement, self.headline = Banner(), Banner(), HeadlineTiles()
        self.leak = LeakNotice(self.document)
        self.labels, self.measures, self.hint = TableView(), MeasureTable(), ElidedLabel(look="small")
        self.labels.setAccessibleName("Counts by label")
        self.labels.clicked.connect(lambda index: self._open(index) if 1 <= index.column() <= len(_COUNTS) else None)
        self.labels.activated.connect(self._open)
        self.views, tables = Segmented({0: "By label", 1: "All measures"}), QStackedWidget()
        tables.addWidget(self.labels)
        tables.addWidget(self.measures)
        self.views.chosen.connect(tables.setCurrentIndex)
        self.views.chosen.connect(self._show_hint)
        self.wrong_rows = button("Show the wrong rows", self._open_errors, look="link")
        tip = "New rules for the errors on the selected label, or on all."
        self.suggest = button("Suggest a rule", self._suggest, icon="lightbulb-outline", look="link", tip=tip)
        head = row(self.views, self.hint, self.wrong_rows, self.suggest, spacing=12, grow=self.hint)
        details = Card("", column(head, tables, grow=tables), padding=10)
        top = row(self.sources, None, self.shorten)
        parts = (top, self.caveat, self.leak, self.agreement, self.summary, self.headline, details)
        return column(*parts, margins=(MARGIN, SPACING, MARGIN, MARGIN), spacing=10, grow=details)

    def refresh(self, change: Change) -> None:
        assert self.document.run
        self.leak.follow(self.document.run)
        super().refresh(change)

    def score(self, run: NamedRun, rows: Rows) -> None:
        net = self.document.find(run.imitates)
        self.load(lambda _: (Scorecard.of(run, rows), _agreement(run, net)), lambda found: self._show(*found))

    def _show(self, card: Scorecard, agreement: str) -> None:
        self.card, run, dagger_mark = card, card.run, dagger(card.run, card.rows)
        self.caveat.say(caveat(run, card.rows), "warning")
        self.agreement.say(agreement)
        self.shorten.setVisible(run.kind == "rules")
        self.suggest.setVisible(run.editable)
        self.summary.setText(f"{'So far: ' * run.live}{card.summary()} {card.left_out}".strip())

        def beside(key: str) -> str:
            if key not in card.values:
                return "It does not apply to these rows"
            if key == "positive_recall":  # its baseline flags every row, so nothing beats it
                return f"By flagging {percent_text(card.flagged_share())} of the rows"
            verdict = "Baseline" if card.beats_baseline(key) else "Not better than baseline"
            return f"{verdict}: {score_text(key, card.baseline[key])}"

        def own(key: str) -> str:
            return score_text(key, card.values[key]) + dagger_mark if key in card.values else "–"

        def baseline(key: str) -> str:
            return score_text(key, card.baseline[key]) if key in card.baseline else "–"

        self.views.buttons[0].setText(_COUNTS_TITLES[card.target.kind])
        self.headline.set(card.target, own, beside)
        self.labels.source.show(_label_fields(card), len(run.model.labels))
        self.measures.set(
            card.target, "This run", own, baseline, left_out=card.target.measures.keys() - card.values.keys()
        )
        self._show_hint()

    def _show_hint(self) -> None:
        if card := self.card:
            self.hint.setText(card.target.note if self.views.value else "Click a count to see its rows.")

    def _open(self, index: QModelIndex) -> None:
        if card := self.card:
            outcome = dict(enumerate(_COUNTS, 1)).get(index.column(), "errors")
            label = int(self.labels.source.rows[index.row()])
            self.document.go("predictions", LabelFilter(card.rows, outcome, label))

    def _suggest(self) -> None:
        self.document.go("rules", Errors(label=self.labels.selected))

    def _open_errors(self) -> None:
        if card := self.card:
            self.document.go("predictions", LabelFilter(card.rows, "errors"))


def _agreement(run: NamedRun, net: NamedRun | None) -> str:
    """For rules that imitate a net, how often they agree with it."""
    if not (net and isinstance(net.model, Net) and run.training and not run.live):
        return ""
    rows = imitation_rows(net.model, run.training.examples.table, run.held_out.examples.table if run.held_out else None)
    found = f"{agreement(run.decision_list, *rows)}{dagger(run, run.held_out) if run.held_out else ''}"
    return f"This list imitates '{net.name}'. {found} The scores below are against the true labels."


def _label_fields(card: Scorecard) -> list[Field]:
    labels, counts, dagger_mark = card.run.model.labels, card.counts, dagger(card.run, card.rows)
    tp, errors = whole(counts.tp), whole(counts.fp + counts.fn)
    longest = int((tp + errors).max())
    defined = {"precision": counts.tp + counts.fp > 0, "recall": counts.support > 0, "f1": ~counts.empty}

    def count_field(name: str) -> Field:
        values, (title, tip) = whole(getattr(counts, name)), _COUNTS[name]
        field = Field(title, lambda q: f"{values[q]:,}", lambda: values, tip, numeric=True)
        return field._replace(color=lambda q: "accent" if values[q] else "faint")

    def rate_field(name: str) -> Field:
        values, (title, tip) = np.where(defined[name], getattr(counts, name), np.nan), _RATES[name]
        return Field(
            title + dagger_mark,
            lambda q: percent_text(values[q]) if defined[name][q] else "–",
            lambda: values,
            tip,
            True,
            width=64 if name == "f1" else 0,  # its title is narrower than its values
        )

    def paint_label(painter: QPainter, area: QRectF, q: int) -> None:
        room = int(area.width() - chip_width(QFontMetricsF(painter.font()), Chip("", q)))
        name = painter.fontMetrics().elidedText(labels[q], Qt.TextElideMode.ElideMiddle, room)
        paint_chips(painter, area, [Chip(name, q)])

    def paint_errors(painter: QPainter, area: QRectF, q: int) -> None:
        track = QRectF(area.left(), area.center().y() - 4, area.width(), 8)
        paint_bar(painter, track, tp[q], errors[q], longest)

    return [
        Field("Label", labels.__getitem__, lambda: np.char.lower(labels), paint=paint_label, width=170),
        *map(count_field, _COUNTS),
        *map(rate_field, _RATES),
        Field(
            "Right and wrong",
            lambda q: f"{tp[q]:,} true positives, {errors[q]:,} errors",
            lambda: errors,
            "True positives are solid, and errors are hatched. Sorts by errors.",
            paint=paint_errors,
            width=120,
        ),
    ]
