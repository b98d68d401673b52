"""Chooses a learner, a preset and its settings. They follow the selected run, except for what the user has changed."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise
from typing import Any

from msgspec import structs
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from mlrule_gui.app.theme import theme
from mlrule_gui.app.widgets.basics import Combo, button, clear, column, icon_button, row, tooltip
from mlrule_gui.app.widgets.form import SettingsForm
from mlrule_gui.app.widgets.panels import Banner
from mlrule_gui.engine.learners import DEFAULT_LEARNER, LEARNERS
from mlrule_gui.engine.settings import Settings
from mlrule_gui.errors import InputError


class LearnerBox(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._columns: list[str] = []
        self._labels: list[str] = []
        self._remembered: dict[str, Settings] = {}  # each learner's settings, while another is chosen
        self._changed: dict[str, set[str]] = {}  # by learner, the settings that the user has changed and no run has yet
        self.run_settings: Settings | None = None  # of the selected run
        self.choice, self.preset = Combo(name="Learner"), Combo("A ready-made choice of settings.", name="Preset")
        self.preset.setPlaceholderText("Your own settings")
        for index, (key, learner) in enumerate(LEARNERS.items()):
            self.choice.addItem(learner.title, key)
            self.choice.setItemData(index, tooltip(learner.summary), Qt.ItemDataRole.ToolTipRole)
        self.caution = Banner()  # its owner places it, where it cannot scroll out of sight
        self.more = button("Advanced", self._fold, look="link", tip="The learner's other settings.")
        self.more.setCheckable(True)
        self.restore = icon_button("restore", "Go back to the selected run's settings", self._restore)
        self.restore.setFixedHeight(self.more.sizeHint().height())  # Learn must not move when it appears
        self._basic_box, self._advanced_box = column(), column()
        links = row(self.more, None, self.restore, spacing=0)
        parts = self.choice, self.preset, self._basic_box, links, self._advanced_box
        self.setLayout(column(*parts, spacing=6))
        self.choice.activated.connect(self._choose_learner)
        self.preset.activated.connect(lambda: self.set(self._presets()[self.preset.currentText()]))
        self._forms: list[SettingsForm] = []
        self._key = ""
        self._show(LEARNERS[DEFAULT_LEARNER].settings())

    def settings(self) -> Any:
        values = {name: value for form in self._forms for name, value in form.values().items()}
        return LEARNERS[self._key].settings.checked(values)

    def run_name(self) -> str:
        """The preset's name; empty for the learner's defaults or the user's own settings."""
        if self.preset.currentIndex() < 1:
            return ""
        return f"Net: {self.preset.currentText()}" if self._key == "neural" else self.preset.currentText()

    def widget(self, name: str) -> Any:
        """The editor of a setting."""
        return next(form for form in self._forms if name in form.names).widget(name)

    def set(self, settings: Settings) -> None:
        """Take these as the user's choice."""
        self._note_choice(settings)
        self._show(settings)

    def follow(self, run_settings: Settings | None) -> None:
        """Show the selected run's settings, with the user's changes on top.

        The form stays as it is while the user has made changes for another learner, or has typed an invalid value.
        """
        self.run_settings = run_settings
        if run_settings:
            key = run_settings.learner
            with suppress(InputError):
                typed = self.settings() if key == self._key else self._remembered.get(key)
                changes = {name: getattr(typed, name) for name in self._changed.get(key, ())}
                self._remembered[key] = run_settings.checked(structs.asdict(self._usable(run_settings)) | changes)
                if key == self._key or self._key not in self._changed:
                    self._show(self._remembered[key])
        self._review()

    def forget_changes(self) -> None:
        """Let the next selected run replace every setting."""
        self._changed.clear()

    def set_names(self, columns: Sequence[str], labels: Sequence[str]) -> None:
        """Offer these columns and labels, and forget any chosen one that is not among them."""
        self._columns[:], self._labels[:] = columns, labels
        self._remembered = {key: self._usable(settings) for key, settings in self._remembered.items()}
        self._show(self._remembered[self._key])

    def _usable(self, settings: Settings) -> Settings:
        """Without the columns and labels that the data lacks."""
        known, lists = set(self._columns), [setting.name for setting in settings.describe() if setting.kind == "names"]
        kept: dict[str, Any] = {
            name: tuple(column for column in getattr(settings, name) if column in known) for name in lists
        }
        for name, value in settings.changed().items():
            if isinstance(value, dict) and self._labels:
                kept[name] = {label: own for label, own in value.items() if label in self._labels} or None
        return structs.replace(settings, **kept)

    def _presets(self) -> Any:
        return LEARNERS[self._key].presets

    def _choose_learner(self) -> None:
        key = self.choice.currentData()
        self.set(self._remembered.get(key) or LEARNERS[key].settings())

    def _restore(self) -> None:
        if self.run_settings:
            self.set(self._usable(self.run_settings))

    def _note_choice(self, settings: Settings) -> None:
        key = settings.learner
        before = structs.asdict(self._remembered.get(key) or LEARNERS[key].settings())
        differing = {name for name, value in before.items() if getattr(settings, name) != value}
        self._changed[key] = self._changed.get(key, set()) | differing
        self._remembered[key] = settings

    def _note_typing(self) -> None:
        with suppress(InputError):
            self._note_choice(self.settings())
        self._review()

    def _show(self, settings: Settings) -> None:
        self._remembered[settings.learner] = settings
        if settings.learner != self._key:
            self._build(settings)
        for form in self._forms:
            form.set(settings)
        self._review()

    def _build(self, settings: Settings) -> None:
        self._key = settings.learner
        self.choice.choose(self._key)
        self.choice.setToolTip(tooltip(LEARNERS[self._key].summary))
        self.preset.clear()
        self.preset.addItems(list(self._presets()))
        self.preset.setVisible(len(self._presets()) > 1)
        self._forms = []
        for box, basic in ((self._basic_box, True), (self._advanced_box, False)):
            names = [setting.name for setting in settings.describe() if setting.basic == basic]
            form = SettingsForm(settings, names, self._columns, self._labels)
            form.changed.connect(self._note_typing)
            clear(box)
            box.addWidget(form)
            self._forms.append(form)
        basic_form, advanced_form = self._forms
        order = [self.preset, *basic_form.widgets, self.more, self.restore, *advanced_form.widgets]
        for earlier, later in pairwise(order):
            self.setTabOrder(earlier, later)
        self._fold()

    def _fold(self) -> None:
        self._forms[1].setVisible(self.more.isChecked())
        self.more.setIcon(theme.icon("chevron-down" if self.more.isChecked() else "chevron-right", "accent"))

    def _review(self) -> None:
        try:
            settings = self.settings()
        except InputError as error:
            self.caution.say(str(error), "error")
            self.restore.setVisible(self.run_settings is not None)
            return
        as_run = self.run_settings is not None and self._remembered[self._key] == self._usable(self.run_settings)
        if as_run:
            self._changed.pop(self._key, None)
        self.restore.setVisible(self.run_settings is not None and not as_run)
        self.caution.say(settings.caution(), "warning")
        presets = list(self._presets().values())
        self.preset.setCurrentIndex(presets.index(settings) if settings in presets else -1)
        hidden = len(settings.changed().keys() & set(self._forms[1].names))
        self.more.setText(f"Advanced ({hidden} changed)" if hidden else "Advanced")
