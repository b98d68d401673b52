"""What `Document.go` and `Document.ask` take: the pages, what each can be asked to show, and the window's actions."""

from collections.abc import Callable
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from mlrule_gui.app.state.rows import Example, Rows
from mlrule_gui.engine.lab.examples import LabExample

PageName = Literal["start", "data", "rules", "tree", "predictions", "evaluate", "lab"]
ActionName = Literal[
    "open", "attach", "read_options", "learn", "empty_list", "stop", "remove", "predict", "check", "glossary"
]


class RowFilter(NamedTuple):
    """Some rows, chosen by the sender."""

    rows: Rows
    picks: np.ndarray  # indices into `rows.examples`
    title: str  # such as "Decided by rule 3"


class LabelFilter(NamedTuple):
    """The rows with an outcome such as "fn", on one label or on any."""

    rows: Rows
    outcome: str
    label: int | None = None


class Errors(NamedTuple):
    """Errors to suggest a rule for. They are looked up in the rows that the search uses."""

    outcome: str = "errors"  # or "fn" or "fp"
    label: int | None = None
    among: Callable[[Rows], np.ndarray] | None = None  # picks the rows that pass further filters; it runs in a worker
    scope: str = ""  # says which those are, such as " that pass the filters"

    def in_words(self, labels: tuple[str, ...]) -> str:
        kind = {"fn": "misses", "fp": "false alarms"}.get(self.outcome, "errors")
        return kind if self.label is None else f"{kind} of {labels[self.label]}"


class TypedRules(NamedTuple):
    """Opens the list as text, with this added."""

    text: str = ""


class FileToCheck(NamedTuple):
    """A new file to read, after which the Rules page compares it with the earlier rows."""

    path: Path


PredictionsPayload = RowFilter | LabelFilter | Example | FileToCheck | Path  # a path is a file to predict
RulesPayload = TypedRules | Errors | Literal["length", "new"]  # the Length tab, or the rules on the new file
LabPayload = LabExample | Path | Literal["lesson", "export"]  # a path is a lab file to open
