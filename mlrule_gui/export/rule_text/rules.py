"""Reads rules: `1. "name": IF body THEN head STOP (remarks)`, of which only the body and the head are needed."""

import re
from typing import Any

from mlrule_gui.engine.conditions import NothingYet
from mlrule_gui.engine.rules import LabelValue, Rule, must_stop
from mlrule_gui.errors import require
from mlrule_gui.export.rule_text.conditions import ConditionParser
from mlrule_gui.export.rule_text.logic import Bodies, all_of
from mlrule_gui.export.rule_text.scanner import ARROW, END_OF_VALUE, Scanner
from mlrule_gui.export.rule_text.schema import Schema, value_meaning, yes_or_no

MAX_RULES = 20_000
NO_RULES = "The list has no rules, so no label is ever predicted."
REMARKS = {
    "pinned": ("pinned", True),
    "switched off": ("enabled", False),
    "head not proven best": ("proven", False),
    "no stop": ("stops", False),
}
"""Each with the field of the rule that it sets, and the value."""

_NUMBERING = r"(?:rule\s*)?\d+[.):](?=\s|if\b)|\(\d+\)|[-*•–](?=\s)"
_SQL = r"select\b[\s\S]*?\bcase|with \w+ as|create (?:or|view|table|temp\w*)|\(*\s*case\b[^:]{0,200}?\bwhen"
_OPENING = r"(?:if|when|else|otherwise)\b"
_END_OF_LABEL = re.compile(r"=|\s\(|\sis\b|" + END_OF_VALUE.pattern, re.IGNORECASE)
_END_OF_NOTE = re.compile(r"[;)\n]|\Z")


class RuleParser:
    def __init__(self, scanner: Scanner, schema: Schema) -> None:
        self._scanner, self._schema = scanner, schema

    def rules(self) -> list[Rule]:
        """Up to the end of the text, or to where SQL begins."""
        scanner, rules = self._scanner, list[Rule]()
        scanner.take(NO_RULES)
        while scanner.next < len(scanner.text) and not scanner.peek(_SQL):
            with scanner.placing(scanner.next):
                rules += self._rule()
                require(len(rules) <= MAX_RULES, f"A text can hold up to {MAX_RULES:,} rules.")
        return rules

    def _rule(self) -> list[Rule]:
        """One rule for each side of an OR."""
        scanner = self._scanner
        scanner.take(_NUMBERING)
        name, bodies, head = self._name(), self._bodies(), self._head()
        scanner.offer("STOP")
        stops = bool(scanner.take(r"(?:(?:,|and)\s*)?stop")) or must_stop(self._schema.model, Rule((), head))
        fields: dict[str, Any] = {"name": name, "stops": stops, **self._remarks()}
        if not (scanner.take("[;.]") or scanner.at_line_end or scanner.peek(f"{_OPENING}|elif")):
            raise scanner.lacks("a comma, STOP or the end of the line")
        return [Rule(body, head, **fields) for body in bodies]

    def _name(self) -> str:
        scanner = self._scanner
        if scanner.peek(r'"(?:[^"\n]|"")*+":'):
            name = scanner.free_text("a name")
            scanner.take(":")
            return name
        match = None if scanner.peek(_OPENING) else scanner.take(rf"([^:\n]{{1,200}}):(?=\s*{_OPENING})")
        return match[1].strip() if match else ""

    def _bodies(self) -> Bodies:
        """ELSE needs no condition where the first rule that matches decides all. Among labels, it needs one."""
        scanner, model = self._scanner, self._schema.model
        columns, guard = self._schema.column_names, Bodies([()])
        scanner.offer("IF", "ELSE")
        if default := scanner.take(r"(elif|elsif|elseif)|(?:else|otherwise|default(?=\s*(?::|[-=]>)))(?:\s*[:,])?"):
            guard = [(NothingYet(),)] if len(model.labels) > 1 and not model.exclusive else guard
            if not (default[1] or scanner.peek("if|when")):
                scanner.take(f"then|{ARROW}")
                return guard
        is_opened = scanner.take("if|when") or default
        if not (is_opened or scanner.end_of_name(columns) or scanner.peek(rf".{{0,2000}}?(?:\bthen|{ARROW})")):
            start = scanner.next
            raise scanner.error("Expected a rule such as: IF age > 30 THEN label.", start, start + 1)
        bodies = ConditionParser(scanner, self._schema).bodies()
        scanner.require(rf"(?:,\s*)?then:?|{ARROW}|:", "AND, OR or THEN")
        return all_of([guard, bodies])

    def _head(self) -> tuple[LabelValue, ...]:
        scanner, labels = self._scanner, self._schema.labels
        scanner.take(r"predict(?=\s)", labels)
        scanner.offer("no label")
        if scanner.take("no label", labels):
            return ()
        head: dict[str, LabelValue] = {}
        while not head or self._take_separator():
            with scanner.placing(scanner.next):
                literal = self._literal()
                require(literal.label not in head, f"The rule sets '{literal.label}' twice.")
                head[literal.label] = literal
        return tuple(head.values())

    def _take_separator(self) -> bool:
        """One that a label follows, as in `, stop card`, and not STOP."""
        scanner, before = self._scanner, self._scanner.at
        if scanner.take(",|and|&") and not scanner.take("stop", self._schema.labels):
            return True
        scanner.at = before
        return False

    def _literal(self) -> LabelValue:
        """`Churn`, `not Churn`, `Churn = Yes`, `species = setosa`, or `yes` where there is only one label."""
        scanner, schema, labels = self._scanner, self._schema, self._schema.model.labels
        present = not scanner.take("not|!|¬", schema.labels)
        before = scanner.at
        end, label_end = scanner.end_of_name(schema.targets), scanner.end_of_name(schema.labels)
        if end and end >= label_end:
            scanner.at = end
            if scanner.take("==?|:|is"):
                before = scanner.at
            elif len(labels) == 2 and end > label_end and (name := value_meaning(present, labels)):
                return LabelValue(name, 1)
        scanner.at = before
        word = scanner.take("true|false|yes|no|[01]", schema.labels)
        if word and not schema.labels.find(word[0]):
            answer = yes_or_no(word[0]) == present
            if schema.model.exclusive and (name := value_meaning(answer, labels)):
                return LabelValue(name, 1)
            if len(labels) == 1:
                return LabelValue(labels[0], 1 if answer else 0)
        scanner.at = before
        label = scanner.name(schema.labels, _END_OF_LABEL)
        if scanner.take("==?|:|is"):
            start = scanner.next
            scanner.offer("yes", "no")
            if (said := yes_or_no(scanner.quoted() or scanner.require(r"\w+", "yes or no")[0])) is None:
                raise scanner.error(f"'{label}' is a label, so it takes yes or no.", start)
            present = said == present
        return LabelValue(label, 1 if present else 0)

    def _remarks(self) -> dict[str, Any]:
        scanner, fields = self._scanner, dict[str, Any]()
        if scanner.at_line_end or not scanner.take(r"\("):
            return fields
        while not fields or scanner.take("[;,]"):
            scanner.offer("pinned", "switched off", "note:")
            if scanner.take("note:"):
                fields["note"] = scanner.free_text("a note", _END_OF_NOTE)
            elif remark := next((remark for remark in REMARKS if scanner.take(remark)), None):
                fields.update([REMARKS[remark]])
            else:
                raise scanner.lacks("pinned, switched off or note:")
        scanner.require(r"\)", "a closing parenthesis")
        return fields
