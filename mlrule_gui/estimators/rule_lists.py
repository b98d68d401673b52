"""What the estimators that learn rules add: reading, explaining and exporting them."""

import copy
from collections.abc import Collection
from pathlib import Path
from typing import Any, Self

import pandas as pd

from mlrule_gui.data.dataset import Dataset
from mlrule_gui.engine.analysis.figures import Figures, rule_figures
from mlrule_gui.engine.analysis.row import RowWalk, walk_row
from mlrule_gui.engine.analysis.why_not import WhyNot, why_not
from mlrule_gui.engine.rules import DecisionList, Rule
from mlrule_gui.engine.table import Table
from mlrule_gui.errors import InputError
from mlrule_gui.estimators.base import Classifier
from mlrule_gui.export import atomic, documents
from mlrule_gui.export.drift import DriftReport, Earlier
from mlrule_gui.export.formats import Options, find_format


class RuleClassifier(Classifier):
    model_: DecisionList  # type: ignore[assignment]
    diff_: str  # only after `update`

    @property
    def rules_(self) -> tuple[Rule, ...]:
        """In order. Each has a `body` of conditions, a `head` of (label, value) pairs, and `stops`."""
        return self.model_.rules

    def rules_frame(self, X: Any = None, y: Any = None, sample_weight: Any = None) -> pd.DataFrame:
        """One row per rule, numbered from 1. `right` and `wrong` count the labels that it set in training.

        Precision, recall, lift and the cumulative share are on the given rows, or else from the training counts.
        """
        examples = None if X is None else self._examples(X, y, sample_weight)[0]
        lines = zip(documents.records(self.model_), rule_figures(self.model_, examples), strict=False)
        columns = documents.RuleRecord._fields + Figures._fields
        frame = pd.DataFrame([record + figures for record, figures in lines], columns=columns)
        shares = dict.fromkeys(["rate", *Figures._fields[1:-1]], float)
        return frame.astype({"rows": "Int64"} | shares).set_index("rule")

    def export(
        self,
        format: str = "text",
        path: str | Path | None = None,
        *,
        dialect: str = "sqlite",
        table: str = "data",
        clean: bool = False,
        title: str = "Decision list",
        data: Any = None,
    ) -> str:
        """The rules as text, markdown, csv, latex, html, python or sql; also written to `path`, if given.

        `dialect`, `table` and `clean` are for SQL. The report is scored on the Dataset `data`.
        """
        examples = None if data is None else self._examples(data, None)[0]
        rows_name = "rows" + getattr(data, "weighting", "")
        text = find_format(format).render(self.run_, Options(dialect, table, title, examples, rows_name, clean))
        if path is not None:
            atomic.write_text(path, text)
        return text

    def explain(self, X: Any, row: int = 0) -> RowWalk:
        """One row's walk down the list. The row and the rules in the answer are counted from 0."""
        return walk_row(self.model_, self._with_row(X, row), row)

    def why_not(self, X: Any, label: str, row: int = 0, fixed: Collection[str] = ()) -> WhyNot:
        """Why the row got the label or did not (`reason`), and the smallest change that flips that (`remedy`).

        The `fixed` columns cannot change.
        """
        fixed = [fixed] if isinstance(fixed, str) else fixed
        return why_not(self.model_, self._with_row(X, row), row, str(label), fixed=fixed)

    def check(self, X: Any, y: Any = None, *, then: Dataset | None = None) -> pd.DataFrame:
        """Each rule then and now, and whether it has `changed` beyond chance. Without labels, how often it fires.

        The rules are numbered from 1. Each label's unset cells follow, under its name. `then` is the training file or
        other labelled rows of that time; without it, the counts from training are used.
        """
        report = self._drift(X, y, then)
        return pd.DataFrame([*report.rule_records(), *report.unset_records()]).set_index("rule")

    def update(self, X: Any, y: Any = None, *, then: Dataset | None = None) -> Self:
        """A new estimator, with the fewest changes that repair the list on these rows. Its `diff_` lists them."""
        report = self._drift(X, y, then)
        updated = copy.copy(self)
        updated._run, updated._prepared_runs, updated.diff_ = report.updated(), {}, "\n".join(report.diff())
        return updated

    def _drift(self, X: Any, y: Any, then: Dataset | None) -> DriftReport:
        is_labelled = y is not None or (isinstance(X, Dataset) and X.is_example.any())
        rows = self._examples(X, y)[0] if is_labelled else self._table(X)
        earlier = None
        if then is not None:
            earlier = Earlier.among(self.run_, then, lambda data: self._examples(data, None)[0])
        return DriftReport.of(self.run_, rows, earlier)

    def _with_row(self, X: Any, row: int) -> Table:
        table = self._table(X)
        if not 0 <= row < len(table):
            raise InputError(f"There is no row {row}: X has {len(table):,} rows, counted from 0.")
        return table

    def _repr_html_(self) -> str:  # type: ignore[override]
        if not self.__sklearn_is_fitted__():
            return super()._repr_html_()
        from mlrule_gui.export.report import rules_html

        return rules_html(self.model_)

    def _repr_mimebundle_(self, **options: Any) -> dict[str, str]:
        """Notebooks prefer this to `_repr_html_`, and scikit-learn's would show the parameters."""
        return {"text/plain": repr(self), "text/html": self._repr_html_()}
