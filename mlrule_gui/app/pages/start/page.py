"""The first page: a place to drop a file, the latest files, the samples and the lesson."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QPushButton, QSizePolicy, QWidget

from mlrule_gui.app.page import Page
from mlrule_gui.app.pages.start.example_rules import ExampleRules
from mlrule_gui.app.state import recent
from mlrule_gui.app.state.changes import Change
from mlrule_gui.app.widgets.basics import (
    ElidedLabel,
    Icon,
    Label,
    button,
    clear,
    column,
    even_row,
    panel,
    row,
    scrolled,
    set_look,
    tooltip,
)
from mlrule_gui.app.widgets.panels import Card
from mlrule_gui.data.samples import SAMPLES, SampleFile

_SAMPLE_ICONS = (
    "ticket-confirmation-outline",
    "package-variant-closed",
    "engine-outline",
    "account-arrow-right-outline",
)
_FILE_ICONS = {".mlrule": "briefcase-outline", ".json": "format-list-numbered"}
_RECENT_SHOWN = 4


class Tile(QPushButton):
    """A button that holds a layout."""

    def __init__(self, name: str, content: QWidget, clicked: Callable[[], object], look: str = "tile") -> None:
        super().__init__()
        set_look(self, look)
        self.setAccessibleName(name)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAutoDefault(True)  # Enter presses it
        policy = QSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Minimum)
        policy.setHeightForWidth(content.hasHeightForWidth())
        self.setSizePolicy(policy)
        content.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._content = content
        self.setLayout(column(content))
        self.clicked.connect(lambda: clicked())

    def sizeHint(self) -> QSize:
        return self._content.sizeHint()


def _tile(icon: str, title: str, text: str, link_text: str, clicked: Callable[[], object]) -> Tile:
    head = row(Icon(icon, "accent", 24), Label(title, "heading"), None)
    foot = row(Label(link_text, "accent"), Icon("arrow-right", "accent", 15), None, spacing=4)
    return Tile(title, panel(column(head, Label(text, "muted", wrap=True), None, foot, spacing=6, margins=14)), clicked)


class StartPage(Page):
    kinds = ()
    follows = Change.DATA | Change.RUNS
    sample_chosen = Signal(object)
    file_chosen = Signal(object)

    def build(self) -> QWidget:
        introduction = (
            "Open a table with a yes/no outcome, classes or tags. Get a short list of rules that predicts them "
            "from numbers, categories and words, see the reason for each prediction, and export the list."
        )
        words = column(None, Label("Rules you can read", "display"), Label(introduction, "muted", wrap=True), None)
        words.setContentsMargins(0, 0, 32, 0)
        top = even_row(panel(words), ExampleRules())

        opener = button("Open a file…", lambda: self.document.ask("open"), icon="folder-open-outline", look="primary")
        formats = Label("CSV, Excel, Parquet or ARFF, or a saved model or project", "small")
        parts = Icon("tray-arrow-down", "faint", 34), Label("Drop a table here", "heading"), formats, opener
        self.target = panel(
            column(None, *(row(None, part, None) for part in parts), None, spacing=6, margins=14), "drop"
        )
        self._recent = column(spacing=0)
        self._recent_card = Card("Recent", self._recent)
        own_files = even_row(self.target, self._recent_card)

        tiles = [self._sample_tile(sample, icon) for sample, icon in zip(SAMPLES, _SAMPLE_ICONS, strict=False)]
        text = "How a rule's labels are searched, and when most of the search can be skipped. It needs no data."
        tiles.append(_tile("flask-outline", "Pruning lesson", text, "Start the lesson", self._open_lesson))
        samples = column(Label("OR TRY IT FIRST", "section"), row(*tiles, spacing=12))

        content = panel(column(top, 8, own_files, 4, samples, spacing=16))
        content.setMaximumWidth(self.fontMetrics().height() * 72)
        middle = row(None, content, None, spacing=0)
        middle.setStretch(1, 100)
        return scrolled(column(None, middle, None, margins=(24, 16, 24, 16), spacing=0))

    def refresh(self, change: Change) -> None:
        clear(self._recent)
        paths = [Path(entry.path) for entry in recent.files()[:_RECENT_SHOWN]]
        for path in paths:
            self._recent.addWidget(self._recent_tile(path))
        self._recent_card.setVisible(bool(paths))
        self._recent.addStretch(1)

    def showEvent(self, event: QShowEvent) -> None:
        if self.content:
            self.refresh(Change.ALL)
        super().showEvent(event)

    def _open_lesson(self) -> None:
        self.document.go("lab", "lesson")

    def _sample_tile(self, sample: SampleFile, icon: str) -> Tile:
        return _tile(icon, sample.title, sample.description, "Show its rules", lambda: self.sample_chosen.emit(sample))

    def _recent_tile(self, path: Path) -> Tile:
        folder = ElidedLabel(str(path.parent), "small")
        folder.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        icon = Icon(_FILE_ICONS.get(path.suffix.lower(), "table"))
        line = row(icon, ElidedLabel(path.name), folder, margins=(6, 6, 6, 6), grow=folder)
        tile = Tile(path.name, panel(line), lambda: self.file_chosen.emit(path), "quiet")
        tile.setToolTip(tooltip(str(path)))
        return tile
