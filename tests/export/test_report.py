"""The report's first page."""

import re
import shutil
import subprocess

import pytest
from msgspec.structs import replace

from mlrule_gui import RuleListClassifier, SeCoClassifier
from mlrule_gui.data.frames import dataset_from
from mlrule_gui.engine.analysis.figures import rule_figures
from mlrule_gui.engine.rules import DecisionList, LabelValue, Rule
from mlrule_gui.export.formats import FORMATS, Options
from tests.export.test_documents import Page
from tests.lists import awkward_examples, random_list, run_of, with_names
from tests.tables import risk_table


def first_page(html):
    return " ".join(Page(re.search(r'(?s)<section class="first">.*?</section>', html)[0]).text.split())


@pytest.mark.parametrize("learner", [RuleListClassifier, SeCoClassifier])
@pytest.mark.parametrize("as_classes", [False, True])
def test_a_yes_no_target_is_told_in_its_own_terms(learner, as_classes):
    X = risk_table(600)
    fraud = X.pop("fraud").astype(bool)
    y = fraud.map({True: "fraud", False: "fine"}) if as_classes else fraud.astype(int).to_frame()
    model = learner().fit(X, y)
    html = model.export("html", data=dataset_from(X, y))
    page, whole = first_page(html), Page(html[html.index("<body>") :])
    flagged = model.predict(X).ravel() == ("fraud" if as_classes else 1)
    assert f"{fraud[flagged].mean():.1%}of the flagged rows are right" in page
    assert f"{flagged[fraud].mean():.1%}of the real cases are found" in page
    assert "Whether" in page and "Scored on 600 rows" in page and len(whole.sources) == 2
    assert not re.search(
        "(?i)micro|macro|subset|hamming|every label|together|STOP", whole.text.rpartition("Made with")[0]
    )
    assert ("Left out by" in page) == (learner is SeCoClassifier)


def test_the_first_page_has_each_rules_name_note_and_figures():
    examples = awkward_examples(2, rows=200)
    model = random_list(2, examples, rules=4, conditions=(1,))
    model = model.with_rule(0, replace(model.rules[0], name="<b>Late", note="Ask\nwhy", enabled=True))
    page = first_page(FORMATS["html"].render(run_of(model), Options(examples=examples)))
    assert "1 <b>Late" in page and "Ask why" in page
    for rule, figures in zip(model.rules, rule_figures(model, examples), strict=True):
        assert not rule.enabled or "{Recall} {Lift}".format(**figures.texts()) in page


def printed(html, folder):
    (folder / "report.html").write_text(html, encoding="utf-8")
    options = ["--headless", "--no-sandbox", "--disable-background-networking", f"--user-data-dir={folder / 'profile'}"]
    subprocess.run(["chromium", *options, "--print-to-pdf=out.pdf", "report.html"], cwd=folder, capture_output=True)
    return subprocess.check_output(["pdftotext", "out.pdf", "-"], cwd=folder, text=True).split("\f")[:-1]


@pytest.mark.skipif(not (shutil.which("chromium") and shutil.which("pdftotext")), reason="no Chromium")
@pytest.mark.parametrize("kind", ["short", "hostile", "wordy"])
def test_it_prints_on_one_page(tmp_path, kind):
    examples = awkward_examples(1, labels=12, hostile=kind != "short")
    model = with_names(random_list(1, examples, rules=60, conditions=(1, 2, 9)))
    if kind == "short":
        model = DecisionList.of([Rule((), (LabelValue("y0", 1),))] * 60, examples).counted(examples)
    if kind == "wordy":
        model = replace(model, rules=tuple(replace(r, name="WIDE NAME " * 9, note="日本語" * 70) for r in model.rules))
    run = replace(run_of(model), fingerprint=examples.fingerprint)
    options = Options(title="A long title " * (1 if kind == "short" else 20), examples=examples)
    (page,) = printed(FORMATS["html"].render(run, options), tmp_path)
    assert "more rules" in page and "On which rows?" in page
