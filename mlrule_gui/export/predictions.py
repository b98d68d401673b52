"""Predictions for new rows, as a table, a CSV file or an Excel workbook."""

import codecs
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mlrule_gui.data.cells import objects
from mlrule_gui.data.dataset import Dataset
from mlrule_gui.data.load import read_for_model
from mlrule_gui.data.read_options import ReadOptions
from mlrule_gui.engine.conditions import TextTest
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.rules import DecisionList, Rule
from mlrule_gui.engine.table import Table
from mlrule_gui.errors import InputError
from mlrule_gui.export import atomic
from mlrule_gui.export.table_writers import Block, write_csv, write_workbook
from mlrule_gui.run import Run

if TYPE_CHECKING:
    import pandas as pd

BLOCK_ROWS, BLOCK_CELLS = 50_000, 10_000_000  # predicted at once, at most; a cell is a row's label
REASONS = ("predicted labels", "deciding rules", "stopped by rule")


def read_rows(run: Run, path: str | Path, given: ReadOptions | None = None, control: Control | None = None) -> Dataset:
    """A file's rows for the run's model. Labels are optional, and only the columns that it tests are needed."""
    model = run.model
    return read_for_model(
        path, run.read_options, model.columns, model.labels, model.needed_columns(), control, given=given
    )


def prediction_frame(run: Run, data: Dataset, explain: bool = False, scores: bool = False) -> "pd.DataFrame":
    """The ids and passed-through columns; a 0/1 column per label; if asked, scores and `REASONS`; any true labels."""
    import pandas as pd

    names, block = _columns(run, data, explain, scores, labelled=data.known.any())
    columns = (column for matrix in block for column in matrix.T)
    typed = (pd.arrays.IntegerArray(c.data, c.mask) if isinstance(c, np.ma.MaskedArray) else c for c in columns)
    return pd.DataFrame(dict(zip(names, typed, strict=True)))


def save_predictions(
    run: Run,
    data: Dataset,
    path: str | Path,
    explain: bool = False,
    *,
    scores: bool = False,
    byte_order_mark: bool = False,
    control: Control | None = None,
) -> None:
    """As a workbook if the name ends in .xlsx, with tabs if in .tsv, and else as CSV. Raises `Stopped` if stopped.

    Excel needs a byte order mark to read text as UTF-8, but many programs take it for a part of the first name.
    """
    atomic.check_target(path, [data.path])
    suffix = Path(path).suffix.lower()
    if suffix in (".xls", ".xlsm", ".xlsb", ".ods", ".parquet", ".arff", ".json"):
        raise InputError(f"Predictions cannot be written as {suffix}. Use .csv, .tsv or .xlsx.")
    names, blocks = _in_blocks(run, data, explain, scores)
    with atomic.writing(path) as file:
        if suffix == ".xlsx":
            widths = {name: 40 if name in REASONS[:2] else min(max(len(name) + 4, 10), 40) for name in names}
            write_workbook(file, "Predictions", widths, len(data), blocks, control)
        else:
            file.write(codecs.BOM_UTF8 * byte_order_mark)
            write_csv(file, names, blocks, "\t" if suffix == ".tsv" else ",", control)


def write_predictions(run: Run, data: Dataset, file: BinaryIO, explain: bool = False, scores: bool = False) -> None:
    """As CSV."""
    write_csv(file, *_in_blocks(run, data, explain, scores))


def _in_blocks(run: Run, data: Dataset, explain: bool, scores: bool) -> tuple[list[str], Iterator[Block]]:
    labelled = data.known.any()
    step = max(1, min(BLOCK_ROWS, BLOCK_CELLS // len(run.model.labels)))
    parts = (data.take(np.arange(start, min(start + step, len(data)))) for start in range(0, max(len(data), 1), step))
    blocks = (_columns(run, part, explain, scores, labelled) for part in parts)
    names, first = next(blocks)
    return names, chain([first], (block for _, block in blocks))


def _columns(
    run: Run, data: Dataset, explain: bool, scores: bool, labelled: bool | np.bool_
) -> tuple[list[str], Block]:
    """Of columns with one name, a prediction keeps it, or else the one further left."""
    labels = run.model.labels
    prediction, reasons = _explained(run.rule_list(), data) if explain else (run.model.predict(data.table), None)
    taken = set(labels)
    names = [*(_unique_name(name, taken) for name in data.passed), *labels]
    block = [*(cells[:, None] for cells in data.passed.values()), prediction]

    def add(own: Iterable[str], matrix: np.ndarray) -> None:
        names.extend(_unique_name(name, taken) for name in own)
        block.append(matrix)

    if scores:
        add((f"score {label}" for label in labels), run.model.scores(data.table).round(4))
    if reasons is not None:
        add(REASONS, reasons)
    places = {label: q for q, label in enumerate(data.labels)}
    if labelled and (known := [label for label in labels if label in places]):
        truth = data.truth[:, [places[label] for label in known]]
        blank = np.broadcast_to(~data.known[:, None], truth.shape)
        add((f"true {label}" for label in known), np.ma.masked_array(truth, blank.copy()))
    return names, block


def _explained(model: DecisionList, data: Dataset) -> tuple[np.ndarray, np.ndarray]:
    """The deciding rules are those that predicted a label, as `urgent: rule 3; billing: rule 5 (refund*)`."""
    table = data.table.matching(model.needed_columns())
    outcome = model.explain(table)
    rows, labels = np.divmod(np.flatnonzero(outcome.prediction), len(model.labels))  # the predicted cells, row by row
    set_by = outcome.set_by[rows, labels].astype(np.intp)
    pairs, pair_of_cell = np.unique(set_by * len(model.labels) + labels, return_inverse=True)
    rule_and_label = (divmod(pair, len(model.labels)) for pair in pairs.tolist())
    reasons = objects([f"{model.labels[q]}: rule {index + 1}" for index, q in rule_and_label])[pair_of_cell]
    for index in np.unique(pairs // len(model.labels)).tolist():
        if model.rules[index].keyword_count:
            cells = np.flatnonzero(set_by == index)
            reasons[cells] += _keywords_found(model.rules[index], table, rows[cells])
    ends = np.searchsorted(rows, np.arange(len(data) + 1))

    def by_row(texts: np.ndarray) -> np.ndarray:
        lists = pa.LargeListArray.from_arrays(ends, pa.array(texts, pa.string()))
        return np.asarray(pc.binary_join(lists, "; ").to_numpy(zero_copy_only=False))

    numbers = objects([*(str(index + 1) for index in range(len(model.rules))), ""])  # the last is for NO_RULE
    return outcome.prediction, np.column_stack(
        [by_row(objects(model.labels)[labels]), by_row(reasons), numbers[outcome.stopped_by]]
    )


def _keywords_found(rule: Rule, table: Table, rows: np.ndarray) -> np.ndarray:
    """Per row, those of the keywords and items that the rule asks for which it has, in brackets."""
    found = np.full(len(rows), "", dtype=object)
    for test in rule.body:
        if isinstance(test, TextTest) and not test.negated:
            texts = table.texts[str(test.term)].take(rows, share_index=True)
            for value in test.values:
                found[texts.count([value]) > 0] += f", {test.quoted(value)}"
    return objects([text and f" ({text.removeprefix(', ')})" for text in found])


def _unique_name(name: str, taken: set[str]) -> str:
    """The name, or else the first of `name (2)`, `name (3)` … that is not yet taken."""
    candidates: Iterable[str] = (f"{name} ({copy})" if copy > 1 else name for copy in range(1, len(taken) + 2))
    taken.add(free := next(candidate for candidate in candidates if candidate not in taken))
    return free
