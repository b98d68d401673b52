"""The lab file: versioned JSON with some of the lab's examples, to hand out."""

from collections.abc import Iterable
from pathlib import Path

from mlrule_gui.engine.lab.examples import LabExample, LabWork
from mlrule_gui.errors import error_prefix, require
from mlrule_gui.export import atomic
from mlrule_gui.export.model_file import Header, decode_versioned, read_bytes, readable_json

FORMAT = "mlrule-lab"
VERSION = 1
MAX_EXAMPLES = 500


class _LabFile(Header, forbid_unknown_fields=True):
    examples: tuple[LabExample, ...]


def save_examples(examples: Iterable[LabExample], path: Path) -> None:
    file = _LabFile(FORMAT, VERSION, tuple(examples))
    _check(file)
    atomic.write_bytes(path, readable_json(file))


def load_examples(path: Path) -> tuple[LabExample, ...]:
    file: _LabFile = decode_versioned(read_bytes(path), _LabFile, path.name, format=FORMAT, version=VERSION, what="lab")
    with error_prefix(f"{path.name} is damaged."):
        _check(file)
    return file.examples


def _check(file: _LabFile) -> None:
    require(1 <= len(file.examples) <= MAX_EXAMPLES, f"A lab file holds 1 to {MAX_EXAMPLES:,} examples.")
    LabWork(file.examples).check()
