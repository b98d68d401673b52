"""Terms and keywords from what people type: `income`, `hour of opened`, `debt / income`.

A column's name may hold spaces and operators, so the text is matched against the names rather than split into tokens.
Letter case matters only where names differ in nothing else. A name in double quotes is never read as a formula.
"""

import csv
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import cast, get_args

from mlrule_gui.engine.conditions.terms import SYMBOLS, ColumnTerm, DatePart, Formula, Operator, Part, Term
from mlrule_gui.engine.table import Column
from mlrule_gui.errors import InputError, require, suggestion

OPERATORS: dict[str, Operator] = {sign: name for name, symbol in SYMBOLS.items() for sign in (name, symbol)}
MAX_COMPARED = 1_000  # with more columns, looking for a similar name is too slow to do at each key

_SIGN = re.compile(f"[{re.escape(''.join(OPERATORS))}]")
_DATE_PART = re.compile(rf"({'|'.join(get_args(Part))})\s+of\s+(.+)", re.IGNORECASE | re.DOTALL)
_NO_SUCH_FORMULA = "A formula is the difference, ratio or product of two columns: a - b, a / b or a * b."


class TermParser:
    def __init__(self, columns: Mapping[str, Column]) -> None:
        self._columns = columns
        self._by_folded_name: dict[str, list[str]] = {}
        for name in columns:
            self._by_folded_name.setdefault(folded_name(name), []).append(name)

    def parse(self, text: str) -> Term:
        """Raises `InputError` unless it is a term that can be computed from the columns."""
        text = text.strip()
        readings: list[Term] = [ColumnTerm(name) for name in self._named(text)]
        if not readings:
            readings += [Formula(a, op, b) for a, op, rest in self._beginnings(text) for b in self._named(rest)]
            if match := _DATE_PART.fullmatch(text):
                readings += [DatePart(cast(Part, match[1].lower()), name) for name in self._named(match[2])]
        if not readings:
            raise InputError(self._fault(text))
        require(len(readings) == 1, f"'{text}' can be read in several ways. Put each column's exact name in quotes.")
        readings[0].as_column(self._columns)
        return readings[0]

    def completions(self, text: str) -> Iterator[Formula]:
        """The valid formulas that continue a column and an operator, such as `debt /` or `debt / inc`."""
        for left, operator, rest in self._beginnings(text):
            wanted, kind = folded_name(rest).strip('"'), self._columns[left].kind
            if self._is_valid(left, operator):
                for folded, names in self._by_folded_name.items():
                    for right in names if wanted in folded else ():
                        if right != left and self._columns[right].kind == kind:
                            yield Formula(left, operator, right)

    def _is_valid(self, left: str, operator: Operator) -> bool:
        """Whether the operator suits two columns of this one's kind."""
        with suppress(InputError):
            pair = {name: Column(name, self._columns[left].kind) for name in "ab"}
            return bool(Formula("a", operator, "b").as_column(pair))
        return False

    def _named(self, text: str) -> list[str]:
        """The columns that it may stand for."""
        text = text.strip()
        if text not in self._columns and len(text) > 1 and text[0] == text[-1] == '"':
            text = text[1:-1].replace('""', '"')
        return [text] if text in self._columns else self._by_folded_name.get(folded_name(text), [])

    def _beginnings(self, text: str) -> Iterator[tuple[str, Operator, str]]:
        """Each way to read it as a column, an operator and the rest."""
        for sign in _SIGN.finditer(text):
            for left in self._named(text[: sign.start()]):
                yield left, OPERATORS[sign[0]], text[sign.end() :].strip()

    def _fault(self, text: str) -> str:
        """Why it is no term."""
        beginnings, pieces = list(self._beginnings(text)), _SIGN.split(text)
        if beginnings:
            unknown = beginnings[-1][2]
        elif match := _DATE_PART.fullmatch(text):
            unknown = match[2]
        else:
            unknown = pieces[0].strip() if len(pieces) > 1 and self._named(pieces[-1]) else text
        if beginnings and not unknown:
            return "A second column of the same kind must follow. Only numbers can be divided or multiplied."
        if re.fullmatch(r"[\d.]+", unknown) or any(map(self._named, re.split(f"[+()^]|{_SIGN.pattern}", unknown))):
            return _NO_SUCH_FORMULA
        near = suggestion(unknown, self._columns) if len(self._columns) <= MAX_COMPARED else ""
        return f"There is no column '{unknown}'.{near}"


def parse_keywords(text: str) -> list[str]:
    """Values between commas or on lines of their own. They may be quoted and in braces, as a rule prints them."""
    lines = csv.reader(text.strip().removeprefix("{").removesuffix("}").splitlines(), skipinitialspace=True)
    return [" ".join(value.split()) for line in lines for value in line if value.strip()]


def folded_name(name: str) -> str:
    return " ".join(name.casefold().split())
