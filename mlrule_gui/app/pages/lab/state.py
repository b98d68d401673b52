"""The lab's state: the one exercise that its tabs share."""

from typing import Any

from msgspec.structs import replace
from PySide6.QtCore import QObject, Signal

from mlrule_gui.engine.lab.matrices import Exercise
from mlrule_gui.engine.lab.presets import PRESETS
from mlrule_gui.engine.seco.explain.trace import HeadProblem


class LabState(QObject):
    changed = Signal()
    loaded = Signal()  # another tab asks for the exercise's tree to be shown

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.exercise = PRESETS["figure1"]

    def put(self, exercise: Exercise) -> None:
        self.exercise = exercise
        self.changed.emit()

    def load(self, exercise: Exercise) -> None:
        self.put(exercise)
        self.loaded.emit()

    def set_problem(self, problem: HeadProblem) -> None:
        self.put(Exercise("Your own matrix", problem, self.exercise.settings))

    def set_settings(self, **changes: Any) -> None:
        self.put(self.exercise._replace(settings=replace(self.exercise.settings, **changes)))
