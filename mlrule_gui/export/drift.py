"""Whether a run's list still holds on new rows, as the app, the commands and the API report it."""

import math
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from msgspec.structs import replace

from mlrule_gui.data.dataset import Dataset
from mlrule_gui.engine.analysis.figures import share_text
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.phrases import word_list
from mlrule_gui.engine.plurals import better_and_worse, name_list, several
from mlrule_gui.engine.repair.check import Drift, Reference, RuleCheck
from mlrule_gui.engine.repair.edits import Edit
from mlrule_gui.engine.repair.update import Review, counted_on, review, with_edits
from mlrule_gui.engine.rules import LabelValue
from mlrule_gui.engine.table import Examples, Table
from mlrule_gui.errors import InputError, require
from mlrule_gui.run import Run


class Earlier(NamedTuple):
    """Labelled rows from the time at which a list was made."""

    examples: Examples
    kind: str  # "training", "held-out" or "earlier"; "loaded" ones may include training rows

    @classmethod
    def among(
        cls, run: Run, data: Dataset, examples_of: Callable[[Dataset], Examples] = lambda data: data.examples
    ) -> "Earlier":
        """The rows that were held out, if the run was learned from a part of `data`; else all of them."""
        require(bool(data.is_example.any()), "The earlier rows have no known labels.")
        if holdout := run.holdout_in(data):
            return cls(examples_of(data.parts(holdout)[1]), "held-out")
        return cls(examples_of(data), "training" if len(data.examples) == run.training_rows else "earlier")


class DriftReport(NamedTuple):
    run: Run
    rows: Examples | Table  # a table has no known labels
    review: Review
    then: str  # such as "1,761 held-out rows"

    @classmethod
    def of(
        cls,
        run: Run,
        rows: Examples | Table,
        earlier: Earlier | None = None,
        control: Control | None = None,
        original: Run | None = None,
    ) -> "DriftReport":
        """Without earlier rows, the counts that the list carries from its training rows stand for them.

        If an update is partly made, `original` is the run before it.
        """
        model, old = run.rule_list(), (original or run).rule_list()
        require(len(rows) > 0, "There is no row to check the rules on.")
        if not (earlier or original) and isinstance(rows, Examples) and len(rows) == run.training_rows:
            earlier = Earlier(rows, "training") if rows.fingerprint == run.fingerprint else None
        if earlier is None:
            reference = Reference.of_counts(old, run.training_rows, rows)
            counted = old.counted_rows
            then = several(counted, "counted row") if counted else several(run.training_rows, "training row")
        else:
            reference = Reference.of_rows(old, earlier.examples, earlier.kind in ("training", "loaded"))
            then = several(earlier.examples.weighted_count, f"{earlier.kind} row")
        return cls(run, rows, review(model, reference, rows, getattr(run.settings, "forbid", ()), control), then)

    @property
    def is_labelled(self) -> bool:
        return isinstance(self.rows, Examples)

    @property
    def verdict(self) -> str:
        check = self.review.check
        if not any(math.isfinite(found.fires.then) for found in (*check.rules, *check.unset.values())):
            return "The list has no counts from earlier rows to compare with."
        if not check.changed:
            return f"No rule {'has changed' if self.is_labelled else 'fires more or less often'} beyond chance."
        numbers = [str(number) for number, found in enumerate(check.rules, 1) if found.changed]
        labels = [label for label, found in check.unset.items() if found.changed]
        parts = [f"rule{'s' * (len(numbers) > 1)} {name_list(numbers, 8)}"] * bool(numbers)
        parts += [f"the rows in which no rule sets {word_list(labels)}"] * bool(labels)
        return f"{'Changed' if self.is_labelled else 'Firing more or less often'} beyond chance: {'; '.join(parts)}."

    def rule_records(self) -> list[dict[str, Any]]:
        pairs = enumerate(zip(self.run.rule_list().rules, self.review.check.rules, strict=True), 1)
        return [{"rule": number, "text": str(rule), **_record(found)} for number, (rule, found) in pairs]

    def unset_records(self) -> list[dict[str, Any]]:
        """Per label, the cells that no rule sets."""
        return [
            {"rule": label, "text": f"otherwise {LabelValue(label, 0)}", **_record(found)}
            for label, found in self.review.check.unset.items()
        ]

    def diff(self) -> Iterator[str]:
        for edit in self.review.edits:
            yield f"{edit_title(edit)} ({edit_effect(edit)})"
            yield from (f"{sign} {rule}" for sign, rule in (("-", edit.before), ("+", edit.after)) if rule)

    def updated(self) -> Run:
        """With all edits made, and counted on the new rows. Without any edit, it is the run itself."""
        if not isinstance(self.rows, Examples):
            raise InputError("Updating a list takes rows with known labels. Without them it can only be checked.")
        if not self.review.edits:
            return self.run
        model = self.run.rule_list().with_categories_of(self.rows.table)
        edited = replace(model, rules=with_edits(model.rules, self.review.edits))
        return replace(self.run, model=counted_on(edited, self.rows))


def _record(found: RuleCheck) -> dict[str, Any]:
    record: dict[str, Any] = {"changed": found.changed}
    for name, drift in (("precision", found.precision or Drift(math.nan, math.nan)), ("fires", found.fires)):
        record |= {f"{name}_then": _known(drift.then), f"{name}_now": _known(drift.now)}
        record[f"{name}_changed"] = drift.changed
    return record


def _known(share: float) -> float | None:
    return None if math.isnan(share) else share


def drift_text(drift: Drift) -> str:
    """Such as "74% → 51%". A change beyond chance has as many digits as it takes to show."""
    texts = [share_text(_known(share)) for share in drift[:2]]
    if drift.changed and texts[0] == texts[1]:
        texts = [f"{share:.2%}" for share in drift[:2]]
    return " → ".join(texts)


def mark_of(found: RuleCheck) -> str:
    """What has changed beyond chance, in a word or two; empty if nothing has."""
    drift = found.precision or found.fires
    if drift.changed:
        return (("more often", "less often") if found.precision is None else ("better", "worse"))[drift.fell]
    return "outdated" if found.is_blamed else "never fires" if found.stopped_firing else ""


def edit_title(edit: Edit) -> str:
    if edit.before is None:
        return f"New rule at place {edit.place + 1}"
    return f"Rule {edit.place + 1}: {edit.words}"


def edit_effect(edit: Edit) -> str:
    return better_and_worse(edit.better, edit.worse) if len(edit.rows) else "it matters only with the other changes"
