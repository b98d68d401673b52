"""A run's predictions for a set of rows, and the ways to search and order them. This runs in a worker."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from mlrule_gui.app.state.rows import Rows
from mlrule_gui.app.state.runs import NamedRun
from mlrule_gui.app.widgets.cells import BLOCK, text_ranks
from mlrule_gui.data.all_columns import AllColumns
from mlrule_gui.engine.analysis.highlights import Highlight, Highlighter
from mlrule_gui.engine.analysis.ranking import Doubts, doubts, main_label, row_scores
from mlrule_gui.engine.analysis.rounding import Rounding
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.rules import DecisionList, Rule
from mlrule_gui.engine.table import UNSEEN, Column

MAX_SHOWN_TEXTS = 2
_SAMPLE = 500
_CROWDED = 0.1
_SEARCHED = 6_000  # characters


@dataclass(frozen=True, eq=False)
class Listing:
    run: NamedRun
    rows: Rows
    prediction: np.ndarray  # rows × labels
    set_by: np.ndarray | None  # rows × labels; only for rules on rows without labels, where it is shown
    known: np.ndarray  # per row: are its true labels known?
    errors: np.ndarray  # per row, its false positives and false negatives; NaN where its labels are unknown
    unseen: np.ndarray  # per row, its values that the model never met
    text_columns: tuple[str, ...]  # those that are shown with each row
    highlighter: Highlighter | None  # if rules test them
    # The scores of all labels would take eight times the prediction's memory, so only what was asked for is kept.
    _scores: dict[int | None, tuple[int | None, np.ndarray]] = field(default_factory=dict)
    _doubts: dict[int | None, Doubts] = field(default_factory=dict)

    @classmethod
    def of(cls, run: NamedRun, rows: Rows) -> "Listing":
        model, examples, known = run.model, rows.examples, rows.dataset.known[rows.index]
        if isinstance(model, DecisionList) and not known.any():
            prediction, set_by, _ = model.explain(examples.table)
        else:
            prediction, set_by = model.predict(examples.table), None
        errors = np.where(known, np.count_nonzero(prediction != examples.truth, axis=1), np.nan)
        unseen = np.zeros(len(rows), dtype=np.intp)
        for name in rows.dataset.unseen:
            unseen += examples.table.values(name) == UNSEEN
        tested = [column for column in model.needed_columns() if column.holds_text]
        highlighter = Highlighter(model, examples.table) if tested and isinstance(model, DecisionList) else None
        shown = _shown_texts(tested, examples.table.columns)
        return cls(run, rows, prediction, set_by, known, errors, unseen, shown, highlighter)

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def labels(self) -> tuple[str, ...]:
        return self.run.model.labels

    @cached_property
    def label_index(self) -> dict[str, int]:
        return {label: q for q, label in enumerate(self.labels)}

    @property
    def truth(self) -> np.ndarray:
        return self.rows.examples.truth

    @property
    def has_one_answer(self) -> bool:
        """Whether a row is simply right or wrong, as with one label or with classes."""
        return len(self.labels) == 1 or self.run.model.exclusive

    @cached_property
    def scored(self) -> bool:
        """Whether any row has known labels."""
        return bool(self.known.any())

    @cached_property
    def columns(self) -> AllColumns:
        return AllColumns(self.rows.dataset, self.rows.index)

    @property
    def is_crowded(self) -> bool:
        """Whether many rows have several labels, true or predicted. It looks at the first rows only."""
        most = np.maximum(self.truth[:_SAMPLE].sum(axis=1), self.prediction[:_SAMPLE].sum(axis=1))
        return bool(np.count_nonzero(most > 1) > _CROWDED * len(most))

    @property
    def id_column(self) -> str | None:
        dataset = self.rows.dataset
        return next((name for name in dataset.read_options.ids or () if name in dataset.passed), None)

    def scores(self, label: int | None) -> tuple[int | None, np.ndarray]:
        """A label and each row's score for it. Without one it is the `main_label`, or else each row's likeliest."""
        if label not in self._scores:
            scores = self.run.model.scores(self.rows.examples.table)
            scored = main_label(self.run.model, lambda: scores) if label is None else label
            self._scores[label] = scored, row_scores(scores, scored).copy()  # a view would keep them all
        return self._scores[label]

    def doubts(self, label: int | None) -> Doubts:
        if label not in self._doubts:
            examples = self.rows.examples
            scores = self.run.model.scores(examples.table)
            self._doubts[label] = doubts(examples, self.known, self.prediction, scores, label)
        return self._doubts[label]

    def true_labels(self, row: int) -> np.ndarray | None:
        return self.truth[row] if self.known[row] else None

    def highlights(self, row: int, name: str) -> list[Highlight]:
        """In the beginning of one of the row's texts. It is quick enough for painting."""
        text = self.rows.examples.table.texts[name][row][:_SEARCHED]
        return self.highlighter.highlights(row, name, text) if self.highlighter else []

    def deciding_rules(self, row: int) -> list[int]:
        """The rules that predicted the row's labels."""
        return [] if self.set_by is None else np.unique(self.set_by[row][self.prediction[row] == 1]).tolist()

    def name_keys(self) -> np.ndarray:
        column, rows = self.id_column, self.rows
        return rows.index if column is None else text_ranks(rows.dataset.passed[column])[rows.index]

    def first_rule_keys(self) -> np.ndarray:
        assert self.set_by is not None
        return self.set_by.min(axis=1, where=self.prediction == 1, initial=len(self.run.rules))

    def mentions(self, text: str) -> np.ndarray:
        """Per row: does its id, one of its texts or one of its labels hold the text? Without ids, its number counts."""
        rows, folded = self.rows, text.casefold()
        found = np.zeros(len(self), dtype=bool)
        for values in rows.dataset.passed.values():
            found |= _containing(values, text)[rows.index]
        for texts in rows.examples.table.texts.values():
            found |= _containing(texts.distinct, text)[texts.codes]
        for q, label in enumerate(self.labels):
            if folded in label.casefold():
                found |= (self.prediction[:, q] == 1) | (self.known & (self.truth[:, q] == 1))
        number = folded.removeprefix("row").replace(",", "").strip()
        if self.id_column is None and number.isdecimal() and len(number) < 10:
            found |= rows.index == int(number) - 1
        return found

    @cached_property
    def shown_rules(self) -> tuple[Rule, ...]:
        """With thresholds as short as all loaded rows allow."""
        rounding = Rounding(list(dict.fromkeys(rows.dataset.table for rows in (*self.run.row_sets, self.rows))))
        rounding.prepare_rules(self.run.rules, Control())
        return tuple(map(rounding.rule, self.run.rules))


def _shown_texts(tested: list[Column], columns: tuple[Column, ...]) -> tuple[str, ...]:
    """The first columns of words that the model reads; else its first list; else the first column of words."""
    words = [column for column in tested if column.kind == "words"]
    shown = words[:MAX_SHOWN_TEXTS] or tested[:1] or [column for column in columns if column.kind == "words"][:1]
    return tuple(column.name for column in shown)


def _containing(values: np.ndarray, text: str) -> np.ndarray:
    """Per value: does it hold the text, in any letter case? Block by block, so that the window runs meanwhile."""
    import pyarrow as pa
    import pyarrow.compute as pc

    blocks = (pa.array(values[start : start + BLOCK], pa.large_string()) for start in range(0, len(values), BLOCK))
    return np.concatenate([np.asarray(pc.match_substring(block, text, ignore_case=True)) for block in blocks])


def label_set_keys(matrix: np.ndarray) -> np.ndarray:
    """Orders rows by their first label and then by their number of labels. Rows with none come last."""
    counts, width = np.count_nonzero(matrix, axis=1), matrix.shape[1]
    return np.where(counts, matrix.argmax(axis=1), width) * (width + 1) + counts
