"""Propositionalisation: words, lists and dates as plain columns, for learners that know only numbers and categories.

The plain table keeps every column in its place, but a text's own column only says whether it is missing. After them
come the `Derived` columns.
"""

from collections.abc import Sequence
from typing import Annotated, NamedTuple

import msgspec
import numpy as np
from msgspec.structs import replace
from scipy import sparse

from mlrule_gui.engine.conditions import (
    Category,
    DatePart,
    FeatureTest,
    Formula,
    Missing,
    Threshold,
    text_test,
)
from mlrule_gui.engine.table import Column, Examples, Table
from mlrule_gui.engine.texts import Texts
from mlrule_gui.engine.tokens import Keyword
from mlrule_gui.engine.vocabulary import Vocabulary
from mlrule_gui.engine.weights import weights_or_ones

MAX_KEYWORDS = 2_000  # shared evenly by the columns of words and lists
SAMPLE_ROWS = 50_000  # on which they are chosen


class Keywords(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The words, phrases, prefixes or items of a column that each get a 0/1 column."""

    column: str
    values: Annotated[tuple[str, ...], msgspec.Meta(min_length=1)]


class Derived(NamedTuple):
    """The columns that are added to a table."""

    terms: tuple[DatePart | Formula, ...] = ()
    keywords: tuple[Keywords, ...] = ()

    @classmethod
    def of(cls, examples: Examples, keywords: bool = True) -> "Derived":
        """The parts of dates, the times between dates, and the keywords that say most about these rows' labels."""
        table = examples.table
        parts = [part for part in DatePart.offered(table.columns) if _varies(part.values(table))]
        spans = [_mostly_positive(span, table) for span in Formula.offered(table.columns)]
        names = [column.name for column in table.columns if column.holds_text and keywords]
        if names and len(examples) > SAMPLE_ROWS:
            examples = examples.take(np.random.default_rng(0).choice(len(examples), SAMPLE_ROWS, replace=False))
        chosen = (Keywords(name, _best_keywords(examples, name, MAX_KEYWORDS // len(names))) for name in names)
        return cls((*parts, *spans), tuple(own for own in chosen if own.values))

    def sources(self) -> list[tuple[str, ...]]:
        """Per added column, the names of the columns that it is computed from."""
        return [term.columns for term in self.terms] + [(own.column,) for own in self.keywords for _ in own.values]

    def columns(self, original: tuple[Column, ...]) -> tuple[Column, ...]:
        """Those of the plain table. The added ones are named by their number, in a way that no file's column is."""
        if self == Derived() and not any(column.holds_text for column in original):
            return original
        by_name = {column.name: column for column in original}
        added = [replace(term.as_column(by_name), name=f"\0{k}") for k, term in enumerate(self.terms)]
        added += [Column(f"\0{k}") for k in range(len(added), len(self.sources()))]
        return (*(Column(column.name) if column.holds_text else column for column in original), *added)

    def plain(self, table: Table) -> Table:
        """It is sparse if the table is, or if there are keywords. With nothing to change, it is the table itself."""
        if (columns := self.columns(table.columns)) is table.columns:
            return table
        is_text = np.array([column.holds_text for column in table.columns])
        terms = np.array([term.values(table) for term in self.terms]).reshape(len(self.terms), len(table))
        if isinstance(table.matrix, np.ndarray):
            by_column = np.vstack([table.matrix.T, terms])
            by_column[np.flatnonzero(is_text)] = np.isnan(table.matrix.T[is_text])
            if not self.keywords:
                return Table(columns, by_column.T)
            blocks = [sparse.csr_array(by_column.T)]
        else:
            blocks = [table.matrix.copy(), sparse.csr_array(terms.T)]
            in_text = is_text[blocks[0].indices]
            blocks[0].data[in_text] = np.isnan(blocks[0].data[in_text])
        blocks += [_occurrences(table.texts[own.column], own.values) for own in self.keywords]
        return Table(columns, sparse.hstack(blocks, format="csr", dtype=np.float64))

    def restated(self, test: Threshold | Category, place: int, original: Table) -> FeatureTest:
        """A test of the plain table's column at this place, as a test of the original table."""
        is_zero = isinstance(test, Threshold) and test.is_upper_bound
        if place < len(original.columns):
            column = original.columns[place]
            return Missing(column.name, negated=is_zero) if column.holds_text else test
        if (place := place - len(original.columns)) < len(self.terms):
            if isinstance(test, Threshold):  # hours and seconds are whole
                test = replace(test, value=test.value // 1)
            return replace(test, column=self.terms[place])
        own, value = [(own, value) for own in self.keywords for value in own.values][place - len(self.terms)]
        return text_test(original.column(own.column), (value,), negated=is_zero)


def _varies(values: np.ndarray) -> bool:
    return bool(np.fmin.reduce(values, initial=np.inf) < np.fmax.reduce(values, initial=-np.inf))


def _mostly_positive(span: Formula, table: Table) -> Formula:
    """`delivered − ordered`, whichever column comes first."""
    return span if np.nansum(np.sign(span.values(table))) >= 0 else Formula(span.right, "-", span.left)


def _best_keywords(examples: Examples, name: str, most: int) -> tuple[str, ...]:
    """Each label in turn takes its next best keyword by the χ² statistic, so that rare labels get theirs too."""
    vocabulary = Vocabulary.of(examples.table, name, examples.weights)
    weights = weights_or_ones(examples.weights, len(examples))
    # Having no label counts as one, so that a word which speaks against all labels is found too.
    truth = sparse.csr_array(np.column_stack([examples.truth, ~examples.truth.any(axis=1)])) * weights[:, None]
    both, total = (vocabulary.rows @ truth).tocoo(), weights.sum()
    with_keyword, with_label = (vocabulary.rows @ weights)[both.row], truth.sum(axis=0)[both.col]
    variance = with_keyword * (total - with_keyword) * with_label * (total - with_label)
    chi_squared = (total * both.data - with_keyword * with_label) ** 2 / np.maximum(variance, 1e-9)
    order = np.lexsort((both.row, -chi_squared, both.col))
    turns = np.arange(len(order)) - np.searchsorted(both.col[order], both.col[order])
    taken = both.row[order][np.argsort(turns, kind="stable")]
    first_taken = np.sort(np.unique(taken, return_index=True)[1])
    return tuple(map(vocabulary.spelled, np.sort(taken[first_taken[:most]]).tolist()))


def _occurrences(texts: Texts, keywords: Sequence[str]) -> sparse.csr_array:
    """Rows × keywords, boolean."""
    found = [texts.index.find(Keyword.parse(keyword, texts.kind)) for keyword in keywords]
    cells = np.concatenate(found), np.repeat(np.arange(len(found), dtype=np.int32), list(map(len, found)))
    return sparse.csr_array((np.ones(len(cells[0]), bool), cells), (len(texts.distinct), len(found)))[texts.codes]
