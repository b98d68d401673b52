"""Dense and sparse ARFF. A file whose first row is sparse stays sparse."""

import math
import re
from array import array
from collections.abc import Iterator
from contextlib import closing, suppress
from functools import cached_property
from itertools import islice
from operator import call
from pathlib import Path

import numpy as np
from scipy import sparse

from mlrule_gui.data.cells import quoted
from mlrule_gui.data.column_names import named_like_id
from mlrule_gui.data.formats import arff_header
from mlrule_gui.data.formats.arff_header import QUOTED, Attribute, Fault, decode_number, split_values, uncommented
from mlrule_gui.data.formats.source import Source, Watch
from mlrule_gui.data.formats.suffixes import unpacked_name
from mlrule_gui.data.formats.text import guess_encoding, open_text
from mlrule_gui.data.read_options import ReadOptions
from mlrule_gui.data.row_counter import counts_rows
from mlrule_gui.engine.limits import MAX_FEATURES, MAX_LABELS, check_size
from mlrule_gui.engine.plurals import several
from mlrule_gui.engine.table import Column, Table
from mlrule_gui.errors import InputError

_ENTRY = re.compile(rf"""\s*+([0-9]{{1,9}})\s++({QUOTED}|[^,'"][^,]*+)\s*+(?:,|$)""")
_PLAIN_SPARSE = re.compile(r"""\{\s*+(?:[0-9]{1,9} [^\s,'"{}]++(?:, ?|\s*+(?=\})))*+\}""")
_WEIGHT = re.compile(r"[,\s}]\s*\{\s*([-+.\deE]+)\s*\}$")


class Arff(Source):
    table: Table

    def __init__(self, path: Path, options: ReadOptions) -> None:
        super().__init__(path)
        self.encoding = options.encoding or guess_encoding(path)
        self.dialect = {"encoding": self.encoding}
        self._relation, self._data_line = "", 0
        self._attributes: list[Attribute] = []
        with closing(self._lines()) as lines:  # type: ignore[type-var]
            self._read_header(lines)
        self.name_columns([attribute.column.name for attribute in self._attributes], "header")
        self.hints = {
            name: "text" for name, one in zip(self.names, self._attributes, strict=True) if one.strings is not None
        }
        self._quick = [float if one.decode is decode_number else one.decode for one in self._attributes]
        self._line_of = array("q")

    def declared_labels(self) -> tuple[str, ...] | None:
        return arff_header.declared_labels(unpacked_name(self.path), self._relation, self.names)

    def may_be_id(self, name: str) -> bool:
        place = self.table.index[name]
        column = self.table.columns[place]
        if column.kind == "nominal":
            return len(column.values) >= self.rows or named_like_id(name)
        return self._stored[place] >= self.rows - 1 and (named_like_id(name) or counts_rows(self.table.values(name)))

    @cached_property
    def _stored(self) -> list[int]:
        """Per attribute, the number of values that are stored."""
        matrix, width = self.table.matrix, len(self.names)
        return (
            [self.rows] * width if isinstance(matrix, np.ndarray) else np.bincount(matrix.indices, None, width).tolist()
        )

    def _place(self, row: int) -> str:
        return f"line {self._line_of[row]}"

    def _lines(self) -> Iterator[tuple[int, str]]:
        """The numbered lines not yet read as header, without comments and empty ones."""
        with open_text(self.path, self.encoding) as file:
            for number, line in islice(enumerate(file, 1), self._data_line, None):
                if (line := uncommented(line)) and not line.startswith("```"):
                    yield number, line

    def _read_header(self, lines: Iterator[tuple[int, str]]) -> None:
        shared: dict[str, tuple[tuple[str, ...], arff_header.Codes]] = {}
        for number, line in lines:
            keyword = line.split(maxsplit=1)[0].lower()
            try:
                if keyword == "@attribute":
                    self._attributes.append(arff_header.parse_attribute(line, shared))
                elif keyword == "@relation":
                    self._relation = arff_header.unquoted(line[len(keyword) :])
                elif line.lower() == "@data" and self._attributes:
                    self._data_line = number
                    return
                else:
                    raise Fault(f"expected @relation, then @attribute lines, then @data, but found {quoted(line)}.")
            except Fault as fault:
                raise self.error(f"line {number}", str(fault)) from None
            if len(self._attributes) > 2 * (MAX_FEATURES + MAX_LABELS):
                check_size(features=len(self._attributes) - MAX_LABELS)
        raise InputError(f"{self.path.name} ends before its @data line.")

    def load(self, watch: Watch, limit: int | None = None) -> None:
        values, indices, ends = array("d"), array("i"), array("q", [0])
        weights, width, watched = array("d"), len(self.names), 0
        with closing(self._lines()) as lines:  # type: ignore[type-var]
            self.is_sparse = next(lines, (0, ""))[1].startswith("{")
        if limit is None:
            self._refuse_early(watch)
        with closing(self._lines()) as lines:  # type: ignore[type-var]
            for number, line in islice(lines, limit):
                try:
                    line, weight = _split_weight(line)
                    places, row = self._row(line)
                except Fault as fault:
                    raise self.error(f"line {number}", str(fault)) from None
                if self.is_sparse:
                    indices.extend(range(width) if places is None else places)
                    ends.append(len(indices))
                elif places is not None:
                    given = dict(zip(places, row, strict=True))
                    row = [given.get(place, 0.0) for place in range(width)]
                values.fromlist(row)
                weights.append(weight)
                self._line_of.append(number)
                if len(values) + len(self._line_of) > watched:
                    watched += 50_000
                    watch(len(self._line_of))
                    check_size(stored=len(values))
        self.rows = len(self._line_of)
        watch(self.rows)
        self.weights = np.frombuffer(weights) if weights.count(1) < self.rows else None
        self.table = Table(tuple(map(_column, self.names, self._attributes)), self._matrix(values, indices, ends))

    def _refuse_early(self, watch: Watch) -> None:
        """If the file's size allows too many rows, count them before any is parsed."""
        try:
            watch(self.path.stat().st_size // (3 if self.is_sparse else 2 * len(self.names)))
        except InputError:
            rows = stored = 0
            with open_text(self.path, self.encoding) as file:
                lines = islice(file, self._data_line, None)
                while block := [line.lstrip() for line in islice(lines, 2000)]:
                    block = [line for line in block if line and line[0] != "%"]
                    rows, stored = rows + len(block), stored + "".join(block).count(",")
                    watch(rows)
                    check_size(stored=stored if self.is_sparse else 0)

    def _matrix(self, values: array, indices: array, ends: array) -> np.ndarray | sparse.csr_array:
        flat, shape = np.frombuffer(values), (self.rows, len(self.names))
        if not self.is_sparse:
            return flat.reshape(shape)
        matrix = sparse.csr_array((flat, np.frombuffer(indices, np.intc), np.array(ends, np.int32)), shape)
        matrix.sort_indices()
        matrix.eliminate_zeros()
        return matrix

    def _row(self, line: str) -> tuple[list[int] | None, list[float]]:
        """The attributes that a line gives (None for all) and their values."""
        places, tokens = self._entries(line) if line.startswith("{") else (None, self._values(line))
        try:
            return places, list(
                map(call, self._quick if places is None else map(self._quick.__getitem__, places), tokens)
            )
        except ValueError:
            pass
        row = []
        for place, token in zip(range(len(tokens)) if places is None else places, tokens, strict=True):
            try:
                row.append(self._attributes[place].decode(token))
            except ValueError as error:
                raise Fault(f"{quoted(token.strip())}, given for {quoted(self.names[place])}, {error}") from None
        return places, row

    def _values(self, line: str) -> list[str]:
        tokens, width = split_values(line), len(self.names)
        if len(tokens) == 1 < width:  # Weka also takes tabs or spaces between values
            tokens = re.findall(rf"{QUOTED}|\S+", line)
        while len(tokens) > 1 and not tokens[-1].strip():
            tokens.pop()
        if len(tokens) != width:
            raise Fault(f"the row has {several(len(tokens), 'value')} and needs {width}.")
        return tokens

    def _entries(self, line: str) -> tuple[list[int], list[str]]:
        if _PLAIN_SPARSE.fullmatch(line):
            words = line[1:-1].replace(",", " ").split()
        elif not (line := line.rstrip(", \t")).endswith("}"):
            raise Fault("the sparse row lacks its closing brace.")
        else:
            words, position, body = [], 0, line[1:-1].rstrip()
            while position < len(body):
                if not (entry := _ENTRY.match(body, position)):
                    raise Fault(f"expected an index and a value, but found {quoted(body[position:].strip())}.")
                words += entry.groups()
                position = entry.end()
        places = list(map(int, words[::2]))
        if max(places, default=0) >= len(self.names):
            raise Fault(f"the index {max(places)} is past the last attribute, which is {len(self.names) - 1}.")
        if len(set(places)) < len(places):
            raise Fault("the row gives an index twice.")
        return places, words[1::2]


def _split_weight(line: str) -> tuple[str, float]:
    """A row without the weight that may follow it, as in `4,road,{3}`, and that weight."""
    if not line.endswith("}") or not (match := _WEIGHT.search(line, max(0, len(line) - 40))):
        return line, 1.0
    with suppress(ValueError):
        if 0 <= (weight := float(match[1])) < math.inf:
            return line[: line.rindex("{")].rstrip(", \t"), weight
    raise Fault(f"{quoted(match[1])} is no weight. A weight must be a finite number, 0 or more.")


def _column(name: str, attribute: Attribute) -> Column:
    values = attribute.column.values if attribute.strings is None else tuple(attribute.strings.index)
    return Column(name, attribute.column.kind, values)
