"""Turns a column's cells into the feature values of a kind."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from mlrule_gui.data.categories import category_codes, find_categories
from mlrule_gui.data.cells import (
    CellError,
    Cells,
    as_written,
    distinct_values,
    is_text,
    objects,
    quoted,
)
from mlrule_gui.data.dates import numbered_dates, parse_dates, plain_dates
from mlrule_gui.data.items import frequent_items
from mlrule_gui.data.locale import Locale, Parsed
from mlrule_gui.data.numbers import plain_numbers, read_numbers, unit_of
from mlrule_gui.data.read_options import Kind
from mlrule_gui.data.times import parse_times
from mlrule_gui.engine.plurals import several
from mlrule_gui.engine.table import Column
from mlrule_gui.engine.texts import Texts

FEW = 20
"""Up to this many distinct values are categories, however few rows there are."""

_NOUNS = {"numeric": "number", "date": "date", "time": "time of day", "duration": "duration"}


class Feature(NamedTuple):
    column: Column
    values: np.ndarray
    texts: Texts | None = None


@dataclass
class Converter:
    """Converts the columns of one file, and notes what it decided on the way."""

    locale: Locale = field(default_factory=Locale)
    match_case: bool = False
    known_units: dict[str, str] = field(default_factory=dict)  # as a model or a project recorded them
    coerced: set[str] = field(default_factory=set)  # the columns in which what cannot be read is missing
    notes: list[str] = field(default_factory=list)
    units: dict[str, str] = field(default_factory=dict)

    def convert(self, name: str, cells: Cells, kind: Kind) -> Feature | None:
        """The column as a feature, or None if it is only shown."""
        match kind:
            case "nominal":
                return self.categories(name, cells)
            case "text":
                return None
            case "list":
                return list_feature(name, *distinct_values(cells))
            case "words":
                return self.feature_for(Column(name, kind), cells)
        parsed = self._parse(column := Column(name, kind), cells)
        if parsed.unit and len(parsed.unreadable):
            self.allow_other_units(name, parsed, *distinct_values(cells))
        return Feature(column, self.accept(column, cells, parsed))

    def feature_for(self, column: Column, cells: Cells) -> Feature:
        """The cells, read as the column declares."""
        if column.holds_text:
            return text_feature(column, *distinct_values(cells))
        return Feature(column, self.values_for(column, cells))

    def values_for(self, column: Column, cells: Cells) -> np.ndarray:
        """The cells of a column that holds no text, coded as it declares."""
        if column.kind == "nominal":
            codes, texts = distinct_values(cells)
            return category_codes(texts, column.values, match_case=self.match_case)[codes]
        return self.accept(column, cells, self._parse(column, cells))

    def _parse(self, column: Column, cells: Cells) -> Parsed:
        name, kind = column.name, column.kind
        if kind == "numeric":
            return read_numbers(cells, self.locale, self.known_units.get(name, ""), name in self.coerced)
        if kind == "date":
            return self._dates(cells)
        if kind == "duration" and (numbers := plain_numbers(cells, self.locale)) is not None:
            if is_text(cells) and np.nansum(np.abs(numbers)):
                self.notes.append(f"The numbers in {quoted(name)} have no unit, and are read as seconds.")
            return Parsed(numbers)
        return parse_times("time" if kind == "time" else "duration", *distinct_values(cells))

    def _dates(self, cells: Cells) -> Parsed:
        values = plain_dates(cells)
        if values is None and (numbers := plain_numbers(cells, Locale(self.locale.decimal))) is not None:
            values = numbered_dates(numbers)
        return parse_dates(*distinct_values(cells), self.locale) if values is None else Parsed(values)

    def accept(
        self, column: Column, cells: Cells, parsed: Parsed, fix: str = "Correct it, or leave the cell empty."
    ) -> np.ndarray:
        name = quoted(column.name)
        if parsed.unit:
            self.units[column.name] = parsed.unit
            how = "as fractions, so 15% is 0.15" if parsed.unit == "%" else f"without the unit {quoted(parsed.unit)}"
            self.notes.append(f"The numbers in {name} are read {how}.")
        if len(parsed.unreadable):
            row, what = int(parsed.unreadable[0]), _NOUNS[column.kind]
            text = quoted(as_written(cells.slice(row, 1))[0])
            if column.name not in self.coerced:
                raise CellError(row, f"{text} is not a {what}. {fix}", column.kind)
            what += f" in {quoted(parsed.unit)}" * bool(parsed.unit)
            rows = several(len(parsed.unreadable), "row")
            self.notes.append(f"In {rows}, {name} is not a {what} and counts as missing. The first is {text}.")
        return parsed.values

    def allow_other_units(self, name: str, parsed: Parsed, codes: np.ndarray, texts: list[str]) -> None:
        """`2 Seasons` beside `90 min` is another measure, and is missing. A stray `5 g` beside `2 kg` is a fault."""
        others = {unit_of(texts[code]) for code in np.unique(codes[parsed.unreadable])}
        keeps_enough = np.count_nonzero(~np.isnan(parsed.values)) >= 2 / 3 * len(parsed.unreadable)
        if parsed.unit and others and all(others) and len(texts) > FEW // 2 and keeps_enough:
            are_symbols = max(map(len, {parsed.unit, *others})) <= 3
            if not (are_symbols and has_only_typos(parsed, codes, Column(name))):
                self.coerced.add(name)

    def categories(self, name: str, cells: Cells, coded: tuple[np.ndarray, list[str]] | None = None) -> Feature:
        """`coded` are the cells' `distinct_values`, if those are at hand."""
        codes, texts = coded or distinct_values(cells)
        if pa.types.is_dictionary(cells.type):  # declared categories keep their order and spelling
            values = tuple(dict.fromkeys(text for text in texts if text))
            index = {value: code for code, value in enumerate(values)}
            return Feature(
                Column(name, "nominal", values), np.array([index.get(t, np.nan) for t in texts], float)[codes]
            )
        values, merged = find_categories(codes, texts, self.match_case)
        if merged:
            other, usual = next(iter(merged.items()))
            more = f", and {len(merged) - 1:,} more spellings likewise" if len(merged) > 1 else ""
            self.notes.append(f"In {quoted(name)}, {quoted(other)} is read as {quoted(usual)}{more}.")
        return Feature(Column(name, "nominal", values), category_codes(texts, values, merged)[codes])


def text_feature(column: Column, codes: np.ndarray, texts: list[str]) -> Feature:
    cells = Texts(column.kind, objects(texts), codes)
    return Feature(column, cells.checksums(), cells)


def list_feature(name: str, codes: np.ndarray, texts: list[str]) -> Feature:
    return text_feature(Column(name, "list", frequent_items(codes, texts)), codes, texts)


def has_only_typos(parsed: Parsed, codes: np.ndarray, column: Column) -> bool:
    """Are the unreadable cells typos among numbers or dates, rather than categories such as 2, 3, 4 and `5+`?"""
    good, bad = parsed.values[~np.isnan(parsed.values)], len(parsed.unreadable)
    if bad <= 1 or len(good) <= bad:
        return len(good) > bad
    measured = column.kind == "date" or are_many(good) or bool((good != good.round()).any())
    return measured and (10 * bad <= len(good) or len(np.unique(codes[parsed.unreadable])) <= 3)


def are_many(values: np.ndarray) -> bool:
    return len(np.unique(values[~np.isnan(values)])) > FEW // 2
