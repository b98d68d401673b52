"""The lab's content: five tabs on one example, and the lesson that leads through them."""

from pathlib import Path

from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QStackedWidget, QWidget

from mlrule_gui.app.page import MARGIN
from mlrule_gui.app.pages.lab.comparison_tab import ComparisonTab
from mlrule_gui.app.pages.lab.covering_tab import CoveringTab
from mlrule_gui.app.pages.lab.example_picker import ExamplePicker
from mlrule_gui.app.pages.lab.exercise_tab import ExerciseTab
from mlrule_gui.app.pages.lab.export_dialog import LabExportDialog
from mlrule_gui.app.pages.lab.lesson import LessonPart
from mlrule_gui.app.pages.lab.lesson_bar import LessonBar
from mlrule_gui.app.pages.lab.safety_tab import SafetyTab
from mlrule_gui.app.pages.lab.search_tab import SearchTab
from mlrule_gui.app.pages.lab.setting_bar import SettingBar
from mlrule_gui.app.pages.lab.state import LabState
from mlrule_gui.app.state.document import Document
from mlrule_gui.app.state.navigation import LabPayload
from mlrule_gui.app.widgets.basics import button, column, row
from mlrule_gui.app.widgets.panels import Empty, EmptyState, Segmented
from mlrule_gui.app.widgets.tree.large_type import large_type_button, type_size
from mlrule_gui.app.worker import Worker
from mlrule_gui.engine.lab.examples import SETTING_NAMES, LabExample

TABS = {
    "search": ("Search", "Edit a label matrix and watch its tree.", SearchTab),
    "exercise": ("Exercise", "Work out the tree yourself, and have each answer checked.", ExerciseTab),
    "comparison": ("Side by side", "All searches on the same matrix.", ComparisonTab),
    "safety": ("Is pruning safe here?", "The thesis's claims, put to the test.", SafetyTab),
    "covering": ("Covering", "How a list grows, rule by rule.", CoveringTab),
}
SHOW_VALUES = ("search", "comparison")


class LabTabs(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document, self.state = document, LabState(self, document)
        self._tabs: dict[str, QWidget] = {}
        self._exporter = Worker(self, document.fail)
        self._stack, self.lesson = QStackedWidget(), LessonBar(lambda: document.ask("glossary"))
        self.tab_bar = Segmented({key: tab[0] for key, tab in TABS.items()}, {k: tab[1] for k, tab in TABS.items()})
        self.picker = ExamplePicker(document, self.state)
        self.bar = SettingBar(self.state.example.settings, SETTING_NAMES)
        self.lesson_button = button("Lesson", icon="school-outline", tip="From a first rule to pruning, step by step.")
        self.lesson_button.setCheckable(True)
        actions = {"Work on it": lambda: self.enter("exercise"), "Show the solution": self.state.reveal}
        text = "The tree would give the answers away. Show it to compare, or to change the matrix or the setting."
        self._curtain = EmptyState(Empty("eye-off-outline", "This is an exercise", text, actions))
        self._stack.addWidget(self._curtain)
        top = row(self.tab_bar, None, self.picker, self.lesson_button, large_type_button())
        top.setStretch(2, 99)
        parts = (top, self.lesson, self.bar, self._stack)
        self.setLayout(column(*parts, margins=(MARGIN, 10, MARGIN, 10), grow=self._stack))
        self.tab_bar.chosen.connect(self.enter)
        self.bar.changed.connect(lambda: self.state.set_settings(**self.bar.form.values()))
        self.state.changed.connect(self._follow)
        self.state.loaded.connect(self._show_loaded)
        self.lesson_button.clicked.connect(self._teach)
        self.lesson.turned.connect(self._turn)
        self.lesson.closed.connect(lambda: self._teach(False))
        type_size.changed.connect(self._follow)
        document.was_reset.connect(self._show_loaded)
        self._show_loaded()

    def receive(self, payload: LabPayload) -> None:
        if isinstance(payload, LabExample):
            self.state.load(payload)
        elif isinstance(payload, Path):
            self.picker.open(payload)
        elif payload == "lesson":
            self._teach(True)
        else:
            tab = self._stack.currentWidget()
            tree = tab.panel if isinstance(tab, SearchTab) and tab.panel.diagram else None
            as_exercises = self.tab_bar.value == "exercise"
            LabExportDialog(self, self._document, self.state, self._exporter, tree, as_exercises).open()

    def main_widget(self) -> QWidget:
        tab = self._stack.currentWidget()
        return tab.panel.canvas if isinstance(tab, SearchTab) else tab or self

    def tab(self, key: str) -> QWidget:
        """Made when it is first needed."""
        if key not in self._tabs:
            tab = self._tabs[key] = TABS[key][2](self._document, self.state)
            self._stack.addWidget(tab)
            if isinstance(tab, SearchTab):
                tab.editor.grid.names_asked.connect(self.picker.ask_names)
        return self._tabs[key]

    def enter(self, key: str) -> None:
        """The tab gets the keys, unless the arrow keys are going through the tabs."""
        keeps_focus = self.tab_bar.isAncestorOf(self.focusWidget() or self)
        self.tab_bar.set_value(key)
        if key == "exercise":
            self.state.conceal()
        self._follow()
        if self.isVisible() and not keeps_focus:
            self.main_widget().setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Paste):
            self.picker.paste()
        elif event.matches(QKeySequence.StandardKey.Copy) and self.picker.isVisible():
            self.picker.copy()
        else:
            event.ignore()

    def _follow(self) -> None:
        example, key, teaching = self.state.example, self.tab_bar.value, self.lesson_button.isChecked()
        hidden = key in SHOW_VALUES and self.state.hides_values
        crowded = teaching and type_size.large and key == "search"  # the lesson then names the setting
        self.bar.set(example.settings)
        self.lesson.follow(example, key, names_setting=crowded)
        self.lesson.setVisible(teaching)
        self.picker.follow(for_exercise=key == "exercise")
        self.picker.setVisible(key in (*SHOW_VALUES, "exercise"))
        self.bar.setVisible(key in SHOW_VALUES and not hidden and not crowded)
        self._stack.setCurrentWidget(self._curtain if hidden else self.tab(key))

    def _show_loaded(self) -> None:
        self.lesson_button.setChecked(False)
        self.enter("exercise" if self.state.hides_values else "search")

    def _teach(self, teaching: bool) -> None:
        """The lesson goes on where it was left."""
        self.lesson_button.setChecked(teaching)
        self._follow()
        if teaching:
            self.lesson.turn_to(self.lesson.position)

    def _turn(self, part: LessonPart) -> None:
        self.state.show(part.example)
        self.enter(part.tab)
        if isinstance(tab := self.tab(part.tab), ComparisonTab):
            tab.show_growth()
        elif isinstance(tab, SearchTab):
            tab.point_at(part.head)
