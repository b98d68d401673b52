"""A rule list as a Python module that needs only the standard library."""

import textwrap
from collections import defaultdict
from collections.abc import Iterable
from typing import assert_never

from mlrule_gui.data.cells import BLANKS, MISSING_WORDS, UNCALCULATED
from mlrule_gui.data.locale import GROUPED
from mlrule_gui.data.read_options import ReadOptions
from mlrule_gui.engine.conditions import Category, ColumnTerm, Condition, LabelIs, Missing, NothingYet, Term, Threshold
from mlrule_gui.engine.rules import DecisionList, Rule
from mlrule_gui.engine.table import Column
from mlrule_gui.export.typed_categories import NUMERAL, ValueOutcomes, is_numeral, numbered_categories, typed_categories

TOP = '''\
"""A decision list from mlrule-gui. `predict(row)` takes a dict from column names to values, and returns the labels.

The row needs a key for each column that the rules test. None, NaN and "" are missing values.
"""
'''

PREDICT = """\
def predict(row: dict) -> set[str]:
    x = {{{cells}}}
    labels: dict[str, bool] = {{}}  # no later rule changes a label that is set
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
        raise ValueError(f"The point in {value!r} may separate thousands. Give a number.")
    if text.removesuffix(".") in MISSING_WORDS:
        return math.nan
    if hasattr(value, "total_seconds"):
        return value.total_seconds()
    # A numpy scalar goes by its text, so that a 32-bit 0.2 stays 0.2.
    return float({"true": 1, "false": 0}.get(text, text if hasattr(value, "dtype") else value))
''',
    "date": '''\
def _time(value):
    """Whole seconds since 1970, from a date, a datetime or ISO text. A time with a zone is taken in UTC."""
    text = str(value).strip()
    if text.lower().removesuffix(".") in MISSING_WORDS:
        return math.nan
    moment = datetime.datetime.fromisoformat(text)
    return moment.replace(microsecond=0, tzinfo=moment.tzinfo or datetime.timezone.utc).timestamp()
''',
    "nominal": '''\
def _category(value, known, typed=None):
    """The known category that the value spells, or else its text; None if it is missing.

    `typed` has the categories for values that are not text, such as "yes" for True.
    """
    if isinstance(value, str) and value in known:
        return value
    text = unicodedata.normalize("NFC", str(value).replace("\\0", "").replace("\\ufeff", "").strip())
    if text in MISSING_CATEGORIES or (not isinstance(value, str) and text.lower() in MISSING_WORDS):
        return None
    if typed and not isinstance(value, str) and (key := _typed(value)) in typed:
        if typed[key] is None:
            raise ValueError(f"Several categories have this value: {value}. Give it as text.")
        return typed[key]
    if text in known:
        return text
    matches = [] if MATCH_CASE else [name for name in known if _fold(name) == _fold(text)]
    if len(matches) != 1 and NUMERAL.fullmatch(text):
        matches = [name for name in known if NUMERAL.fullmatch(name) and float(name) == float(text)][-1:]
    return matches[0] if len(matches) == 1 else text


def _fold(text):
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split()).removesuffix(".")
''',
}
TYPED = '''\
def _typed(value):
    """A value that is not text, spelled in one way whichever library it comes from."""
    if (kind := getattr(getattr(value, "dtype", None), "kind", "")) in ("m", "M"):  # numpy's times
        value = value.astype(f"{kind}8[us]").item()
    if isinstance(value, datetime.time):
        value = datetime.datetime.combine(datetime.date.min, value, None) - datetime.datetime.min
    if isinstance(value, datetime.timedelta):
        return str(datetime.timedelta(seconds=value.total_seconds()))
    if isinstance(value, datetime.date):
        moment = datetime.datetime.fromisoformat(value.isoformat())
        return str(moment.replace(microsecond=0, tzinfo=None) - (moment.utcoffset() or datetime.timedelta()))
    try:
        return str(float(str(value)))
    except ValueError:
        return str(value)
'''
IMPORTS = {
    "numeric": ["import math", "import re"],
    "date": ["import math", "import datetime"],
    "nominal": ["import re", "import unicodedata"],
}


def to_python(model: DecisionList, read_options: ReadOptions | None = None) -> str:
    read_options = read_options or ReadOptions()
    columns = {column.name: column for column in model.needed_columns()}
    kinds = [kind for kind in READERS if any(column.kind == kind for column in columns.values())]
    tests = defaultdict(list)  # by column
    for test in model.conditions():
        for name in test.columns:
            tests[name].append(test)
    typed = {name: _typed_spellings(column, tests[name]) for name, column in columns.items()}
    helpers = [READERS[kind] for kind in kinds] + [TYPED] * any(typed.values())
    imports = sorted(
        {line for kind in kinds for line in IMPORTS[kind]} | ({"import datetime"} if TYPED in helpers else set())
    )
    cells = "".join(f"\n        {name!r}: {_read_cell(column, typed[name])}," for name, column in columns.items())
    rules = "".join(_rule(number, rule, columns) for number, rule in enumerate(model.rules, 1))
    predict = PREDICT.format(cells=cells and cells + "\n    ", rules=rules)
    constants = [
        "# Words that mean a missing number or date.",
        _constant("MISSING_WORDS", MISSING_WORDS - {UNCALCULATED.lower()}),
    ]
    if "numeric" in kinds:
        constants += [f"DECIMAL_COMMA = {read_options.decimal == ','}  # in the table that the rules were learned from"]
        constants += [f'GROUPED = re.compile("{GROUPED}")']
    if percentages := [name for name in columns if read_options.units.get(name) == "%"]:
        constants += [f"# Give these as fractions, 0.15 for 15%: {ascii(percentages)[1:-1]}"]
    if "nominal" in kinds:
        constants += ["# Words that mean a missing category.", _constant("MISSING_CATEGORIES", BLANKS - {UNCALCULATED})]
        constants += [f"MATCH_CASE = {read_options.match_case}", f'NUMERAL = re.compile("{NUMERAL}")']
    top = "\n".join([TOP, *imports, "", *constants, ""]) if kinds else TOP
    return "\n\n".join([top, predict, *helpers])


def _constant(name: str, words: Iterable[str]) -> str:
    line = f"{name} = {{{ascii(sorted(words))[1:-1]}}}"
    return textwrap.fill(line, 100, subsequent_indent=" " * (len(name) + 4), break_on_hyphens=False)


def _typed_spellings(column: Column, tests: list[Condition]) -> dict[str, str | None]:
    """The categories by what `_typed` gives for them. It leaves out the numbers that are found as numerals."""
    spellings = {str(value): category for value, category in typed_categories(ValueOutcomes.of(column, tests)).items()}
    numbers = numbered_categories(column.values).items()
    return spellings | {str(n): name for n, name in numbers if not (is_numeral(name) and is_numeral(str(n)))}


def _read_cell(column: Column, typed: dict[str, str | None]) -> str:
    cell = f"row[{column.name!r}]"
    match column.kind:
        case "nominal":
            return f"_category({cell}, {column.values!r}{f', {typed!r}' if typed else ''})"
        case "date":
            return f"_time({cell})"
        case "numeric":
            return f"_number({cell})"
    assert_never(column.kind)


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


def _test(test: Condition, columns: dict[str, Column]) -> str:
    match test:
        case Threshold():
            bound = f"_time({test.value_text!r})" if test.kind == "date" else test.value_text
            return f"{_term(test.term)} {test.op} {bound}"
        case Category():
            values = test.accepted(test.term.as_column(columns).values)
            return f"{_term(test.term)} " + (f"== {values[0]!r}" if len(values) == 1 else f"in {tuple(values)!r}")
        case Missing() if test.term.as_column(columns).kind == "nominal":
            return f"{_term(test.term)} is {'not ' * test.negated}None"
        case Missing():
            return f"{'not ' * test.negated}math.isnan({_term(test.term)})"
        case LabelIs():
            return f"labels.get({test.label!r}) is {bool(test.value)}"
        case NothingYet():
            return "not _present(labels)"
    assert_never(test)


def _term(term: Term) -> str:
    """An expression on `x`, the row as it was read. A missing category is None, and a missing number or date NaN."""
    match term:
        case ColumnTerm(name):
            return f"x[{name!r}]"
    assert_never(term)
