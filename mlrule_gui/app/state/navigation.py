"""What `Document.go` and `Document.ask` take: the pages, what each can be asked to show, and the window's actions."""

from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from mlrule_gui.app.state.rows import Example, Rows
from mlrule_gui.engine.lab.examples import LabExample

PageName = Literal["start", "data", "rules", "tree", "predictions", "evaluate", "lab"]
ActionName = Literal["open", "attach", "read_options", "learn", "stop", "remove", "predict", "glossary"]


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


PredictionsPayload = RowFilter | LabelFilter | Example | Path  # a path is a file to predict
RulesPayload = Literal["length"]  # the tab of quality against length
LabPayload = LabExample | Path | Literal["lesson", "export"]  # a path is a lab file to open
