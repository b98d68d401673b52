"""The row's texts with their highlights. Typing in one is a what-if change."""

from itertools import chain

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from mlrule_gui.app.pages.predictions.case import Case
from mlrule_gui.app.pages.predictions.listing import MAX_SHOWN_TEXTS
from mlrule_gui.app.widgets.basics import ElidedLabel, column, tooltip
from mlrule_gui.app.widgets.highlighting import LEGEND_TIP, MAX_LENGTH, HighlightedEdit

_LINES = 6  # for all texts together


class TextBox(HighlightedEdit):
    """One cell of words or of a list."""

    def show_cell(self, case: Case, name: str) -> None:
        texts = case.values.texts[name]
        self.show_text(texts[0], case.highlights.get(name, ()), lambda mark: f"It {case.explain(mark)}")
        self.setAccessibleName(name)
        self.setPlaceholderText("Type a text to see its labels" if texts.kind == "words" else "Items, with commas")
        too_long = f"only its first {MAX_LENGTH:,} characters are shown, so it cannot be edited."
        tip = f"{name}: {too_long if self.isReadOnly() else 'type to try it out.'}"
        self.setToolTip(tooltip(f"{tip}\n{LEGEND_TIP}" if case.walk else tip))


class TextsView(QWidget):
    """Its boxes are hidden, not remade, so they keep their place in the tab order."""

    tried = Signal(object)  # changed texts, by column name

    def __init__(self) -> None:
        super().__init__()
        self._names: tuple[str, ...] = ()
        self._places = [(ElidedLabel(look="small"), TextBox(_LINES)) for _ in range(MAX_SHOWN_TEXTS)]
        for place, (_, box) in enumerate(self._places):
            box.edited.connect(lambda text, place=place: self.tried.emit({self._names[place]: text}))
        self.setLayout(column(*chain(*self._places), spacing=3))

    @property
    def boxes(self) -> list[TextBox]:
        return [box for _, box in self._places[: len(self._names)]]

    def show_case(self, case: Case) -> None:
        names = self._names = case.listing.text_columns
        self.setVisible(bool(names))
        for (title, box), name in zip(self._places, names, strict=False):
            box.lines = _LINES // len(names)
            box.show_cell(case, name)
            title.setText(name)
        is_plain = len(names) == 1 and case.values.column(names[0]).kind == "words"  # then it needs no title
        for place, (title, box) in enumerate(self._places):
            title.setVisible(place < len(names) and not is_plain)
            box.setVisible(place < len(names))

    def start_afresh(self) -> None:
        for box in self.boxes:
            box.setReadOnly(False)
            box.clear()
        self.boxes[0].setFocus()
