"""One reader per file format. Each gives a Source: named columns of cells."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from mlrule_gui.data.formats.suffixes import PACKED_SUFFIXES, SUFFIXES, format_of, unpacked_name
from mlrule_gui.data.read_options import ReadOptions
from mlrule_gui.errors import InputError

if TYPE_CHECKING:
    from mlrule_gui.data.formats.source import Source

__all__ = ["PACKED_SUFFIXES", "SUFFIXES", "format_of", "open_source", "unpacked_name"]


def open_source(
    path: Path, options: ReadOptions, expected: Sequence[str] = (), usual: ReadOptions | None = None
) -> "Source":
    """Read as far as the column names. The `expected` names and a model's `usual` options guide the guesses."""
    usual = usual or ReadOptions()
    if not path.is_file():
        raise InputError(f"{path} is a folder, not a file." if path.is_dir() else f"There is no file {path}.")
    if not path.stat().st_size:
        raise InputError(f"{path.name} is empty.")
    if format_of(path) in ("workbook", "parquet") and path.suffix.lower() in PACKED_SUFFIXES:
        raise InputError(f"{path.name} must be unpacked first. Only text tables and ARFF files are read compressed.")
    match format_of(path):  # each reader's library is imported only when it is needed
        case "workbook":
            from mlrule_gui.data.formats.workbook import Workbook

            return Workbook(path, options, expected, usual)
        case "parquet":
            from mlrule_gui.data.formats.parquet import Parquet

            return Parquet(path, options.widen_float32 or usual.widen_float32, usual.kinds | options.kinds)
        case "arff":
            from mlrule_gui.data.formats.arff import Arff

            return Arff(path, options)
    from mlrule_gui.data.formats.delimited import Delimited

    return Delimited(path, options, expected, usual)
