"""Prints docs/settings.md from the declared settings: `python -m mlrule_gui.cli.reference > docs/settings.md`."""

import sys

from mlrule_gui.cli.options import default_text
from mlrule_gui.engine.learners import LEARNERS
from mlrule_gui.export.reproduce import ESTIMATORS

TOP = """\
# Settings

Each setting is a keyword of the learner's estimator, an option of `mlrule learn` and a field in the app.
As an option, `max_rules` is `--max-rules 10`, and a true-or-false setting is `--reinsert` or `--no-reinsert`.
One per label is a dict in Python, `miss_cost={"fraud": 10}`, and a repeated option, `--miss-cost fraud=10`.
Every estimator also takes `n_jobs`, which never changes the model.

This page is generated: `python -m mlrule_gui.cli.reference > docs/settings.md`.
"""


def settings_page() -> str:
    lines = [TOP]
    for key, learner in LEARNERS.items():
        lines += [f"## {learner.title}", "", f"`{ESTIMATORS[key]}`, `--learner {key}`. {learner.summary}", ""]
        lines += ["| Setting | In the app | Default | Values | Meaning |", "|---|---|---|---|---|"]
        for item in learner.settings.describe():
            lines.append(f"| `{item.name}` | {item.title} | {default_text(item)} | {item.allowed()} | {item.help} |")
        if len(learner.presets) > 1:
            lines += ["", "| Preset in the app | Settings |", "|---|---|"]
            for title, settings in learner.presets.items():
                changed = ", ".join(f"`{name}={value!r}`" for name, value in settings.changed().items())
                lines.append(f"| {title} | {changed or 'the defaults'} |")
        lines.append("")
    return "\n".join(lines)


if __name__ == "__main__":
    sys.stdout.buffer.write(settings_page().encode())
