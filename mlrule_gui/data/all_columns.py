"""Every column of a data set but its labels, to group and filter rows by: also ids, texts and ignored columns."""

from collections.abc import Iterable, Iterator, Mapping

import numpy as np

from mlrule_gui.data.categories import Names
from mlrule_gui.data.cells import CellError, Cells, from_texts, listed, quoted
from mlrule_gui.data.dataset import Dataset
from mlrule_gui.data.guessing import guess_feature
from mlrule_gui.data.kinds import Converter, Feature
from mlrule_gui.data.locale import Convention, Locale
from mlrule_gui.engine.table import Column, Table
from mlrule_gui.errors import InputError, suggestion


class AllColumns(Mapping[str, Column]):
    """Of the rows at the given indices. A column that is no feature gets its kind when it is first asked for."""

    def __init__(self, data: Dataset, rows: np.ndarray) -> None:
        self._data, self._rows = data, rows
        self._names = dict.fromkeys([*data.table.index, *data.raw, *data.passed])
        self._guessed: dict[str, Feature] = {}

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __getitem__(self, name: str) -> Column:
        return self._data.table.column(name) if self._is_typed(name) else self._feature(name).column

    def table(self, names: Iterable[str]) -> Table:
        """The columns, whose names may be in any letter case."""
        features = [self._feature(self._spelling(name)) for name in names]
        matrix = np.array([feature.values[self._rows] for feature in features]).reshape(len(features), len(self._rows))
        texts = {column.name: own.take(self._rows) for column, _, own in features if own is not None}
        return Table(tuple(feature.column for feature in features), matrix.T, texts)

    def _spelling(self, name: str) -> str:
        if (found := name if name in self else Names(list(self)).find(name)) is not None:
            return found
        if name in self._data.read_options.label_columns:
            raise InputError(f"{quoted(name)} holds the labels. Name another column.")
        hint = suggestion(name, self) or f" The columns are {listed(list(self), 20)}."
        raise InputError(f"There is no column {quoted(name)}.{hint}")

    def _is_typed(self, name: str) -> bool:
        return name in self._data.table.index and name not in self._data.raw

    def _feature(self, name: str) -> Feature:
        table = self._data.table
        if self._is_typed(name):
            return Feature(table.column(name), table.values(name), table.texts.get(name))
        if name not in self._guessed:
            self._guessed[name] = self._guess(name, self._cells(name))
        return self._guessed[name]

    def _cells(self, name: str) -> Cells:
        data = self._data
        if name in data.passed:
            return from_texts(data.passed[name].tolist())
        return data.raw[name] if data.file_rows is None else data.raw[name].take(data.file_rows)

    def _guess(self, name: str, cells: Cells) -> Feature:
        """As for a feature. What that would refuse or only show is categories, as is a column with unseen values."""
        options = self._data.read_options
        decimal = Convention("numeric", fallback=options.decimal, complete=True)
        day_first = Convention("date", fallback=options.day_first, complete=True)
        converter = Converter(Locale(decimal, day_first), options.match_case)
        try:
            guessed = None if name in self._data.table.index else guess_feature(converter, name, cells)
        except CellError:
            guessed = None
        return guessed or converter.categories(name, cells)
