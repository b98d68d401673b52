"""One column of a file before it has a kind: an Arrow array of text or, from a typed format, of numbers or dates."""

import unicodedata
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mlrule_gui.data.read_options import Kind
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.phrases import date_text, number_text
from mlrule_gui.engine.threads import Result, ThreadPool
from mlrule_gui.errors import InputError

Cells: TypeAlias = pa.ChunkedArray

CORES, ROWS_PER_THREAD = Control(n_jobs=-1).threads, 100_000

UNCALCULATED = "#UNCALCULATED!"
"""Stands in a workbook's cell whose formula has no stored value."""

UNKNOWNS = frozenset({UNCALCULATED, "?", "#N/A", "#NV", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"})
BLANKS = UNKNOWNS | {""}
"""Missing in a column of any kind."""

MISSING_WORDS = {text.lower() for text in BLANKS} | {"-", "--", "–", "—", "\\n"}
MISSING_WORDS |= {"na", "n/a", "n.a", "nan", "nat", "<na>", "null", "none", "missing", "unknown"}
"""Folded words that are missing among numbers, dates and labels. Among categories they are categories."""


class CellError(InputError):
    """A fault in one cell. Whoever knows the file and the column adds them to the message."""

    def __init__(self, row: int, cause: str, kind: Kind = "numeric") -> None:
        super().__init__(cause)
        self.row, self.kind = row, kind  # what the column was taken for


def tidy(text: str) -> str:
    """The text without outer spaces or padding, and with its accents composed."""
    if text.isascii() and "\0" not in text:
        return text.strip()
    return unicodedata.normalize("NFC", text.replace("\0", "").replace("\ufeff", "").strip())


def fold(text: str) -> str:
    """What remains of a word when its case, spacing, character width and final full stop are set aside."""
    return " ".join(unicodedata.normalize("NFKC", tidy(text)).casefold().split()).removesuffix(".")


def quoted(text: str) -> str:
    """A value for a message: short, and on one line."""
    shown = "".join(letter if letter.isprintable() else " " for letter in text[:60])
    return f"'{shown}…'" if len(text) > 60 else f"'{shown}'"


def listed(names: Sequence[str], most: int = 8) -> str:
    return ", ".join(map(quoted, names[:most])) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def evenly(texts: Sequence[str] | np.ndarray, most: int = 200) -> list[str]:
    """An even sample, without the words for a missing value."""
    return [text for text in texts[:: len(texts) // most + 1] if len(text) > 20 or fold(text) not in MISSING_WORDS]


def from_texts(texts: Sequence[str | None]) -> Cells:
    return pa.chunked_array([pa.array(texts, pa.string())])


def is_text(cells: Cells) -> bool:
    return bool(pa.types.is_string(cells.type))


def is_number(cells: Cells) -> bool:
    kind = cells.type
    return bool(pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_boolean(kind))


def distinct(cells: Cells | pa.Array) -> tuple[np.ndarray, list[str]]:
    """Each row's index into the column's distinct texts, and those texts. An empty cell is ""."""
    if not len(cells):
        return np.zeros(0, np.int32), []
    coded = cells if pa.types.is_dictionary(cells.type) else cells.dictionary_encode()
    coded = coded.combine_chunks() if isinstance(coded, pa.ChunkedArray) else coded
    if len(coded.dictionary) > ROWS_PER_THREAD:  # the hash table was large
        pa.default_memory_pool().release_unused()
    texts, codes = _texts(coded.dictionary), coded.indices.cast(pa.int32())
    if codes.null_count:
        codes = codes.fill_null(len(texts))
        texts.append("")
    return codes.to_numpy(), texts


def distinct_values(cells: Cells) -> tuple[np.ndarray, list[str]]:
    """As `distinct`, for a column whose values are needed: a formula without a stored value is refused."""
    codes, texts = distinct(cells)
    if UNCALCULATED in texts:
        fix = "Open the file in a spreadsheet program, recalculate it and save it."
        raise CellError(first_row(codes, texts.index(UNCALCULATED)), f"the formula has no stored value. {fix}")
    return codes, texts


def as_written(cells: Cells) -> np.ndarray:
    """The cells as an object array of str."""
    if is_text(cells):
        return objects([text for chunk in cells.chunks for text in _texts(chunk)])
    codes, texts = distinct(cells)
    return objects(texts)[codes]


def cell_text(value: object) -> str:
    """A typed value as a file would hold it."""
    if isinstance(value, float | np.floating):
        return "" if np.isnan(value) else number_text(float(str(value)))
    return str(value)


def objects(texts: Sequence[str]) -> np.ndarray:
    array = np.empty(len(texts), dtype=object)
    array[:] = texts
    return array


def _texts(array: pa.Array) -> list[str]:
    write: Callable[[Any], str] = cell_text if pa.types.is_floating(array.type) else str
    if pa.types.is_timestamp(array.type):
        array, write = pa.array(seconds(array), from_pandas=True), date_text
    texts: list[str] = []
    for start in range(0, len(array), 20_000):  # in slices, so that other threads get their turn
        texts += ["" if value is None else write(value) for value in array.slice(start, 20_000).to_pylist()]
    return texts


def in_parallel(job: Callable[[range], Result], rows: int) -> list[Result]:
    """Run a job on the rows of a column: for a long one, on a range of them per core."""
    threads = min(CORES, 1 + rows // ROWS_PER_THREAD)
    if threads == 1:
        return [job(range(rows))]
    with ThreadPool(threads) as pool:
        return pool.map(job, [range(rows * i // threads, rows * (i + 1) // threads) for i in range(threads)])


def floats(array: Cells | pa.Array) -> np.ndarray:
    """Numbers as float64, with NaN for null."""
    return np.asarray(array.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False))


def seconds(stamps: Cells | pa.Array) -> np.ndarray:
    """Timestamps as whole seconds since 1970, in UTC if they have a zone."""
    moments = stamps.cast(pa.timestamp(stamps.type.unit)).to_numpy(zero_copy_only=False).astype("datetime64[s]")
    return np.where(np.isnat(moments), np.nan, moments.astype(np.int64))


def blank(cells: Cells) -> np.ndarray:
    """Per row: is the cell empty, or only spaces?"""
    empty = pc.equal(pc.utf8_trim_whitespace(cells), "").fill_null(True) if is_text(cells) else cells.is_null()
    return np.asarray(empty.to_numpy(zero_copy_only=False), dtype=bool)


def single_bytes(cells: Cells) -> np.ndarray | None:
    """The column's bytes, if each cell is exactly one."""
    if not is_text(cells) or cells.null_count or not len(cells):
        return None
    text = cells.combine_chunks()
    ends = np.frombuffer(text.buffers()[1], np.int32)[text.offset : text.offset + len(text) + 1]
    return np.frombuffer(text.buffers()[2], np.uint8)[ends[0] : ends[-1]] if (np.diff(ends) == 1).all() else None


def first_row(codes: np.ndarray, wanted: int | Sequence[int] | np.ndarray) -> int:
    """The first row that holds one of the wanted codes."""
    return int(np.isin(codes, wanted).argmax())
