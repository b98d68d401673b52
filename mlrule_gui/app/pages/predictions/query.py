"""Which of a listing's rows to show."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from mlrule_gui.app.pages.predictions.listing import Listing
from mlrule_gui.app.state.navigation import RowFilter
from mlrule_gui.engine.analysis.ranking import Doubts, ranked
from mlrule_gui.errors import InputError
from mlrule_gui.export.row_filter import rows_where
from mlrule_gui.export.rule_text.scanner import RuleTextError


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
UNSEEN_VALUES, DOUBTED = "unseen", "doubted"


class Matches(NamedTuple):
    picks: np.ndarray  # the rows that match, in the order to show them
    scores: np.ndarray  # per row of the listing
    score_label: int | None  # None if each row has its highest score
    doubts: Doubts | None  # if they were asked for
    note: str


class RowQuery(NamedTuple):
    """A label without an outcome picks the rows for which it is true or predicted; with `top`, it only ranks them."""

    outcome: str | None = None
    label: int | None = None
    text: str = ""
    given: RowFilter | None = None
    where: str = ""  # conditions, as in a rule
    top: int | None = None

    def find(self, listing: Listing) -> Matches:
        """Raises `InputError` if the conditions cannot be read."""
        picks, note, doubted = self.matches(listing), "", None
        label, scores = listing.scores(self.label)
        if self.outcome == DOUBTED:
            doubted = listing.doubts(self.label)
            picks, note = ranked(picks[doubted.doubt[picks] > 0], doubted.doubt, self.top)
        elif self.top:
            picks, note = ranked(picks, scores, self.top)
        return Matches(picks, scores, label, doubted, note)

    def matches(self, listing: Listing) -> np.ndarray:
        labels = slice(None) if self.label is None else slice(self.label, self.label + 1)
        true, predicted = listing.truth[:, labels], listing.prediction[:, labels]
        wanted = np.ones(len(listing), dtype=bool)
        if outcome := OUTCOMES.get(self.outcome or ""):
            wanted = outcome.holds(true, predicted) & (listing.known | (not outcome.needs_truth))
        elif self.label is not None and not self.top:
            wanted = predicted.any(axis=1) | (listing.known & true.any(axis=1))
        if self.outcome == UNSEEN_VALUES:
            wanted &= listing.unseen > 0
        if self.text:
            wanted &= listing.mentions(self.text)
        if self.where:
            wanted &= rows_where(self.where, listing.columns)
        return self.given.picks[wanted[self.given.picks]] if self.given else np.flatnonzero(wanted)


class View(NamedTuple):
    """A listing with as much of a query as applies to it."""

    listing: Listing
    query: RowQuery
    found: Matches
    fault: str = ""  # why the conditions are left out

    @classmethod
    def of(cls, listing: Listing, query: RowQuery, row: int | None = None) -> "View":
        """A `row` is among the matches, even if that takes dropping the query."""
        if query.outcome not in outcomes_for(listing):
            query = query._replace(outcome=None)
        if len(listing.labels) == 1:  # the window then offers no choice of label
            query = query._replace(label=None)
        try:
            view = cls(listing, query, query.find(listing))
        except InputError as error:
            fault = error.cause if isinstance(error, RuleTextError) else str(error)
            view = cls(listing, query, query._replace(where="").find(listing), fault)
        return view if row is None or row in view.found.picks else cls.of(listing, RowQuery())


def outcomes_for(listing: Listing) -> dict[str | None, str]:
    """The choices that make sense for these rows, with their titles."""
    offered = {key: outcome.title for key, outcome in OUTCOMES.items() if listing.scored or not outcome.needs_truth}
    unseen = {UNSEEN_VALUES: "Unseen values"} if listing.rows.dataset.unseen else {}
    doubted = {DOUBTED: "Doubted labels"} if listing.scored else {}
    return dict([(None, "All rows"), *offered.items(), *doubted.items(), *unseen.items()])
