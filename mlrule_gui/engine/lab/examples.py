"""The lab's examples as frozen values, which projects and lab files hold as they are."""

import re
from collections.abc import Iterable
from functools import cached_property
from itertools import count
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from mlrule_gui.engine.seco.settings import SeCoSettings
from mlrule_gui.errors import error_prefix, require

if TYPE_CHECKING:
    from mlrule_gui.engine.seco.explain.trace import HeadProblem

MAX_ROWS, MAX_LABELS = 12, 6
SETTING_NAMES = ("heuristic", "beta", "averaging", "evaluation", "targets")
"""What the lab calls a setting: all that decides which heads there are, and their values."""

_Head = tuple[tuple[int, int], ...]


class _Value(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    pass


class MatrixRow(_Value, frozen=True):
    truth: str  # a digit per label, such as "0110"
    covered: bool
    name: str = ""
    already_set: tuple[int, ...] = ()  # the labels that an earlier rule has set


class Attempt(_Value, frozen=True):
    """A student's answers to an exercise."""

    values: tuple[tuple[_Head, str], ...] = ()  # as typed
    pruned: tuple[_Head, ...] = ()
    found: _Head = ()  # the head that the search returns
    best: _Head = ()


class ExampleSource(_Value, frozen=True):
    """Where an example comes from, and what it shows. That holds for its matrix under this setting alone."""

    text: str
    settings: SeCoSettings


class LabExample(_Value, frozen=True, dict=True):
    """A label matrix, the rows that a body covers, and how heads are scored and searched."""

    title: str
    labels: tuple[str, ...]
    rows: tuple[MatrixRow, ...]
    settings: SeCoSettings
    any_literal: bool = True  # as in the thesis's figures; the learner allows only literals with a TP
    note: str = ""  # the user's own words
    source: ExampleSource | None = None
    attempt: Attempt | None = None  # an exercise has one, and keeps its values hidden

    @classmethod
    def of(cls, title: str, problem: "HeadProblem", settings: SeCoSettings, source: str = "") -> Self:
        """Only the setting and the search are taken from `settings`."""
        rows = tuple(
            MatrixRow("".join(map(str, truth)), covered, already_set=tuple(np.flatnonzero(~is_open).tolist()))
            for truth, covered, is_open in zip(
                problem.truth.tolist(), problem.covered.tolist(), problem.is_open, strict=True
            )
        )
        own = replace(_setting_of(settings), head_search=settings.head_search)
        return cls(
            title, problem.labels, rows, own, problem.any_literal, source=ExampleSource(source, _setting_of(own))
        )

    @cached_property
    def problem(self) -> "HeadProblem":
        from mlrule_gui.engine.conditions import UNSET
        from mlrule_gui.engine.seco.explain.trace import HeadProblem

        truth = np.array([[int(digit) for digit in row.truth] for row in self.rows], dtype=np.uint8)
        is_set = [[q in row.already_set for q in range(len(self.labels))] for row in self.rows]
        states = np.where(is_set, truth.astype(np.int8), np.int8(UNSET))
        return HeadProblem(self.labels, truth, np.array([row.covered for row in self.rows]), states, self.any_literal)

    @property
    def has_other_setting(self) -> bool:
        """Whether the setting is no longer that of its source."""
        return self.source is not None and self.source.settings != _setting_of(self.settings)

    @property
    def heading(self) -> str:
        return self.title + ", with another setting" * self.has_other_setting

    @property
    def source_text(self) -> str:
        return self.source.text if self.source and not self.has_other_setting else ""

    def check(self) -> None:
        """Refuse what the lab cannot show."""
        labels, rows = len(self.labels), len(self.rows)
        require(bool(self.title.strip()), "An example needs a title.")
        require(1 <= labels <= MAX_LABELS, f"The lab holds 1 to {MAX_LABELS} labels, and this has {labels:,}.")
        require(1 <= rows <= MAX_ROWS, f"The lab holds 1 to {MAX_ROWS} rows, and this has {rows:,}.")
        require(all(name.strip() for name in self.labels), "Every label needs a name.")
        for name in self.labels:
            require(self.labels.count(name) == 1, f"Two labels are named '{name}'.")
        for number, row in enumerate(self.rows, 1):
            require(bool(re.fullmatch(f"[01]{{{labels}}}", row.truth)), f"Row {number} needs a 0 or 1 for each label.")
            require(set(row.already_set) <= set(range(labels)), f"Row {number} sets a label that does not exist.")
        foreign = sorted(self.settings.changed().keys() - {*SETTING_NAMES, "head_search"})
        require(not foreign, f"The lab does not use {', '.join(foreign)}.")

    # Edits

    def with_settings(self, **changes: Any) -> Self:
        return self._changed(settings=replace(self.settings, **changes))

    def without_answers(self) -> Self:
        return replace(self, attempt=Attempt()) if self.attempt else self

    def with_truth_flipped(self, row: int, label: int) -> Self:
        truth = self.rows[row].truth
        return self._with_row(row, truth=f"{truth[:label]}{1 - int(truth[label])}{truth[label + 1 :]}")

    def with_cover_flipped(self, row: int) -> Self:
        return self._with_row(row, covered=not self.rows[row].covered)

    def with_state_flipped(self, row: int, label: int) -> Self:
        """An open cell becomes one that an earlier rule has set, and the other way round."""
        return self._with_row(row, already_set=tuple(sorted({*self.rows[row].already_set} ^ {label})))

    def resized(self, rows: int, labels: int) -> Self:
        """Rows and labels come and go at the end. A new row is covered, and a new cell is 0 and open."""
        free = [name for q in range(2 * labels) if (name := f"y{len(self.labels) + q + 1}") not in self.labels]
        fitted = tuple(
            replace(
                row,
                truth=row.truth.ljust(labels, "0")[:labels],
                already_set=tuple(q for q in row.already_set if q < labels),
            )
            for row in (*self.rows, *[MatrixRow("", covered=True)] * rows)[:rows]
        )
        return self._changed(labels=(*self.labels, *free)[:labels], rows=fitted, source=None)

    def _with_row(self, index: int, **changes: Any) -> Self:
        rows = (*self.rows[:index], replace(self.rows[index], **changes), *self.rows[index + 1 :])
        return self._changed(rows=rows, source=None)

    def _changed(self, **changes: Any) -> Self:
        """Answers to the old question are dropped."""
        changed = replace(self, **changes)
        return changed if changed == self else changed.without_answers()


class LabWork(_Value, frozen=True):
    """The user's own examples, and the example in view, which need not be one of them."""

    examples: tuple[LabExample, ...] = ()
    shown: LabExample | None = None

    def adding(self, examples: Iterable[LabExample]) -> "LabWork":
        """A title that is taken gets a number. The first of the examples comes into view."""
        own, given = list(self.examples), []
        for example in examples:
            if example not in own:
                own.append(example := replace(example, title=_free_title(example.title, own)))
            given.append(example)
        return LabWork(tuple(own), given[0] if given else self.shown)

    def replacing(self, example: LabExample) -> "LabWork":
        """The example takes the place of the one in view, or is added if that is not the user's own."""
        if self.shown not in self.examples:
            return self.adding([example])
        others = [other for other in self.examples if other != self.shown]
        example = replace(example, title=_free_title(example.title, others))
        return LabWork(tuple(example if other == self.shown else other for other in self.examples), example)

    def without_shown(self) -> "LabWork":
        others = tuple(other for other in self.examples if other != self.shown)
        return LabWork(others, others[-1] if others else None)

    def check(self) -> None:
        for example in filter(None, (*self.examples, self.shown)):
            with error_prefix(f"Example '{example.title}':"):
                example.check()


def _setting_of(settings: SeCoSettings) -> SeCoSettings:
    return SeCoSettings(**{name: getattr(settings, name) for name in SETTING_NAMES})


def _free_title(title: str, others: list[LabExample]) -> str:
    taken = {other.title for other in others}
    return next(free for n in count(1) if (free := title if n == 1 else f"{title} ({n})") not in taken)
