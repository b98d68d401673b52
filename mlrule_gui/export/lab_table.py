"""A lab example's matrix as the text that spreadsheets put on the clipboard, and back."""

import csv
import io

from mlrule_gui.data.answers import ABSENT, EMPTY, PRESENT, answer_state
from mlrule_gui.data.cells import fold, quoted
from mlrule_gui.engine.lab.examples import MAX_LABELS, MAX_ROWS, LabExample, MatrixRow
from mlrule_gui.engine.seco.settings import SeCoSettings
from mlrule_gui.errors import require
from mlrule_gui.export.escaping import csv_text

COVERED, SET_MARK = "covered", "*"
MAX_CHARACTERS = 20_000


def table_text(example: LabExample) -> str:
    table: list[list[object]] = [["", COVERED, *example.labels]]
    for row in example.rows:
        cells = (digit + SET_MARK * (q in row.already_set) for q, digit in enumerate(row.truth))
        table.append([row.name, int(row.covered), *cells])
    has_names = any(row.name for row in example.rows)
    return csv_text((line if has_names else line[1:] for line in table), delimiter="\t", lineterminator="\n")


def example_from_table(text: str, title: str, settings: SeCoSettings) -> LabExample:
    """The first line may name the labels, and the first column the rows. Without a column `covered`, all rows are."""
    limits = f"The lab holds up to {MAX_ROWS} rows and {MAX_LABELS} labels."
    require(len(text) <= MAX_CHARACTERS, f"That is too much text. {limits}")
    table = _cells(text)
    require(bool(table), "There is no table on the clipboard. Copy some cells of 0 and 1 in a spreadsheet first.")
    width = len(table[0])
    first = table[0][width > 1 :]
    has_header = any(_bit(cell) is None for cell in first) and not {"0", "1"} & set(first)
    header = table.pop(0) if has_header else [""] * width
    firsts = [line[0] for line in table if line[0]]
    is_unheaded = has_header and not header[0]
    has_names = width > 1 and (is_unheaded or (bool(firsts) and all(_bit(cell) is None for cell in firsts)))
    cover = next((index for index, name in enumerate(header) if fold(name) == COVERED), None)
    columns = [index for index in range(has_names, width) if index != cover]
    rows = []
    for number, line in enumerate(table, 1):
        for cell in line[has_names:]:
            fix = "Use 1/0, yes/no, true/false or x/blank."
            require(_bit(cell) is not None, f"Row {number} has {quoted(cell)}, which is no label value. {fix}")
        truth = "".join(str(_bit(line[index])) for index in columns)
        already_set = tuple(q for q, index in enumerate(columns) if line[index].endswith(SET_MARK))
        rows.append(MatrixRow(truth, cover is None or bool(_bit(line[cover])), line[0] * has_names, already_set))
    labels = tuple(header[index] or f"y{q + 1}" for q, index in enumerate(columns))
    example = LabExample(title, labels, tuple(rows), settings)
    example.check()
    return example


def _cells(text: str) -> list[list[str]]:
    """All lines are equally long. Spreadsheets put tabs between cells, and people commas, semicolons or spaces."""
    delimiter = next((sign for sign in "\t;," if sign in text), " ")
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter)
    lines = [[" ".join(cell.split()) for cell in line if cell or delimiter != " "] for line in reader]
    width = max(map(len, lines), default=0)
    return [line + [""] * (width - len(line)) for line in lines if line]


def _bit(cell: str) -> int | None:
    return {ABSENT: 0, EMPTY: 0, PRESENT: 1}.get(answer_state(fold(cell.removesuffix(SET_MARK))))
