"""A surrogate model: a list learns the net's predictions, and is judged by how often the two agree (fidelity)."""

from collections.abc import Iterator
from typing import NamedTuple

from mlrule_gui.engine import learners
from mlrule_gui.engine.compact.settings import CompactSettings
from mlrule_gui.engine.evaluation.measures import baseline, evaluate
from mlrule_gui.engine.learning import Control, Progress
from mlrule_gui.engine.neural.net import Net
from mlrule_gui.engine.rules import DecisionList
from mlrule_gui.engine.settings import Settings
from mlrule_gui.engine.splits.stratified import holdout_split
from mlrule_gui.engine.table import Examples, Table
from mlrule_gui.errors import InputError

HOLDOUT = 0.25


class Agreement(NamedTuple):
    """How often the rules predict what the net predicts, on rows that the rules did not learn from."""

    rows: int
    whole_rows: float
    cells: float
    trivial_cells: float  # what one fixed answer for all rows would reach
    micro_f1: float

    def __str__(self) -> str:
        return (
            f"On {self.rows:,} held-out rows, the rules agree with the net on {self.whole_rows:.0%} of whole rows and "
            f"{self.cells:.1%} of single answers. One fixed answer would agree on {self.trivial_cells:.1%}."
        )


class Imitation(NamedTuple):
    progress: Progress  # its model is the list so far
    taught: Examples  # the rules' training rows, labelled by the net
    agreement: Agreement | None  # only the last one has it


def explain_with_rules(
    net: Net, table: Table, control: Control, settings: Settings | None = None, held_out: Table | None = None
) -> Iterator[Imitation]:
    """Learn a list, by default a compact one. Without `held_out` rows, a quarter of the table is kept back."""
    settings = settings or CompactSettings()
    if settings.learner == "neural":
        raise InputError("A net can only be explained by a rule learner.")
    taught, test = imitation_rows(net, table, held_out)
    for progress in learners.learn(taught, settings, control):
        yield Imitation(progress, taught, None)
    assert isinstance(progress.model, DecisionList)
    yield Imitation(progress, taught, agreement(progress.model, taught, test))


def imitation_rows(net: Net, table: Table, held_out: Table | None = None) -> tuple[Examples, Examples]:
    """The rows that the rules learn from, and those that they are checked on."""
    every = _labelled_by(net, table)
    if held_out is not None and len(held_out):
        return every, _labelled_by(net, held_out)
    if len(table) < 2:
        raise InputError("Explaining a net needs at least two rows: one to learn from, and one to check on.")
    train, test = holdout_split(every.truth, HOLDOUT, 0)
    return every.take(train), every.take(test)


def _labelled_by(net: Net, table: Table) -> Examples:
    """The rows, with the net's predictions as their labels."""
    return Examples(table, net.labels, net.predict(table), net.exclusive)


def agreement(rules: DecisionList, taught: Examples, test: Examples) -> Agreement:
    prediction = rules.predict(test.table)
    values, trivial = evaluate(test.truth, prediction), baseline(taught.truth, test.truth, test.exclusive)
    return Agreement(
        rows=len(test),
        whole_rows=values["subset_accuracy"],
        cells=1 - values["hamming_loss"],
        trivial_cells=1 - trivial["hamming_loss"],
        micro_f1=values["micro_f1"],
    )
