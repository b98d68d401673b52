"""The lab's content: four tabs on one exercise, and the lesson that leads through them."""

from msgspec.structs import replace
from PySide6.QtWidgets import QStackedWidget, QWidget

from mlrule_gui.app.page import MARGIN
from mlrule_gui.app.pages.lab.comparison_tab import ComparisonTab
from mlrule_gui.app.pages.lab.covering_tab import CoveringTab
from mlrule_gui.app.pages.lab.lesson import LessonBar, LessonPart
from mlrule_gui.app.pages.lab.safety_tab import SafetyTab
from mlrule_gui.app.pages.lab.search_tab import SearchTab
from mlrule_gui.app.pages.lab.setting_bar import SettingBar
from mlrule_gui.app.pages.lab.state import LabState
from mlrule_gui.app.state.document import Document
from mlrule_gui.app.state.navigation import LabPayload
from mlrule_gui.app.widgets.basics import Combo, button, column, row
from mlrule_gui.app.widgets.panels import Segmented
from mlrule_gui.app.widgets.tree.large_type import Prose, large_type_button, type_size
from mlrule_gui.engine.lab.matrices import Exercise
from mlrule_gui.engine.lab.presets import PRESETS

TABS = {
    "search": ("Search", "Edit a label matrix and watch its tree.", SearchTab),
    "comparison": ("Side by side", "All searches on the same matrix.", ComparisonTab),
    "safety": ("Is pruning safe here?", "The thesis's claims, put to the test.", SafetyTab),
    "covering": ("Covering", "How a list grows, rule by rule.", CoveringTab),
}
SETTING_NAMES = ("heuristic", "beta", "averaging", "evaluation", "targets")


class LabTabs(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document, self.state = document, LabState(self)
        self._tabs: dict[str, QWidget] = {}
        self._stack, self.lesson, self.note = QStackedWidget(), LessonBar(), Prose(look="muted")
        self.tab_bar = Segmented({key: tab[0] for key, tab in TABS.items()}, {k: tab[1] for k, tab in TABS.items()})
        self.examples = Combo("The figures and the table are those of Rapp's thesis (2016).", characters=14)
        self.examples.setMaximumWidth(320)
        self.examples.setAccessibleName("Example")
        for key, preset in PRESETS.items():
            self.examples.addItem(preset.title, key)
        self.bar = SettingBar(self.state.exercise.settings, SETTING_NAMES)
        self.lesson_button = button("Lesson", icon="school-outline", tip="A short guided tour of pruning.")
        self.lesson_button.setCheckable(True)
        top = row(self.tab_bar, None, self.examples, self.lesson_button, large_type_button())
        top.setStretch(2, 9)
        parts = (top, self.lesson, self.bar, self.note, self._stack)
        self.setLayout(column(*parts, margins=(MARGIN, 10, MARGIN, 10), grow=self._stack))
        self.tab_bar.chosen.connect(self.enter)
        self.examples.activated.connect(lambda index: self.state.put(PRESETS[self.examples.itemData(index)]))
        self.bar.changed.connect(lambda: self.state.set_settings(**self.bar.form.values()))
        self.state.changed.connect(self._follow)
        self.state.loaded.connect(self._show_loaded)
        self.lesson_button.clicked.connect(self._teach)
        self.lesson.turned.connect(self._turn)
        self.lesson.closed.connect(lambda: self._teach(False))
        type_size.changed.connect(self._follow)
        self.enter("search")

    def receive(self, payload: LabPayload) -> None:
        if isinstance(payload, Exercise):
            self.state.load(payload)
        else:
            self._teach(True)

    def main_widget(self) -> QWidget:
        tab = self.tab(self.tab_bar.value)
        return tab.panel.canvas if isinstance(tab, SearchTab) else tab

    def tab(self, key: str) -> QWidget:
        """Made when it is first needed."""
        if key not in self._tabs:
            self._tabs[key] = TABS[key][2](self._document, self.state)
            self._stack.addWidget(self._tabs[key])
        return self._tabs[key]

    def enter(self, key: str) -> None:
        self.tab_bar.set_value(key)
        self._follow()
        self._stack.setCurrentWidget(self.tab(key))

    def _follow(self) -> None:
        exercise, teaching = self.state.exercise, self.lesson_button.isChecked()
        shows_exercise = self.tab_bar.value in ("search", "comparison")
        self.examples.setPlaceholderText(exercise.title)
        self.examples.setCurrentIndex(self.examples.findText(exercise.title))
        self.bar.set(exercise.settings)
        self.note.setText(exercise.note)
        self.lesson.setVisible(teaching)
        self.examples.setVisible(shows_exercise)
        self.bar.setVisible(shows_exercise and not (teaching and type_size.large and self.tab_bar.value == "search"))
        self.note.setVisible(shows_exercise and bool(exercise.note) and not teaching)

    def _show_loaded(self) -> None:
        self.lesson_button.setChecked(False)
        self.enter("search")

    def _teach(self, teaching: bool) -> None:
        self.lesson_button.setChecked(teaching)
        self._follow()
        if teaching:
            self.lesson.turn_to(0)

    def _turn(self, part: LessonPart) -> None:
        preset = PRESETS[part.preset]
        self.state.put(preset._replace(settings=replace(preset.settings, head_search=part.search)))
        self.enter(part.tab)
        if isinstance(tab := self.tab(part.tab), ComparisonTab):
            tab.show_growth()
