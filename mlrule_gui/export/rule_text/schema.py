"""The columns and labels that a text of rules may name."""

from mlrule_gui.data.answers import ABSENT, PRESENT, answer_state
from mlrule_gui.data.cells import fold
from mlrule_gui.data.read_options import ReadOptions
from mlrule_gui.engine.rules import DecisionList
from mlrule_gui.engine.table import Column
from mlrule_gui.export.rule_text.scanner import KnownNames


class Schema:
    """Of a list, whose own rules play no part. The options name the column that holds its classes or tags."""

    def __init__(self, model: DecisionList, options: ReadOptions | None = None) -> None:
        self.model, self.columns = model, {column.name: column for column in model.columns}
        self.column_names = KnownNames("column", self.columns)
        self.labels = KnownNames("class" if model.exclusive else "label", model.labels)
        options = options or ReadOptions()
        self.targets = KnownNames("column", [name for name in (options.target, options.tags) if name is not None])
        self._categories: dict[str, KnownNames] = {}

    def categories(self, column: Column) -> KnownNames:
        if column.name not in self._categories:
            self._categories[column.name] = KnownNames("category", column.values)
        return self._categories[column.name]


def yes_or_no(word: str) -> bool | None:
    """What a word such as `true`, `No` or `1` says, if anything."""
    return {PRESENT: True, ABSENT: False}.get(answer_state(fold(word)))


def value_meaning(answer: bool | None, values: tuple[str, ...]) -> str | None:
    """The one of the categories or classes that says this."""
    found = [value for value in values if answer is not None and yes_or_no(value) == answer]
    return found[0] if len(found) == 1 else None
