"""What may be typed next. The parser reads the rule up to the cursor, and notes what it looks for on the way."""

import re
from contextlib import suppress
from typing import NamedTuple

from mlrule_gui.errors import InputError
from mlrule_gui.export.rule_text.rules import RuleParser
from mlrule_gui.export.rule_text.scanner import QUOTES, Scanner, readable_name
from mlrule_gui.export.rule_text.schema import Schema

MOST_SHOWN = 50
_FIRST_LINE = re.compile(r"^(?:[^\n]{0,200}?[.):*•-]\s|[ \t]*)(?:if|else|otherwise)\b", re.IGNORECASE | re.MULTILINE)
_CLAUSE = re.compile(r"\b(?:and|or|(then))(?=\s)", re.IGNORECASE)


class Completion(NamedTuple):
    start: int  # it replaces the text from here to the cursor
    text: str


def completions(before: str, schema: Schema) -> list[Completion]:
    """For the text before the cursor. If its rule has a fault, the last clause is read on its own."""
    found, clauses = _completions(before, schema), list(_CLAUSE.finditer(before, before.rfind("\n") + 1))
    if found is None and clauses:
        opening = "else" if clauses[-1][1] else "if"
        found = _completions(opening.rjust(clauses[-1].end()) + before[clauses[-1].end() :], schema)
    return found or []


def _completions(before: str, schema: Schema) -> list[Completion] | None:
    """Those that begin with what is typed come before those that contain it. None if nothing fits."""
    first = max((match.start() for match in _FIRST_LINE.finditer(before)), default=0)
    scanner = Scanner(before)
    scanner.at = first
    with suppress(InputError):
        RuleParser(scanner, schema).rules()
    found: dict[Completion, tuple[bool, int, bool]] = {}
    line_start = before.rfind("\n") + 1
    if re.search(r"(?:^|\s)(?:#|--|//)", before[line_start:]):
        return []
    for start, choices, are_names in scanner.expected:
        typed = before[start:].lstrip("".join(QUOTES)).casefold()
        if start < line_start or (not typed and before[start - 1 : start].isalnum()):
            continue
        fitting = [text for text in choices if typed in text.casefold()[: None if are_names else len(typed)]]
        if typed and typed in map(str.casefold, fitting):  # it is complete, so Enter must not put in a longer one
            return []
        for text in fitting[: 20 * MOST_SHOWN]:
            completion = Completion(start, readable_name(text) if are_names else text)
            found.setdefault(completion, (not text.casefold().startswith(typed), start, not are_names))
    return sorted(found, key=found.__getitem__)[:MOST_SHOWN] or None
