"""Which of a listing's rows to show."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from mlrule_gui.app.pages.predictions.listing import Listing
from mlrule_gui.app.state.navigation import RowFilter


class OutcomeFilter(NamedTuple):
    title: str
    holds: Callable[[Any, Any], np.ndarray]  # per row, from the truth and the prediction
    needs_truth: bool = True


OUTCOMES = {
    "errors": OutcomeFilter("Wrong rows", lambda true, predicted: (true != predicted).any(axis=1)),
    "right": OutcomeFilter("Right rows", lambda true, predicted: (true == predicted).all(axis=1)),
    "fp": OutcomeFilter("False positives", lambda true, predicted: (predicted > true).any(axis=1)),
    "fn": OutcomeFilter("False negatives", lambda true, predicted: (predicted < true).any(axis=1)),
    "tp": OutcomeFilter("True positives", lambda true, predicted: (predicted & true).any(axis=1)),
    "support": OutcomeFilter("True labels", lambda true, _: true.any(axis=1)),
    "predicted": OutcomeFilter("Predicted", lambda _, predicted: predicted.any(axis=1), needs_truth=False),
    "not_predicted": OutcomeFilter("Not predicted", lambda _, predicted: ~predicted.any(axis=1), needs_truth=False),
}
UNSEEN_VALUES = "unseen"


class Query(NamedTuple):
    """A label without an outcome picks the rows for which it is true or predicted."""

    outcome: str | None = None
    label: int | None = None
    text: str = ""
    given: RowFilter | None = None

    def matches(self, listing: Listing) -> np.ndarray:
        labels = slice(None) if self.label is None else slice(self.label, self.label + 1)
        true, predicted = listing.truth[:, labels], listing.prediction[:, labels]
        wanted = np.ones(len(listing), dtype=bool)
        if outcome := OUTCOMES.get(self.outcome or ""):
            wanted = outcome.holds(true, predicted) & (listing.known | (not outcome.needs_truth))
        elif self.label is not None:
            wanted = predicted.any(axis=1) | (listing.known & true.any(axis=1))
        if self.outcome == UNSEEN_VALUES:
            wanted &= listing.unseen > 0
        if self.text:
            wanted &= listing.mentions(self.text)
        return self.given.picks[wanted[self.given.picks]] if self.given else np.flatnonzero(wanted)


def outcomes_for(listing: Listing) -> dict[str | None, str]:
    """The choices that make sense for these rows, with their titles."""
    offered = {key: outcome.title for key, outcome in OUTCOMES.items() if listing.scored or not outcome.needs_truth}
    unseen = {UNSEEN_VALUES: "Unseen values"} if listing.rows.dataset.unseen else {}
    return dict([(None, "All rows"), *offered.items(), *unseen.items()])
