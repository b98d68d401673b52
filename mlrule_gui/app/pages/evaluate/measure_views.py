"""The measures in plain words: the few that come first, and all 16."""

from collections.abc import Callable
from typing import Any

from PySide6.QtWidgets import QWidget

from mlrule_gui.app.pages.evaluate.scorecard import ORDER, meaning
from mlrule_gui.app.widgets.basics import row
from mlrule_gui.app.widgets.panels import StatTile
from mlrule_gui.app.widgets.table import Field, TableView
from mlrule_gui.engine.evaluation.catalogue import MEASURES

Text = Callable[[str], str]
"""From a measure's key to what is shown for it."""

BASELINE_TIP = "One fixed answer for every row: what any model should beat."
_PLAIN = {
    "subset_accuracy": "Rows fully right",
    "micro_f1": "All labels together",
    "macro_f1": "The average label",
    "hamming_loss": "Wrong answers",
}


class Headline(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.tiles = {
            key: StatTile(f"{words} · {MEASURES[key].title}", tip=meaning(key)) for key, words in _PLAIN.items()
        }
        layout = row(spacing=12)
        for tile in self.tiles.values():
            tile.setMinimumWidth(150)
            layout.addWidget(tile, 1)
        self.setLayout(layout)

    def set(self, value: Text, note: Text) -> None:
        for key, tile in self.tiles.items():
            tile.set(value(key), note(key))


class MeasureTable(TableView):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("All measures")

    def set(self, title: str, value: Text, baseline: Text, width: int = 90) -> None:
        def field(title: str, text: Text, **look: Any) -> Field:
            return Field(title, lambda line: text(ORDER[line]), **look)

        fields = [
            field("Measure", lambda key: MEASURES[key].title, width=150),
            field(title, value, numeric=True, width=width),
            field("Baseline", baseline, tip=BASELINE_TIP, numeric=True, color=lambda _: "muted", width=width),
            field("What it means", meaning, color=lambda _: "muted"),
        ]
        self.source.show(fields, len(ORDER))
