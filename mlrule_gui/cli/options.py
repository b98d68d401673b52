"""Options that several commands share, and those made from the declared settings."""

import inspect
import sys
from collections import defaultdict
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, get_args

import typer

from mlrule_gui.data.read_options import Kind, ReadOptions
from mlrule_gui.engine.learners import LEARNERS, learners_with
from mlrule_gui.engine.settings import Setting, Settings, from_percent
from mlrule_gui.errors import InputError, require_known
from mlrule_gui.export.reproduce import split_names

Command = Callable[..., None]

Data = Annotated[Path, typer.Argument(metavar="DATA", help="A CSV, TSV, Excel, Parquet or ARFF file.")]
ModelFile = Annotated[Path, typer.Argument(metavar="MODEL", help="A model file.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Jobs = Annotated[
    int, typer.Option("--jobs", "-j", metavar="N", help="Threads; -1 is all cores. The result is the same.")
]
SplitSeed = Annotated[
    int | None,
    typer.Option(metavar="N", min=0, help="The seed of `learn --holdout`; the model records it. [default: 0]"),
]

_KINDS = f"{', '.join(get_args(Kind)[:-1])} or {get_args(Kind)[-1]}"

READ_OPTIONS = {
    "labels": ("A,B", "The label columns, which hold 1/0, yes/no, true/false or x/blank."),
    "tags": ("COLUMN", "A column that lists each row's labels."),
    "target": ("COLUMN", "A column with one class per row."),
    "ids": ("A,B", "Columns to pass through and never learn from. Guessed if not given; --ids= means none."),
    "ignore": ("A,B", "Columns to leave out."),
    "group": ("COLUMN", "An id, such as a customer's, whose rows stay on one side of every split. It is no feature."),
    "time": ("COLUMN", "A date or a running number. Scores then come from the latest rows."),
    "weight": ("COLUMN", "How many rows each row counts as, or its survey weight. --weight= means no weights."),
    "split": ("HOW", "Choose held-out rows only this way: random, group or time. By default groups and time count."),
    "kinds": ("COLUMN=KIND", f"Read a column as {_KINDS}. May be repeated."),
    "coerce": ("A,B", "Columns of numbers, dates or times in which a cell that cannot be read counts as missing."),
    "separator": ("SIGN", "What separates the cells, such as ';' or tab."),
    "decimal": ("SIGN", "The decimal mark: '.' or ','."),
    "header_row": ("N", "The row with the column names, counted from 1."),
    "header_rows": ("N", "How many rows the header has, with those of options, units or descriptions."),
    "skip_notes": ("", "Leave out notes under the table and repeats of the header. [default: on]"),
    "list_columns": ("A,B", "Names that several columns share, to read each as one list. --list-columns= means none."),
    "sheet": ("NAME", "The sheet of a workbook."),
    "day_first": ("", "Whether 03/04/2025 is the 3rd of April."),
    "encoding": ("NAME", "The text encoding, such as cp1252."),
    "tag_separator": ("SIGN", "What separates the tags in a cell."),
    "whole_tags": ("A,B", "Tags that hold the separator, each in double quotes. --whole-tags= means none."),
    "merge_by": ("COLUMN", "An id whose rows become one row with all their tags. --merge-by= means none."),
    "match_case": ("", "Keep categories apart that differ only in letter case."),
}
"""Per choice of `ReadOptions`: a word for its value, and its help."""

_PERCENT = " A tenth is 0.1 or 10%."
NAME_LISTS = ("labels", "ids", "ignore", "coerce", "list_columns", "whole_tags")


def with_read_options(command: Command) -> Command:
    """Give the command an option per choice of `ReadOptions`, in place of its parameter `read_options`."""
    types = {"kinds": list[str], "header_row": int, "header_rows": int}
    types |= dict.fromkeys(("day_first", "match_case", "skip_notes"), bool)
    types |= dict.fromkeys(NAME_LISTS, list[str])
    options = {
        name: _option(name, types.get(name, str), word, text, "--kind" if name == "kinds" else None)
        for name, (word, text) in READ_OPTIONS.items()
    }
    return _with_options(command, "read_options", options, _read_options)


def with_settings(command: Command) -> Command:
    """Give the command an option per setting of any learner; `values` gets those that were given."""
    declared: dict[str, dict[str, Setting]] = defaultdict(dict)
    for key, learner in LEARNERS.items():
        for setting in learner.settings.describe():
            declared[setting.name][key] = setting
    options = {}
    for name, by_learner in declared.items():
        first = next(iter(by_learner.values()))
        word = {"integer": "N", "number": "X", "names": "A,B", "choice": "NAME", "flag": ""}[first.kind]
        kind = list[str] if first.by_label else {"flag": bool, "names": list[str]}.get(first.kind, str)
        options[name] = _option(name, kind, "[LABEL=]" * first.by_label + word, _help(by_learner))
    return _with_options(command, "values", options, dict)


def settings_for(learner: str, values: Mapping[str, Any]) -> Settings:
    """The learner's settings, from the options' texts."""
    require_known("learner", learner, LEARNERS)
    own = {setting.name: setting for setting in LEARNERS[learner].settings.describe()}
    for name in (name for name in values if name not in own):
        owners = " or ".join(learners_with(name))
        raise InputError(f"The {learner} learner has no {flag(name)}. It belongs to --learner {owners}.")
    try:
        return LEARNERS[learner].settings.checked({name: _parse(own[name], text) for name, text in values.items()})
    except InputError as error:
        name, _, rest = str(error).partition(" ")
        if name not in own:
            raise
        raise InputError(f"{flag(name)} {rest}{_PERCENT * own[name].percent}") from None


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def all_names(texts: list[str]) -> tuple[str, ...]:
    """The names of an option that may be repeated. Were only the last to count, the others would be learned from."""
    return tuple(name for text in texts for name in split_names(text))


def _parse(setting: Setting, text: str | bool | list[str]) -> Any:
    """Text that is not of the setting's kind is passed on as it is, for the settings' own check to refuse."""
    if isinstance(text, bool):
        return text
    if isinstance(text, list):
        return _by_label(setting, text) if setting.by_label else all_names(text)
    if setting.kind == "names":
        return split_names(text)
    word = text.strip().lower().replace("_", "-")
    if setting.optional and word == "none":
        return None
    if setting.kind != "choice":
        with suppress(ValueError):
            if setting.percent and word.endswith("%"):
                return from_percent(float(word[:-1]))
            return int(text) if setting.kind == "integer" else float(text)
    return next((choice for choice in setting.choices if choice.replace("_", "-") == word), text)


def _by_label(setting: Setting, texts: list[str]) -> Any:
    """From `10`, or from `fraud=10` and `spam=2`."""
    parts = [text.rpartition("=") for text in texts]
    if not any(sign for _, sign, _ in parts):
        return _parse(setting, texts[-1])
    if not all(sign for _, sign, _ in parts):
        raise InputError(f"{setting.name} takes one value for all labels, or LABEL=VALUE for each, but not both.")
    return {label: _parse(setting, value) for label, _, value in parts}


def _help(by_learner: Mapping[str, Setting]) -> str:
    """One entry for the learners that share the setting's values and default."""
    groups = defaultdict(list)
    for learner, setting in by_learner.items():
        groups[setting.allowed(), default_text(setting)].append(learner)
    entries = [f"[{', '.join(keys)}: {allowed}; default {default}]" for (allowed, default), keys in groups.items()]
    first = next(iter(by_learner.values()))
    return " ".join([first.help + _PERCENT * first.percent + " May be repeated." * first.by_label, *entries])


def default_text(setting: Setting) -> str:
    return "none" if setting.default in (None, ()) else str(setting.default).lower()


def _read_options(given: dict[str, Any]) -> ReadOptions:
    from mlrule_gui.data.roles import checked

    _spare_pandas()
    given |= {name: all_names(given[name]) for name in NAME_LISTS if name in given}
    pairs = [text.rpartition("=") for text in given.get("kinds", ())]
    if any(not sign or kind not in get_args(Kind) for _, sign, kind in pairs):
        raise InputError(f"--kind takes a column and a kind, as in COLUMN=numeric. The kinds: {_KINDS}.")
    return checked(given | {"kinds": {column: kind for column, _, kind in pairs}})


class _WithoutPandas:
    """An import hook."""

    @staticmethod
    def find_spec(name: str, *_: Any, **__: Any) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name)


def _spare_pandas() -> None:
    """Arrow tries to import pandas once, when it first meets a Python object. No command hands it a frame."""
    import pyarrow

    sys.meta_path.insert(0, _WithoutPandas)
    try:
        pyarrow.array([])
    finally:
        sys.meta_path.remove(_WithoutPandas)


def _option(name: str, kind: Any, word: str, text: str, spelling: str | None = None) -> Any:
    spelling = spelling or flag(name) + (f"/--no{flag(name)[1:]}" if kind is bool else "")
    return Annotated[kind | None, typer.Option(spelling, metavar=word or None, help=text, show_default=False)]


def _with_options(command: Command, into: str, options: Mapping[str, Any], build: Callable[..., Any]) -> Command:
    """The command with the options as parameters. Those given reach it as one argument, which `build` makes."""

    @wraps(command)
    def with_options(**arguments: Any) -> None:
        given = {name: value for name in options if (value := arguments.pop(name, None)) is not None}
        command(**arguments, **{into: build(given)})

    kind = inspect.Parameter.KEYWORD_ONLY
    kept = [item.replace(kind=kind) for item in inspect.signature(command).parameters.values() if item.name != into]
    added = [inspect.Parameter(name, kind, default=None, annotation=option) for name, option in options.items()]
    with_options.__signature__ = inspect.Signature(kept + added)  # type: ignore[attr-defined]
    with_options.__annotations__ = {item.name: item.annotation for item in kept + added}
    return with_options
