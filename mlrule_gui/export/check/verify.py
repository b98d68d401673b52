"""Runs an exported program on the user's rows, and compares its answers with the model's."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from importlib.util import find_spec
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from mlrule_gui.data.cells import distinct, from_texts, listed, quoted
from mlrule_gui.data.dataset import Dataset
from mlrule_gui.data.new_rows import match_names, read_for_model
from mlrule_gui.data.read_options import FILE_CHOICES, ReadOptions
from mlrule_gui.data.watching import poll
from mlrule_gui.engine.conditions import TextTest
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.plurals import several
from mlrule_gui.errors import InputError
from mlrule_gui.export.check.conversions import conversion, plain_values
from mlrule_gui.export.check.engines import CannotLoad, DuckDB, Engine, ProgramFailed, Python, RawColumn, SQLite
from mlrule_gui.export.formats import Options, find_format
from mlrule_gui.export.sql.dialects import find_dialect
from mlrule_gui.run import Run

BUDGET = 5_000_000  # rows × (rules + tested columns + labels + keywords); more rows are sampled
MIN_ROWS = 1_000
MAX_EXAMPLES, MAX_NAMED = 3, 20  # columns in a message


class Check(NamedTuple):
    """`passed` is True only if the export ran in its own engine, on the file as it is, and gave the model's answers."""

    passed: bool | None  # False if it differs or fails; None if less than that could be run
    message: str
    differing: Sequence[int] = ()  # the indices of the rows with another answer


def verify(
    run: Run, format: str, data: Dataset, options: Options | None = None, control: Control | None = None
) -> Check:
    """Export the run anew and execute that text; no file is ever executed. Raises `Stopped` if the control stops."""
    chosen, options, control = find_format(format), options or Options(), control or Control()
    if not chosen.runs or not len(data):
        return Check(None, f"Not checked: {'there are no rows' if chosen.runs else 'this format is not a program'}.")
    if format.lower() == "python":
        return _Checker(run, data, Python, "The Python function was run", chosen.render(run), "", control).check()
    check = _verify_query(run, data, options, control)
    if options.clean and check.differing:
        return check._replace(message=f"{check.message} The columns are not clean: let the query clean them.")
    return check


def _verify_query(run: Run, data: Dataset, options: Options, control: Control) -> Check:
    dialect, render = find_dialect(options.dialect), find_format("sql").render
    title = dialect.title
    if title == "SQLite" or (title == "DuckDB" and find_spec("duckdb")):
        engine, query = SQLite if title == "SQLite" else DuckDB, render(run, options)
        return _Checker(run, data, engine, f"The query was run in {title}", query, options.table, control).check()
    cause = "which is not installed (`pip install duckdb`)" if title == "DuckDB" else "which needs a server"
    start = f"Not run in {title}, {cause}."
    start += f" Queries for {title} have only ever been parsed, so try this one on known rows." * (not dialect.was_run)
    if not dialect.reads_any_spelling and any(c.kind in ("time", "duration") for c in run.model.needed_columns()):
        start += " It needs times such as 18:05:30, and durations in seconds."
    try:
        query = render(run, Options(clean=options.clean))
    except InputError as error:
        return Check(None, f"{start} SQLite cannot stand in for it: {error}")
    ran = "The SQLite form of the rules was run instead"
    check = _Checker(run, data, SQLite, ran, query, "data", control, is_substitute=True).check()
    return check._replace(message=f"{start} {check.message}")


class _Checker:
    def __init__(
        self,
        run: Run,
        data: Dataset,
        engine: type[Engine],
        ran: str,
        program: str,
        table_name: str,
        control: Control,
        is_substitute: bool = False,
    ) -> None:
        self.model, self.read_options, self.data, self.control = run.rule_list(), run.read_options, data, control
        self.new_engine = lambda: engine(table_name, control)
        self.ran, self.program, self.is_substitute = ran, program, is_substitute
        self.columns = self.model.needed_columns()
        self.table = data.table.matching(self.columns)
        work_per_row = len(self.model.rules) + len(self.columns) + len(self.model.labels) + self._keyword_work()
        self.sample_size = max(MIN_ROWS, BUDGET // work_per_row)
        self.sample = np.linspace(0, len(data) - 1, min(len(data), self.sample_size)).round().astype(np.intp)

    def _keyword_work(self) -> int:
        """A keyword counts as a rule for every 100 characters that it is looked for in."""
        cells = {c.name: self.table.texts[c.name].distinct[:MIN_ROWS] for c in self.columns if c.holds_text}
        costs = {name: 1 + sum(map(len, texts)) // len(texts) // 100 for name, texts in cells.items()}
        return sum(len(t.values) * costs[str(t.term)] for t in self.model.conditions() if isinstance(t, TextTest))

    def check(self) -> Check:
        path = self.data.path
        if path is None:
            return self._on_cleaned_rows("The rows come from no file.", {})
        try:
            with self.new_engine() as engine:
                return self._on_file(engine, path)
        except CannotLoad as cause:
            return self._on_cleaned_rows(f"Not run on {path.name} itself: {cause}.", dict(self._as_written(path)))
        except OSError as error:
            return self._on_cleaned_rows(f"Not run on {path.name} itself: {error.strerror or error}.", {})

    def _on_file(self, engine: Engine, path: Path) -> Check:
        """Only the columns that need converting or renaming are replaced by cleaned ones."""
        engine.load(path, self.data.read_options, [column.name for column in self.columns])
        rows = np.arange(engine.rows) if engine.rows == len(self.data) else np.flatnonzero(~engine.blank_rows())
        surplus = len(rows) - len(self.data)
        miscounted = CannotLoad(f"{engine.reader} finds {several(len(rows), 'row')}, and the model {len(self.data):,}")
        if surplus < 0:
            raise miscounted
        rows, conversions, spellings = rows[: len(self.data)], {}, []
        for column in self.columns:
            poll(self.control)
            raw = engine.column(column.name)
            raw = raw if engine.rows == len(rows) else raw._replace(texts=raw.texts.take(rows))
            if example := conversion(column, raw, self.table, self.read_options):
                conversions[column.name] = example
            spellings.append(_first_of_each(raw, np.isnan(self.table.values(column.name)) | (column.kind == "nominal")))
        if surplus and conversions:  # the other rows are not only a footer, or this cannot be told
            raise miscounted
        renamed = {
            name: f"the header has {quoted(header_name)}"
            for name, header_name in engine.found.items()
            if engine.key(name) != engine.key(header_name)
        }
        sample = np.union1d(self.sample, np.concatenate([self.sample[:0], *spellings])[: self.sample_size])
        last = "row" if surplus == 1 else f"{surplus:,} rows"
        steps = [f"Leave out the last {last}, which the model does not take for data."] * bool(surplus)
        steps += _advice("Rename first", renamed)
        steps += _advice("Convert first", conversions)
        check = self._compare(engine, rows[sample], sample, {*conversions, *renamed}, as_it_is=not steps)
        source = f"It read {path.name} as {engine.reader} loads it{', with those changes' * bool(steps)}."
        return check._replace(message=" ".join([*steps, check.message, source]))

    def _on_cleaned_rows(self, cause: str, conversions: dict[str, str]) -> Check:
        with self.new_engine() as engine:
            check = self._compare(engine, self.sample, self.sample, {c.name for c in self.columns}, False, "cleaned ")
        steps = _advice("Convert first", conversions)
        return check._replace(message=" ".join([cause, *steps, check.message]))

    def _compare(
        self, engine: Engine, rows: np.ndarray, sample: np.ndarray, clean: set[str], as_it_is: bool, kind: str = ""
    ) -> Check:
        """The engine's `rows` are the `sample` of the data set's."""
        table = self.table.take(sample)
        cleaned = {c.name: plain_values(c, table) for c in self.columns if c.name in clean}
        share = "all" if len(sample) == len(self.data) else f"{len(sample):,} of the"
        ran = f"{self.ran} on {share} {several(len(self.data), f'{kind}row')}"
        try:
            answers = engine.run(self.program, self.model, rows, cleaned)
        except ProgramFailed as error:
            return Check(None if self.is_substitute else False, f"{ran}, and FAILS: {error}.")
        if differing := sample[(answers != self.model.predict(table)).any(axis=1)].tolist():
            first = f"first in row {differing[0] + 1:,}"
            return Check(False, f"{ran}, and DIFFERS from the model on {len(differing):,}, {first}.", differing)
        if as_it_is and not self.is_substitute:
            return Check(True, f"{ran}, and agrees with the model on each.")
        return Check(None, f"{ran}, and gave the model's answers.")

    def _as_written(self, path: Path) -> Iterator[tuple[str, str]]:
        """The numbers and dates that need converting in a file that the engine cannot load, which is read again."""
        columns = {column.name: column for column in self.columns if column.is_ordered}
        if not columns or self.table.is_sparse:
            return
        own, unread = self.data.read_options, tuple(self.data.table.index.keys() - columns.keys())
        given = ReadOptions(**{name: getattr(own, name) for name in FILE_CHOICES})
        with suppress(InputError):
            read_options = replace(own, ignore=(*own.ignore, *unread))
            written = read_for_model(path, read_options, (), self.model.labels, (), self.control, given=given)
            for name, header_name in match_names(list(columns), list(written.passed)).items():
                raw = RawColumn(from_texts(list(written.passed[header_name])))
                if len(written) == len(self.table) and (
                    example := conversion(columns[name], raw, self.table, self.read_options)
                ):
                    yield name, example


def _first_of_each(raw: RawColumn, among: np.ndarray) -> np.ndarray:
    """The first row with each spelling, so that a sample holds the rare ones too."""
    rows = np.flatnonzero(among)
    codes = distinct(raw.texts if among.all() else raw.texts.take(rows))[0]
    return rows[np.unique(codes, return_index=True)[1]]


def _advice(what: str, examples: dict[str, str]) -> list[str]:
    """A sentence that names the columns, the first few with their example."""
    first = ", ".join(f"{quoted(name)} ({example})" for name, example in islice(examples.items(), MAX_EXAMPLES))
    others = list(examples)[MAX_EXAMPLES:]
    return [f"{what}: {first}{f', {listed(others, MAX_NAMED)}' if others else ''}."] if examples else []
