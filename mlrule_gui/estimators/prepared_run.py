"""What an estimator works out once per model, and not once per call of `predict`."""

from collections.abc import Sequence
from functools import cached_property

from msgspec.structs import replace

from mlrule_gui.data.tested_columns import TestedColumns
from mlrule_gui.engine.rules import DecisionList
from mlrule_gui.engine.table import Column
from mlrule_gui.run import Model, Run


class PreparedRun:
    def __init__(self, run: Run, names: Sequence[str] | None, width: int) -> None:
        self.run, self._names, self._width = run, names, width

    @cached_property
    def needed(self) -> tuple[Column, ...]:
        return self.run.model.needed_columns()

    @cached_property
    def model(self) -> Model:
        """A list without the columns that it does not test."""
        model = self.run.model
        return replace(model, columns=self.needed) if isinstance(model, DecisionList) else model

    @cached_property
    def columns(self) -> TestedColumns:
        return TestedColumns(self.run.model.columns, self.needed, self._names, self._width, self.run.read_options)
