import base64
import csv
import io
import re
import shutil
import subprocess
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt
from msgspec.structs import replace

from mlrule_gui import load_model
from mlrule_gui.engine.conditions import Category, Formula, LabelIs, Mentions, Threshold
from mlrule_gui.engine.rules import DecisionList, LabelValue, Rate, Rule
from mlrule_gui.engine.table import Column
from mlrule_gui.export.documents import records
from mlrule_gui.export.escaping import printable
from mlrule_gui.export.formats import FORMATS, Options
from tests.export.test_model_file import FIXTURES
from tests.lists import HOSTILE, awkward_examples, random_list, run_of

MODEL = DecisionList(
    tuple(Column(name, "nominal", (name,)) for name in HOSTILE),
    tuple(HOSTILE),
    tuple(
        Rule((Category(name, (name,)), LabelIs(name, 0)), (LabelValue(name, 1),), name=name, note=name)
        for name in HOSTILE
    ),
)


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text, self.sources = set(), "", []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.sources += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def render(format, model=MODEL, **options):
    return FORMATS[format].render(run_of(model), Options(**options))


@pytest.mark.parametrize("format", FORMATS)
def test_thresholds_are_exact_and_an_empty_list_is_fine(format):
    rules = (Rule((Threshold("x", ">", 0.1 + 0.2),), (), stops=True), Rule((), (LabelValue("y", 0),), enabled=False))
    model = DecisionList((Column("x"),), ("y",), rules)
    assert "0.30000000000000004" in render(format, model)
    assert format in ("csv", "sql") or "switched off" in render(format, model)
    assert render(format, replace(model, rules=()))


def test_text_has_one_line_per_rule_and_no_terminal_code():
    text = render("text")
    assert len(text.splitlines()) == len(HOSTILE) and "\x1b" not in text


def test_markdown_shows_names_as_they_are():
    page = Page(MarkdownIt().enable("table").render(render("markdown")))
    assert page.tags == {"table", "thead", "tbody", "tr", "th", "td", "p"}
    assert all(printable(record.body).strip() in page.text for record in records(MODEL))


def test_csv_holds_no_formula():
    _, *rows = csv.reader(io.StringIO(render("csv"), newline=""))
    assert not any(cell.startswith(tuple("=+-@")) for row in rows for cell in row)
    assert all(row[2] in (name, f"'{name}") for row, name in zip(rows, HOSTILE, strict=True))


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="no TeX")
@pytest.mark.parametrize("with_rates", [False, True])
def test_latex_compiles(tmp_path, with_rates):
    every_letter = "".join(map(chr, range(32, 0x180))) + "≤≠€"
    model = replace(MODEL, rules=(*MODEL.rules, Rule((), (LabelValue(every_letter, 1),))))
    model = load_model(FIXTURES / "v2_tiers.json").model_ if with_rates else model
    (tmp_path / "rules.tex").write_text(render("latex", model), encoding="utf-8")
    done = subprocess.run(["pdflatex", "-interaction=batchmode", "rules.tex"], cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, re.findall("^!.*", (tmp_path / "rules.log").read_text("latin-1"), re.M)


@pytest.mark.skipif(not (shutil.which("pdflatex") and shutil.which("pdftotext")), reason="no TeX")
@pytest.mark.parametrize("rates", [False, True])
def test_latex_keeps_long_sets_and_labels_on_the_page(tmp_path, rates):
    words, label = tuple(f"word{k}*" for k in range(600)), "balance_not_updated_after_cheque_or_cash_deposit"
    body = Mentions("t", words), Threshold(Formula("a", "-", "b"), ">=", 1), Threshold(Formula("a", "*", "b"), "<", 1)
    rule = Rule(
        body, (LabelValue(label, 1),), True, counts=((12_345, 12_345),), rates=(Rate(label, 1),) * rates, rows=24_690
    )
    model = DecisionList((Column("t", "words"), Column("a"), Column("b")), (label, "other"), (rule,))
    (tmp_path / "rules.tex").write_text(render("latex", model), encoding="utf-8")
    subprocess.run(["pdflatex", "-interaction=batchmode", "rules.tex"], cwd=tmp_path, capture_output=True, check=True)
    assert "Overfull" not in (tmp_path / "rules.log").read_text("latin-1")
    text = " ".join(subprocess.check_output(["pdftotext", "rules.pdf", "-"], cwd=tmp_path).decode().split())
    assert all(part in text for part in (*words, "−", "≥", "×", "any ending"))


@pytest.mark.parametrize("program", ["lualatex", "xelatex"])
def test_latex_drops_no_letter(tmp_path, program):
    if not (shutil.which(program) and shutil.which("pdftotext")):
        pytest.skip(f"no {program}")
    words = ["".join(map(chr, range(start, start + 16))) for start in range(0xA0, 0x180, 16)]
    words += ["Москва", "東京", "α", "\U0010fffd"]  # no font has the last
    model = replace(MODEL, rules=(*MODEL.rules, *(Rule((), (LabelValue(word, 1),)) for word in words)))
    (tmp_path / "rules.tex").write_text(render("latex", model), encoding="utf-8")
    subprocess.run([program, "-interaction=batchmode", "rules.tex"], cwd=tmp_path, capture_output=True, check=True)
    assert "Missing character" not in (tmp_path / "rules.log").read_text("latin-1")
    text = subprocess.check_output(["pdftotext", "rules.pdf", "-"], cwd=tmp_path).decode()
    assert all(letter in text or f"[U+{ord(letter):04X}]" in text for letter in "Москва東京α") and "[U+10FFFD]" in text


@pytest.mark.parametrize("format", ["markdown", "csv", "latex", "html"])
def test_counts_say_which_rows_they_are_from(format):
    examples = awkward_examples(0)
    assert "training rows" in render(format, random_list(0, examples, 5).counted(examples))


@pytest.mark.parametrize("name", ["tiers", "classes"])
def test_documents_show_risk_tiers(name):
    model = load_model(FIXTURES / f"v2_{name}.json")
    for format in ("markdown", "latex", "html"):
        text = Page(model.export(format)).text.replace("\\", "")
        assert "Rate of" in text and re.search(r"80\.0%\W*20\W.*30\.0%\W*40\W.*5\.0%\W*140\W", text, re.S)
    assert [row["rate"] for row in csv.DictReader(io.StringIO(model.export("csv")))][:2] == ["0.8", "0.3"]
    assert model.rules_frame()[["rows", "rate"]][:2].to_numpy().tolist() == [[20, 0.8], [40, 0.3]]
    assert "%" not in model.export("text")
    assert "No rule finds" in model.set_params(miss_cost=0.1).export("html")


def test_a_head_of_several_labels_shows_each_rate():
    model = load_model(FIXTURES / "v2_labels.json")
    assert "| 90.0%, 80.0% | 20 |" in model.export("markdown")
    assert model.rules_frame()["rates"].tolist() == ["steep 90.0%, muddy 80.0%", "", "steep 70.0%"]


@pytest.mark.parametrize("format", ["markdown", "latex", "html"])
def test_the_name_above_the_rates_stays_text(format):
    name = "<i>@ROWS@ | x & y"
    text = render(format, DecisionList((), (name,), unset_rates=(0.5,), unset_counts=(3, 3)))
    assert "50.0" in text and name not in text and text.count("otherwise") == 1


def test_the_report_is_one_file_in_which_names_stay_text():
    examples = awkward_examples(0, labels=len(HOSTILE), hostile=True)
    run = replace(run_of(random_list(0, examples, 30)), fingerprint=examples.fingerprint)
    page = Page(FORMATS["html"].render(run, Options(title="<script>", examples=examples, rows_name="<i>rows")))
    assert not page.tags & {"script", "i", "link"}
    assert all(printable(name) in page.text for name in HOSTILE)
    assert "Scored on 40 <i>rows" in page.text and "learned from these same rows" in page.text
    assert len(page.sources) == 5
    for source in page.sources:
        ElementTree.fromstring(base64.b64decode(source.removeprefix("data:image/svg+xml;base64,")))


@pytest.mark.parametrize("format", ["markdown", "csv", "latex", "html", "python", "sql"])
def test_names_and_notes_are_exported(format):
    rule = Rule((), (LabelValue("y", 1),), name="Late payers", note="Agreed with Sales")
    text = render(format, DecisionList((), ("y",), (rule,)))
    assert rule.name in text and rule.note in text
