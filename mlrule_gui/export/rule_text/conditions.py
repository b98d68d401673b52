"""Reads the text between IF and THEN, by recursive descent."""

import re
from collections.abc import Callable
from typing import TypeVar, cast, get_args

from mlrule_gui.engine import phrases
from mlrule_gui.engine.conditions import (
    Category,
    ColumnTerm,
    DatePart,
    Equals,
    Formula,
    LabelIs,
    Mentions,
    Missing,
    NothingYet,
    Term,
    Threshold,
)
from mlrule_gui.engine.conditions.features import Comparison
from mlrule_gui.engine.conditions.keywords import MOST_COUNTED, text_test
from mlrule_gui.engine.conditions.parsing import OPERATORS
from mlrule_gui.engine.conditions.terms import Part
from mlrule_gui.engine.table import Column, OrderedKind
from mlrule_gui.errors import require
from mlrule_gui.export.rule_text.logic import MAX_CONDITIONS, MAX_DEPTH, Bodies, all_of, any_of, negation
from mlrule_gui.export.rule_text.scanner import ARROW, END_OF_VALUE, Scanner
from mlrule_gui.export.rule_text.schema import Schema, value_meaning, yes_or_no

T = TypeVar("T")

_COMPARISONS = {  # the first that matches counts
    "!=": r"!=|<>|≠|(?:is )?not equal to|does not equal|is not|isn't",
    "<=": r"<=|=<|≤|(?:is )?(?:at most|less than or equal to)",
    ">=": r">=|≥|(?:is )?(?:at least|greater than or equal to)",
    "<": r"<|(?:is )?(?:less than|below|under|before)",
    ">": r">|(?:is )?(?:(?:greater|more) than|above|over|after)",
    "=": r"==?(?!>)|equals|(?:is )?equal to|is",
}
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}
_BRACKETS = {"{": "}", "(": ")", "[": "]"}
_OPERATOR = rf"(?!{ARROW})[{re.escape(''.join(OPERATORS))}]"
_NUMBER = r"(?:\d+(?:\.\d+)?|\.\d+)(?:e[-+]?\d+)?"
_UNIT = rf"{_NUMBER}\s*(?:d(?:ays?)?|h(?:ours?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?)"
_CLOCK = r"\d\d?:\d\d(?::\d\d(?:\.\d+)?)?"
_ORDERED = rf"\d{{4}}-\d\d-\d\d(?:[\x20T]{_CLOCK})?|{_CLOCK}|[-+−]?(?:{_UNIT}(?:\x20?{_UNIT}){{0,3}}|{_NUMBER})"
_END_OF_TERM = re.compile(
    rf"\s?[<>=≤≥≠!]|\s[-−/*×]|\s(?:in|not|was|between|does|doesn|mentions?|includes?|contains?|has|have)\b"
    rf"|\s(?:{'|'.join(_COMPARISONS.values())})(?!\w)|{END_OF_VALUE.pattern}",
    re.IGNORECASE,
)
_OFFERED = {
    "nominal": ("=", "!=", "is one of {", "is none of {"),
    "words": ("mentions", "mentions any of {", "mentions none of {", "mentions at least 2 of {", "does not mention"),
    "list": ("includes", "includes any of {", "includes none of {", "includes at least 2 of {", "does not include"),
}


class ConditionParser:
    def __init__(self, scanner: Scanner, schema: Schema) -> None:
        self._scanner, self._schema = scanner, schema

    def bodies(self, depth: int = 0) -> Bodies:
        """AND binds more tightly than OR."""
        scanner = self._scanner
        with scanner.placing(scanner.next):
            return any_of(
                self._series(r"or|\|\|?|∨", lambda: all_of(self._series("and|&&?|∧", lambda: self._one(depth))))
            )

    def _series(self, separator: str, read: Callable[[], T]) -> list[T]:
        items = [read()]
        while self._scanner.take(separator):
            require(len(items) < 10 * MAX_CONDITIONS, "This is too long for one rule.")
            items.append(read())
        return items

    def _one(self, depth: int) -> Bodies:
        scanner, columns = self._scanner, self._schema.column_names
        with scanner.placing(scanner.next):
            require(depth <= MAX_DEPTH, f"Parentheses and NOT can be nested up to {MAX_DEPTH} deep.")
            if label_test := self._label_test():
                bodies = label_test
            elif scanner.take("not|!|¬", columns):
                bodies = negation(self._one(depth + 1))
            elif scanner.take(r"\(", columns):
                bodies = self.bodies(depth + 1)
                scanner.require(r"\)", "AND, OR or a closing parenthesis")
            elif scanner.take(r"(?:always|true)(?!\s*[<>=≤≥≠!]| is\b)", columns):
                bodies = [()]
            else:
                bodies = self._range() or self._test(self._term())
                for test in dict.fromkeys(test for body in bodies for test in body):
                    test.check(self._schema.columns, ())
        scanner.offer("AND", "OR", "THEN")
        return bodies

    def _label_test(self) -> Bodies | None:
        scanner, labels, before = self._scanner, self._schema.labels, self._scanner.at
        if scanner.take("no label (?:was )?predicted(?: yet)?"):
            return [(NothingYet(),)]
        scanner.offer("no label predicted yet", "always")
        if len(labels.names) > 1:
            scanner.offer_names(labels)
        if end := scanner.end_of_name(labels):
            scanner.at = end
            scanner.offer("was predicted", "was ruled out")
            match, scanner.at = scanner.peek("(?:was|is) (?:(predicted)|ruled out)"), before
            if match:
                label, scanner.at = scanner.name(labels, _END_OF_TERM), match.end()
                return [(LabelIs(label, 1 if match[1] else 0),)]
        return None

    # Terms

    def _term(self) -> Term:
        scanner, columns = self._scanner, self._schema.column_names
        with scanner.placing(scanner.next):
            term: Term
            if part := scanner.take(rf"({'|'.join(get_args(Part))})(?: of|\s*(\())", columns):
                term = DatePart(cast(Part, part[1].casefold()), scanner.name(columns, _END_OF_TERM))
                require(term.part in get_args(Part), "A date has an hour, a weekday and a month.")
                if part[2]:
                    scanner.require(r"\)", "a closing parenthesis")
            else:
                if any(column.kind == "date" for column in self._schema.model.columns[:MAX_CONDITIONS]):
                    scanner.offer(*(f"{part} of" for part in get_args(Part)))
                self._refuse_label()
                term = ColumnTerm(scanner.name(columns, _END_OF_TERM))
                if sign := scanner.take(_OPERATOR):
                    term = Formula(term.name, OPERATORS[sign[0]], scanner.name(columns, _END_OF_TERM))
            self._column(term)
        return term

    def _refuse_label(self) -> None:
        scanner, schema = self._scanner, self._schema
        end = max(scanner.end_of_name(schema.labels), scanner.end_of_name(schema.targets))
        if end and not scanner.end_of_name(schema.column_names) and _END_OF_TERM.match(scanner.text, end):
            cause = "This is what the rules predict. To test what earlier rules said, write LABEL was predicted."
            raise scanner.error(cause, scanner.next, end)

    def _column(self, term: Term) -> Column:
        return term.as_column(self._schema.columns)

    # Tests

    def _range(self) -> Bodies | None:
        """`2 < x` or `2 < x ≤ 5`. The first value is read last, since the term says what kind it is."""
        scanner, before = self._scanner, self._scanner.at
        if not (scanner.take(_ORDERED, self._schema.column_names) and (sign := self._comparison()) in _MIRRORED):
            scanner.at = before
            return None
        if scanner.peek(rf"(?:{_ORDERED})\s*(?:and|or|then|$)"):  # a column that is named like a number
            scanner.at = before
            return None
        term = self._term()
        after, scanner.at = scanner.at, before
        first = self._compared(term, _MIRRORED[cast(str, sign)])
        scanner.at = after
        return all_of([first, self._compared(term, sign)]) if (sign := self._comparison()) else first

    def _comparison(self) -> str | None:
        return next((sign for sign, pattern in _COMPARISONS.items() if self._scanner.take(pattern)), None)

    def _test(self, term: Term) -> Bodies:
        scanner, column = self._scanner, self._column(term)
        categories = self._schema.categories(column) if column.kind == "nominal" else None
        offered = _OFFERED.get(column.kind, ("<=", ">", "<", ">=", "=", "!=", "between"))
        scanner.offer(*offered, "is missing", "is known")
        if match := scanner.take("is( not)? (?:missing|null|empty|blank|(known))", categories):
            return [(Missing(term, bool(match[1]) != bool(match[2])),)]
        if match := scanner.take("(does not |doesn't |not )?(?:(mentions?|includes?)|contains?|has|have)"):
            hint = "To look for words or items, read the column as words or as a list."
            require(column.holds_text or not match[2], f"{term} is read as {column.kind}. {hint}")
            return self._contains(term, negated=bool(match[1]))
        if not column.holds_text:
            if match := scanner.take("(?:is )?(?:(not )?(?:in|one of|any of)|(none of))", categories):
                return self._among(term, negated=bool(match[1] or match[2]))
            if match := scanner.take("(?:is )?(not )?between", categories):
                low = self._compared(term, ">=")
                scanner.require("and", "AND")
                both = all_of([low, self._compared(term, "<=")])
                return negation(both) if match[1] else both
            if categories and scanner.peek("is") and (bodies := self._is_category(term)):
                return bodies
            if sign := self._comparison():
                return self._compared(term, sign)
            if scanner.peek(rf"and|or|then|\)|{ARROW}|$") and (yes := value_meaning(True, column.values)):
                return [(Category(term, (yes,)),)]
        raise scanner.lacks(f"a test of {term}, such as {', '.join(offered[:3]).replace(' {', '')} or is missing")

    def _is_category(self, term: Term) -> Bodies | None:
        """`is Under review`, where the category begins like a comparison."""
        scanner, before = self._scanner, self._scanner.at
        categories = self._schema.categories(self._column(term))
        scanner.take("is")
        if not scanner.take("not", categories) and (value := scanner.optional_name(categories)) is not None:
            return [(Category(term, (value,)),)]
        scanner.at = before
        return None

    def _compared(self, term: Term, sign: str) -> Bodies:
        column = self._column(term)
        if column.kind == "nominal" and sign in ("=", "!="):
            return [(Category(term, (self._category(column),), sign == "!="),)]
        require(column.is_ordered, f"{term} holds no numbers, dates or times, so {sign} does not suit it.")
        if isinstance(term, ColumnTerm) and (other := self._other_column()) is not None:
            term = Formula(term.name, "-", other)
            return _value_test(term, self._column(term), sign, 0.0)
        start, value = self._scanner.next, self._ordered(column)
        if more := self._scanner.peek(r",\d+"):
            raise self._scanner.error("Write a number with no commas, as in 1200.5.", start, more.end())
        return _value_test(term, column, sign, value)

    def _other_column(self) -> str | None:
        """The right side of `debt > income`."""
        is_value = self._scanner.peek(rf"['\"]?(?:{_ORDERED})")
        return None if is_value else self._scanner.optional_name(self._schema.column_names)

    def _among(self, term: Term, negated: bool) -> Bodies:
        column = self._column(term)
        if column.kind == "nominal":
            return [(Category(term, self._set(lambda: self._category(column)), negated),)]
        bodies = any_of(self._set(lambda: _value_test(term, column, "=", self._ordered(column))))
        return negation(bodies) if negated else bodies

    def _contains(self, term: Term, negated: bool) -> Bodies:
        scanner, column = self._scanner, self._column(term)
        require(not column.is_ordered, f"{term} holds no text. Compare it with <, = or >.")
        amount = scanner.take(r"(?:(any|one|none|all)|(at least|fewer than) (\d{1,9})) of")
        word = " ".join((amount[1] or amount[2]).lower().split()) if amount else "any"

        def keyword() -> str:
            known = self._schema.categories(column) if column.kind == "list" else None
            if known:
                scanner.offer_names(known)
            return scanner.free_text("a keyword")

        values = self._set(keyword) if amount or scanner.peek(r"[{(\[]") else (keyword(),)
        negated ^= word in ("none", "fewer than")
        if column.kind == "nominal":
            require(word in ("any", "one", "none"), f"{term} has one category in each row, so nothing can be counted.")
            found = [name for name in column.values if any(part.casefold() in name.casefold() for part in values)]
            require(bool(found), f"No category of {term} contains that.")
            return [(Category(term, tuple(found), negated),)]
        test = text_test(column, values, negated)
        count = len(test.keywords) if word == "all" else int(amount[3]) if amount and amount[3] else 1
        most = min(len(values), MOST_COUNTED)
        require(1 <= count <= most, f"The count must be from 1 to {most}, as that is the number of keywords.")
        if isinstance(test, Mentions):
            require(all("*" not in value.rstrip("* ") for value in values), "A * can only end a keyword: refund*.")
        return [(type(test)(term, values, negated, count),)]

    # Values

    def _set(self, read: Callable[[], T]) -> tuple[T, ...]:
        """Values between commas, in brackets of any kind or in none."""
        opening = self._scanner.take(r"[{(\[]")
        values = self._series(",", read)
        if opening:
            self._scanner.require(re.escape(_BRACKETS[opening[0]]), f"a comma or {_BRACKETS[opening[0]]}")
        return tuple(values)

    def _category(self, column: Column) -> str:
        """`true` and `1` stand for a category such as `Yes`."""
        scanner, categories = self._scanner, self._schema.categories(column)
        before, word = scanner.at, scanner.take("true|false|yes|no|[01]", categories)
        if word and not categories.find(word[0]) and (value := value_meaning(yes_or_no(word[0]), column.values)):
            return value
        scanner.at = before
        return scanner.name(categories)

    def _ordered(self, column: Column) -> float:
        scanner, start = self._scanner, self._scanner.next
        if column.kind == "numeric" and (word := scanner.take("true|false|yes|no")):
            return float(bool(yes_or_no(word[0])))
        match = scanner.take(rf"(?:{_ORDERED})(?![.:%/-]\d|%)")
        text = match[0] if match else scanner.free_text(f"a value for {column.name}")
        with scanner.placing(start):
            return _ordered_value(cast(OrderedKind, column.kind), text)


def _ordered_value(kind: OrderedKind, text: str) -> float:
    """The seconds of a date or a time may have decimals, since a learner puts a bound between two rows."""
    if kind in ("date", "time") and (match := re.fullmatch(r"(.*:\d\d:\d\d)(\.\d+)", text)):
        return phrases.parse_ordered(kind, match[1]) + float(match[2])
    return phrases.parse_ordered(kind, text)


def _value_test(term: Term, column: Column, sign: str, value: float) -> Bodies:
    if sign in ("=", "!="):
        return [(Equals(term, value, cast(OrderedKind, column.kind), sign == "!="),)]
    return [(Threshold.on(term, column, cast(Comparison, sign), value),)]
