"""Tells what a file holds, from its first bytes and its name."""

import codecs
import re
from contextlib import suppress
from pathlib import Path

from mlrule_gui.app.state.project import SUFFIX
from mlrule_gui.app.widgets.files import LAB_SUFFIX

_BY_SUFFIX = {SUFFIX: "project", ".json": "model", ".sql": "rules", LAB_SUFFIX: "lab"}
_FIRST_RULE = re.compile(
    rb"(?:\s|(?:#|--|//).*)*+"  # blank lines and comments
    rb"(?:[^\t\n,]{0,80}?[.):*-]\s)?"  # a number, a name or a bullet
    rb"(?:(?:if|when|case|select)\s(?s:.*?)\sthen\s|.*?\s[-=]>\s)",  # IF … THEN, or an arrow
    re.IGNORECASE,
)


def kind_of(path: Path) -> str:
    """A project, model, lab file, rules or data. Our own files say which in their first bytes, whatever their name."""
    with suppress(OSError), path.open("rb") as file:
        start = file.read(80)
        for kind in ("project", "model", "lab"):
            if f'"mlrule-{kind}"'.encode() in start:
                return kind
        if path.suffix.lower() == ".txt":  # which may be a table too
            start = (start + file.read(20_000)).replace(b"\0", b"").lstrip(codecs.BOM_UTF8 + codecs.BOM_UTF16)
            return "rules" if _FIRST_RULE.match(start) else "data"
    return _BY_SUFFIX.get(path.suffix.lower(), "data")
