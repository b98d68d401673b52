"""Reading a category in SQL as in a file: its type, spacing, letter case and final full stop make no difference."""

import unicodedata
from collections import Counter, defaultdict

from mlrule_gui.data.cells import BLANKS, UNCALCULATED, fold, tidy
from mlrule_gui.engine.table import Column
from mlrule_gui.export.sql.dialects import Dialect, wrapped
from mlrule_gui.export.typed_categories import ValueOutcomes, is_numeral, numbered_categories, typed_categories


def read_category(cell: str, column: Column, outcomes: ValueOutcomes, dialect: Dialect, match_case: bool) -> str:
    """An expression that spells the categories as the model does, as far as the column's tests can tell."""
    text = dialect.as_text(cell)
    wanted = {value for value, outcome in outcomes.by_category.items() if outcome != outcomes.on_unseen}
    same, trimmed = Counter(map(fold, column.values)), dialect.trimmed(text)
    exact, respelt = [], []
    for value in column.values:
        if tidy(value) in BLANKS or match_case or same[fold(value)] > 1:
            exact += [value] * (tidy(value) in BLANKS or tidy(value) != value)
        elif value in wanted:
            respelt += [(other, value) for other in _spellings(value)]
    cases = _by_type(cell, column, outcomes, wanted, dialect)
    cases += [f"WHEN {text} IN ({', '.join(map(dialect.text, exact))}) THEN {text}"] if exact else []
    numbered = numbered_categories(column.values)
    if same_number := [value for value in column.values if is_numeral(value) and numbered[float(value)] != value]:
        cases.append(f"WHEN {trimmed} IN ({', '.join(map(dialect.text, same_number))}) THEN {trimmed}")  # 007 beside 7
    if outcomes.on_missing != outcomes.on_unseen:
        cases.append(f"WHEN {trimmed} IN ({', '.join(map(dialect.text, sorted(BLANKS - {UNCALCULATED})))}) THEN NULL")
        cases += [
            f"WHEN lower({text}) IN ('nan', '-nan') AND {dialect.has_type(cell, float)} THEN NULL"
        ] * dialect.has_nan
    by_spelling = [
        f"WHEN {dialect.text(other) if other.isascii() else f'lower({dialect.text(other)})'} THEN {dialect.text(value)}"
        for other, value in respelt
    ]
    spaced = dialect.single_spaced(trimmed) if any(" " in other for other, _ in respelt) else trimmed
    return _case("CASE", cases, _case(f"CASE lower({spaced})", by_spelling, _by_number(cell, column, wanted, dialect)))


def _spellings(value: str) -> list[str]:
    """With and without a final full stop. As `lower` may know only ASCII, other letters come in each usual form."""
    stem = " ".join(value.split()).removesuffix(".")
    forms = [stem, stem.lower(), stem.upper(), stem.title(), stem.capitalize(), fold(value)]
    forms += [unicodedata.normalize("NFD", form) for form in forms]
    lowered = {(form + stop).encode().lower().decode() for form in forms for stop in ("", ".")}
    return sorted(other for other in lowered if other not in BLANKS and fold(other) == fold(value))


def _case(start: str, cases: list[str], otherwise: str) -> str:
    return wrapped([start, *cases, f"ELSE {otherwise} END"]) if cases else otherwise


def _by_type(cell: str, column: Column, outcomes: ValueOutcomes, wanted: set[str], dialect: Dialect) -> list[str]:
    """A WHEN for each type other than text and numbers that the column may have."""
    text, whens = dialect.as_text(cell), defaultdict(list)
    ambiguous = dialect.text_error(text, "several categories have this value")
    for value, category in typed_categories(outcomes).items():
        if category is None or category in wanted:
            whens[type(value)].append((value, ambiguous if category is None else dialect.text(category)))
    if dialect.booleans_are_numbers and numbered_categories(column.values):
        whens.pop(bool, None)
    cases = []
    for kind, pairs in whens.items():
        if kind in dialect.types:
            values = [f"WHEN {dialect.typed(value)} THEN {outcome}" for value, outcome in pairs]
            outcome = _case(f"CASE {dialect.as_typed(cell, kind)}", values, text)
            cases.append(f"WHEN {dialect.has_type(cell, kind)}\n      THEN {outcome}")
    return cases + dialect.refusing_other_types(cell) * any(kind not in dialect.types for kind in whens)


def _by_number(cell: str, column: Column, wanted: set[str], dialect: Dialect) -> str:
    """The category with the cell's number, or else the cell's text. Only a numeral matches text, as in a file."""
    trimmed, is_number = dialect.trimmed(dialect.as_text(cell)), dialect.has_type(cell, float)
    whens = [
        f"WHEN {dialect.number(number)} THEN "
        + (dialect.text(name) if is_numeral(name) else f"CASE WHEN {is_number} THEN {dialect.text(name)} ELSE '' END")
        for number, name in numbered_categories(column.values).items()
        if name in wanted
    ]
    number = f"CASE WHEN {is_number}\n      OR {dialect.is_numeral(trimmed)}\n      THEN {dialect.to_double(cell)} END"
    return _case(f"CASE {number}", whens, trimmed)
