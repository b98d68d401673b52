"""One line of controls for some of the learner's settings."""

from collections.abc import Iterable

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QSizePolicy, QWidget

from mlrule_gui.app.widgets.basics import Label, row
from mlrule_gui.app.widgets.form import SettingsForm
from mlrule_gui.engine.seco.settings import SeCoSettings


class SettingBar(QWidget):
    """The controls are a form's, laid out side by side. Those that do not apply are hidden."""

    changed = Signal()  # by the user

    def __init__(self, settings: SeCoSettings, names: Iterable[str]) -> None:
        super().__init__()
        self.form = SettingsForm(settings, names)
        self.form.setParent(self)
        self.form.hide()
        described, line = {setting.name: setting for setting in settings.describe()}, row(spacing=8)
        self._parts: dict[str, list[QWidget]] = {}
        for name in self.form.names:
            setting, control = described[name], self.form.widget(name)
            self._parts[name] = [control]
            if setting.kind != "flag":
                self._parts[name].append(title := Label(setting.title, "muted", tip=setting.help))
                title.setIndent(8 * bool(line.count()))
                line.addWidget(title)
            line.addWidget(control, 10 * (setting.kind == "choice"))
            control.setMaximumWidth(76 if setting.kind == "number" else 180)
            control.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        line.addStretch(1)
        self.setLayout(line)
        self.form.changed.connect(self.changed)
        self.set(settings)

    def set(self, settings: SeCoSettings) -> None:
        self.form.set(settings)
        applies = {
            "beta": settings.heuristic == "f-measure",
            "averaging": settings.heuristic != "subset",
            "reinsert": settings.stopping_rules,
            "max_partial": settings.stopping_rules,
        }
        for name in applies.keys() & self.form.names:
            for part in self._parts[name]:
                part.setVisible(applies[name])
