"""Lets the user say how the held-out rows are chosen."""

from msgspec.structs import replace
from PySide6.QtWidgets import QCheckBox, QWidget

from mlrule_gui.app.state.roles import with_role
from mlrule_gui.app.state.rows import Split
from mlrule_gui.app.widgets.basics import Combo, Label, button, column, row
from mlrule_gui.app.widgets.dialog import Dialog
from mlrule_gui.data.read_options import ReadOptions

_AUTOMATIC = (
    "Rows with one id stay together, as do duplicates. If labels change over time, the latest rows are held out."
)
_GROUP = "Such as a customer. Its rows stay on one side, so the score holds for new customers. It is then no feature."
_TIME = "A date or a running number. Rules are learned from earlier rows and scored on later ones."


class SplitDialog(Dialog):
    def __init__(self, parent: QWidget, split: Split) -> None:
        super().__init__(parent, "How held-out rows are chosen", 480)
        dataset, method = split.dataset, split.holdout.method
        self._read_options = options = dataset.read_options
        ids, features = list(options.ids or ()), dataset.table.columns
        self.group = _choice("Group by", "Nothing: each row on its own", [*ids, *(found.name for found in features)])
        ordered = [found.name for kind in ("date", "numeric") for found in features if found.kind == kind]
        self.time = _choice("The latest by", "Nothing: at random", [*ordered, *ids])
        if method:
            self.group.choose(next(iter(method.groups), None))
            self.time.choose(method.time)
        self.automatic = QCheckBox("Choose automatically")
        for choice in (self.group, self.time):
            self.automatic.toggled.connect(choice.setDisabled)
        self.automatic.setChecked(not (options.split or options.group or options.time or split.is_outdated))
        self.apply = button("Apply", self.accept, look="primary")
        self.apply.setDefault(True)
        parts = [column(self.automatic, Label(_AUTOMATIC, "small", wrap=True), spacing=2)]
        for choice, meaning in ((self.group, _GROUP), (self.time, _TIME)):
            parts.append(column(Label(choice.accessibleName()), choice, Label(meaning, "small", wrap=True), spacing=4))
        note = Label("This holds for the next run, and for cross-validation.", "muted")
        self.setLayout(
            column(*parts, note, row(None, button("Cancel", self.reject), self.apply), spacing=14, margins=16)
        )
        self.resize(self.width(), self.heightForWidth(self.width()))

    def read_options(self) -> ReadOptions:
        options = replace(self._read_options, group=None, time=None, split=None)
        if self.automatic.isChecked():
            return options
        group, time = self.group.currentData(), self.time.currentData()
        options = with_role(options, [group], "group") if group is not None else options
        if group is None:
            return replace(options, time=time, split="random" if time is None else "time")
        return replace(options, time=time, split="group" if time is None else None)


def _choice(title: str, nothing: str, names: list[str]) -> Combo:
    choice = Combo(name=title)
    choice.offer([None, *names], [nothing, *(" ".join(name.split()) for name in names)])
    return choice
