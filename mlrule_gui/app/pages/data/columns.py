"""Each column's role and type, which the user can change, and the values of the selected one."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from mlrule_gui.app.pages.data.cells import column_field
from mlrule_gui.app.pages.data.profile import DataProfile, FileColumn
from mlrule_gui.app.state.document import Document
from mlrule_gui.app.state.roles import KINDS, ROLES, with_kind, with_role
from mlrule_gui.app.widgets.basics import Combo, ElidedLabel, Label, column, panel, row, tooltip
from mlrule_gui.app.widgets.plot import PlotView
from mlrule_gui.app.widgets.table import Field, TableView
from mlrule_gui.data.read_options import ReadOptions
from mlrule_gui.engine.analysis.summary import distribution
from mlrule_gui.errors import InputError

if TYPE_CHECKING:
    from matplotlib.axes import Axes

FIRST_ROWS = 30


def _first_values(profile: DataProfile, name: str) -> str:
    dataset = profile.split.dataset
    if dataset.read_options.labels and name in dataset.labels:
        return f"yes in {profile.summary.frequencies[dataset.labels.index(name)]:,}{dataset.weighting}"
    if name in (dataset.read_options.tags, dataset.read_options.target):
        return " · ".join(dataset.labels[:8])
    if name not in dataset.passed and name not in dataset.table.index:
        return ""
    text = column_field(dataset, name).text
    return " · ".join([*dict.fromkeys(text(i)[:40] for i in range(min(len(dataset), FIRST_ROWS)))][:8])


def _role_text(item: FileColumn) -> str:
    return "Shown only" if item.kind == "text" else ROLES[item.role][0]


class ColumnsView(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._profile: DataProfile | None = None
        self.table, self.plot = TableView(name="Columns"), PlotView("Values", 120)
        self.name, self.meaning = ElidedLabel(look="heading"), Label(look="small", wrap=True)
        self.role, self.kind = Combo("What the selected columns are for"), Combo("How their values are read")
        for combo, entries in ((self.role, ROLES), (self.kind, KINDS)):
            for index, (key, (title, meaning)) in enumerate(entries.items()):
                combo.addItem(title, key)
                combo.setItemData(index, tooltip(meaning), Qt.ItemDataRole.ToolTipRole)
        self.role.activated.connect(self._set_role)
        self.kind.activated.connect(self._set_kind)
        self.table.selectionModel().selectionChanged.connect(self.show_selection)
        choices = row(
            column(Label("Role", "section"), self.role, spacing=3),
            column(Label("Type", "section"), self.kind, spacing=3),
        )
        hint = Label("A change reads the file again. Earlier runs keep their data.", "small", wrap=True)
        side = panel(column(self.name, choices, self.meaning, self.plot, hint, grow=self.plot))
        side.setFixedWidth(330)
        self.setLayout(row(self.table, side, spacing=16, grow=self.table))

    def set(self, profile: DataProfile, shown: np.ndarray) -> None:
        """The selected columns stay selected, although a new role moves them."""
        names, columns = {item.name for item in self._selected()}, profile.columns
        self.table.select(None)
        self._profile = profile

        def token(j: int) -> str | None:
            role = _role_text(columns[j])
            return None if role == "Feature" else "accent" if role in ("Label", "Tags", "Class") else "muted"

        def kind(j: int) -> str:
            return KINDS[key][0] if (key := columns[j].kind) else ""

        def sortable(title: str, text: Callable[[int], str], **look: Any) -> Field:
            return Field(title, text, lambda: np.array([text(j)[:40].casefold() for j in range(len(columns))]), **look)

        def missing(j: int) -> str:
            return f"{columns[j].missing:,}" if columns[j].missing else ""

        fields = [
            sortable("Column", lambda j: columns[j].name, width=190),
            sortable("Role", lambda j: _role_text(columns[j]), color=token, width=92),
            sortable("Type", kind, width=100),
            Field("Missing", missing, lambda: np.array([item.missing for item in columns]), numeric=True, width=78),
            Field("Values", lambda j: _first_values(profile, columns[j].name), color=lambda _: "muted", width=90),
        ]
        self.table.source.show(fields, shown)
        chosen = [j for j in shown.tolist() if columns[j].name in names]
        chosen = chosen or [j for j in shown.tolist() if columns[j].role == "feature"][:1] or shown[:1].tolist()
        self.table.select(chosen[0] if chosen else None)
        self.table.select_rows(np.array(chosen))

    def show_selection(self) -> None:
        selected = self._selected()
        roles, kinds = {item.role for item in selected}, {item.kind for item in selected}
        self.name.setText(selected[0].name if len(selected) == 1 else f"{len(selected) or 'No'} columns selected")
        self.role.choose(next(iter(roles)) if len(roles) == 1 else None)
        self.kind.choose(next(iter(kinds)) if len(kinds) == 1 else None)
        role, kind = self.role.currentData(), self.kind.currentData()
        self.meaning.setText(KINDS[kind][1] if kind else ROLES[role][1] if role else "")
        self.enable()
        if self._profile is None or len(selected) != 1 or selected[0].kind in (None, "text"):
            self.plot.plot(None)
            return
        dataset, name = self._profile.split.dataset, selected[0].name

        def draw(ax: "Axes", dark: bool) -> None:
            from mlrule_gui.plots.common_keywords import plot_common_keywords
            from mlrule_gui.plots.thresholds import plot_threshold

            if name in dataset.table.texts:
                plot_common_keywords(ax, dataset.examples, name, dark)
                return
            plot_threshold(ax, distribution(dataset.examples, name), (), dark)
            if legend := ax.get_legend():
                legend.remove()

        self.plot.plot(draw)

    def enable(self) -> None:
        """Enable the role and type boxes, unless a file is being read."""
        dataset = self._document.dataset
        ready = bool(dataset and dataset.path and self.table.selectionModel().hasSelection())
        self.role.setEnabled(ready and not self._document.loading.active)
        self.kind.setEnabled(self.role.isEnabled() and self.role.currentData() == "feature")

    def _selected(self) -> list[FileColumn]:
        return [self._profile.columns[j] for j in self.table.selected_rows().tolist()] if self._profile else []

    def _set_role(self) -> None:
        role = self.role.currentData()
        if names := [item.name for item in self._selected() if item.role != role]:
            self._read(lambda options: with_role(options, names, role))

    def _set_kind(self) -> None:
        kind = self.kind.currentData()
        if names := [item.name for item in self._selected() if item.kind != kind]:
            self._read(lambda options: with_kind(options, names, kind))

    def _read(self, change: Callable[[ReadOptions], ReadOptions]) -> None:
        document = self._document
        assert document.dataset
        if (options := change(document.dataset.read_options)).label_columns:
            document.loading.set_read_options(options)
        else:
            document.fail(InputError("Rules need something to predict. First give that role to another column."))
            self.show_selection()
