"""A comparison as CSV and LaTeX. `reference` is the learner that the others are tested against: the first, if None."""

from collections.abc import Sequence

from mlrule_gui.engine.evaluation.catalogue import MEASURES, YES_NO, Measure
from mlrule_gui.engine.evaluation.results import SIGNIFICANCE, Comparison, LearnerSummary
from mlrule_gui.export import escaping
from mlrule_gui.export.documents import LATEX_PAGE

MARKS = {1: " ▲", -1: " ▼", 0: ""}
LATEX_MARKS = {1: r"$^{+}$", -1: r"$^{-}$", 0: ""}
LATEX_MEASURES = 4  # per table, so that it fits the page


def key_to_marks(comparison: Comparison, reference: str | None = None, marks: str = "▲ and ▼") -> str:
    """What a reader needs to know about the cells."""
    spread = "Cells show the mean ± the standard deviation."
    finished = (result for result in comparison.results if not result.error)
    if any(comparison.target(result.dataset).measures.keys() - result.measures for result in finished):
        spread += " A measure is left out on a fold where it would be the same for every model."
    if len(comparison.learners) == 1:
        return spread
    return (
        f"{spread} {marks} mark a learner that is better or worse than {reference or comparison.learners[0]} "
        f"(corrected paired t-test, p below {SIGNIFICANCE}). Rank sums add the ranks on the measures; low is good."
    )


def summary_header(measures: Sequence[Measure]) -> list[str]:
    return ["Learner", *(measure.title for measure in measures), "Rank sum", "Size"]


def summary_cells(row: LearnerSummary, measures: Sequence[Measure]) -> list[str]:
    """A summary under `summary_header`."""
    values = (row.text(key) + MARKS[row.verdict(key)] for key, *_ in measures)
    return [row.learner, *values, str(row.rank_sum or "–"), row.size_text()]


def to_csv(comparison: Comparison, reference: str | None = None) -> str:
    """One line per data set and learner: each measure's mean, standard deviation and p against the reference."""
    reference, keys = reference or comparison.learners[0], _csv_keys(comparison)
    header = ["dataset", "learner", "folds", "failed_folds", "rank_sum", "size", "size_unit", "tested_against"]
    lines = [[*header, *(key + suffix for key in keys for suffix in ("", "_sd", "_p")), "error"]]
    for row in comparison.standings(reference):
        sizes = (row.size if row.folds else None, row.unit)
        stds = row.stds if row.folds > 1 else {}
        values = (part.get(key) for key in keys for part in (row.means, stds, row.p_values))
        first = (row.dataset, row.learner, row.folds, len(row.errors), row.rank_sum, *sizes, reference)
        lines.append([*first, *values, *(row.errors[:1] or [""])])  # type: ignore[list-item]
    return escaping.csv_text(lines)


def folds_to_csv(comparison: Comparison) -> str:
    """One line per fit. Repeats and folds count from 1."""
    keys = _csv_keys(comparison)
    header = ("dataset", "learner", "repeat", "fold", "size", "size_unit", *keys, "error")
    lines = (
        (fit.dataset, fit.learner, fit.repeat + 1, fit.fold + 1, None if fit.error else fit.size, fit.unit,
         *map(fit.measures.get, keys), fit.error)
        for fit in comparison.results
    )  # fmt: skip
    return escaping.csv_text([header, *lines])


def _csv_keys(comparison: Comparison) -> tuple[str, ...]:
    return (*MEASURES, *YES_NO * any(target.kind == "yes_no" for target in comparison.targets.values()))


def to_latex(comparison: Comparison, reference: str | None = None, measures: Sequence[str] = ()) -> str:
    """A document with booktabs tables, in which each data set's best mean is bold. See `Target.chosen`."""
    note = escaping.latex(f"{comparison.protocol()} {key_to_marks(comparison, reference, 'A raised + and -')}")
    summaries = comparison.standings(reference)
    parts = [rf"\noindent {_plus_minus(note)}"]
    tables: dict[tuple[Measure, ...], list[list[list[str]]]] = {}  # data sets with the same measures share one
    for dataset in comparison.datasets:
        target, rows = comparison.target(dataset), [row for row in summaries if row.dataset == dataset]
        chosen, name = target.chosen(measures), escaping.latex(f"{dataset}. {target.note}" if target.note else dataset)
        for start in range(0, len(chosen), LATEX_MEASURES):
            shown = tuple(chosen[start : start + LATEX_MEASURES])
            title = rf"\multicolumn{{{len(shown) + 3}}}{{l}}{{\emph{{{name}}}}}"
            tables.setdefault(shown, []).append(
                [[title], *(_latex_cells(row, rows, shown, comparison) for row in rows)]
            )
    parts += [_latex_table(summary_header(shown), blocks) for shown, blocks in tables.items()]
    if len(comparison.datasets) > 1 and (sums := comparison.rank_sums()):
        totals = [[escaping.latex(learner), str(total)] for learner, total in sums.items()]
        parts.append(_latex_table(["Learner", "Rank sum over all data sets"], [totals]))
    preamble, begin, _ = LATEX_PAGE.partition("\\begin{document}\n")
    return preamble + begin + "\\footnotesize\n" + "\n\n".join(parts) + "\n\\end{document}\n"


def _latex_cells(
    row: LearnerSummary, others: list[LearnerSummary], measures: Sequence[Measure], comparison: Comparison
) -> list[str]:
    planned = comparison.folds * comparison.repeats
    cells = [escaping.latex(row.learner) + (f" ({row.folds} of {planned} folds)" if row.folds < planned else "")]
    for measure in measures:
        key, sign, text = measure.key, measure.sign, _plus_minus(row.text(measure.key))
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
