"""From files to splits and runs. All of this runs in a worker."""

from dataclasses import replace
from pathlib import Path

from mlrule_gui.app.state.rows import HoldoutChoice, Rows, Split
from mlrule_gui.data import load
from mlrule_gui.data.dataset import Dataset
from mlrule_gui.data.read_options import ReadOptions
from mlrule_gui.engine.compact.settings import CompactSettings
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.rules import DecisionList
from mlrule_gui.errors import InputError
from mlrule_gui.export.model_file import load_run
from mlrule_gui.export.rule_text.importing import read_text, written_list
from mlrule_gui.export.rule_text.scanner import RuleTextError
from mlrule_gui.run import Run


def read_split(path: Path, options: ReadOptions | None, choice: HoldoutChoice | None, control: Control) -> Split:
    """The rows for new runs. Without a choice, a test file beside the data is used if there is one."""
    dataset = load.read(path.resolve(), options and options.for_new_runs(), control)
    return split_dataset(dataset, choice or HoldoutChoice(load.test_file_beside(path.resolve())), control)


def for_new_runs(split: Split, control: Control) -> Split:
    """The split itself, unless its file was read in the way of version 1, which only that version's runs need."""
    dataset = split.dataset
    if dataset.path and dataset.read_options.widen_float32:
        return read_split(dataset.path, dataset.read_options, split.holdout, control)
    return split


def split_dataset(dataset: Dataset, choice: HoldoutChoice, control: Control) -> Split:
    """If the test file or the share cannot be used, it falls back to a share or to no holdout, with a remark."""
    beside, test, remarks = dataset.path and load.test_file_beside(dataset.path), None, []
    if path := choice.test_path:
        try:
            test = _test_rows(path, dataset, control)
        except InputError as error:
            choice = choice._replace(test_path=None)
            remarks.append(f"{path.name} cannot serve as held-out rows, so some rows are set aside. {error}")
    try:
        split = Split.of(dataset, choice, test)
        is_outdated = bool(split.holdout.method) and split.holdout.method != dataset.examples.splitter.method
    except InputError as error:
        split, is_outdated = Split.of(dataset, choice._replace(share=0)), False
        remarks.append(f"No rows are held out. {error}")
    if is_outdated:
        remarks.append(
            f"The held-out rows are {split.holdout.method}, as they were saved. For a fairer score they should be "
            f"{dataset.examples.splitter.method}. Change that under Held out, and learn again."
        )
    return replace(split, test_beside=beside, remark=" ".join(remarks), is_outdated=is_outdated)


def _test_rows(path: Path, dataset: Dataset, control: Control) -> Dataset:
    test = load.read_for_model(path, dataset.read_options, dataset.table.columns, dataset.labels, None, control)
    if not test.is_example.any():
        raise InputError("It has no row with known labels.")
    if test.examples.fingerprint == dataset.examples.fingerprint:
        raise InputError("It holds the training rows.")
    return test


def read_model(path: Path, split: Split | None, control: Control) -> tuple[Run, Split | None, str]:
    """A model file's run, its rows among the open data, and a remark if it has none there."""
    run = load_run(path)
    if not (split and split.dataset.path):
        return run, None, ""
    if learned_from(run, split):
        return run, split, ""
    try:
        found = split_for(run, split.dataset.path, control)
    except InputError as error:
        return run, None, f"This model does not suit the open data, so it was opened without rows. {error}"
    return run, found if found.training or found.held_out else None, ""


def written_run(split: Split, path: Path | None) -> tuple[Run, str]:
    """A list of a file's rules, or of none. If they have a fault, the list is empty and comes with their text."""
    assert split.training
    examples = split.training.examples
    text = read_text(path) if path else ""
    try:
        model, text = written_list(text, examples, split.dataset.read_options), ""
    except RuleTextError:
        model = DecisionList.of((), examples).rated(examples)
    learned_from = split.dataset.read_options, examples.fingerprint, len(examples)
    return Run(CompactSettings(), model, *learned_from, holdout=split.record, origin="written"), text


def attach(run: Run, path: Path, control: Control) -> tuple[Split, Split | None]:
    """The file's rows for a model, and for later runs if it can be learned from as the model's own file was."""
    split = split_for(run, path, control)
    if split.training or not split.held_out:
        return split, for_new_runs(split, control) if split.training else None
    try:
        return split, read_split(path, run.read_options.as_saved(), None, control)
    except InputError:
        return split, None


def split_for(run: Run, path: Path, control: Control) -> Split:
    """A file's rows for a model: divided as they were for learning if it was learned from them, else all as one."""
    try:
        dataset = load.read(path.resolve(), run.read_options.as_saved(), control)
    except InputError:
        pass  # not the training file, but it may still have the columns that the model needs
    else:
        if holdout := run.holdout_in(dataset):
            choice = HoldoutChoice(None, holdout.share, holdout.seed, holdout.method)
        elif len(dataset.examples) == run.training_rows:
            choice = HoldoutChoice(load.test_file_beside(path.resolve()), share=0)
        else:
            choice = None
        if choice and learned_from(run, split := split_dataset(dataset, choice, control)):
            return split
    model = run.model
    needed = model.needed_columns()
    dataset = load.read_for_model(path.resolve(), run.read_options, model.columns, model.labels, needed, control)
    return Split(dataset, HoldoutChoice(share=0), None, Rows.of("loaded", dataset) or None)


def learned_from(run: Run, split: Split) -> bool:
    rows = split.training
    if rows is None or len(rows) != run.training_rows:
        return False
    examples, model = rows.examples, run.model
    if isinstance(model, DecisionList):
        model = model.with_categories_of(examples.table)
    schema = examples.table.columns, examples.labels
    return examples.fingerprint == run.fingerprint and schema == (model.columns, model.labels)
