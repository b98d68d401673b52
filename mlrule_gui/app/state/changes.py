"""What the document tells the window."""

import traceback
from collections.abc import Callable
from enum import Flag, auto
from typing import Literal, NamedTuple

from mlrule_gui.errors import InputError


class Change(Flag):
    DATA = auto()  # the data set, its roles or its split
    RUNS = auto()  # the list of runs, or anything about one of them
    RUN = auto()  # another run is the current one; MODEL comes with it
    MODEL = auto()  # the current run's model: an edit, an undo, new counts, or progress in learning
    RULE = auto()  # the selected rule
    EXAMPLE = auto()  # the selected example
    STATUS = auto()  # loading or learning began, advanced or ended
    RESULTS = auto()  # cross-validations, comparisons, the files to compare on, or the new files to predict
    LAB = auto()  # the lab's examples, or the one in view
    THEME = auto()  # sent to pages only
    ALL = DATA | RUNS | RUN | MODEL | RULE | EXAMPLE | STATUS | RESULTS | LAB | THEME


class Notice(NamedTuple):
    """A message for the user. `details` holds the traceback of a failure that nobody foresaw."""

    text: str
    level: Literal["info", "warning", "error"] = "info"
    details: str = ""
    applies: Callable[[], object] | None = None  # whether it still does; by default, until the user's next change

    @classmethod
    def of(cls, error: BaseException) -> "Notice":
        if isinstance(error, InputError):
            return cls(str(error), "error")
        if isinstance(error, MemoryError):
            return cls("There is not enough memory for that. Your work is unharmed.", "error")
        text = f"Something went wrong ({type(error).__name__}: {str(error)[:200]}). Your work is unharmed."
        return cls(text, "error", "".join(traceback.format_exception(error)), applies=lambda: True)
