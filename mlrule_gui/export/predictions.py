"""Predictions for new rows, as a table, a CSV file or an Excel workbook."""

import codecs
import io
import tempfile
import traceback
from collections.abc import Iterable
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pandas as pd

from mlrule_gui.data.cells import objects
from mlrule_gui.data.dataset import Dataset
from mlrule_gui.data.load import read_for_model
from mlrule_gui.data.read_options import ReadOptions
from mlrule_gui.engine.conditions import TextTest
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.rules import NO_RULE, DecisionList, Rule
from mlrule_gui.engine.table import Table
from mlrule_gui.errors import InputError
from mlrule_gui.export import atomic, escaping
from mlrule_gui.run import Run

EXCEL_ROWS, EXCEL_COLUMNS, EXCEL_CELL = 1_048_575, 16_384, 32_767
BLOCK = 20_000  # rows written at once: pandas holds the GIL while it handles their texts
REASONS = ("predicted labels", "deciding rules", "stopped by rule")


def read_rows(run: Run, path: str | Path, given: ReadOptions | None = None, control: Control | None = None) -> Dataset:
    """A file's rows for the run's model. Labels are optional, and only the columns that it tests are needed."""
    model = run.model
    return read_for_model(
        path, run.read_options, model.columns, model.labels, model.needed_columns(), control, given=given
    )


def prediction_frame(run: Run, data: Dataset, explain: bool = False, scores: bool = False) -> pd.DataFrame:
    """The ids and passed-through columns; a 0/1 column per label; if asked, scores and `REASONS`; any true labels."""
    return _frame(run, data, explain, scores, labelled=data.known.any())


def save_predictions(
    run: Run,
    data: Dataset,
    path: str | Path,
    explain: bool = False,
    *,
    scores: bool = False,
    byte_order_mark: bool = False,
) -> None:
    """As a workbook if the name ends in .xlsx, with tabs if in .tsv, and else as CSV.

    Excel needs a byte order mark to read text as UTF-8, but many programs take it for a part of the first name.
    """
    atomic.check_target(path, [data.path])
    suffix = Path(path).suffix.lower()
    if suffix in (".xls", ".xlsm", ".xlsb", ".ods", ".parquet", ".arff", ".json"):
        raise InputError(f"Predictions cannot be written as {suffix}. Use .csv, .tsv or .xlsx.")
    with atomic.writing(path) as file:
        if suffix == ".xlsx":
            _write_excel(prediction_frame(run, data, explain, scores), file)
            return
        if byte_order_mark:
            file.write(codecs.BOM_UTF8)
        labelled = data.known.any()
        for start in range(0, max(len(data), 1), BLOCK):
            block = data.take(np.arange(start, min(start + BLOCK, len(data))))
            frame = _frame(run, block, explain, scores, labelled)
            write_csv(frame, file, "\t" if suffix == ".tsv" else ",", names=not start)


def _frame(run: Run, data: Dataset, explain: bool, scores: bool, labelled: bool | np.bool_) -> pd.DataFrame:
    """Of columns with one name, a prediction keeps it, or else the one further left."""
    labels = run.model.labels
    prediction, reasons = _explained(run.rule_list(), data) if explain else (run.model.predict(data.table), {})
    truth = _true_labels(data, labels) if labelled else {}
    columns = zip(labels, run.model.scores(data.table).round(4).T, strict=True) if scores else ()
    by_label = {f"score {label}": values for label, values in columns}
    taken = set(labels)
    before = {_unique_name(name, taken): values for name, values in data.passed.items()}
    after = {_unique_name(name, taken): values for name, values in (by_label | reasons | truth).items()}
    return pd.DataFrame({**before, **dict(zip(labels, prediction.T, strict=True)), **after})


def _true_labels(data: Dataset, labels: tuple[str, ...]) -> dict[str, Any]:
    """Those of the labels that the data has, blank in the rows whose labels are unknown."""
    columns, unknown = dict(zip(data.labels, data.truth.T, strict=True)), ~data.known
    return {f"true {label}": pd.arrays.IntegerArray(columns[label], unknown) for label in labels if label in columns}


def write_csv(frame: pd.DataFrame, file: BinaryIO, separator: str = ",", names: bool = True) -> None:
    """UTF-8. Text that a spreadsheet would run as a formula gets an apostrophe in front."""
    safe = frame.copy(deep=False)
    for name in frame.columns[[kind.kind == "O" for kind in frame.dtypes]]:
        safe[name] = [escaping.spreadsheet(text) for text in frame[name].tolist()]
    header = [escaping.spreadsheet(name) for name in frame.columns]
    safe.to_csv(file, sep=separator, header=names and header, index=False, lineterminator="\r\n")


def _write_excel(frame: pd.DataFrame, file: BinaryIO) -> None:
    """Text cells are stored as text, so they need no apostrophe."""
    import xlsxwriter
    from xlsxwriter.exceptions import FileCreateError

    if len(frame) > EXCEL_ROWS or frame.shape[1] > EXCEL_COLUMNS:
        raise InputError(f"A sheet holds {EXCEL_ROWS:,} rows and {EXCEL_COLUMNS:,} columns. Save as .csv instead.")
    content = io.BytesIO()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:  # xlsxwriter leaves files after an error
        book = xlsxwriter.Workbook(content, {"constant_memory": True, "tmpdir": folder})
        _fill_sheet(book.add_worksheet("Predictions"), frame, book.add_format({"bold": True}))
        try:
            book.close()
        except FileCreateError as error:
            cause: OSError = error.args[0]
            traceback.clear_frames(cause.__traceback__)  # ends the zip file that it left open, while `content` is open
            raise cause from None
    file.write(content.getbuffer())


def _fill_sheet(sheet: Any, frame: pd.DataFrame, bold: Any) -> None:
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, len(frame), frame.shape[1] - 1)
    for j, name in enumerate(frame.columns):
        sheet.set_column(j, j, 40 if name in REASONS[:2] else min(max(len(name) + 4, 10), 40))
        _write_text(sheet, 0, j, name, bold)
    for i, row in enumerate(frame.itertuples(index=False, name=None), 1):
        for j, cell in enumerate(row):
            if isinstance(cell, str):
                if cell:
                    _write_text(sheet, i, j, cell)
            elif cell is not pd.NA:
                sheet.write_number(i, j, cell)


def _write_text(sheet: Any, row: int, column: int, text: str, *look: Any) -> None:
    if len(text) > EXCEL_CELL:
        raise InputError(f"Row {row:,} has a text that is too long for Excel. Save as .csv instead.")
    if text.startswith("<r>") and text.endswith("</r>"):  # `write_string` would pass this on as raw XML
        sheet.write_rich_string(row, column, text[0], text[1], text[2:], *look)
    else:
        sheet.write_string(row, column, text, *look)


def _explained(model: DecisionList, data: Dataset) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """The deciding rules are those that predicted a label, as `urgent: rule 3; billing: rule 5 (refund*)`."""
    table = data.table.matching(model.needed_columns())
    outcome = model.explain(table)
    names, rules = (np.full(len(data), "", dtype=object) for _ in range(2))
    seen = np.zeros(len(data), dtype=np.intp)
    numbers = np.array([str(index + 1) for index in range(len(model.rules))] + [""], dtype=object)
    for q, label in enumerate(model.labels):
        rows = outcome.prediction[:, q].nonzero()[0]
        lead = np.array([label, f"; {label}"], dtype=object)[seen[rows]]
        names[rows] += lead
        set_by = outcome.set_by[rows, q]
        rules[rows] += lead + ": rule " + numbers[set_by]
        for index in np.unique(set_by):
            decided = rows[set_by == index]
            rules[decided] += _keywords_found(model.rules[index], table, decided)
        seen[rows] = 1
    stops = numbers[np.where(outcome.stopped_by == NO_RULE, len(model.rules), outcome.stopped_by.astype(np.intp))]
    return outcome.prediction, dict(zip(REASONS, (names, rules, stops), strict=True))


def _keywords_found(rule: Rule, table: Table, rows: np.ndarray) -> np.ndarray:
    """Per row, those of the keywords and items that the rule asks for which it has, in brackets."""
    found = np.full(len(rows), "", dtype=object)
    for test in rule.body:
        if isinstance(test, TextTest) and not test.negated:
            texts = table.texts[str(test.term)].take(rows)
            for value in test.values:
                found[texts.count([value]) > 0] += f", {test.quoted(value)}"
    return objects([text and f" ({text.removeprefix(', ')})" for text in found])


def _unique_name(name: str, taken: set[str]) -> str:
    """The name, or else the first of `name (2)`, `name (3)` … that is not yet taken."""
    candidates: Iterable[str] = (f"{name} ({copy})" if copy > 1 else name for copy in range(1, len(taken) + 2))
    taken.add(free := next(candidate for candidate in candidates if candidate not in taken))
    return free
