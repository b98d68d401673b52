"""What a file's name says about its format."""

from pathlib import Path

SUFFIXES = {
    "delimited": (".csv", ".tsv", ".tab", ".txt"),
    "workbook": (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"),
    "parquet": (".parquet", ".pq"),
    "arff": (".arff",),
}
"""By reader. A file with any other suffix is read as delimited text."""


PACKED_SUFFIXES = (".gz", ".bz2", ".xz", ".zst", ".zip", ".tar", ".tgz")
"""Text tables and ARFF files may be compressed, or be the one file of an archive."""


def unpacked_name(path: Path) -> Path:
    """`a.csv` for `a.csv.gz`."""
    while path.suffix.lower() in PACKED_SUFFIXES:
        path = path.with_suffix("")
    return path


def format_of(path: Path) -> str:
    suffix = unpacked_name(path).suffix.lower()
    return next((name for name, suffixes in SUFFIXES.items() if suffix in suffixes), "delimited")
