"""The check runs an export on the file itself, and claims a success only then."""

import datetime
import gzip
import shutil
import subprocess
import threading
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from msgspec import structs

from mlrule_gui.data.load import Stopped, load_dataset
from mlrule_gui.engine.conditions import Category, Includes, Mentions, Missing, Threshold
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.rules import DecisionList, LabelValue, Rule
from mlrule_gui.export import python
from mlrule_gui.export.check import engines, verify
from mlrule_gui.export.formats import Format, Options
from mlrule_gui.export.predictions import read_rows
from mlrule_gui.export.sql import categories
from tests.lists import awkward_examples, random_list, run_of

ENGINES = ["python", "sqlite", "duckdb"]
every_engine = pytest.mark.parametrize("engine", ENGINES)


def lines(separator=",", **columns):
    """A table of 12 rows, in which each column's values repeat."""
    columns["flag"] = ["1", "0"]
    rows = [[values[row % len(values)] for values in columns.values()] for row in range(12)]
    return [separator.join(row) for row in [list(columns), *rows]]


def opened(path, content=None, **options):
    """A file's rows, and a run whose labels give away every cell."""
    if content is not None:
        path.write_text("\n".join(content) + "\n", encoding="utf-8")
    data, tests = load_dataset(path, labels=["flag"], **options), []
    for column in data.table.columns:
        values = data.table.values(column.name)
        cuts = np.unique(values[~np.isnan(values)])[:20].tolist() if column.is_ordered else []
        test = {"words": Mentions, "list": Includes}.get(column.kind, Category)
        named = ("größe", "refund*", "don't") if test is Mentions else column.values
        tests += [Missing(column.name), *(test(column.name, (value,)) for value in named)]
        tests += [Threshold(column.name, ">", cut, column.kind) for cut in cuts]
    rules = tuple(Rule((test,), (LabelValue(f"y{k}", 1),)) for k, test in enumerate(tests))
    model = DecisionList(data.table.columns, tuple(f"y{k}" for k in range(len(rules))), rules)
    return structs.replace(run_of(model), read_options=data.read_options), data


def check(engine, run, data, table="data", control=None):
    format, dialect = ("python", "sqlite") if engine == "python" else ("sql", engine)
    return verify.verify(run, format, data, Options(dialect, table), control)


def is_no_success(result):
    return result.passed is None and "agrees" not in result.message and "gave the model's answers" in result.message


PLAIN = lines(
    vip=["yes", "no", ""],
    shift=["08:00", "14:30"],
    plan=["Free", " free", "Team.", "?"],
    size=["1.5", "-2", "1e3", "NA", "#DIV/0!", " 7 "],
    count=["1", "", "3"],
    day=["2024-01-31", "2024-02-01 10:00:00.25", ""],
    sent=["2024-01-31T10:00:00+01:00", "2024-01-31T10:00:00Z"],
)


@every_engine
@pytest.mark.parametrize("table", ["data", 'my "rows"', "sales.rows", "lake.sales.rows"])
def test_a_plain_file_agrees(tmp_path, engine, table):
    result = check(engine, *opened(tmp_path / "rows.csv", PLAIN), table)
    assert result.passed and "all 12 rows, and agrees" in result.message and engine in result.message.lower()


@every_engine
def test_empty_rows_a_byte_order_mark_and_semicolons_are_no_obstacle(tmp_path, engine):
    header, *rows = lines(";", size=["1", "2", "3"], plan=["a", '"b;\nc"'])
    assert check(
        engine, *opened(tmp_path / "rows.csv", ["\ufeff" + header, *rows[:5], "", ";;", *rows[5:], ";;"])
    ).passed


KINDS = {"note": "words", "codes": "list", "code": "list", "opens": "time", "wait": "duration", "took": "duration"}
NEW_KINDS = {
    "note": ["GRÖSSE 🙂", '"Refunded,\nthanks"', "", "Don’t", "NA"],
    "codes": ['"1,3"', "3", "", "?"],
    "code": ["1", "3", ""],
    "opens": ["08:00", "14:30:05", ""],
    "wait": ["1:30:00", "30:00:00", "2h 5min", "n/a"],
    "took": ["01:30:00", "00:00:01.5"],
}


@every_engine
def test_words_lists_and_times_agree(tmp_path, engine):
    result = check(engine, *opened(tmp_path / "rows.csv", lines(**NEW_KINDS), kinds=KINDS))
    assert result.passed, result.message


@every_engine
def test_durations_that_need_converting_are_named(tmp_path, engine):
    content = lines(**NEW_KINDS | {"wait": ["2 h", '"1,5 h"']})
    result = check(engine, *opened(tmp_path / "rows.csv", content, kinds=KINDS))
    assert is_no_success(result) and "first: 'wait' ('1,5 h', where the model has 90 minutes)." in result.message


@pytest.mark.parametrize("engine", ENGINES[1:])
def test_a_query_that_misses_a_letter_fails(tmp_path, engine, monkeypatch):
    run, data = opened(tmp_path / "rows.csv", lines(**NEW_KINDS), kinds=KINDS)
    render = Format.render
    monkeypatch.setattr(
        Format, "render", lambda *given: render(*given).replace("246", "0").replace("214", "0")
    )  # ö and Ö
    assert check(engine, run, data).differing == [0, 5, 10]


def test_a_query_that_misses_booleans_fails_where_the_column_is_one(tmp_path, monkeypatch):
    monkeypatch.setattr(categories, "_by_type", lambda *_: [])
    run, data = opened(tmp_path / "rows.csv", lines(vip=["yes", "no", "no"]))
    result = check("duckdb", run, data)
    assert result.passed is False and len(result.differing) == 12 and check("sqlite", run, data).passed


@pytest.mark.parametrize("engine", [*ENGINES, "postgresql"])
@pytest.mark.parametrize("title", [[], ["Sales", ""]])
def test_a_rounded_threshold_fails_also_beside_a_column_to_convert(tmp_path, engine, title, monkeypatch):
    run, data = opened(tmp_path / "rows.csv", title + lines(x=["1.26", "1.28", "2"], share=["5%", "15%"]))
    render = Format.render
    monkeypatch.setattr(Format, "render", lambda *given: render(*given).replace("1.26", "1.3"))
    result = check(engine, run, data)
    assert (result.passed, result.differing) == (False, [1, 4, 7, 10])


def test_an_export_that_raises_an_error_fails(tmp_path, monkeypatch):
    monkeypatch.setattr(python, "to_python", lambda *_: "def predict(row): return 1 / 0")
    result = check("python", *opened(tmp_path / "rows.csv", PLAIN))
    assert result.passed is False and "division by zero" in result.message


@every_engine
@pytest.mark.parametrize("title", [[], ["Sales in 2025;;;;;;", ";;;;;;"]])
def test_columns_that_need_converting_are_named(tmp_path, engine, title):
    awkward = {"share": ["15%", "5%"], "price": ["12,5", "3"], "sum": ["1.600", "2.400"], "cost": ["$1", "$2"]}
    content = title + lines(";", **awkward, fine=["1", "2"], plan=["a", "b"])
    result = check(engine, *opened(tmp_path / "rows.csv", content))
    assert is_no_success(result) and "'15%', where the model has 0.15" in result.message
    assert all(f"'{name}'" in result.message for name in awkward)
    assert "'fine'" not in result.message and "'plan'" not in result.message


@every_engine
def test_dates_count_as_the_engine_reads_them(tmp_path, engine):
    result = check(engine, *opened(tmp_path / "de.csv", lines(day=["31.01.2025", "01.02.2025"])))
    assert result.passed if engine == "duckdb" else is_no_success(result) and "'day' ('31.01.2025'" in result.message
    result = check(engine, *opened(tmp_path / "us.csv", lines(day=["01/02/2025", "03/04/2025"]), day_first=False))
    assert is_no_success(result) and "where the model has 2025-01-02" in result.message


def test_categories_that_duckdb_merges_are_named(tmp_path):
    run, data = opened(tmp_path / "rows.csv", lines(release=["1.1", "1.10"]), kinds={"release": "nominal"})
    result = check("duckdb", run, data)
    assert is_no_success(result) and "'release' (loaded as '1.1', where the model has '1.10')" in result.message
    assert check("sqlite", run, data).passed


@every_engine
def test_a_header_that_is_spelled_otherwise_is_named(tmp_path, engine):
    run, _ = opened(tmp_path / "old.csv", lines(size=["1", "2"], größe=["1", "2"]))
    (new := tmp_path / "new.csv").write_text("SIZE,GRÖSSE\n1,2\n2,1\n", encoding="utf-8")
    result = check(engine, run, read_rows(run, new))
    assert is_no_success(result) and "'größe' (the header has 'GRÖSSE')" in result.message
    assert ("SIZE" in result.message) == (engine == "python")


@every_engine
def test_a_row_of_totals_is_pointed_out(tmp_path, engine):
    result = check(engine, *opened(tmp_path / "rows.csv", [*lines(plan=["a", "b"], size=["1", "2"]), "Total,18,"]))
    assert is_no_success(result) and "Leave out the last row" in result.message


@every_engine
@pytest.mark.parametrize("change", ["row on top", "row less", "deleted", "zipped", "no file"])
def test_rows_that_cannot_be_lined_up_are_checked_cleaned(tmp_path, engine, change):
    run, data = opened(path := tmp_path / "rows.csv", PLAIN)
    if change == "deleted":
        path.unlink()
    elif change == "zipped":
        path.write_bytes(gzip.compress(path.read_bytes()))
    elif change == "no file":
        data = replace(data, path=None)
    else:
        path.write_text("\n".join([PLAIN[0], *PLAIN] if change == "row on top" else PLAIN[:-1]))
    result = check(engine, run, data)
    assert is_no_success(result) and "all 12 cleaned rows" in result.message


@every_engine
@pytest.mark.parametrize("suffix", [".xlsx", ".parquet"])
def test_other_formats(tmp_path, engine, suffix):
    frame = pd.DataFrame({"vip": [True, False] * 6, "share": ["5%", "15%"] * 6, "flag": [0, 1] * 6})
    (frame.to_excel if suffix == ".xlsx" else frame.to_parquet)(path := tmp_path / f"rows{suffix}", index=False)
    result = check(engine, *opened(path))
    assert is_no_success(result) and "'share' ('5%'" in result.message
    loads = (engine, suffix) == ("duckdb", ".parquet")
    assert bool(check(engine, *opened(path, ignore=["share"])).passed) == loads


def test_an_engine_that_is_not_at_hand_is_no_success(tmp_path, monkeypatch):
    run, data = opened(tmp_path / "rows.csv", PLAIN)
    monkeypatch.setattr(verify, "find_spec", lambda name: None)
    for engine, start in ("postgresql", "Not run in PostgreSQL"), ("duckdb", "Not run in DuckDB"):
        result = check(engine, run, data)
        assert is_no_success(result) and result.message.startswith(start) and "SQLite form" in result.message
    assert "pip install duckdb" in result.message
    assert verify.verify(run, "text", data).passed is None


@every_engine
def test_a_sample_holds_rare_cells(tmp_path, engine, monkeypatch):
    monkeypatch.setattr(verify, "BUDGET", 0)
    content = ["plan,size,flag", *(["a,1,0", "b,2,1"] * 2_000)]
    assert "of the 4,000 rows, and agrees" in check(engine, *opened(tmp_path / "rows.csv", content)).message
    content[2] = 'b,"1,234.5",1'
    assert "'size' ('1,234.5'" in check(engine, *opened(tmp_path / "rows.csv", content)).message
    content[2] = "ｂ,2,1"  # SQL does not know a full-width letter
    assert check(engine, *opened(tmp_path / "rows.csv", content)).differing == ((), [1])[engine != "python"]


def test_duckdb_reads_the_named_file_alone(tmp_path):
    (tmp_path / "rows1.csv").write_text("other\n1\n")
    run, data = opened(tmp_path / "rows[1].csv", PLAIN)
    assert check("duckdb", run, data).passed
    with engines.DuckDB("data", Control()) as engine:
        engine.load(data.path, data.read_options, [])
        with pytest.raises(engines.ProgramFailed, match="Permission"):
            engine.run(f"FROM read_csv('{tmp_path / 'rows1.csv'}')", ["y"], np.arange(1), {})


@every_engine
def test_a_stop_ends_the_check(tmp_path, engine):
    (control := Control()).stop()
    with pytest.raises(Stopped):
        check(engine, *opened(tmp_path / "rows.csv", PLAIN), control=control)


@pytest.mark.parametrize("engine", [engines.SQLite, engines.DuckDB])
def test_a_stop_ends_a_running_query(engine):
    endless = "WITH RECURSIVE n(k) AS (SELECT 1 UNION ALL SELECT 1 FROM n) SELECT 0, count(*) FROM n"
    threading.Timer(0.2, (control := Control()).stop).start()
    with engine("data", control) as running, pytest.raises(Stopped):
        running.run(endless, ["y"], np.arange(1), {})


@every_engine
@pytest.mark.parametrize("seed", range(6))
def test_random_lists_on_cleaned_rows(tmp_path, engine, seed):
    examples = awkward_examples(seed, rows=25)
    data = replace(opened(tmp_path / "rows.csv", PLAIN)[1], table=examples.table, path=None)
    assert is_no_success(check(engine, run_of(random_list(seed, examples, rules=seed * 3)), data))


@pytest.mark.skipif(not shutil.which("sqlite3"), reason="no sqlite3 program")
def test_cells_are_loaded_as_the_sqlite3_program_imports_them(tmp_path):
    (path := tmp_path / "rows.csv").write_bytes('\ufeffa,b\r\n1," x ""y""\n"\r\n 007 , "q"\r\n,\r\né\r\n'.encode())
    commands = [".import --csv rows.csv data", "SELECT typeof(b), hex(a), hex(b) FROM data"]
    imported = subprocess.run(["sqlite3", ":memory:", *commands], cwd=tmp_path, capture_output=True, text=True).stdout
    with engines.SQLite("data", Control()) as engine:
        engine.load(path, opened(tmp_path / "plain.csv", PLAIN)[1].read_options, ["a", "b"])
        rows = zip(*(engine.column(name).texts.to_pylist() for name in "ab"), strict=True)
    assert imported.lower().split() == [
        f"{'null' if b is None else 'text'}|{a.encode().hex()}|{(b or '').encode().hex()}" for a, b in rows
    ]


def test_typed_lists_times_and_durations_of_a_parquet_file_agree(tmp_path):
    cells = {
        "countries": [["Japan", "Côte d'Ivoire"], ["Japan"], [], None],
        "opens": [datetime.time(8), datetime.time(18, 30, 5, 250_000), None, datetime.time(0)],
        "closed": pd.to_datetime(["2024-01-31 10:00", "2024-02-01 00:00", None, "2024-03-01 23:59"]),
        "wait": pd.to_timedelta([90, 108_000, None, 0], unit="s").as_unit("s"),
        "flag": [0, 1, 0, 1],
    }
    pd.concat([pd.DataFrame(cells)] * 3).to_parquet(path := tmp_path / "rows.parquet", index=False)
    run, data = opened(path, kinds={"countries": "list"})
    assert [column.kind for column in data.table.columns] == ["list", "time", "date", "duration"]
    assert (result := check("duckdb", run, data)).passed, result.message


def test_a_query_for_clean_columns_fails_on_others(tmp_path):
    run, data = opened(tmp_path / "rows.csv", lines(plan=["basic", "pro", "pro", "Pro ", "basic"] * 4))
    assert verify.verify(run, "sql", data).passed
    found = verify.verify(run, "sql", data, Options(clean=True))
    assert found.passed is False and "not clean" in found.message


@pytest.mark.parametrize("dialect", ["mysql", "spark", "sqlserver", "bigquery", "snowflake"])
def test_a_dialect_that_needs_a_server_never_passes(tmp_path, dialect):
    run, data = opened(tmp_path / "rows.csv", lines(**NEW_KINDS), kinds=KINDS)
    found = verify.verify(run, "sql", data, Options(dialect))
    assert found.passed is None and "Not run in" in found.message and "durations in seconds" in found.message
    assert ("only ever been parsed" in found.message) == (dialect not in ("mysql", "spark"))
