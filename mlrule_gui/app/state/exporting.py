"""A run as text: in an export format, or as a command or script that learns it again. This runs in a worker."""

from typing import NamedTuple

from msgspec.structs import replace

from mlrule_gui.app.state.runs import NamedRun
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.splits.splitter import SplitMethod
from mlrule_gui.errors import InputError
from mlrule_gui.export import reproduce
from mlrule_gui.export.check.verify import verify
from mlrule_gui.export.formats import FORMATS, Options

_REREAD_BYTES = 20_000_000  # a smaller file is read again, to find the options that a command can do without


class Exported(NamedTuple):
    text: str
    remark: str = ""
    level: str = "info"  # or "warning"


def export(named: NamedRun, format: str, options: Options, kind: str = "") -> Exported:
    """A report is scored on the rows of that `kind`, or else on the run's default ones."""
    run, rows = named.recounted().run, named.rows_of(kind)
    options = options._replace(title=named.name)
    if rows:
        of_file = f" of {rows.dataset.path.name}" if rows.dataset.path else ""
        if named.split and named.split.record and rows is named.held_out:
            of_file += f", {named.split.record.method}"
        guided = ", which guided edits to the list" * named.was_guided_by(rows)
        options = options._replace(
            examples=rows.examples, rows_name=f"{rows.kind} rows{of_file}{rows.dataset.weighting}{guided}"
        )
    text = FORMATS[format].render(run, options)
    if FORMATS[format].has_training_counts and (counted_on := named.updated_on):
        return Exported(text, f"Right and wrong are counted on the {counted_on.description}, which updated the list.")
    if FORMATS[format].has_training_counts and named.held_out:
        return Exported(
            text, f"Right and wrong are counted on the training rows, not on the {named.held_out.kind} ones."
        )
    return Exported(text)


def check(named: NamedRun, format: str, options: Options, control: Control) -> tuple[str, str]:
    """Run a program on the user's file, and compare it with the model. It gives a remark and its level."""
    if not named.split:
        return "Not checked: this model has no rows to run it on.", "warning"
    result = verify(named.run, format, named.split.dataset, options, control)
    return result.message, {True: "success", False: "error", None: "warning"}[result.passed]


def reproduction(named: NamedRun, language: str, control: Control) -> Exported:
    """The "command" or the "script" that learns the run again."""
    split = named.split
    if named.imitates is not None:
        raise InputError("This list imitates a net, which no command does. Save it as a model instead.")
    if not (split and split.training and (path := split.dataset.path)):
        raise InputError("The rows that this model was learned from are not open, so no command can be made for it.")
    if (origin := (named.learned or named.run).origin) != "learned":
        how = "written by hand" if origin == "written" else "learned around your own rules"
        raise InputError(f"This list was {how}, which no command repeats. Save it as a model, for learn --keep.")
    learned, (test, share, seed, method) = named.learned or named.run, split.holdout
    read_options = split.dataset.read_options.for_new_runs()
    if split.is_outdated and method == SplitMethod():
        read_options = replace(read_options, split="random")
    job = reproduce.Job(path, read_options, learned.settings, share if method else None, seed, test)
    if path.is_file() and path.stat().st_size < _REREAD_BYTES:
        job = reproduce.shortened(job, control)
    text = reproduce.as_command(job) if language == "command" else reproduce.as_python(job)
    if named.edits:
        remark = (
            "It learns the list as it was before your edits, which no command can repeat. Save the model to keep them."
        )
        return Exported(text, remark, "warning")
    if learned.stopped_early:
        return Exported(
            text, "You stopped this run early. This learns to the end, so its model will differ.", "warning"
        )
    if named.is_annotated or (learned.read_options, learned.holdout) != (read_options, split.record):
        return Exported(text, "It learns from the same rows, with the same settings.")
    return Exported(text, "It writes the same model file as Save model does, byte for byte.")
