"""The runs side by side: a column each, with every measure and each label's F1."""

from collections.abc import Callable, Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

from PySide6.QtWidgets import QLayout

from mlrule_gui.app.page import MARGIN, SPACING, Page
from mlrule_gui.app.pages.evaluate.measure_views import BASELINE_TIP
from mlrule_gui.app.pages.evaluate.scorecard import Scorecard, meaning
from mlrule_gui.app.state.changes import Change
from mlrule_gui.app.state.runs import NamedRun
from mlrule_gui.app.widgets.basics import Label, column
from mlrule_gui.app.widgets.cells import paint_text
from mlrule_gui.app.widgets.panels import Banner, Card
from mlrule_gui.app.widgets.table import Field, TableView
from mlrule_gui.app.widgets.wording import DAGGER_NOTE, dagger, score_text
from mlrule_gui.engine.analysis.structure import statistics
from mlrule_gui.engine.evaluation.catalogue import MEASURES, Measure
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.neural.net import Net
from mlrule_gui.engine.plurals import several
from mlrule_gui.errors import InputError

BEST = "★"


class _Entry(NamedTuple):
    run: NamedRun
    card: Scorecard | None = None  # on its default rows; None without any, and while it is being learned
    rows_id: str = ""  # equal for equal rows, labels and positive class
    values: Mapping[Any, float] = MappingProxyType({})  # by a measure's key, and by ("f1", label)

    @classmethod
    def of(cls, run: NamedRun) -> "_Entry":
        if run.live or not run.row_sets:
            return cls(run)
        rows = run.row_sets[0]
        try:
            card = Scorecard.of(run, rows)
        except InputError:  # an edit has brought in a column that its rows lack; the Scores tab says so
            return cls(run)
        by_label = zip(run.model.labels, card.counts.f1, card.counts.empty, strict=True)
        f1s = {("f1", label): float(f1) for label, f1, empty in by_label if not empty}
        return cls(run, card, f"{rows.kind} {rows.examples.fingerprint} {card.target.positive}", {**card.values, **f1s})


class _Line(NamedTuple):
    title: str
    fact: Callable[[_Entry], str] | None = None
    key: object = None  # of the entries' values
    measure: Measure = MEASURES["f1"]


class RunsTab(Page):
    kinds = ("rules", "net")
    follows = Change.RUN | Change.RUNS

    def build(self) -> QLayout:
        self.table, self.caveat, self.key = TableView(), Banner(), Label(look="small", wrap=True)
        self.table.setAccessibleName("The runs side by side")
        self._entries: dict[int, _Entry] = {}
        card = Card("", column(self.table, self.key, grow=self.table), padding=10)
        return column(self.caveat, card, margins=(MARGIN, SPACING, MARGIN, MARGIN), spacing=SPACING, grow=card)

    def refresh(self, change: Change) -> None:
        runs, known = self.document.runs, self._entries

        def entry(run: NamedRun) -> _Entry:
            old = known.get(run.key)
            same = old and old.card and old.run.model is run.model and old.run.split is run.split and not run.live
            return old._replace(run=run) if old and same else _Entry.of(run)

        def work(control: Control) -> list[_Entry]:
            return [entry(run) for run in runs if not control.stopped]

        self.load(work, self._show)

    def _show(self, entries: list[_Entry]) -> None:
        self._entries = {entry.run.key: entry for entry in entries}
        current = self._entries.get(self.document.run.key if self.document.run else 0, entries[-1])
        reference = current if current.card else next((entry for entry in entries if entry.card), current)
        comparable = [entry for entry in entries if entry.card and entry.rows_id == reference.rows_id]
        lines = [_Line("Scored on", _rows_text), _Line("Size", _size_text), *_score_lines(reference.card)]
        fields = [_title_field(lines)]
        fields += [_run_field(entry, lines, comparable) for entry in entries]
        if card := reference.card:
            baseline = {key: score_text(key, value) for key, value in card.baseline.items()}
            texts = [card.rows.brief, "a constant prediction", *(baseline.get(str(line.key), "") for line in lines[2:])]
            fields.append(
                Field("Baseline", texts.__getitem__, None, BASELINE_TIP, True, color=lambda _: "muted", width=176)
            )
        spare_width = Field("", lambda _: "", width=1)
        self.table.source.show([*fields, spare_width], len(lines))
        has_incomparable = any(entry.card and entry.rows_id != reference.rows_id for entry in entries)
        text = f"Runs in grey were scored on other rows or labels than '{reference.run.name}', so do not compare them."
        self.caveat.say(text * has_incomparable, "warning")
        self.key.setText(_key_text(entries, comparable))


def _score_lines(card: Scorecard | None) -> list[_Line]:
    if not card:
        return []
    measures = (measure for measure in card.target.measures.values() if measure.key in card.values)
    labels = () if card.target.kind == "yes_no" else card.run.model.labels
    return [
        *(_Line(measure.title, None, measure.key, measure) for measure in measures),
        *(_Line(f"F1 of {label}", None, ("f1", label)) for label in labels),
    ]


def _title_field(lines: list[_Line]) -> Field:
    """Its tooltips say what the measures mean."""

    def text(index: int) -> str:
        title, _, key, measure = lines[index]
        return f"{title}: {meaning(measure)}" if isinstance(key, str) else title

    return Field("Run", text, paint=lambda painter, area, i: paint_text(painter, area, lines[i].title), width=190)


def _run_field(entry: _Entry, lines: list[_Line], comparable: list[_Entry]) -> Field:
    is_comparable = any(entry is other for other in comparable)

    def is_best(line: _Line) -> bool:
        sign = line.measure.sign
        signed = {id(other): sign * other.values[line.key] for other in comparable if line.key in other.values}
        return len(set(signed.values())) > 1 and signed.get(id(entry)) == max(signed.values())

    def text(index: int) -> str:
        line = lines[index]
        if line.fact:
            return line.fact(entry)
        if not (entry.card and line.key in entry.values):
            return "–"
        return (
            f"{BEST} " * is_best(line)
            + score_text(line.measure.key, entry.values[line.key])
            + dagger(entry.run, entry.card.rows)
        )

    def color(index: int) -> str | None:
        return "accent" if is_best(lines[index]) else None if is_comparable else "muted"

    has_keywords = entry.run.kind == "rules" and entry.run.decision_list.has_keywords
    return Field(entry.run.name, text, numeric=True, color=color, width=290 if has_keywords else 176)


def _rows_text(entry: _Entry) -> str:
    if entry.card:
        return f"{entry.card.rows.brief}{dagger(entry.run, entry.card.rows)}"
    return "still learning" if entry.run.live else "no rows"


def _size_text(entry: _Entry) -> str:
    if isinstance(model := entry.run.model, Net):
        return f"{model.weight_count:,} weights"
    size = statistics(model)
    return f"{several(size.rules, 'rule')}, {size.conditions_text()}"


def _key_text(entries: list[_Entry], comparable: list[_Entry]) -> str:
    cards = [(entry.run, entry.card.rows) for entry in entries if entry.card]
    notes = {
        "Learn another run, with other settings or another learner, and it appears here.": len(entries) == 1,
        f"{BEST} marks the best on these rows; Compare tells whether a lead is more than chance.": len(comparable) > 1,
        DAGGER_NOTE: any(dagger(*card) for card in cards),
        "Scores on training rows flatter a run.": any(rows.kind == "training" for _, rows in cards),
    }
    return " ".join(note for note, applies in notes.items() if applies)
