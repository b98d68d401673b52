import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mlrule_gui import InputError, load_dataset
from mlrule_gui.data.load import LabelsNeeded, read_for_model, test_file_beside
from tests.data.files import cells, contents, label_rows

HEAD = """@relation 'pots: -C -2'
@attribute litres numeric
@attribute glaze {matt,gloss}
@attribute chipped {0,1}
@attribute sold {0,1}
@data
"""
ROWS = "2,gloss,0,1\n0,matt,1,0\n?,?,0,0\n"
POTS = {"litres": [2, 0, None], "glaze": ["gloss", "matt", None], "labels": ["01", "10", "00"]}

SAME = {
    "dense": HEAD + ROWS,
    "sparse": HEAD + "{0 2,1 gloss,3 1}\n{2 1}\n{0 ?, 1 ?}\n",
    "sparse, padded and out of order": HEAD + "{ 3 1 , 1 'gloss', 0\t2 }\n{2 1,}\n{0 ?,1 ?,2 0}\n",
    "dense, then sparse": HEAD + "2,gloss,0,1\n{2 1}\n?,?,0,0\n",
    "sparse, then dense": HEAD + "{0 2,1 gloss,3 1}\n0,matt,1,0\n?,?,0,0\n",
    "padded": HEAD.replace("{matt,gloss}", "{ matt , gloss }") + ROWS.replace(",", " , "),
    "tabs": HEAD + ROWS.replace(",", "\t"),
    "trailing commas": HEAD + ROWS.replace("\n", ",\n"),
    "comments": "% it's made up\n" + (HEAD + ROWS).replace("\n", " % was {a,'b\n% more\n\n"),
    "capitals and a range": HEAD.replace("@attribute", "@ATTRIBUTE").replace("numeric", "INTEGER [0,9]") + ROWS,
    "mark and crlf": "\ufeff" + (HEAD + ROWS).replace("\n", "\r\n"),
    "weights of one": HEAD + ROWS.replace("\n", ",{1}\n"),
    "yes and no": HEAD.replace("{0,1}", "{yes,no}") + "2,gloss,no,yes\n0,matt,yes,no\n?,?,no,no\n",
    "labels declared backwards": HEAD.replace("{0,1}", "{1,0}") + ROWS,
    "numeric labels": HEAD.replace("{0,1}", "numeric") + ROWS,
}


@pytest.mark.parametrize("text", SAME.values(), ids=SAME)
def test_a_table_reads_the_same_however_it_is_written(write, text):
    data = load_dataset(write(text, "pots.arff"))
    assert contents(data) == POTS
    assert data.table.column("glaze").values == ("matt", "gloss")
    assert data.table.is_sparse == ("@data\n{" in text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEAD + ROWS + "1,ma", "pots.arff, line 10: the row has 2 values and needs 4"),
        (HEAD + "1,glos,0,0", "line 7: 'glos', given for 'glaze', is not among.*Did you mean 'gloss'"),
        (HEAD + "one,matt,0,0", "line 7: 'one', given for 'litres', is not a number"),
        (HEAD + "1,'matt,0,0", "line 7: a quote is left open"),
        (HEAD + "1,matt,0,0,{-3}", "line 7: '-3' is no weight"),
        (HEAD + "{0 1}, {1e999}", "line 7: '1e999' is no weight"),
        (HEAD + "{4 1}", "line 7: the index 4 is past"),
        (HEAD + "{0 1,0 2}", "line 7: the row gives an index twice"),
        (HEAD + "{0 1,2", "line 7: the sparse row lacks its closing brace"),
        (HEAD + "{-1 1}", "line 7: expected an index and a value"),
        (HEAD.replace("numeric", "relational") + ROWS, "line 2: 'litres' has the type 'relational'"),
        (HEAD.replace("-C -2", "-C 9") + ROWS, "says -C 9, but there are 4"),
        (HEAD.replace("-C -2", "-C 2") + ROWS, "line 7, column 'litres': '2' is no label value"),
        (HEAD.replace("@data\n", ""), "ends before its @data line"),
        (HEAD, "no rows"),
    ],
)
def test_a_bad_file_is_refused_with_line_and_cause(write, text, message):
    with pytest.raises(InputError, match=message):
        load_dataset(write(text, "pots.arff"))


def xml(*names):
    return '<labels xmlns="urn:labels">' + "".join(f'<label name="{name}"/>' for name in names) + "</labels>"


def test_labels_come_from_meka_then_xml(write):
    plain = write(HEAD.replace(": -C -2", "") + ROWS, "pots-train.arff")
    with pytest.raises(LabelsNeeded, match="'chipped', 'sold'"):
        load_dataset(plain)
    write(xml("sold", "chipped"), "pots.xml")
    assert load_dataset(plain).labels == ("chipped", "sold")
    write(xml("sold"), "pots-train.xml")
    assert load_dataset(plain).labels == ("sold",)
    assert load_dataset(write(HEAD + ROWS, "pots-train.arff")).labels == ("chipped", "sold")
    assert load_dataset(plain, labels=["chipped"]).labels == ("chipped",)
    assert load_dataset(plain, ignore=["chipped"]).labels == ("sold",)


def test_a_count_from_before_a_weka_filter_is_not_trusted(write):
    path = write(HEAD.replace("-C -2", "-C 1-weka.filters.unsupervised.attribute.Reorder-R2-4,1") + ROWS, "pots.arff")
    with pytest.raises(LabelsNeeded):
        load_dataset(path)
    write(xml("sold"), "pots.xml")
    assert load_dataset(path).labels == ("sold",)


def test_a_label_that_the_arff_lacks_is_named(write):
    write(xml("chiped"), "pots.xml")
    with pytest.raises(InputError, match=r"'chiped', which pots\.arff lacks\. Did you mean 'chipped'"):
        load_dataset(write(HEAD.replace(": -C -2", "") + ROWS, "pots.arff"))


def test_dates_strings_and_other_roles(write):
    head = (
        "@relation r\n@attribute at date \"dd.MM.yyyy 'at' HH:mm\"\n@attribute note string\n@attribute size {20,10}\n"
    )
    path = write(head + "@data\n'02.03.2024 at 10:30',a;b,10\n?,a;b,20\n?,b,?\n", "log.arff")
    assert contents(load_dataset(path, target="size")) == {
        "at": ["2024-03-02 10:30:00", None, None],
        "labels": ["01", "10", None],
        "note": ["a;b", "a;b", "b"],
    }
    tagged = load_dataset(path, tags="note", kinds={"size": "numeric"})
    assert (cells(tagged.table, "size"), label_rows(tagged)) == ([10, 20, None], ["11", "11", "01"])


def test_a_percent_sign_may_end_a_bare_value(write):
    path = write("@relation r\n@attribute y {0,1}\n@attribute cut {5%,10%}\n@data\n1,10%\n0,5% % cheap\n", "a.arff")
    assert cells(load_dataset(path, labels="y").table, "cut") == ["10%", "5%"]


def escaped(text, quote):
    for plain, escape in (("\\", "\\\\"), (quote, "\\" + quote), ("\n", "\\n"), ("\t", "\\t")):
        text = text.replace(plain, escape)
    return quote + text + quote


@given(st.lists(st.text("ab ,'\"\\%{}?\n\té", min_size=1), min_size=1, max_size=4, unique=True), st.data())
def test_any_table_comes_back(tmp_path_factory, values, data):
    quote, is_sparse = data.draw(st.sampled_from("'\"")), data.draw(st.booleans())
    numbers = st.none() | st.floats(allow_nan=False)
    rows = data.draw(st.lists(st.tuples(numbers, st.none() | st.sampled_from(values)), min_size=1, max_size=5))
    declared = ",".join(escaped(value, quote) for value in values)
    lines = ["@relation r", "@attribute n real", f"@attribute c {{{declared}}} % note", "@data"]
    for number, value in rows:
        tokens = ["?" if number is None else repr(number), "?" if value is None else escaped(value, quote)]
        entries = [
            f"{place} {token}" for place, token in enumerate(tokens) if (number, value)[place] not in (0, values[0])
        ]
        lines.append("{" + ",".join(entries) + "}" if is_sparse else ",".join(tokens))
    path = tmp_path_factory.getbasetemp() / "any.arff"
    path.write_text("\n".join(lines), encoding="utf-8")
    table = load_dataset(path, labels=[], ids=[]).table
    assert list(zip(cells(table, "n"), cells(table, "c"), strict=True)) == rows


HIKES = {"km": [4, 9, 6], "path": ["road", "trail", "trail"], "labels": ["00", "11", "10"]}
CASES = {
    **dict.fromkeys(["padded_braces", "trailing_comma", "inline_comments", "type_with_range", "bom_crlf"], HIKES),
    "meka_labels_last": HIKES,
    "sparse_defaults": {
        "height": [2.5, 0, None, 0],
        "soil": ["sand", "clay", None, "clay"],
        "labels": ["10", "01", "10", "00"],
    },
    "quoting": {
        "oven temp": [210, 180, 195, 200, 190],
        "baker's pick": ["rye, dark", "plain bun", "cook's own", "?", None],
        "labels": ["10", "01", "11", "00", "01"],
    },
    "date_string": {
        "day": ["2024-03-01", "2024-03-02"],
        "km": [4, 9],
        "labels": ["10", "01"],
        "note": ["wet, windy", "calm"],
    },
    "xml_hierarchy_scattered": {"sugar": [9, 60, 2], "weight": [130, 8, 70], "labels": ["110", "101", "000"]},
    "escaped_label_names": {"price": [7, 3], "labels": ["10", "01"]},
    "unlabelled_predict": {"dock": ["10", "30"], "labels": [None, None]},
}


@pytest.mark.parametrize("name", CASES)
def test_shared_cases(shared, name):
    assert contents(load_dataset(shared / "cases" / f"{name}.arff")) == CASES[name]


SETS = {  # training rows, test rows, features, labels, sparse
    "flags": (129, 65, 19, 7, False),
    "emotions": (391, 202, 72, 6, False),
    "birds": (322, 323, 260, 19, False),
    "genbase": (463, 199, 1185, 27, False),
    "medical": (333, 645, 1449, 45, True),
    "scene": (1211, 1196, 294, 6, False),
    "yeast": (1500, 917, 103, 14, False),
    "enron": (1123, 579, 1001, 53, True),
    "corel5k": (4500, 500, 499, 374, True),
    "bibtex": (4880, 2515, 1836, 159, True),
}


@pytest.mark.parametrize("name", SETS)
def test_public_sets(shared, name):
    path = shared / "data" / name / f"{name}-train.arff"
    train = load_dataset(path)
    test = read_for_model(test_file_beside(path), train.read_options, train.table.columns, train.labels)
    assert (len(train), len(test.examples), len(train.table.columns), len(train.labels), train.table.is_sparse) == SETS[
        name
    ]
    assert test.examples.fingerprint == load_dataset(test_file_beside(path)).examples.fingerprint
    assert 1 <= np.mean(train.truth.sum(axis=1)) < 5


def test_medical_and_genbase_get_the_right_roles(shared):
    assert all(name.startswith("Class-") for name in load_dataset(shared / "data/medical/medical-train.arff").labels)
    genbase = shared / "data/genbase/genbase-train.arff"
    assert list(load_dataset(genbase).passed) == ["protein"]
    assert load_dataset(genbase, ids=[]).table.columns[0].name == "protein"
