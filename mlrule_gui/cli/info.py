"""`mlrule info`."""

from collections import Counter

from mlrule_gui.cli import console
from mlrule_gui.cli.options import AsJson, Data, with_read_options
from mlrule_gui.data.read_options import ReadOptions
from mlrule_gui.engine.plurals import several

MOST_TEXTS = 5
_KIND_WORDS = {"words": "with words", "list": "with lists", "time": "time of day"}


@with_read_options
def info(data: Data, as_json: AsJson = False, *, read_options: ReadOptions) -> None:
    """Show how a file is read: its rows, features and labels."""
    from mlrule_gui.data.load import read
    from mlrule_gui.engine.analysis.common_keywords import common_keywords
    from mlrule_gui.engine.analysis.summary import summarise
    from mlrule_gui.engine.evaluation.leaks import leak_warning

    dataset = read(data, read_options)
    summary = summarise(dataset.examples)
    frequencies = dict(zip(dataset.labels, summary.frequencies.tolist(), strict=True))
    console.print_notes([*dataset.notes, *filter(None, [leak_warning(dataset.leaks)])])
    method = dataset.examples.splitter.method
    if as_json:
        console.print_json(
            {
                "rows": len(dataset),
                "features": [column.name for column in dataset.table.columns],
                "labels": frequencies,
                "labelled_rows": len(dataset.examples),
                "weighted_rows": summary.rows,
                "kinds": {column.name: column.kind for column in dataset.table.columns},
                "passed": list(dataset.passed),
                "cardinality": summary.cardinality,
                "density": summary.density,
                "distinct_label_sets": summary.distinct_sets,
                "split": {
                    "groups": method.groups,
                    "duplicates": method.copies,
                    "time": method.time,
                    "counts": method.counts,
                },
                "leaks": {leak.column: leak.labels for leak in dataset.leaks},
            }
        )
        return
    kinds = Counter(column.kind for column in dataset.table.columns)
    console.say(f"Rows: {len(dataset):,}, of which {dataset.known.sum():,} have known labels")
    if dataset.weighting:
        console.say(f"Counts and shares are of {several(summary.rows, 'row')}{dataset.weighting}")
    console.say(
        f"Features: {', '.join(f'{count:,} {_KIND_WORDS.get(kind, kind)}' for kind, count in kinds.items()) or 'none'}"
    )
    for name in list(dataset.table.texts)[:MOST_TEXTS]:
        if shares := common_keywords(dataset.examples, name, 6):
            noun = "words" if dataset.table.column(name).kind == "words" else "items"
            console.say(
                f"Common {noun} in {name}: {', '.join(f'{word} {share:.0%}' for word, share in shares.items())}"
            )
    if dataset.passed:
        console.say(f"Passed through: {', '.join(dataset.passed)}")
    console.say(
        f"Labels: {len(frequencies):,}; {summary.cardinality:.2f} per row, density {summary.density:.3f}, "
        f"{several(summary.distinct_sets, 'distinct set')}"
    )
    console.say(f"Held-out rows would be {method}")
    console.say()
    by_label = zip(frequencies.items(), summary.shares, strict=True)
    rows = ([label, f"{count:,}", f"{share:.1%}"] for (label, count), share in by_label)
    console.print_table(["Label", "Rows", "Share"], rows)
