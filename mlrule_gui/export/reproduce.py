"""A run as a shell command or a Python script that writes the same model file, byte for byte."""

import csv
import io
import os
import re
import shlex
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from msgspec.structs import asdict, replace

from mlrule_gui.data.read_options import ReadOptions
from mlrule_gui.engine.learners import DEFAULT_LEARNER
from mlrule_gui.engine.settings import Settings
from mlrule_gui.errors import InputError

if TYPE_CHECKING:
    from mlrule_gui.engine.learning import Control

ESTIMATORS = {
    "compact": "RuleListClassifier",
    "seco": "SeCoClassifier",
    "br": "BinaryRelevanceClassifier",
    "powerset": "LabelPowersetClassifier",
    "neural": "NeuralClassifier",
}
_NEEDS_QUOTES = re.compile(r'^$|^ |[,"\r\n]')


class Job(NamedTuple):
    """How a run was learned. One that was edited, continued or stopped early cannot be made again this way."""

    path: str | Path
    read_options: ReadOptions  # as the user gave it, or as the Dataset has it
    settings: Settings
    holdout: float | None = None  # as for `Dataset.split`; None learns from all rows
    seed: int = 0  # of that split
    test: str | Path | None = None
    output: str | Path = "model.json"


def as_command(job: Job) -> str:
    """Quoted for this system's shell."""
    return " ".join(map(_quoted_for_windows if os.name == "nt" else shlex.quote, ["mlrule", *arguments(job)]))


def _quoted_for_windows(word: str) -> str:
    """Inside double quotes, the Command Prompt and PowerShell leave & | < > ^ , and spaces alone.

    A quote is doubled, since neither shell takes \\" for one. Backslashes before a quote are doubled for the program.
    """
    if re.fullmatch(r"[\w\\/:.=+-]+", word):
        return word
    return '"' + re.sub(r'(\\+)(?="|\Z)', r"\1\1", word).replace('"', '""') + '"'


def arguments(job: Job) -> list[str]:
    values: dict[str, Any] = _given(job.read_options)
    if job.settings.learner != DEFAULT_LEARNER:
        values["learner"] = job.settings.learner
    values |= job.settings.changed()
    if job.holdout:
        values |= {"holdout": job.holdout} | ({"split_seed": job.seed} if job.seed else {})
    if job.test:
        values["test"] = job.test
    path = str(job.path)
    words = ["learn", f".{os.sep}{path}" if path.startswith("-") else path]
    for name, value in (values | {"output": job.output}).items():
        words += _option(name.replace("_", "-"), value)
    return words


def as_python(job: Job) -> str:
    estimator = ESTIMATORS[job.settings.learner]
    lines = [
        f"from mlrule_gui import {estimator}, load_dataset",
        "",
        _call("data = load_dataset", [repr(str(job.path))], _given(job.read_options)),
    ]
    if job.holdout:
        lines.append(f"train, test = data.split(holdout={job.holdout!r}, seed={job.seed!r})")
    lines.append(_call(f"model = {estimator}", [], job.settings.changed()))
    lines += [f"model.fit({'train' if job.holdout else 'data'})", f"model.save({str(job.output)!r})"]
    if job.test:
        lines.append(f"test = model.read({str(job.test)!r})")
    if job.test or job.holdout:
        lines.append("print(model.evaluate(test))")
    return "\n".join(lines) + "\n"


def shortened(job: Job, control: "Control | None" = None) -> Job:
    """The job without the guesses that the file leads to anyway. It reads the file again, so use it in a worker."""
    from mlrule_gui.data.load import read

    full = job.read_options
    roles = ReadOptions(labels=full.labels, tags=full.tags, target=full.target, ignore=full.ignore)
    roles = replace(roles, group=full.group, time=full.time, split=full.split, weight=full.weight)
    for read_options in (ReadOptions(), roles):
        try:
            if read(job.path, read_options, control).read_options == full:
                return job._replace(read_options=read_options)
        except InputError:
            continue
    return job


def split_names(text: str) -> tuple[str, ...]:
    """`a,b` as names. One that holds a comma or starts with a space is in double quotes, as in CSV."""
    return tuple(name for row in csv.reader(io.StringIO(text, newline=""), skipinitialspace=True) for name in row)


def _join_names(names: Iterable[str]) -> str:
    return ",".join('"' + name.replace('"', '""') + '"' if _NEEDS_QUOTES.search(name) else name for name in names)


def _given(read_options: ReadOptions) -> dict[str, Any]:
    defaults = asdict(ReadOptions())
    return {name: value for name, value in asdict(read_options).items() if value != defaults[name] and name != "units"}


def _option(name: str, value: Any) -> list[str]:
    if isinstance(value, bool):
        return [f"--{name}" if value else f"--no-{name}"]
    if isinstance(value, Mapping):
        name = "kind" if name == "kinds" else name
        return [word for key, item in value.items() for word in _option(name, f"{key}={item}")]
    text = _join_names(value) if isinstance(value, tuple) else "none" if value is None else str(value)
    if name == "separator" and text == "\t":
        text = "tab"
    return [f"--{name}={text}"] if text.startswith("-") or not text else [f"--{name}", text]


def _call(start: str, arguments: list[str], keywords: Mapping[str, Any]) -> str:
    parts = arguments + [f"{name}={list(v) if isinstance(v, tuple) else v!r}" for name, v in keywords.items()]
    line = f"{start}({', '.join(parts)})"
    return line if len(line) <= 100 else start + "(\n" + "".join(f"    {part},\n" for part in parts) + ")"
