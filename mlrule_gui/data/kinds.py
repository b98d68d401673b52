"""Gives a column its kind, by guess or as told, and turns its cells into feature values."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mlrule_gui.data.categories import category_codes, find_categories
from mlrule_gui.data.cells import (
    BLANKS,
    MISSING_WORDS,
    CellError,
    Cells,
    as_written,
    blank,
    distinct,
    distinct_values,
    fold,
    is_text,
    objects,
    quoted,
)
from mlrule_gui.data.column_names import named_like_date, named_like_event, named_like_time_of_day
from mlrule_gui.data.dates import are_recent, looks_like_date, numbered_dates, parse_dates, plain_dates
from mlrule_gui.data.items import frequent_items, holds_lists
from mlrule_gui.data.locale import Locale, Parsed
from mlrule_gui.data.numbers import looks_like_number, parse_numbers, plain_numbers, read_numbers
from mlrule_gui.data.read_options import Kind
from mlrule_gui.engine.phrases import date_text, number_text
from mlrule_gui.engine.table import Column
from mlrule_gui.engine.texts import Texts

FEW = 20
"""Up to this many distinct values are categories, however few rows there are."""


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
    notes: list[str] = field(default_factory=list)
    units: dict[str, str] = field(default_factory=dict)

    def convert(self, name: str, cells: Cells, kind: Kind | None = None) -> Feature | None:
        """The column as a feature, or None if it is free text."""
        match kind:
            case None:
                return self._guess(name, cells)
            case "nominal":
                return self.categories(name, cells)
            case "text":
                return None
            case "list":
                return _list_feature(name, *distinct_values(cells))
        return self.feature_for(Column(name, kind), cells)

    def strings(self, name: str, cells: Cells) -> Feature | None:
        """A column that the file declares to be text is no number and no category."""
        feature = self._nominal_or_text(name, cells, *distinct_values(cells))
        return feature if feature and feature.column.holds_text else None

    def feature_for(self, column: Column, cells: Cells) -> Feature:
        """The cells, read as the column declares."""
        if column.holds_text:
            return _text_feature(column, *distinct_values(cells))
        return Feature(column, self.values_for(column, cells))

    def categories(self, name: str, cells: Cells) -> Feature:
        return self._nominal(name, cells, *distinct_values(cells))

    def values_for(self, column: Column, cells: Cells) -> np.ndarray:
        """The cells, coded as the column declares."""
        if column.kind == "nominal":
            codes, texts = distinct_values(cells)
            return category_codes(texts, column.values, match_case=self.match_case)[codes]
        unit = self.known_units.get(column.name, "")
        parsed = read_numbers(cells, self.locale, unit) if column.kind == "numeric" else self._dates(cells)
        return self._accept(column, cells, parsed, "Correct it, or leave the cell empty.")

    def _dates(self, cells: Cells) -> Parsed:
        values = plain_dates(cells)
        if values is None and (numbers := plain_numbers(cells, Locale(self.locale.decimal))) is not None:
            values = numbered_dates(numbers)
        return parse_dates(*distinct_values(cells), self.locale) if values is None else Parsed(values)

    def _accept(self, column: Column, cells: Cells, parsed: Parsed, fix: str) -> np.ndarray:
        if len(parsed.unreadable):
            row = int(parsed.unreadable[0])
            what = "number" if column.kind == "numeric" else "date"
            text = as_written(cells.slice(row, 1))[0]
            raise CellError(row, f"{quoted(text)} is not a {what}. {fix}", column.kind)
        if parsed.unit:
            self.units[column.name] = parsed.unit
            how = "as fractions, so 15% is 0.15" if parsed.unit == "%" else f"without the unit {quoted(parsed.unit)}"
            self.notes.append(f"The numbers in {quoted(column.name)} are read {how}.")
        return parsed.values

    def _guess(self, name: str, cells: Cells) -> Feature | None:
        if pa.types.is_dictionary(cells.type):
            return self.categories(name, cells)
        numbers = plain_numbers(cells, self.locale)
        if numbers is not None and (not np.isnan(numbers).all() or not is_text(cells) or _all_blank(cells)):
            feature = self._numbers_or_dates(name, numbers)
            if feature.column.kind == "date" or not _are_codes(name, cells):
                return feature
            self.notes.append(f"{quoted(name)} has leading zeros, so it is read as codes, not numbers. See `kinds`.")
            return self._nominal_or_text(name, cells, *distinct(cells))
        if (dates := plain_dates(cells)) is not None:
            return Feature(Column(name, "date"), dates)
        codes, texts = distinct_values(cells)
        sample = [] if _are_grades(texts) else _sample(texts)
        for column, looks_right, parse in (
            (Column(name, "date"), looks_like_date, parse_dates),
            (Column(name), looks_like_number, parse_numbers),
        ):
            if sample and 2 * sum(map(looks_right, sample)) >= len(sample):
                parsed = parse(codes, texts, self.locale)
                if _has_only_typos(parsed, codes, column):
                    fix = "Correct it or remove the row, or set the column's kind to nominal or text in `kinds`."
                    return Feature(column, self._accept(column, cells, parsed, fix))
                self.notes.append(f"{quoted(name)} is not read as {column.kind}, since too many of its values are not.")
        return self._nominal_or_text(name, cells, codes, texts)

    def _nominal_or_text(self, name: str, cells: Cells, codes: np.ndarray, texts: list[str]) -> Feature | None:
        filled = len(cells) - int(blank(cells).sum())
        mostly_unique = len(texts) > FEW and 2 * len(texts) > filled
        if holds_lists(_sample(texts)):
            return _list_feature(name, codes, texts)
        if 2 * len(texts) > min(filled, FEW) and is_prose(_sample(texts)):
            return _text_feature(Column(name, "words"), codes, texts)
        return None if mostly_unique else self._nominal(name, cells, codes, texts)

    def _numbers_or_dates(self, name: str, numbers: np.ndarray) -> Feature:
        """Only a name can tell a spreadsheet's serial dates from amounts. As numbers, they still keep their order."""
        if np.isnan(numbers).all() or (dates := numbered_dates(numbers)) is None:
            return Feature(Column(name), numbers)
        recent = are_recent(dates)
        if named_like_date(name) or (recent and named_like_event(name)):
            self.notes.append(f"The numbers in {quoted(name)} are read as dates.")
            return Feature(Column(name, "date"), dates)
        if recent:
            example = f"{number_text(np.nanmin(numbers))} would be {date_text(np.nanmin(dates))}"
            self.notes.append(f"{quoted(name)} is read as numbers. For dates ({example}), set its kind to date.")
        return Feature(Column(name), numbers)

    def _nominal(self, name: str, cells: Cells, codes: np.ndarray, texts: list[str]) -> Feature:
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


def _text_feature(column: Column, codes: np.ndarray, texts: list[str]) -> Feature:
    cells = Texts(column.kind, objects(texts), codes)
    return Feature(column, cells.checksums(), cells)


def _list_feature(name: str, codes: np.ndarray, texts: list[str]) -> Feature:
    return _text_feature(Column(name, "list", frequent_items(codes, texts)), codes, texts)


def _has_only_typos(parsed: Parsed, codes: np.ndarray, column: Column) -> bool:
    """Are the unreadable cells typos among numbers or dates, rather than categories such as 2, 3, 4 and `5+`?"""
    good, bad = parsed.values[~np.isnan(parsed.values)], len(parsed.unreadable)
    if bad <= 1 or len(good) <= bad:
        return len(good) > bad
    measured = column.kind == "date" or len(np.unique(good)) > 10 or bool((good != good.round()).any())
    return measured and (10 * bad <= len(good) or len(np.unique(codes[parsed.unreadable])) <= 3)


def _are_codes(name: str, cells: Cells) -> bool:
    """Three digits or more, of one length, and some with a leading zero: postcodes, but not months or times of day."""

    def fit(texts: Iterable[str]) -> bool:
        filled = [text.strip() for text in texts if fold(text) not in MISSING_WORDS]
        return len(set(map(len, filled))) <= 1 and all(len(text) >= 3 and text.isdigit() for text in filled)

    if not is_text(cells) or not fit(as_written(cells.slice(0, 20))) or named_like_time_of_day(name):
        return False
    return bool(pc.any(pc.starts_with(pc.ascii_ltrim_whitespace(cells), "0")).as_py()) and fit(distinct(cells)[1])


def _are_grades(texts: list[str]) -> bool:
    """A few values such as `2-`, `18K` or `3M`, where the suffix is more likely part of a name than of a number."""
    filled = [text.strip() for text in texts if fold(text) not in MISSING_WORDS] if len(texts) <= FEW else []
    return all(re.fullmatch(r"\d\d?[-kKMB]?", text) for text in filled) and not all(map(str.isdigit, filled))


def _sample(texts: list[str]) -> list[str]:
    return [text for text in texts[:: len(texts) // 200 + 1] if fold(text) not in MISSING_WORDS]


def _all_blank(cells: Cells) -> bool:
    return all(text.strip() in BLANKS for text in distinct(cells)[1])


def is_prose(texts: list[str]) -> bool:
    return sum(len(text.split()) for text in texts) >= 5 * len(texts) > 0
