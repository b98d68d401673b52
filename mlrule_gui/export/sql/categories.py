"""Reading a category in SQL as in a file: spacing, letter case, a final full stop and a `.0` make no difference."""

import unicodedata
from collections import Counter
from collections.abc import Sequence

from mlrule_gui.data.categories import category_codes
from mlrule_gui.data.cells import BLANKS, fold, tidy
from mlrule_gui.engine.conditions import Category, FeatureTest, Missing
from mlrule_gui.engine.phrases import number_text
from mlrule_gui.engine.table import Column
from mlrule_gui.export.sql.dialects import Dialect

_BOOLEANS = {"true": "1", "false": "0"}  # as SQLite stores them


def category_reading(
    cell: str, column: Column, tests: Sequence[FeatureTest], dialect: Dialect, match_case: bool
) -> str:
    """An expression that spells the categories as the model does, as far as the column's `tests` can tell."""
    text = f"CAST({cell} AS TEXT)"
    wanted = {value for test in tests if isinstance(test, Category) for value in test.accepted(column.values)}
    alike, trimmed = Counter(map(fold, column.values)), dialect.trimmed(text)
    exact, respelt = [], []
    for value in column.values:
        if tidy(value) in BLANKS or match_case or alike[fold(value)] > 1:
            exact += [value] * (tidy(value) in BLANKS or tidy(value) != value)
        elif value in wanted:
            respelt += [(other, value) for other in _spellings(value)]
    respelt += [(other, value) for other, value in _numerals(column) if value in wanted]
    cases = [f"WHEN {text} IN ({', '.join(map(dialect.text, exact))}) THEN {text}"] if exact else []
    if any(isinstance(test, Missing) for test in tests):
        cases.append(f"WHEN {trimmed} IN ({', '.join(map(dialect.text, sorted(BLANKS)))}) THEN NULL")
    by_spelling = [
        f"WHEN {dialect.text(other) if other.isascii() else f'lower({dialect.text(other)})'} THEN {dialect.text(value)}"
        for other, value in respelt
    ]
    spaced = dialect.single_spaced(trimmed) if any(" " in other for other, _ in respelt) else trimmed
    return _case("CASE", cases, _case(f"CASE lower({spaced})", by_spelling, trimmed))


def _spellings(value: str) -> list[str]:
    """With and without a final full stop. As `lower` may know only ASCII, other letters come in each usual form."""
    stem = " ".join(value.split()).removesuffix(".")
    forms = [stem, stem.lower(), stem.upper(), stem.title(), stem.capitalize(), fold(value)]
    forms += [unicodedata.normalize("NFD", form) for form in forms]
    lowered = {(form + stop).encode().lower().decode() for form in forms for stop in ("", ".")}
    return sorted(other for other in lowered if other not in BLANKS and fold(other) == fold(value))


def _case(start: str, cases: list[str], otherwise: str) -> str:
    return "\n      ".join([start, *cases, f"ELSE {otherwise} END"]) if cases else otherwise


def _numerals(column: Column) -> list[tuple[str, str]]:
    """How a column of numbers or booleans would print a category, where that is not the category's own spelling."""
    if {value.lower() for value in column.values} == _BOOLEANS.keys():
        return [(_BOOLEANS[value.lower()], value) for value in column.values]
    numbers = [float(value) for value in column.values if value.isascii() and _is_decimal(value)]
    others = sorted({text for number in numbers for text in (repr(number), number_text(number))} - set(column.values))
    codes = category_codes(others, column.values)
    return [(other, column.values[int(code)]) for other, code in zip(others, codes, strict=True) if code >= 0]


def _is_decimal(text: str) -> bool:
    return text.removeprefix("-").replace(".", "", 1).isdigit()
