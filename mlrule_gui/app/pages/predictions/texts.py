"""The row's texts with their highlights. Typing in one is a what-if change."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from mlrule_gui.app.pages.predictions.case import Case
from mlrule_gui.app.widgets.basics import ElidedLabel, clear, column, tooltip
from mlrule_gui.app.widgets.highlighting import LEGEND_TIP, MAX_LENGTH, HighlightedEdit
from mlrule_gui.engine.table import Column

_LINES = 6  # for all texts together


class TextBox(HighlightedEdit):
    """One cell of words or of a list."""

    def __init__(self, shown: Column, lines: int) -> None:
        super().__init__(lines)
        self.column = shown
        self.setAccessibleName(shown.name)
        self.setPlaceholderText("Type a text to see its labels" if shown.kind == "words" else "Items, with commas")

    def show_case(self, case: Case) -> None:
        name = self.column.name
        self.show_text(
            case.values.texts[name][0], case.highlights.get(name, ()), lambda mark: f"It {case.explain(mark)}"
        )
        too_long = f"Only its first {MAX_LENGTH:,} characters are shown, so it cannot be edited."
        self.setToolTip(
            tooltip(
                f"{name}: {too_long if self.isReadOnly() else 'type to try it out.'}"
                + f"\n{LEGEND_TIP}" * bool(case.walk)
            )
        )


class TextsView(QWidget):
    tried = Signal(object)  # changed texts, by column name

    def __init__(self) -> None:
        super().__init__()
        self.boxes: list[TextBox] = []
        self._layout = column(spacing=3)
        self.setLayout(self._layout)

    def show_case(self, case: Case) -> None:
        columns = list(map(case.values.column, case.listing.text_columns))
        if columns != [box.column for box in self.boxes]:
            clear(self._layout)
            self.boxes = [self._add(shown, len(columns)) for shown in columns]
        for box in self.boxes:
            box.show_case(case)
        self.setVisible(bool(columns))

    def _add(self, shown: Column, count: int) -> TextBox:
        box = TextBox(shown, _LINES // count)
        box.edited.connect(lambda text: self.tried.emit({shown.name: text}))
        if count > 1 or shown.kind != "words":
            self._layout.addWidget(ElidedLabel(shown.name, "small"))
        self._layout.addWidget(box)
        return box

    def start_afresh(self) -> None:
        for box in self.boxes:
            box.setReadOnly(False)
            box.clear()
        self.boxes[0].setFocus()
