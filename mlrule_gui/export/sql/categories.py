"""Reading a category in SQL as a file's is read: outer spaces, letter case and a `.0` make no difference."""

from collections import Counter
from collections.abc import Set

from mlrule_gui.data.categories import category_codes
from mlrule_gui.data.cells import BLANKS
from mlrule_gui.engine.phrases import number_text
from mlrule_gui.engine.table import Column
from mlrule_gui.export.sql.dialects import Dialect

_BOOLEANS = {"true": "1", "false": "0"}  # as SQLite stores them


def category_reading(cell: str, column: Column, wanted: Set[str], dialect: Dialect, match_case: bool) -> str:
    """An expression that is NULL if the cell is missing, and spells the `wanted` categories as the model does."""
    text = f"CAST({cell} AS TEXT)"
    alike = Counter(value.strip().lower() for value in column.values)
    cases = [f"WHEN {dialect.text(blank)} THEN NULL" for blank in sorted(BLANKS)]
    exact = [value for value in column.values if value.strip(" ") in BLANKS]
    for value in column.values:
        if value in wanted and value not in exact:
            plain = value.strip(" ")
            if match_case or alike[value.strip().lower()] > 1:
                exact += [value] * (plain != value)
            elif plain != value or plain.lower() != plain.upper():
                key = dialect.text(plain.lower()) if plain.isascii() else f"lower({dialect.text(plain)})"
                cases.append(f"WHEN {key} THEN {dialect.text(value)}")
    cases += [f"WHEN '{other}' THEN {dialect.text(value)}" for other, value in _numerals(column) if value in wanted]
    reading = f"CASE lower(trim({text}))\n      {' '.join(cases)}\n      ELSE trim({text}) END"
    if exact:
        return f"CASE WHEN {text} IN ({', '.join(map(dialect.text, exact))}) THEN {text} ELSE {reading} END"
    return reading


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
