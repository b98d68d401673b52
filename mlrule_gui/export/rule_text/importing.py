"""A text or a file of rules to a list, and to a run on some data."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from msgspec.structs import replace

from mlrule_gui.data.dataset import Dataset
from mlrule_gui.data.formats.text import guess_encoding, open_text
from mlrule_gui.data.read_options import ReadOptions
from mlrule_gui.engine.compact.settings import CompactSettings
from mlrule_gui.engine.rules import DecisionList, Rule
from mlrule_gui.engine.table import Examples
from mlrule_gui.errors import InputError, require
from mlrule_gui.export.rule_text.rules import RuleParser
from mlrule_gui.export.rule_text.scanner import RuleTextError, Scanner
from mlrule_gui.export.rule_text.schema import Schema
from mlrule_gui.run import Run

MAX_LENGTH = 5_000_000


def parse_rules(text: str, schema: Schema) -> list[Rule]:
    """From typed or exported rules, SQL, or both in that order. Raises `InputError`, mostly a `RuleTextError`."""
    require(len(text) <= MAX_LENGTH, f"Rules can have up to {MAX_LENGTH:,} characters.")
    scanner = Scanner(text)
    rules, end = RuleParser(scanner, schema).rules(), scanner.next
    if end == len(text):
        return rules
    from mlrule_gui.export.rule_text.sql import CaseParser  # sqlglot is slow to import

    try:
        return rules + CaseParser(text[end:], schema).rules()
    except RuleTextError as error:
        raise scanner.error(error.cause, end + error.start, end + error.end) from None


def read_text(path: Path) -> str:
    try:
        require(path.stat().st_size <= MAX_LENGTH, f"{path.name} is too large to be a list of rules.")
        with open_text(path, guess_encoding(path)) as file:
            return re.sub(r"\r\n?", "\n", file.read())
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}.") from None


def written_list(text: str, examples: Examples, options: ReadOptions) -> DecisionList:
    """The rules, with their counts and rates on the examples."""
    empty = DecisionList.of((), examples)
    return replace(empty, rules=tuple(parse_rules(text, Schema(empty, options)))).rated(examples)


def imported_run(text: str, data: Dataset) -> Run:
    require(bool(data.labels), "The data has no labels for the rules to predict. Name them with `labels` or `target`.")
    require(bool(data.is_example.any()), "There is no row with known labels to count the rules on.")
    return Run.of(written_list(text, data.examples, data.read_options), CompactSettings(), data, origin="written")


def keeping_unchanged(parsed: Iterable[Rule], old: Sequence[Rule], shown: Sequence[Rule]) -> list[Rule]:
    """After an edit of the text: a rule that still says the same stays the old one, with its counts and its history.

    `shown` has the old rules as the text had them, where thresholds are rounded.
    """
    known: dict[tuple[object, ...], list[Rule]] = {}
    for rule, as_shown in zip(old, shown, strict=True):
        known.setdefault((as_shown.body, as_shown.head, as_shown.stops), []).append(rule)

    def kept(new: Rule) -> Rule:
        if not (same := known.get((new.body, new.head, new.stops))):
            return replace(new, proven=True)
        return replace(same.pop(0), enabled=new.enabled, name=new.name, note=new.note, pinned=new.pinned)

    return list(map(kept, parsed))
