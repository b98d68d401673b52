"""Which columns could hold the labels, and which of them are the likeliest."""

import re
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from msgspec.structs import replace

from mlrule_gui.data.answers import could_be_label
from mlrule_gui.data.cells import MISSING_WORDS, Cells, distinct, fold, is_text, listed
from mlrule_gui.data.formats.source import Source
from mlrule_gui.data.items import holds_lists
from mlrule_gui.data.kinds import FEW
from mlrule_gui.data.lists import guess_parser
from mlrule_gui.data.numbers import looks_like_number
from mlrule_gui.data.read_options import ReadOptions
from mlrule_gui.data.words import is_prose
from mlrule_gui.errors import InputError

_TAG_NAMES = {"tag", "tags", "labels", "categories", "topics", "keywords", "genres"}
_TARGET_NAMES = {"class", "label", "target", "outcome", "intent", "y"}
_END_WEIGHT = 4
"""A yes/no column that ends the table counts as much as this many elsewhere, since labels are usually written last."""


class Candidates(NamedTuple):
    labels: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    target: tuple[str, ...] = ()


class LabelsNeeded(InputError):
    """Nothing says which columns are the labels."""

    def __init__(self, file: str, candidates: Candidates) -> None:
        hints = [
            f" {what}: {listed(names, 30)}."
            for what, names in zip(("Yes/no columns", "Tag columns", "Class columns"), candidates, strict=True)
            if names
        ]
        super().__init__(
            f"{file}: say where the labels are, with `labels` (a yes/no column for each), `tags` (one column that "
            f"lists them) or `target` (one class per row).{''.join(hints)}"
        )
        self.file, self.candidates = file, candidates

    def __reduce__(self) -> tuple[type, tuple[str, Candidates]]:
        return type(self), (self.file, self.candidates)


def find_candidates(source: Source, options: ReadOptions) -> Candidates:
    """Judge each column by the rows that are loaded."""
    labels, tags, classes = [], [], []
    taken = {*options.ignore, *(options.ids or ()), options.group, options.time, options.weight}
    for name in source.names:
        if name in taken or (fold(name) not in _TAG_NAMES and _are_decimals(source.cells(name))):
            continue
        texts = _values(source, name)
        if could_be_label(texts):
            labels.append(name)
        elif is_text(source.cells(name)) and texts and (fold(name) in _TAG_NAMES or _lists_tags(texts)):
            tags.append(name)
        elif _could_be_classes(name, texts, source.rows):
            classes.append(name)
    return Candidates(tuple(labels), tuple(tags), tuple(classes))


def with_likeliest_labels(options: ReadOptions, source: Source, candidates: Candidates) -> ReadOptions:
    """A column whose name says so; or else tags, or yes/no columns that stand side by side, or the last class.

    Where yes/no columns end the table, a list before them is more likely a feature.
    """
    labels, tags, classes = candidates
    if named := [name for name in tags if fold(name) in _TAG_NAMES]:
        return replace(options, tags=named[-1])
    if named := [name for name in classes if fold(name) in _TARGET_NAMES]:
        return replace(options, target=named[-1])
    if tags and source.names[-1] not in labels:
        return replace(options, tags=tags[-1])
    if not labels:
        return replace(options, target=classes[-1]) if classes else options
    places = {name: place for place, name in enumerate(source.names)}
    runs: dict[int, list[str]] = {}
    for rank, name in enumerate(labels):
        runs.setdefault(places[name] - rank, []).append(name)

    def likelihood(run: list[str]) -> tuple[bool, int, int]:
        varying = sum(len(source.cells(name).unique()) > 1 for name in run)
        before, after = places[run[0]], len(places) - 1 - places[run[-1]]
        is_named = len(run) == 1 and fold(run[0]) in _TARGET_NAMES
        return is_named, varying * (1 if after else _END_WEIGHT), -min(before + 1, after)

    return replace(options, labels=tuple(max(runs.values(), key=likelihood)))


def _are_decimals(cells: Cells) -> bool:
    """Bare numbers, of which the first has a fraction, are nothing to predict. This spares a look at each value."""
    if not (is_text(cells) and len(cells) and re.fullmatch(r"-?\d+\.\d*[1-9]\d*", cells[0].as_py() or "")):
        return False
    try:
        return bool(np.isfinite(cells.drop_null().cast(pa.float64()).to_numpy()).all())
    except pa.ArrowInvalid:
        return False


def _values(source: Source, name: str) -> list[str]:
    return [text for text in distinct(source.cells(name))[1] if fold(text) not in MISSING_WORDS]


def _could_be_classes(name: str, texts: list[str], rows: int) -> bool:
    """Under a name such as `intent`, there may be many, but then they are no numbers."""
    is_named = fold(name) in _TARGET_NAMES and not any(map(looks_like_number, texts))
    most = max(min(FEW, rows - 1), is_named * rows // 2)
    return 1 < len(texts) <= most and not any("." in text and looks_like_number(text) for text in texts)


def _lists_tags(texts: list[str]) -> bool:
    """Do the cells combine short parts that recur?"""
    if all(map(looks_like_number, texts)) or (is_prose(texts) and not holds_lists(texts)):
        return False
    parser = guess_parser(texts)
    parts = [tag for text in texts for tag in parser.split(text)]
    return len(parts) > len(texts) and len(set(parts)) <= len(texts) and max(map(len, parts)) <= 60
