"""The Data page: the table, its labels, each column's role, and what was guessed."""

from collections import Counter

import numpy as np
from PySide6.QtWidgets import QLayout, QLineEdit, QStackedWidget, QWidget

from mlrule_gui.app.page import MARGIN, SPACING, Page
from mlrule_gui.app.pages.data.cells import table_fields
from mlrule_gui.app.pages.data.columns import ColumnsView
from mlrule_gui.app.pages.data.labels import LabelsView, SetsView
from mlrule_gui.app.pages.data.notes import how_read, remarks
from mlrule_gui.app.pages.data.profile import DataProfile, profile_data
from mlrule_gui.app.state.changes import Change
from mlrule_gui.app.widgets.basics import ElidedLabel, Label, button, column, even_row, row, scrolled
from mlrule_gui.app.widgets.panels import Card, Empty, Segmented, StatTile
from mlrule_gui.app.widgets.table import TableView
from mlrule_gui.engine.evaluation.targets import Target

TILES = {
    "Rows": "All rows of the file. Those with an unknown label or a weight of 0 are left out of learning and scoring.",
    "Features": "The columns that rules may test.",
    "Labels": "What rules predict. A row may have any number of them.",
    "Classes": "What rules predict. A row has exactly one of them.",
    "Positive rows": "The rows that have the label, among those for which it is known.",
    "Cardinality": "The mean number of labels in a row.",
    "Density": "The share of all yes/no answers that are yes: the cardinality divided by the number of labels.",
    "Label sets": "How many different combinations of labels occur.",
}
NOTED_KINDS = {"words": "with words", "numeric": "numeric", "nominal": "with categories"}
"""The tile of the features counts the first of these that occurs."""
VIEWS = {
    "Table": "Every row. Click a column's title to sort by it.",
    "Labels": "How often each one occurs.",
    "Label sets": "The combinations of labels that occur.",
    "Columns": "Each column's role and type. Change them here.",
    "Notes": "What was guessed or left out in reading the file.",
}


class DataPage(Page):
    kinds = ()
    follows = Change.DATA | Change.STATUS

    def empty(self) -> Empty | None:
        return None if self.document.split else self.no_data()

    def build(self) -> QLayout:
        self.profile: DataProfile | None = None
        self.tiles = {title: StatTile(title, tip=tip) for title, tip in TILES.items()}
        self.table, self.columns = TableView(name="Rows"), ColumnsView(self.document)
        self.labels, self.sets = LabelsView(), SetsView()
        self.remarks, self.how_read = Label(wrap=True), Label(look="muted", wrap=True)
        self.reread = button("Change how it is read…", lambda: self.document.ask("read_options"))
        notes = column(
            Label("Guessed or left out", "strong"),
            self.remarks,
            12,
            Label("How the file was read", "strong"),
            self.how_read,
            row(self.reread, None),
            None,
            margins=4,
        )
        self._views = QStackedWidget()
        for view in (self.table, self.labels, self.sets, self.columns, scrolled(notes)):
            self._views.addWidget(view)
        self.view = Segmented({title: title for title in VIEWS}, VIEWS)
        self.search = QLineEdit(placeholderText="Find a column", clearButtonEnabled=True)
        self.search.setMaximumWidth(200)
        self.search.setAccessibleName("Find a column")
        self.footnote = ElidedLabel(look="small")
        card = Card("", column(self._views, self.footnote, spacing=6, grow=self._views), self.search, padding=12)
        card.header.insertWidget(0, self.view)
        self.view.chosen.connect(self._switch)
        self.search.textChanged.connect(self._show_columns)
        tiles = even_row(*self.tiles.values())
        return column(tiles, card, spacing=SPACING, margins=(MARGIN, SPACING, MARGIN, SPACING), grow=card)

    def main_widget(self) -> QWidget:
        return self._views.currentWidget() or self

    def refresh(self, change: Change) -> None:
        split = self.document.split
        assert split
        if change & Change.DATA:
            self.load(lambda _: profile_data(split), self._show)
        self.columns.enable()

    def _show(self, profile: DataProfile) -> None:
        old, self.profile = self.profile, profile
        if old is None or old.split.dataset.path != profile.split.dataset.path:
            self.search.blockSignals(True)
            self.search.clear()
            self.search.blockSignals(False)
            self.table.select(None)
        notes = remarks(profile)
        self.remarks.setText("\n".join(f"•  {remark}" for remark in notes) or "Nothing.")
        self.how_read.setText("\n".join(how_read(profile)))
        self.reread.setEnabled(profile.split.dataset.path is not None)
        self.footnote.setText(notes[0] + f"  ({len(notes) - 1} more under Notes)" * (len(notes) > 1) if notes else "")
        self.view.buttons["Notes"].setText(f"Notes ({len(notes)})" if notes else "Notes")
        dataset = profile.split.dataset
        self.labels.set(profile.summary, dataset.weighting, dataset.examples.exclusive)
        self.sets.set(profile.summary, dataset.weighting)
        self.view.buttons["Labels"].setText("Classes" if dataset.examples.exclusive else "Labels")
        self.view.buttons["Labels"].setVisible(len(dataset.labels) > 1)  # of a single label, its tile says all
        self.view.buttons["Label sets"].setVisible(Target.kind_of(dataset.examples) == "labels")
        if self.view.buttons[self.view.value].isHidden():
            self.view.set_value("Table")
        self._show_tiles(profile)
        self._show_columns()
        self._switch()

    def _show_tiles(self, profile: DataProfile) -> None:
        dataset, summary = profile.split.dataset, profile.summary
        table, unknown = dataset.table, len(dataset) - len(dataset.examples)
        of_rows = [f"{unknown:,} left out"] * bool(unknown) + [f"count as {summary.rows:,}"] * bool(dataset.weighting)
        kinds = Counter[str](feature.kind for feature in table.columns)
        of_features = next((f"{kinds[kind]:,} {words}" for kind, words in NOTED_KINDS.items() if kinds[kind]), "")
        figures = {
            "Rows": (f"{len(dataset):,}", ", ".join(of_rows)),
            "Features": (f"{len(table.columns):,}", "mostly zeros" if table.is_sparse else of_features),
        }
        commonest = summary.frequencies.argmax()
        share = f"{summary.shares[commonest]:.1%} have {summary.labels[commonest]}"
        if len(dataset.labels) == 1:
            figures["Positive rows"] = f"{summary.frequencies[0]:,}", share
        elif dataset.examples.exclusive:
            figures["Classes"] = f"{len(dataset.labels):,}", share
        else:
            figures |= {
                "Labels": (f"{len(dataset.labels):,}", ""),
                "Cardinality": (f"{summary.cardinality:.2f}", "labels per row"),
                "Density": (f"{summary.density:.1%}", "of answers are yes"),
                "Label sets": (f"{summary.distinct_sets:,}", "combinations"),
            }
        for title, tile in self.tiles.items():
            tile.setVisible(title in figures)
            if title in figures:
                tile.set(*figures[title])

    def _show_columns(self) -> None:
        assert self.profile
        wanted, columns = self.search.text().casefold(), self.profile.columns
        shown = [j for j, item in enumerate(columns) if wanted in item.name.casefold()]
        fields = table_fields(self.profile, [columns[j] for j in shown])
        self.table.horizontalHeader().setStretchLastSection(len(fields) < 40)  # it makes each resize visit every column
        self.table.source.show(fields, len(self.profile.uses))
        self.columns.set(self.profile, np.array(shown, dtype=np.intp))

    def _switch(self) -> None:
        view = self.view.value
        self._views.setCurrentIndex(list(VIEWS).index(view))
        self.search.setVisible(view in ("Table", "Columns"))
        self.footnote.setVisible(view in ("Table", "Columns") and bool(self.footnote.text()))
