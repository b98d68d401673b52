"""What a new condition can test: the listed terms, formulas that are typed, and earlier predictions."""

from collections.abc import Iterable, Mapping
from itertools import islice

from mlrule_gui.app.pages.rules.one_rule.name_menu import MAX_LISTED
from mlrule_gui.engine.conditions import LabelIs, LabelTest, NothingYet, Term
from mlrule_gui.engine.conditions.editing import offered_terms
from mlrule_gui.engine.conditions.parsing import TermParser
from mlrule_gui.engine.table import Column
from mlrule_gui.errors import InputError
from mlrule_gui.plots.style import short

Subject = Term | LabelTest


class Subjects:
    def __init__(self, columns: Mapping[str, Column], labels: Iterable[str]) -> None:
        self.columns, self._parser = columns, TermParser(columns)
        self._listed: list[Subject] = [
            *offered_terms(columns.values()),
            *(LabelIs(label, 1) for label in labels),
            NothingYet(),
        ]

    @property
    def hint(self) -> str:
        """How to write a formula, if the columns allow one."""
        numbers = list(islice((short(c.name, 20) for c in self.columns.values() if c.kind == "numeric"), 2))
        example = " / ".join(numbers)
        return f"Or write a formula with -, / or *, such as {example}. Tab completes a name." * (len(numbers) == 2)

    def find(self, typed: str) -> list[Subject]:
        """What it names, and then what it may be a part of. If there is neither, `InputError` says why."""
        wanted = typed.strip().casefold()
        found: list[Subject] = [
            *islice((subject for subject in self._listed if wanted in str(subject).casefold()), MAX_LISTED),
            *islice(self._parser.completions(typed), MAX_LISTED),
        ]
        try:
            return list(dict.fromkeys([self._parser.parse(typed), *found]))
        except InputError:
            if found:
                return list(dict.fromkeys(found))
            raise
