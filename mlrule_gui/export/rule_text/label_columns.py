"""Which columns of a file hold the labels. The rules' heads say so, or else the last line of a text export."""

import re

from msgspec.structs import replace

from mlrule_gui.data.label_candidates import Candidates
from mlrule_gui.data.read_options import ReadOptions
from mlrule_gui.engine.rules import DecisionList
from mlrule_gui.export.rule_text.scanner import ARROW, KnownNames, Scanner, readable_name

_DECLARATION = re.compile(r"^#\s*(labels|tags|target):", re.IGNORECASE | re.MULTILINE)
_BEFORE_HEAD = re.compile(rf'"[^"\n]*"|#.*|(\b(?:then|else|otherwise)\b|{ARROW})|\b(end\s+as)\b', re.IGNORECASE)
_END_OF_NAME = re.compile(r"[,\n]|\Z")


def declaration(model: DecisionList, options: ReadOptions) -> list[str]:
    """A line such as `# Target: species`, unless the heads name every label's column."""
    for role, name in (("Target", options.target), ("Tags", options.tags)):
        if name is not None:
            return [f"# {role}: {readable_name(name)}"]
    unnamed = set(model.labels) - {label for rule in model.rules for label, _ in rule.head}
    return [f"# Labels: {', '.join(map(readable_name, model.labels))}"] if options.labels and unnamed else []


def with_labels_of_declaration(options: ReadOptions, text: str) -> ReadOptions:
    if not (match := _DECLARATION.search(text)):
        return options
    scanner, names, role = Scanner(text), list[str](), match[1].lower()
    scanner.at = match.end()
    while not names or scanner.take(","):
        names.append(scanner.free_text("a column", _END_OF_NAME))
    return replace(options, **{role: tuple(names) if role == "labels" else names[0]})


def with_labels_of_heads(options: ReadOptions, text: str, candidates: Candidates) -> ReadOptions:
    """The yes/no columns that the rules set or, as in `THEN species = setosa`, their one column of classes."""
    scanner, found = Scanner(text), dict[str, None]()
    names = KnownNames("column", [name for kind in candidates for name in kind])
    for match in (match for match in _BEFORE_HEAD.finditer(text) if match[1] or match[2]):
        scanner.at = match.end()
        while True:
            scanner.take("not", names)
            if (name := scanner.optional_name(names)) is None:
                break
            found[name] = None
            if match[2] or not scanner.take(r"(?:=\s*\w+\s*)?(?:,|and)"):
                break
    if found and set(found) <= set(candidates.labels):
        return replace(options, labels=tuple(name for name in candidates.labels if name in found))
    return replace(options, target=next(iter(found))) if len(found) == 1 else options
