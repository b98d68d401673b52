"""A comparison as CSV and LaTeX. `reference` is the learner that the others are tested against: the first, if None."""

from collections.abc import Sequence

from mlrule_gui.engine.evaluation.catalogue import HEADLINE, MEASURES
from mlrule_gui.engine.evaluation.results import SIGNIFICANCE, Comparison, LearnerSummary
from mlrule_gui.export import escaping
from mlrule_gui.export.documents import LATEX_PAGE

MARKS = {1: " ▲", -1: " ▼", 0: ""}
LATEX_MARKS = {1: r"$^{+}$", -1: r"$^{-}$", 0: ""}
LATEX_MEASURES = 4  # per table, so that it fits the page


def key_to_marks(comparison: Comparison, reference: str | None = None, marks: str = "▲ and ▼") -> str:
    """What a reader needs to know about the cells."""
    spread = "Cells show the mean ± the standard deviation."
    if any(len(result.measures) < len(MEASURES) for result in comparison.results if not result.error):
        spread += " Measures that would be the same for every model, such as the ranking of one label, are left out."
    if len(comparison.learners) == 1:
        return spread
    return (
        f"{spread} {marks} mark a learner that is better or worse than {reference or comparison.learners[0]} "
        f"(corrected paired t-test, p below {SIGNIFICANCE}). Rank sums add the ranks on the measures; low is good."
    )


def summary_header(measures: Sequence[str] = HEADLINE) -> list[str]:
    return ["Learner", *(MEASURES[key].title for key in measures), "Rank sum", "Size"]


def summary_cells(row: LearnerSummary, measures: Sequence[str] = HEADLINE) -> list[str]:
    """A summary under `summary_header`."""
    values = (row.text(key) + MARKS[row.verdict(key)] for key in measures)
    return [row.learner, *values, str(row.rank_sum or "–"), row.size_text()]


def to_csv(comparison: Comparison, reference: str | None = None) -> str:
    """One line per data set and learner: each measure's mean, standard deviation and p against the reference."""
    reference = reference or comparison.learners[0]
    header = ["dataset", "learner", "folds", "failed_folds", "rank_sum", "size", "size_unit", "tested_against"]
    lines = [[*header, *(key + suffix for key in MEASURES for suffix in ("", "_sd", "_p")), "error"]]
    for row in comparison.standings(reference):
        sizes = (row.size if row.folds else None, row.unit)
        stds = row.stds if row.folds > 1 else {}
        values = (part.get(key) for key in MEASURES for part in (row.means, stds, row.p_values))
        first = (row.dataset, row.learner, row.folds, len(row.errors), row.rank_sum, *sizes, reference)
        lines.append([*first, *values, *(row.errors[:1] or [""])])  # type: ignore[list-item]
    return escaping.csv_text(lines)


def folds_to_csv(comparison: Comparison) -> str:
    """One line per fit. Repeats and folds count from 1."""
    header = ("dataset", "learner", "repeat", "fold", "size", "size_unit", *MEASURES, "error")
    lines = (
        (fit.dataset, fit.learner, fit.repeat + 1, fit.fold + 1, None if fit.error else fit.size, fit.unit,
         *map(fit.measures.get, MEASURES), fit.error)
        for fit in comparison.results
    )  # fmt: skip
    return escaping.csv_text([header, *lines])


def to_latex(comparison: Comparison, reference: str | None = None, measures: Sequence[str] = HEADLINE) -> str:
    """A document with booktabs tables, in which each data set's best mean is bold."""
    note = escaping.latex(f"{comparison.protocol()} {key_to_marks(comparison, reference, 'A raised + and -')}")
    summaries = comparison.standings(reference)
    parts = [rf"\noindent {_plus_minus(note)}"]
    for start in range(0, len(measures), LATEX_MEASURES):
        keys = measures[start : start + LATEX_MEASURES]
        blocks = []
        for dataset in comparison.datasets:
            rows = [row for row in summaries if row.dataset == dataset]
            title = rf"\multicolumn{{{len(keys) + 3}}}{{l}}{{\emph{{{escaping.latex(dataset)}}}}}"
            blocks.append([[title], *(_latex_cells(row, rows, keys, comparison) for row in rows)])
        parts.append(_latex_table(summary_header(keys), blocks))
    if len(comparison.datasets) > 1 and (sums := comparison.rank_sums()):
        totals = [[escaping.latex(learner), str(total)] for learner, total in sums.items()]
        parts.append(_latex_table(["Learner", "Rank sum over all data sets"], [totals]))
    preamble, begin, _ = LATEX_PAGE.partition("\\begin{document}\n")
    return preamble + begin + "\\footnotesize\n" + "\n\n".join(parts) + "\n\\end{document}\n"


def _latex_cells(
    row: LearnerSummary, others: list[LearnerSummary], keys: Sequence[str], comparison: Comparison
) -> list[str]:
    planned = comparison.folds * comparison.repeats
    cells = [escaping.latex(row.learner) + (f" ({row.folds} of {planned} folds)" if row.folds < planned else "")]
    for key in keys:
        text, sign = _plus_minus(row.text(key)), MEASURES[key].sign
        best = row.has(key) and all(
            sign * row.means[key] >= sign * other.means[key] for other in others if other.has(key)
        )
        cells.append((rf"\textbf{{{text}}}" if best else text) + LATEX_MARKS[row.verdict(key)])
    return [cell.replace("–", "--") for cell in (*cells, str(row.rank_sum or "–"), row.size_text())]


def _plus_minus(text: str) -> str:
    return text.replace(escaping.latex("±"), "±").replace("±", r"$\pm$")


def _latex_table(header: list[str], blocks: list[list[list[str]]]) -> str:
    def lines(rows: list[list[str]]) -> str:
        return "".join(" & ".join(row) + " \\\\\n" for row in rows)

    top = f"\\begin{{longtable}}{{l{'r' * (len(header) - 1)}}}\n\\toprule\n{lines([header])}\\midrule\n\\endhead\n"
    return top + "\\midrule\n".join(map(lines, blocks)) + "\\bottomrule\n\\end{longtable}"
