"""The data set as a table's fields. A cell is read only when it is shown, and a sparse table stays sparse."""

import math
from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from mlrule_gui.app.pages.data.profile import USES, DataProfile, FileColumn
from mlrule_gui.app.state.roles import KINDS
from mlrule_gui.app.widgets.cells import text_ranks
from mlrule_gui.app.widgets.painting import Chip, paint_chips
from mlrule_gui.app.widgets.table import Field, Fields
from mlrule_gui.data.dataset import Dataset
from mlrule_gui.engine.evaluation.targets import Target
from mlrule_gui.engine.phrases import value_text
from mlrule_gui.engine.table import Table

MAX_LISTED = 60
MAX_SHOWN = 1_000  # characters of a text


def cell(table: Table, row: int, j: int) -> float:
    matrix = table.matrix
    if isinstance(matrix, np.ndarray):
        return float(matrix[row, j])
    stored = slice(*matrix.indptr[row : row + 2])
    return float(matrix.data[stored][matrix.indices[stored] == j].sum())


def column_field(dataset: Dataset, name: str) -> Field:
    """The field of a feature, an id, the weights or free text."""
    if name in dataset.table.texts:
        return _text_field(dataset.table, name)
    if name in dataset.passed:
        texts, weights = dataset.passed[name], dataset.weights
        if name == dataset.read_options.weight and weights is not None:
            return Field(name, lambda i: str(texts[i]), lambda: weights, f"{name}\nThe row's weight.", numeric=True)
        return Field(name, lambda i: str(texts[i]), lambda: text_ranks(texts), f"{name}\nShown, never learned from.")
    table = dataset.table
    j, feature = table.index[name], table.column(name)

    def token(i: int) -> str | None:
        value = cell(table, i, j)
        return "faint" if math.isnan(value) or (table.is_sparse and not value) else None

    def text(i: int) -> str:
        return value_text(feature, cell(table, i, j))

    tip = f"{name}\n{KINDS[feature.kind][0]}"
    return Field(name, text, lambda: table.values(name), tip, feature.kind in ("numeric", "duration"), color=token)


def _text_field(table: Table, name: str) -> Field:
    texts, kind = table.texts[name], table.column(name).kind
    is_long = any(len(texts[i]) > 50 for i in range(min(len(texts), 30)))

    def text(i: int) -> str:
        return " ".join(texts[i][:MAX_SHOWN].split())

    tip, width = f"{name}\n{KINDS[kind][0]}", 380 if is_long else 0
    return Field(name, text, lambda: text_ranks(texts.distinct)[texts.codes], tip, width=width)


def table_fields(profile: DataProfile, columns: Sequence[FileColumn]) -> Fields:
    """The row's number, id, use and labels, and then those of the columns that hold values."""
    dataset, uses = profile.split.dataset, profile.uses
    tip = "Rules are learned from the training rows and scored on the held-out ones. Unknown labels leave a row out."
    tip += " A row is used for both if its count is divided between them." * bool(dataset.weighting)
    first = [
        Field("Row", lambda i: f"{i + 1:,}", lambda: np.arange(len(uses)), numeric=True, color=lambda _: "muted"),
        *(column_field(dataset, item.name) for item in profile.columns[:8] if item.role in ("id", "group")),
        _labels_field(dataset),
        *([column_field(dataset, dataset.read_options.weight)] if dataset.read_options.weight else []),
        Field("Used for", lambda i: USES[uses[i]], lambda: uses, tip, color=lambda _: "muted"),
        *([_stored_field(dataset.table)] if dataset.table.is_sparse else []),
    ]
    names = [item.name for item in columns if item.role == "feature"]
    return Fields(
        len(first) + len(names), lambda k: first[k] if k < len(first) else column_field(dataset, names[k - len(first)])
    )


def _labels_field(dataset: Dataset) -> Field:
    none = "no" if len(dataset.labels) == 1 else "no label"

    def chips(i: int) -> list[Chip]:
        return [Chip(dataset.labels[q], q) for q in dataset.truth[i].nonzero()[0].tolist()]

    def text(i: int) -> str:
        return (", ".join(chip.name for chip in chips(i)) or none) if dataset.known[i] else "unknown"

    def paint(painter: QPainter, area: QRectF, i: int) -> None:
        paint_chips(painter, area, chips(i) if dataset.known[i] else (), otherwise=text(i))

    def sizes() -> np.ndarray:
        return np.where(dataset.known, dataset.truth.sum(axis=1, dtype=np.int32), -1)

    if Target.kind_of(dataset.examples) == "labels":
        return Field("Labels", text, sizes, "The row's true labels. Sorts by their number.", paint=paint, width=300)

    def codes() -> np.ndarray:
        return np.where(dataset.known, dataset.truth.argmax(axis=1) + dataset.truth.any(axis=1), -1)

    title = dataset.read_options.target or dataset.labels[0]
    return Field(title, text, codes, f"{title}\nWhat rules predict.", paint=paint, width=160)


def _stored_field(table: Table) -> Field:
    matrix = table.matrix
    assert not isinstance(matrix, np.ndarray)

    def text(i: int) -> str:
        stored = slice(*matrix.indptr[i : i + 2])
        cells = zip(matrix.indices[stored][:MAX_LISTED], matrix.data[stored], strict=False)
        features = ((table.columns[j], value) for j, value in cells if not table.columns[j].holds_text)
        words = [f"{feature.name} = {value_text(feature, value)}" for feature, value in features]
        return ", ".join(word.removesuffix(" = 1") for word in words) + ", …" * (len(matrix.data[stored]) > MAX_LISTED)

    tip = "Most cells are 0. These are the row's others; a name alone means 1. Sorts by their number."
    return Field("Not zero", text, lambda: np.diff(matrix.indptr), tip, width=300)
