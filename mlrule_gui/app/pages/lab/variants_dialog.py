"""Asks for seeded exercises with a chosen property, and adds them to the user's examples."""

from PySide6.QtWidgets import QWidget

from mlrule_gui.app import kernels
from mlrule_gui.app.pages.lab.setting_bar import SettingBar
from mlrule_gui.app.pages.lab.state import LabState
from mlrule_gui.app.state.document import Document
from mlrule_gui.app.widgets.basics import Combo, Label, button, column, even_row, row
from mlrule_gui.app.widgets.dialog import Dialog
from mlrule_gui.app.widgets.number_box import NumberBox
from mlrule_gui.app.widgets.panels import Banner
from mlrule_gui.app.worker import Worker
from mlrule_gui.engine.lab.examples import MAX_ROWS, SETTING_NAMES, LabExample
from mlrule_gui.engine.lab.variants import PROPERTIES, VariantRequest, variants
from mlrule_gui.engine.plurals import several
from mlrule_gui.errors import InputError

MAX_COVERED = 8
_NUMBERS = {  # the title, the least, the most and the usual
    "labels": ("Labels", 2, 5, 4),
    "covered": ("Covered rows", 1, MAX_COVERED, 4),
    "uncovered": ("Other rows", 0, MAX_ROWS - MAX_COVERED, 2),
    "number": ("Exercises", 1, 100, 3),
    "seed": ("Seed", 0, 999_999, 1),
}


class VariantsDialog(Dialog):
    def __init__(self, parent: QWidget, document: Document, state: LabState) -> None:
        super().__init__(parent, "New exercises", 1200)
        self._document, self._state, self._maker = document, state, Worker(self, document.fail)
        self.properties, self.meaning = Combo(characters=22, name="Property"), Label(look="muted")
        self.properties.addItems([each.title for each in PROPERTIES])
        self.bar, self.banner = SettingBar(PROPERTIES[0].usual_setting, SETTING_NAMES), Banner()
        self.numbers: dict[str, NumberBox] = {}
        for name, (title, least, most, usual) in _NUMBERS.items():
            box = self.numbers[name] = NumberBox(least, most)
            box.setAccessibleName(title)
            box.setValue(usual)
        numbers = (column(Label(box.accessibleName(), "muted"), box, spacing=3) for box in self.numbers.values())
        self.make_button = button("Make them", self._make, look="primary")
        self.make_button.setDefault(True)
        note = Label("The same choices and seed give the same exercises again.", "muted")
        foot = row(note, None, button("Cancel", self.reject), self.make_button)
        wanted = row(Label("Property", "muted"), self.properties, self.meaning, None)
        self.setLayout(column(wanted, self.bar, even_row(*numbers), self.banner, foot, spacing=16, margins=18))
        self.properties.activated.connect(self._suggest_setting)
        self.bar.changed.connect(lambda: self.bar.set(self.bar.form.settings()))
        self._maker.busy_changed.connect(self.make_button.setDisabled)
        self._suggest_setting()

    def _suggest_setting(self) -> None:
        wanted = PROPERTIES[self.properties.currentIndex()]
        self.meaning.setText(wanted.meaning)
        self.bar.set(wanted.usual_setting)

    def _make(self) -> None:
        numbers = {name: round(box.value()) for name, box in self.numbers.items()}
        request = VariantRequest(PROPERTIES[self.properties.currentIndex()], self.bar.form.settings(), **numbers)
        self.banner.say("Drawing random matrices…")
        self._maker.compute(
            lambda control: variants(request, control) if kernels.wait_for("seco", control) else [],
            self._take,
            self._refuse,
        )

    def _take(self, made: list[LabExample]) -> None:
        self._state.add(made, "Make exercises")
        self._document.notify(f"Added {several(len(made), 'exercise')} to the list of examples. Export hands them out.")
        self.accept()

    def _refuse(self, error: Exception) -> None:
        if isinstance(error, InputError):
            self.banner.say(str(error), "error")
        else:
            self._document.fail(error)
            self.reject()
