"""What text tables and worksheets share: people lay them out, with titles, notes and lists over several columns."""

from collections.abc import Callable, Sequence
from pathlib import Path

from mlrule_gui.data.cells import Cells, fold, listed, quoted
from mlrule_gui.data.formats.header import Rows, header_extent, headings, unique_names
from mlrule_gui.data.formats.list_columns import Lists, candidate_lists, chosen_lists, joined
from mlrule_gui.data.formats.source import Source
from mlrule_gui.data.read_options import ReadOptions
from mlrule_gui.errors import InputError

MAX_FOOTER_ROWS = 30


class RepeatedName(InputError):
    """Several columns have one name, and are not read as one list."""

    candidate_lists: tuple[str, ...] = ()


class Spreadsheet(Source):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.misfits: dict[int, InputError] = {}  # the rows with too few or too many values, which only a note may be
        self.after_empty_line: set[int] = set()  # the rows that follow a line that is no row
        self.written_names: dict[str, str] = {}  # per column that is no list, its cell in the header's first row
        self.candidate_lists: tuple[str, ...] = ()  # the names that several columns share
        self._lists: Lists = {}
        self._places: list[int] = []  # per column, its place in the file; for a list, that of its first column

    def read_header(
        self,
        rows: Rows,
        names_row: int,
        options: ReadOptions,
        expected: Sequence[str],
        usual: ReadOptions,
        place: Callable[[int], str],
    ) -> range:
        """Name the columns from a table's first rows, and return those that are its header."""
        extent = header_extent(rows, names_row, options, usual)
        where = place(extent.start)
        if extent.stop > len(rows):
            raise self.error(where, f"the header cannot have {len(extent):,} rows.")
        columns = headings(rows[extent.start : extent.stop])
        self.candidate_lists = tuple(candidate_lists(columns))
        self._lists = lists = chosen_lists(columns, rows[extent.stop :], options, expected, usual)
        if lacking := [name for name in options.list_columns or () if fold(name) not in map(fold, lists)]:
            raise self.error(where, f"no columns share the name {quoted(lacking[0])}, which `list_columns` has.")
        self._name_columns_and_lists(unique_names(columns), where)
        cells = (rows[extent.start][place] for place in self._places)
        self.written_names = {n: cell for n, cell in zip(self.names, cells, strict=True) if cell and n not in lists}
        self.dialect |= {"header_rows": len(extent), "list_columns": tuple(lists) or options.list_columns}
        if len(extent) > 1:
            self.notes.append(f"The header has {len(extent)} rows.")
        if lists:
            self.hints |= dict.fromkeys(lists, "list")
            self.notes.append(f"Several columns are read as one list: {listed(list(lists))}.")
        return extent

    def _name_columns_and_lists(self, header: list[str], where: str) -> None:
        names = dict(enumerate(header))
        for name, (first, *others) in self._lists.items():
            names[first.place] = name
            for member in others:
                names.pop(member.place, None)
        names = dict(sorted(names.items()))
        fix = "Rename one or, if together they hold one list, name it in `list_columns`."
        try:
            self.name_columns(list(names.values()), where, fix)
        except InputError as error:
            repeated = RepeatedName(str(error))
            repeated.candidate_lists = self.candidate_lists
            raise repeated from None
        self._places, self._width = list(names), len(header)

    def _named_columns(self, columns: list[Cells]) -> dict[str, Cells]:
        return {
            name: joined(self._lists[name], columns) if name in self._lists else columns[place]
            for name, place in zip(self.names, self._places, strict=True)
        }
