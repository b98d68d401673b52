"""Results go to stdout, and notes and progress to stderr. Users' text can never move the cursor or change a colour."""

import json
import re
import shutil
import sys
import time
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from mlrule_gui.cli import interrupts
from mlrule_gui.data.read_options import ReadOptions
from mlrule_gui.engine.evaluation.targets import Target
from mlrule_gui.export.escaping import printable
from mlrule_gui.export.plain_table import table_lines

if TYPE_CHECKING:
    from mlrule_gui.engine.learning import Control

Step = TypeVar("Step", bound=Any)

GRACE = 0.4  # the seconds that a job has to finish after Ctrl-C


def say(line: str = "") -> None:
    print(printable(line))


def note(text: str) -> None:
    print("\n".join(map(printable, text.split("\n"))), file=sys.stderr)


def print_notes(notes: Iterable[str]) -> None:
    for text in notes:
        note(in_options(text))


def print_json(value: Any) -> None:
    print(json.dumps(value, indent=2))


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    for line in table_lines(header, rows):
        print(line)


def print_scores(columns: Mapping[str, Mapping[str, float]], target: Target, every: bool = False) -> None:
    """A row per headline measure or for `every` one, and a column per set of scores. A dash is a score left out."""
    titles = {
        measure.key: measure.title + " (lower is better)" * (not measure.higher_is_better)
        for measure in (target.measures.values() if every else target.headline)
        if any(measure.key in scores for scores in columns.values())
    }
    rows = (
        [title, *(f"{scores[key]:.4f}" if key in scores else "–" for scores in columns.values())]
        for key, title in titles.items()
    )
    print_table(["Measure", *columns], rows)
    if target.note:
        say(target.note)


def in_options(message: str) -> str:
    """A message that names a field of `ReadOptions`, as in `day_first`, with the option in its place."""
    fields = "|".join(ReadOptions.__struct_fields__)
    message = message.replace("Set `day_first` to true or false", "Give --day-first or --no-day-first")
    return re.sub(f"`({fields})`", lambda match: "--" + match[1].replace("_", "-").replace("kinds", "kind"), message)


def follow(steps: Iterable[Step], control: "Control", kept: str = "the model so far is kept") -> Step:
    """Show each step's `fraction` and `message`, and return the last step.

    Ctrl-C stops the control. If the steps do not end soon, the newest is returned.
    They run in a thread, since Python cannot see Ctrl-C while it runs a compiled kernel.
    """
    from concurrent.futures import ThreadPoolExecutor, wait

    from numba.core.event import install_recorder

    line, newest, announced_compiling = _ProgressLine(), list[Step](), False

    def run() -> None:
        for step in steps:
            newest[:] = [step]
            if not control.stopped:
                line.show(step.fraction, step.message)

    with interrupts.asking(control.stop), install_recorder("numba:compile") as compiled:
        job = (pool := ThreadPoolExecutor(1)).submit(run)
        pool.shutdown(wait=False)
        while not wait([job], timeout=0.02).done and not control.stopped:
            if compiled.buffer and not announced_compiling:
                announced_compiling = True
                line.print_note("Compiling the learner for this machine. That is done once, and takes some seconds.")
        wait([job], timeout=GRACE)
    line.clear()
    if job.done():
        job.result()
    else:
        interrupts.abandon_threads()
    if not newest:
        note("Stopped before anything was learned, so nothing is saved.")
        sys.exit(interrupts.INTERRUPTED)
    if control.stopped:
        note(f"Stopped; {kept}.")
    return newest[0]


class _ProgressLine:
    """One line that is rewritten in a terminal. In a log, a new line every few seconds."""

    def __init__(self) -> None:
        self._live = sys.stderr.isatty()
        self._shown_at = -float("inf")
        self._width = 0

    def show(self, fraction: float, message: str) -> None:
        if time.monotonic() - self._shown_at >= (0.1 if self._live else 5):
            self._shown_at = time.monotonic()
            line = printable(f"{fraction:4.0%} {message}")
            if self._live:
                self._rewrite(line[: shutil.get_terminal_size().columns - 1])
            else:
                note(line)

    def print_note(self, text: str) -> None:
        self.clear()
        note(text)

    def clear(self) -> None:
        if self._width:
            self._rewrite("")

    def _rewrite(self, line: str) -> None:
        print(line.ljust(self._width), end="\r", file=sys.stderr, flush=True)
        self._width = len(line)
