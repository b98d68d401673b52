"""Scores by the groups of a column, for `--by COLUMN`."""

from typing import TYPE_CHECKING

from mlrule_gui.cli import console

if TYPE_CHECKING:
    from mlrule_gui.data.dataset import Dataset
    from mlrule_gui.engine.evaluation.group_scores import GroupScores
    from mlrule_gui.run import Run


def scores_by(run: "Run", rows: "Dataset", column: str, label: str | None = None) -> "GroupScores":
    """On those of the rows whose labels are known."""
    from mlrule_gui.data.all_columns import AllColumns
    from mlrule_gui.engine.evaluation.group_scores import scores_by_group

    by = AllColumns(rows, rows.is_example.nonzero()[0]).table([column])
    return scores_by_group(run.model, rows.examples, by, label)


def print_groups(scores: "GroupScores", as_json: bool = False) -> None:
    from mlrule_gui.engine.evaluation.group_scores import GROUP_MEASURES, SMALL_NOTE

    if as_json:
        console.print_json(scores.records())
        return
    lines = [
        [one.name, f"{one.size:,}", *(share or "–" for share in one.estimates.values())]
        for one in (scores.overall, *scores.groups)
    ]
    console.say(scores.caption)
    console.say()
    console.print_table(["Group", "Rows", *(GROUP_MEASURES[key][0] for key in scores.overall.estimates)], lines)
    if any(one.is_small for one in scores.groups):
        console.say(f"* {SMALL_NOTE}")
