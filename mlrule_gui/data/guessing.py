"""Guesses a column's kind from its cells and its name."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mlrule_gui.data.cells import (
    BLANKS,
    MISSING_WORDS,
    Cells,
    as_written,
    blank,
    distinct,
    distinct_values,
    evenly,
    fold,
    is_text,
    quoted,
)
from mlrule_gui.data.column_names import named_like_date, named_like_event, named_like_time_of_day
from mlrule_gui.data.dates import are_recent, looks_like_date, numbered_dates, parse_dates, plain_dates
from mlrule_gui.data.items import holds_lists, lists_codes
from mlrule_gui.data.kinds import FEW, Converter, Feature, are_many, has_only_typos, list_feature, text_feature
from mlrule_gui.data.numbers import looks_like_number, parse_numbers, plain_numbers
from mlrule_gui.data.read_options import Kind
from mlrule_gui.data.times import clock_parts, looks_like_time, parse_times, time_kind
from mlrule_gui.data.words import holds_words, is_prose, is_unspaced
from mlrule_gui.engine.phrases import date_text, number_text
from mlrule_gui.engine.table import Column

_MOST_TIMES = 100_000  # to look at: one `25:00:00` or `2 h` changes the kind
_UNSPACED_LENGTH = 8  # characters; shorter texts in Chinese or Japanese that repeat are categories


def guess_feature(converter: Converter, name: str, cells: Cells, hint: Kind | None = None) -> Feature | None:
    """None if the column is only shown. The `hint` is what the file's format says of it."""
    return _Guess(converter, name, cells).feature(hint)


@dataclass
class _Guess:
    converter: Converter
    name: str
    cells: Cells

    @cached_property
    def coded(self) -> tuple[np.ndarray, list[str]]:
        return distinct_values(self.cells)

    def _note(self, note: str) -> None:
        if note not in self.converter.notes:  # a column that can be read both ways is guessed twice
            self.converter.notes.append(note)

    def feature(self, hint: Kind | None) -> Feature | None:
        name, cells = self.name, self.cells
        if pa.types.is_dictionary(cells.type):
            return self.converter.categories(name, cells)
        if hint in ("list", "text"):
            feature = self._list(declared=hint == "list") or self._text_or_categories()
            return None if hint == "text" and feature and not feature.texts else feature
        if hint == "duration" and not is_text(cells):
            return self.converter.feature_for(Column(name, "duration"), cells)
        if self._are_lists_of_codes():
            return list_feature(name, *self.coded)
        numbers = plain_numbers(cells, self.converter.locale)
        if numbers is not None and (not np.isnan(numbers).all() or not is_text(cells) or _all_blank(cells)):
            feature = self._numbers_or_dates(numbers)
            if feature.column.kind == "date" or not _are_codes(name, cells):
                return feature
            self._note(f"{quoted(name)} has leading zeros, so it is read as codes, not numbers. See `kinds`.")
            return self._text_or_categories()
        if (dates := plain_dates(cells)) is not None:
            return Feature(Column(name, "date"), dates)
        return (
            self._list()
            or self._times(hint == "duration")
            or self._written_dates_or_numbers()
            or self._text_or_categories()
        )

    def _list(self, declared: bool = False) -> Feature | None:
        feature = list_feature(self.name, *self.coded) if holds_lists(self.coded[1], declared) else None
        return feature if feature and feature.column.values else None

    def _are_lists_of_codes(self) -> bool:
        name, cells = self.name, self.cells
        if (verdict := lists_codes(cells)) in (None, "surely") or self.converter.locale.decimal.given == ",":
            return verdict == "surely"
        example = quoted(cells.filter(pc.match_substring(cells, ","))[0].as_py())
        read, other = ("a list of codes", "numeric") if verdict == "probably" else ("one number", "list")
        note = f"In {quoted(name)}, {example} is read as {read}. If it is not, set the column's kind to {other}."
        self._note(note)
        return verdict == "probably"

    def _times(self, declared: bool) -> Feature | None:
        """Words among many times, such as `all day`, count as missing. Among a few, all are categories."""
        name, cells, (codes, texts) = self.name, self.cells, self.coded
        if not any(map(looks_like_time, evenly(texts, 20))):
            return None
        if (kind := time_kind(name, evenly(texts, _MOST_TIMES), declared)) is None:
            return None
        clocks = {clock_parts(text): quoted(text) for text in reversed(evenly(texts, 2_000))}
        if kind == "duration" and 2 in clocks:
            if 3 in clocks:
                fix = "Write both with hours, minutes and seconds."
                self._note(f"{quoted(name)} is not read as durations, as it mixes {clocks[2]} and {clocks[3]}. {fix}")
                return None
            self._note(f"In {quoted(name)}, {clocks[2]} is read as hours and minutes.")
        if len((parsed := parse_times(kind, codes, texts)).unreadable):
            if not are_many(parsed.values):
                return None
            self.converter.coerced.add(name)
        return Feature(Column(name, kind), self.converter.accept(Column(name, kind), cells, parsed))

    def _written_dates_or_numbers(self) -> Feature | None:
        name, cells, (codes, texts) = self.name, self.cells, self.coded
        sample = [] if _are_grades(texts) else evenly(texts)
        for column, looks_right, parse in (
            (Column(name, "date"), looks_like_date, parse_dates),
            (Column(name), looks_like_number, parse_numbers),
        ):
            if sample and 2 * sum(map(looks_right, sample)) >= len(sample):
                parsed = parse(codes, texts, self.converter.locale)
                if column.kind == "numeric":
                    self.converter.allow_other_units(name, parsed, codes, texts)
                if name in self.converter.coerced or has_only_typos(parsed, codes, column):
                    fix = "Correct it or remove the row, or set the column's kind to nominal or text in `kinds`."
                    return Feature(column, self.converter.accept(column, cells, parsed, fix))
                self._note(f"{quoted(name)} is not read as {column.kind}, since too many of its values are not.")
        return None

    def _text_or_categories(self) -> Feature | None:
        name, cells, (codes, texts) = self.name, self.cells, self.coded
        filled, sample = len(cells) - int(blank(cells).sum()), evenly(texts)
        mostly_unique = len(texts) > FEW and 2 * len(texts) > filled
        varied_prose = 2 * len(texts) > min(filled, FEW) and is_prose(sample)
        are_unique = mostly_unique or len(sample) == filled
        if (varied_prose or are_unique or len(texts) > FEW) and holds_words(name, sample, are_unique):
            return text_feature(Column(name, "words"), codes, texts)
        is_long = len(texts) > FEW and sum(map(len, sample)) >= _UNSPACED_LENGTH * len(sample)
        if mostly_unique or varied_prose or ((are_unique or is_long) and is_unspaced(sample)):
            return None
        return self.converter.categories(name, cells, self.coded)

    def _numbers_or_dates(self, numbers: np.ndarray) -> Feature:
        """Only a name can tell a spreadsheet's serial dates from amounts. As numbers, they still keep their order."""
        name = self.name
        if np.isnan(numbers).all() or (dates := numbered_dates(numbers)) is None:
            return Feature(Column(name), numbers)
        recent = are_recent(dates)
        if named_like_date(name) or (recent and named_like_event(name)):
            self._note(f"The numbers in {quoted(name)} are read as dates.")
            return Feature(Column(name, "date"), dates)
        if recent:
            example = f"{number_text(np.nanmin(numbers))} would be {date_text(np.nanmin(dates))}"
            self._note(f"{quoted(name)} is read as numbers. For dates ({example}), set its kind to date.")
        return Feature(Column(name), numbers)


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


def _all_blank(cells: Cells) -> bool:
    return all(text.strip() in BLANKS for text in distinct(cells)[1])
