"""The lab's content: four rooms around one bench, and the lesson that leads through them."""

from msgspec.structs import replace
from PySide6.QtWidgets import QStackedWidget, QWidget

from mlrule_gui.app.page import MARGIN
from mlrule_gui.app.pages.lab.bench import Bench
from mlrule_gui.app.pages.lab.comparison_room import ComparisonRoom
from mlrule_gui.app.pages.lab.covering_room import CoveringRoom
from mlrule_gui.app.pages.lab.lesson import LessonBar, Part
from mlrule_gui.app.pages.lab.safety_room import SafetyRoom
from mlrule_gui.app.pages.lab.search_room import SearchRoom
from mlrule_gui.app.pages.lab.setting_bar import SettingBar
from mlrule_gui.app.state.document import Document
from mlrule_gui.app.widgets.basics import Combo, button, column, row
from mlrule_gui.app.widgets.panels import Segmented
from mlrule_gui.app.widgets.tree.large_type import Prose, large_type_button, type_size
from mlrule_gui.engine.lab.matrices import Exercise
from mlrule_gui.engine.lab.presets import PRESETS

ROOMS = {
    "search": ("Search", "Edit a label matrix and watch its tree.", SearchRoom),
    "comparison": ("Side by side", "All searches on the same matrix.", ComparisonRoom),
    "safety": ("Is pruning safe here?", "The thesis's claims, put to the test.", SafetyRoom),
    "covering": ("Covering", "How a list grows, rule by rule.", CoveringRoom),
}
SETTING_NAMES = ("heuristic", "beta", "averaging", "evaluation", "targets")


class Rooms(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document, self.bench = document, Bench(self)
        self._rooms: dict[str, QWidget] = {}
        self._stack, self.lesson, self.note = QStackedWidget(), LessonBar(), Prose(look="muted")
        self.tabs = Segmented({key: room[0] for key, room in ROOMS.items()}, {k: room[1] for k, room in ROOMS.items()})
        self.examples = Combo("The figures and the table are those of Rapp's thesis (2016).", characters=14)
        self.examples.setMaximumWidth(320)
        self.examples.setAccessibleName("Example")
        for key, preset in PRESETS.items():
            self.examples.addItem(preset.title, key)
        self.bar = SettingBar(self.bench.exercise.settings, SETTING_NAMES)
        self.lesson_button = button("Lesson", icon="school-outline", tip="A short guided tour of pruning.")
        self.lesson_button.setCheckable(True)
        top = row(self.tabs, None, self.examples, self.lesson_button, large_type_button())
        top.setStretch(2, 9)
        parts = (top, self.lesson, self.bar, self.note, self._stack)
        self.setLayout(column(*parts, margins=(MARGIN, 10, MARGIN, 10), grow=self._stack))
        self.tabs.chosen.connect(self.enter)
        self.examples.activated.connect(lambda place: self.bench.put(PRESETS[self.examples.itemData(place)]))
        self.bar.changed.connect(lambda: self.bench.set_settings(**self.bar.form.values()))
        self.bench.changed.connect(self._follow)
        self.bench.loaded.connect(self._show_loaded)
        self.lesson_button.clicked.connect(self._teach)
        self.lesson.turned.connect(self._turn)
        self.lesson.closed.connect(lambda: self._teach(False))
        type_size.changed.connect(self._follow)
        self.enter("search")

    def receive(self, payload: object) -> None:
        if isinstance(payload, Exercise):
            self.bench.load(payload)
        elif payload == "lesson":
            self._teach(True)

    def main_widget(self) -> QWidget:
        room = self.room(self.tabs.value)
        return room.panel.canvas if isinstance(room, SearchRoom) else room

    def room(self, key: str) -> QWidget:
        """Made when it is first needed."""
        if key not in self._rooms:
            self._rooms[key] = ROOMS[key][2](self._document, self.bench)
            self._stack.addWidget(self._rooms[key])
        return self._rooms[key]

    def enter(self, key: str) -> None:
        self.tabs.set_value(key)
        self._follow()
        self._stack.setCurrentWidget(self.room(key))

    def _follow(self) -> None:
        exercise, teaching = self.bench.exercise, self.lesson_button.isChecked()
        on_bench = self.tabs.value in ("search", "comparison")
        self.examples.setPlaceholderText(exercise.title)
        self.examples.setCurrentIndex(self.examples.findText(exercise.title))
        self.bar.set(exercise.settings)
        self.note.setText(exercise.note)
        self.lesson.setVisible(teaching)
        self.examples.setVisible(on_bench)
        self.bar.setVisible(on_bench and not (teaching and type_size.large and self.tabs.value == "search"))
        self.note.setVisible(on_bench and bool(exercise.note) and not teaching)

    def _show_loaded(self) -> None:
        self.lesson_button.setChecked(False)
        self.enter("search")

    def _teach(self, teaching: bool) -> None:
        self.lesson_button.setChecked(teaching)
        self._follow()
        if teaching:
            self.lesson.turn_to(0)

    def _turn(self, part: Part) -> None:
        preset = PRESETS[part.preset]
        self.bench.put(preset._replace(settings=replace(preset.settings, head_search=part.search)))
        self.enter(part.room)
        if isinstance(room := self.room(part.room), ComparisonRoom):
            room.show_growth()
