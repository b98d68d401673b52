"""The table of rows, with its filters."""

from PySide6.QtCore import QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtGui import QFontMetricsF, QKeySequence, QShortcut
from PySide6.QtWidgets import QHeaderView, QLineEdit, QSizePolicy, QStackedLayout

from mlrule_gui.app.pages.predictions import label_chips
from mlrule_gui.app.pages.predictions.fields import TEXT_PADDING, fields_of, text_lines
from mlrule_gui.app.pages.predictions.filter_field import FilterField
from mlrule_gui.app.pages.predictions.listing import Listing
from mlrule_gui.app.pages.predictions.query import Matches, RowQuery, outcomes_for
from mlrule_gui.app.state.navigation import RowFilter
from mlrule_gui.app.theme import theme
from mlrule_gui.app.widgets.basics import Combo, ElidedLabel, Label, column, row, set_look, tooltip
from mlrule_gui.app.widgets.highlighting import line_height
from mlrule_gui.app.widgets.number_box import NumberBox
from mlrule_gui.app.widgets.painting import Chips
from mlrule_gui.app.widgets.panels import Banner, Card, Empty, EmptyState
from mlrule_gui.app.widgets.table import TableView
from mlrule_gui.engine.limits import MAX_ROWS
from mlrule_gui.plots.style import short

_TYPING_MS = 200


class Browser(Card):
    """It shows what it is given; the page runs each `query` that it asks for."""

    query_changed = Signal()

    def __init__(self) -> None:
        self.outcome = Combo("Show only the rows with this outcome, on any label or on the chosen one.", 11)
        self.label = Combo("Look at one label only.", 9)
        self.search = QLineEdit(placeholderText="Search", clearButtonEnabled=True)
        self.where, self.top = FilterField(), NumberBox(0, MAX_ROWS, step=50)
        self.top.setSpecialValueText("all")
        self.top.setKeyboardTracking(True)
        self.top.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.top.setToolTip(tooltip("Keep only so many rows: those with the highest score, or the greatest doubt."))
        self.given, self.remark = Banner(), Label(look="small", wrap=True)
        self.table = TableView(stretch=1)
        self.count, self.legend = ElidedLabel(look="small"), Chips(label_chips.LEGEND)
        nothing = EmptyState(Empty("filter-outline", "No row matches", "", {"Clear the filters": self.clear_filters}))
        self._stack = QStackedLayout()
        self._stack.addWidget(self.table)
        self._stack.addWidget(nothing)
        filters = row(self.outcome, self.label, self.search, grow=self.search)
        foot = row(self.count, self.legend, grow=self.count)
        conditions = row(self.where, Label("Top", "muted"), self.top, grow=self.where)
        parts = filters, conditions, self.remark, self.given, self._stack, foot
        super().__init__("", column(*parts, grow=self._stack), padding=10)
        self.listing: Listing | None = None
        self.found: Matches | None = None
        self.fault = ""  # of the conditions
        self._row_height = self.table.verticalHeader().defaultSectionSize()
        self._given: RowFilter | None = None
        self._labels: tuple[str, ...] = ()
        self._typing = QTimer(self, singleShot=True, interval=_TYPING_MS)
        self.legend.setFont(theme.font(0.85))
        self.legend.setToolTip(tooltip(label_chips.LEGEND_TIP))
        self.search.setToolTip(tooltip("Find rows by their id, their text or a label's name (Ctrl+F)."))
        self.search.addAction(theme.icon("magnify"), QLineEdit.ActionPosition.LeadingPosition)
        names = {self.outcome: "Outcome", self.label: "Label", self.search: "Search", self.table: "Rows"}
        for widget, name in (*names.items(), (self.top, "Top rows")):
            widget.setAccessibleName(name)
        for signal in (self.outcome.activated, self.label.activated, self.search.returnPressed, self._typing.timeout):
            signal.connect(self._ask)
        for signal in (self.search.textEdited, self.where.textEdited, self.top.valueChanged):
            signal.connect(lambda: self._typing.start())
        QShortcut(QKeySequence.StandardKey.Find, self, lambda: self.search.setFocus(Qt.FocusReason.ShortcutFocusReason))

    @property
    def query(self) -> RowQuery:
        chosen = self.outcome.currentData(), self.label.currentData(), self.search.text().strip(), self._given
        return RowQuery(*chosen, self.where.text().strip(), int(self.top.value()) or None)

    @property
    def typing(self) -> bool:
        return self._typing.isActive()

    def clear_filters(self) -> None:
        self.set_query(RowQuery())
        self._ask()

    def set_query(self, query: RowQuery) -> None:
        self._given = query.given
        self.outcome.choose(query.outcome)
        self.label.choose(query.label)
        for field, text in ((self.search, query.text), (self.where, query.where)):
            if field.text().strip() != text:
                field.setText(text)
        if self.top.value() != (query.top or 0):
            with QSignalBlocker(self.top):
                self.top.setValue(query.top or 0)
        self.given.say(query.given.title if query.given else "", "info", {"Show all rows": self.clear_filters})

    def show_rows(self, listing: Listing, found: Matches, fault: str = "") -> None:
        if listing is not self.listing:
            more = label_chips.line_pitch(QFontMetricsF(self.table.font())) * listing.is_crowded
            if listing.text_columns:
                more = TEXT_PADDING + len(listing.text_columns) * text_lines(listing) * line_height(theme.font(0.92))
            self.table.verticalHeader().setDefaultSectionSize(self._row_height + more)
        self.listing, self.found, self.fault, picks = listing, found, fault, found.picks
        self.where.columns = listing.columns
        self.remark.setText(f"The filter is not applied. {fault}" if fault else found.note)
        set_look(self.remark, "warning" if fault else "small")
        self.remark.setVisible(bool(self.remark.text()))
        self.table.source.show(fields_of(listing, found), picks)
        header = self.table.horizontalHeader()
        for position, field in enumerate(self.table.source.fields):
            if field.paint and not field.width:
                header.setSectionResizeMode(position, QHeaderView.ResizeMode.Stretch)
        self._stack.setCurrentIndex(0 if len(picks) else 1)
        rows = listing.rows
        listed = f"{len(picks):,} of " * (len(picks) < len(rows)) + rows.in_words(len(rows))
        self.count.setText(listed + f", counting as {rows.count(picks):,}" * bool(rows.weighting))
        self.legend.setVisible(listing.scored)

    def offer_choices(self, listing: Listing) -> None:
        """Fill the filters' lists. Call `set_query` next."""
        outcomes = outcomes_for(listing)
        if [self.outcome.itemData(position) for position in range(self.outcome.count())] != list(outcomes):
            self.outcome.clear()
            for key, title in outcomes.items():
                self.outcome.addItem(title, key)
        if listing.labels != self._labels:
            self._labels = listing.labels
            self.label.setVisible(len(listing.labels) > 1)
            self.label.clear()
            self.label.addItem("Any label", None)
            for q, label in enumerate(listing.labels):
                self.label.addItem(short(label, 60), q)

    def _ask(self) -> None:
        self._typing.stop()
        self.query_changed.emit()
