"""A run as the window keeps it: with a name, its rows and its history."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count
from typing import TYPE_CHECKING

from msgspec import structs

if TYPE_CHECKING:
    from mlrule_gui.app.state.new_file import NewFile
    from mlrule_gui.app.state.rows import Rows, Split
    from mlrule_gui.engine.rules import DecisionList, Rule
    from mlrule_gui.run import Model, Run

_keys = count(1)


def new_key() -> int:
    """A later run gets a higher key."""
    return next(_keys)


@dataclass(frozen=True, eq=False)
class NamedRun:
    """Immutable, so it is safe to hand to a worker. Each change makes a new one with the same `key`."""

    key: int
    name: str
    run: Run
    split: Split | None  # None for a model opened without data
    learned: Run | None = None  # the run before its first edit
    edits: tuple[str, ...] = ()
    guided: bool = False  # held-out rows guided a cut or an edit, so scores on them flatter the list
    imitates: int | None = None  # the key of the net whose predictions it was learned from
    curves: Mapping[str, Sequence[tuple[float, float]]] = field(default_factory=dict)
    live: bool = False  # it is being learned
    counted: bool = True  # its rules' counts are up to date
    guided_by: str = ""  # the fingerprint of a new file that guided an edit
    before_update: Run | None = None  # set once an update on that file is accepted; the counts then come from it
    new_file: NewFile | None = None  # the document keeps this up to date

    @property
    def model(self) -> Model:
        return self.run.model

    @property
    def kind(self) -> str:
        """Either "rules" or "net"."""
        return str(self.model.__struct_config__.tag)

    @property
    def decision_list(self) -> DecisionList:
        """The model, for code that has seen that its kind is "rules"."""
        return self.run.rule_list()

    @property
    def rules(self) -> tuple[Rule, ...]:
        """A net has none."""
        return getattr(self.model, "rules", ())

    @property
    def training(self) -> Rows | None:
        return self.split.training if self.split else None

    @property
    def held_out(self) -> Rows | None:
        return self.split.held_out if self.split else None

    @cached_property
    def usable_new_file(self) -> NewFile | None:
        """Its new file, unless an edit has brought in a column that the file lacks."""
        if self.new_file is None or self.live:
            return None
        present = self.new_file.rows.examples.table.index
        return self.new_file if all(column.name in present for column in self.model.needed_columns()) else None

    @property
    def new_rows(self) -> Rows | None:
        """The labelled rows of its new file."""
        return self.usable_new_file.labelled if self.usable_new_file else None

    def was_guided_by(self, rows: Rows) -> bool:
        """Whether scores on these rows guided an edit, and so flatter the list."""
        if self.new_file and rows.dataset is self.new_file.rows.dataset:
            return self.new_file.fingerprint == self.guided_by
        return self.guided and rows.kind != "training"

    @property
    def updated_on(self) -> Rows | None:
        return self.new_rows if self.before_update and self.new_rows and self.was_guided_by(self.new_rows) else None

    @property
    def row_sets(self) -> list[Rows]:
        """The rows that it can be scored on, the default first."""
        return [rows for rows in (self.held_out, self.training, self.new_rows) if rows]

    def rows_of(self, kind: str | None) -> Rows | None:
        """Its set of rows of that kind, or else its default one."""
        return min(self.row_sets, key=lambda rows: rows.kind != kind, default=None)

    @property
    def editable(self) -> bool:
        return self.kind == "rules" and not self.live

    @property
    def is_as_learned(self) -> bool:
        """Whether the learner alone made every rule. Names, notes and pins do not count."""
        return not self.edits and self.run.origin == "learned"

    @property
    def is_annotated(self) -> bool:
        return any(rule.is_annotated for rule in self.rules)

    def is_learned_from(self, split: Split) -> bool:
        """Whether it is a finished, unedited fit to the split's training rows. This may hash them."""
        if not self.is_as_learned or self.imitates is not None or self.run.stopped_early or not split.training:
            return False
        learned_from = self.run.read_options, self.run.fingerprint
        return learned_from == (split.dataset.read_options, split.training.examples.fingerprint)

    def with_model(self, model: Model) -> NamedRun:
        return replace(self, run=structs.replace(self.run, model=model))

    def with_annotations_of(self, other: NamedRun | None) -> NamedRun:
        """Its rules that the other run has too take their names, notes and pins."""
        if self.kind != "rules" or not other or not (self.is_annotated or other.is_annotated):
            return self
        return self.with_model(self.decision_list.with_annotations_of(other.rules))

    def with_all_categories(self) -> DecisionList:
        """Its list. A model file names no categories of untested columns, so those come from its data."""
        model = self.decision_list
        return model.with_categories_of(self.row_sets[0].dataset.table) if self.row_sets else model

    def edited(self, rules: Iterable[Rule], what: str, guided: bool) -> NamedRun:
        """With other rules, not yet counted. A changed rule has lost its counts."""
        unchanged = set(self.rules)
        rules = tuple(rule if rule in unchanged else structs.replace(rule, counts=(), rates=()) for rule in rules)
        return replace(
            self.with_model(structs.replace(self.with_all_categories(), rules=rules)),
            learned=self.learned or self.run,
            edits=(*self.edits, what),
            guided=self.guided or (guided and self.held_out is not None),
            guided_by=self.new_file.fingerprint if guided and self.new_file else self.guided_by,
            before_update=self.before_update if self.updated_on else None,
            counted=False,
        )

    def cut_short(self) -> NamedRun:
        """A run that is being learned, as if it had been stopped now."""
        return replace(self, run=structs.replace(self.run, stopped_early=True), live=False, counted=False)

    def recounted(self) -> NamedRun:
        """With up-to-date counts, if the rows to count on are at hand. This walks them all."""
        if not self.counted and (rows := self.updated_on):
            from mlrule_gui.engine.repair.update import counted_on

            return replace(self.with_model(counted_on(self.decision_list, rows.examples)), counted=True)
        if self.counted or not self.training:
            return self
        if self.kind != "rules":
            return replace(self, counted=True)
        model = self.decision_list
        lacks_rates = self.run.origin == "written" and not model.has_rates
        return replace(
            self.with_model((model.rated if lacks_rates else model.counted)(self.training.examples)), counted=True
        )
