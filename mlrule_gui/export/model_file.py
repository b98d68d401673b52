"""The model file: versioned JSON that holds one run. The same run always gives the same bytes."""

from pathlib import Path
from typing import Any

import msgspec

from mlrule_gui.engine.rules import DecisionList
from mlrule_gui.errors import InputError, error_prefix
from mlrule_gui.export import atomic
from mlrule_gui.export.validation import check_run
from mlrule_gui.run import Run

FORMAT = "mlrule-model"
VERSION = 2
LINE_WIDTH = 120


class Header(msgspec.Struct):
    """What every version of every format starts with."""

    format: str
    version: int


class _ModelFile(Header, forbid_unknown_fields=True):
    run: Run


def save_run(run: Run, path: str | Path) -> None:
    atomic.write_bytes(path, encode_run(run))


def load_run(path: str | Path) -> Run:
    return decode_run(read_bytes(path), str(path))


def encode_run(run: Run) -> bytes:
    check_run(run)
    if isinstance(run.model, DecisionList):
        run = msgspec.structs.replace(run, model=run.model.without_untested_categories())
    return readable_json(_ModelFile(FORMAT, VERSION, run))


def decode_run(content: bytes, name: str = "The file") -> Run:
    """The run in a model file's bytes. It is validated."""
    file = decode_versioned(content, _ModelFile, name, format=FORMAT, version=VERSION, what="model")
    run = from_version_1(file.run) if file.version == 1 else file.run
    with error_prefix(f"{name} is damaged."):
        check_run(run)
    return run


def from_version_1(saved: Any) -> Any:
    """A run or a project's source, with options that read its data as version 1 did."""
    return msgspec.structs.replace(saved, read_options=saved.read_options.from_version_1())


def read_bytes(path: str | Path) -> bytes:
    try:
        return Path(path).read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}.") from None


def decode_versioned(content: bytes, schema: type, name: str, *, format: str, version: int, what: str) -> Any:
    """Decode JSON that has `format` and `version` keys, telling foreign, newer and damaged files apart."""
    content = content.removeprefix(b"\xef\xbb\xbf")  # some editors add a byte order mark
    try:
        header = msgspec.json.decode(content, type=Header)
        if header.format == format and 1 <= header.version <= version:
            return msgspec.json.decode(content, type=schema)
    except (ValueError, RecursionError, msgspec.DecodeError) as error:
        if f'"{format}"'.encode() in content:
            raise InputError(f"{name} is damaged. {error}") from None
    else:
        if header.format == format and header.version > version:
            raise InputError(
                f"{name} was saved by a newer mlrule-gui (file version {header.version}; this one reads up to "
                f"{version}). Update mlrule-gui to open it."
            )
    raise InputError(f"{name} is not a {what} file of mlrule-gui.")


def readable_json(value: object) -> bytes:
    """Indented JSON, in which short values and lists of numbers stay on one line."""
    return _layout(msgspec.to_builtins(value, order="deterministic"), b"") + b"\n"


def _layout(value: Any, indent: bytes) -> bytes:
    line = msgspec.json.format(msgspec.json.encode(value), indent=0)
    if len(indent) + len(line) <= LINE_WIDTH or not isinstance(value, dict | list | tuple) or not value:
        return line
    inner = indent + b"  "
    if isinstance(value, dict):
        items = [msgspec.json.encode(key) + b": " + _layout(item, inner) for key, item in value.items()]
    elif isinstance(value[0], int | float):
        return line
    else:
        items = [_layout(item, inner) for item in value]
    return line[:1] + b"\n" + b",\n".join(inner + item for item in items) + b"\n" + indent + line[-1:]
