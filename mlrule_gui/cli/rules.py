"""A rule list as `learn` and `import` print it."""

import re
import shutil
from itertools import chain, zip_longest
from typing import TYPE_CHECKING

from mlrule_gui.cli import console
from mlrule_gui.engine.plurals import several
from mlrule_gui.export.plain_table import text_width

if TYPE_CHECKING:
    from mlrule_gui.engine.rules import DecisionList

_WORD = re.compile(r'\s*(?:"[^"]*"|\S)+')
_LOG_WIDTH = 100  # where the output goes to no terminal


def print_rules(model: "DecisionList") -> None:
    """For a yes/no target as risk tiers. Other rules are followed by their rates, if they have any.

    Only a list with keywords is wrapped. Any other keeps one line per rule.
    """
    from mlrule_gui.engine.compact.cuts import flagged_label
    from mlrule_gui.export.documents import rate_cells, rule_lines, undecided
    from mlrule_gui.export.rates import rate_title, rates_text, shown_rates

    def wrapped(line: str, margin: int = 0) -> list[str]:
        return wrapped_rule(line, margin) if has_keywords else [line]

    lines, has_keywords = rule_lines(model), model.has_keywords
    if answer := undecided(model):
        lines.append(f"{'':{len(str(len(lines)))}}  otherwise {answer}")
    if (title := rate_title(model)) and flagged_label(model):
        header, cells = [title, "Rows"], rate_cells(model)
        margin = sum(max(map(len, column)) + 2 for column in zip(header, *cells, strict=True))
        tiers = (
            zip_longest([rate], [rows], wrapped(line, margin), fillvalue="")
            for (rate, rows), line in zip(cells, lines, strict=True)
        )
        console.print_table([*header, "Rule"], chain.from_iterable(tiers))
    else:
        for line, rule, rates in zip(lines, model.rules, shown_rates(model), strict=False):
            for part in wrapped(f"{line}  ({several(rule.rows, 'row')}: {rates_text(rates)})" if rates else line):
                console.say(part)
    print(end="\n" * bool(lines))


def wrapped_rule(line: str, margin: int = 0) -> list[str]:
    """A numbered rule that is too long for the terminal, less a margin, gets a line for each AND and for THEN.

    Those are wrapped in turn, but never inside quotes.
    """
    first, *words = _WORD.findall(line)
    indent = " " * (len(first) + 1)
    width = max(shutil.get_terminal_size((_LOG_WIDTH, 0)).columns - margin, 40)
    if text_width(line) < width:
        return [line]
    lines = [first]
    for word in words:
        if word in (" AND", " THEN"):
            lines.append(indent + word.lstrip())
        elif text_width(lines[-1] + word) >= width:
            lines.append(f"{indent}    {word.lstrip()}")
        else:
            lines[-1] += word
    return lines
