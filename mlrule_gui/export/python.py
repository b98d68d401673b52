"""A rule list as a Python module that needs only the standard library."""

import textwrap
from collections.abc import Iterable

from mlrule_gui.data.cells import BLANKS, GAPS
from mlrule_gui.data.reading import Reading
from mlrule_gui.data.spelling import GROUPED
from mlrule_gui.engine import phrases
from mlrule_gui.engine.conditions import Category, Condition, LabelIs, Missing, Threshold
from mlrule_gui.engine.rules import DecisionList, Rule
from mlrule_gui.engine.table import Column

TOP = '''\
"""A decision list from mlrule-gui. `predict(row)` takes a dict from column names to values, and returns the labels.

The row needs a key for each column that the rules test. None, NaN and "" are missing values.
"""
'''

PREDICT = """\
def predict(row: dict) -> set[str]:
    x = {{{cells}}}
    labels: dict[str, bool] = {{}}  # the first rule to set a label has the last word
{rules}
    return _present(labels)


def _present(labels):
    return {{label for label, applies in labels.items() if applies}}
"""

READERS = {
    "numeric": '''\
def _number(value):
    """A missing value becomes NaN, on which every comparison is false."""
    text = str(value).strip().lower()
    if isinstance(value, str) and DECIMAL_COMMA and GROUPED.fullmatch(text):
        raise ValueError(f"The point in {value!r} may part thousands. Give a number.")
    return math.nan if text.removesuffix(".") in GAPS else float({"true": 1, "false": 0}.get(text, value))
''',
    "date": '''\
def _time(value):
    """Whole seconds since 1970, from a date, a datetime or ISO text. A time with a zone is taken in UTC."""
    text = str(value).strip()
    if text.lower().removesuffix(".") in GAPS:
        return math.nan
    moment = datetime.fromisoformat(text)
    return moment.replace(microsecond=0, tzinfo=moment.tzinfo or timezone.utc).timestamp()
''',
    "nominal": '''\
def _category(value, known):
    """The known category that the value spells, or else its text; None if it is missing."""
    if isinstance(value, str) and value in known:
        return value
    text = unicodedata.normalize("NFC", str(value).replace("\\0", "").replace("\\ufeff", "").strip())
    if text in BLANKS or (not isinstance(value, str) and text.lower() in GAPS):
        return None
    if text in known:
        return text
    alike = [] if MATCH_CASE else [name for name in known if _fold(name) == _fold(text)]
    if len(alike) != 1 and NUMERAL.fullmatch(text):
        alike = [name for name in known if NUMERAL.fullmatch(name) and float(name) == float(text)][-1:]
    return alike[0] if len(alike) == 1 else text


def _fold(text):
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split()).removesuffix(".")
''',
}
IMPORTS = {
    "numeric": ["import math", "import re"],
    "date": ["import math", "from datetime import datetime, timezone"],
    "nominal": ["import re", "import unicodedata"],
}


def to_python(model: DecisionList, reading: Reading | None = None) -> str:
    reading = reading or Reading()
    columns = {column.name: column for column in model.needed_columns()}
    kinds = [kind for kind in READERS if any(column.kind == kind for column in columns.values())]
    imports = sorted({line for kind in kinds for line in IMPORTS[kind]}, key=lambda line: (line[0] == "f", line))
    cells = "".join(f"\n        {name!r}: {_reading(column)}," for name, column in columns.items())
    rules = "".join(_rule(number, rule, columns) for number, rule in enumerate(model.rules, 1))
    predict = PREDICT.format(cells=cells and cells + "\n    ", rules=rules)
    constants = ["# Words that mean a missing number or date.", _constant("GAPS", GAPS)]
    if "numeric" in kinds:
        constants += [f"DECIMAL_COMMA = {reading.decimal == ','}  # in the table that the rules were learned from"]
        constants += [f'GROUPED = re.compile("{GROUPED}")']
    if shares := [name for name in columns if reading.units.get(name) == "%"]:
        constants += [f"# Give these as fractions, 0.15 for 15%: {ascii(shares)[1:-1]}"]
    if "nominal" in kinds:
        constants += ["# Words that mean a missing category.", _constant("BLANKS", BLANKS)]
        constants += [f"MATCH_CASE = {reading.match_case}", 'NUMERAL = re.compile(r"-?[0-9]{1,15}(\\.[0-9]+)?")']
    top = "\n".join([TOP, *imports, "", *constants, ""]) if kinds else TOP
    return "\n\n".join([top, predict, *(READERS[kind] for kind in kinds)])


def _constant(name: str, words: Iterable[str]) -> str:
    line = f"{name} = {{{ascii(sorted(words))[1:-1]}}}"
    return textwrap.fill(line, 100, subsequent_indent=" " * (len(name) + 4), break_on_hyphens=False)


def _reading(column: Column) -> str:
    cell = f"row[{column.name!r}]"
    if column.kind == "nominal":
        return f"_category({cell}, {column.values!r})"
    return f"_time({cell})" if column.kind == "date" else f"_number({cell})"


def _rule(number: int, rule: Rule, columns: dict[str, Column]) -> str:
    if not rule.enabled:
        return f"\n    # Rule {number} is switched off.\n"
    actions = [f"labels.setdefault({label!r}, {bool(value)})" for label, value in rule.head]
    actions += ["return _present(labels)"] * rule.stops
    tests = [_test(condition, columns) for condition in rule.body] or ["True"]
    test = " and ".join(tests)
    if len(test) > 100:
        test = "(\n        " + "\n        and ".join(tests) + "\n    )"
    return f"\n    # Rule {number}\n    if {test}:\n" + "".join(f"        {line}\n" for line in actions or ["pass"])


def _test(condition: Condition, columns: dict[str, Column]) -> str:
    match condition:
        case Threshold(column, op, value, date):
            bound = f"_time({phrases.date_text(value)!r})" if date else phrases.number_text(value)
            return f"x[{column!r}] {op} {bound}"
        case Category(column):
            values = condition.accepted(columns[column].values)
            return f"x[{column!r}] " + (f"== {values[0]!r}" if len(values) == 1 else f"in {tuple(values)!r}")
        case Missing(column, negated) if columns[column].kind == "nominal":
            return f"x[{column!r}] is {'not ' * negated}None"
        case Missing(column, negated):
            return f"{'not ' * negated}math.isnan(x[{column!r}])"
        case LabelIs(label, value):
            return f"labels.get({label!r}) is {bool(value)}"
    return "not _present(labels)"
