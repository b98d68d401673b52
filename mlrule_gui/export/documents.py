"""A rule list to be read: as text, Markdown, CSV and LaTeX. Thresholds have all their digits."""

import re
import textwrap
from typing import NamedTuple

from mlrule_gui.data.read_options import ReadOptions
from mlrule_gui.engine.analysis.figures import Figures, rule_figures
from mlrule_gui.engine.conditions import Mentions, body_text
from mlrule_gui.engine.rules import DecisionList, LabelValue, Rule, head_text
from mlrule_gui.engine.table import Examples
from mlrule_gui.export import escaping
from mlrule_gui.export.rates import RATES_NOTE, percent, rate_title, rates_text, shown_rates
from mlrule_gui.export.rule_text.label_columns import declaration
from mlrule_gui.export.rule_text.rules import NO_RULES
from mlrule_gui.export.rule_text.schema import Schema
from mlrule_gui.export.rule_text.writing import numbered_lines

HOW_TO_READ = (
    "Read from the top. A rule that matches sets those of its labels that no earlier rule has set, and STOP ends "
    "the list for that row. A label that is never set does not apply. A test of a missing or unseen value is false."
)
FIRST_MATCH = "Read from the top. The first rule that matches decides. A test of a missing or unseen value is false."
KEYWORDS_NOTE = (
    "Keywords match whole words, whatever their letter case and the punctuation around them, and a final * stands "
    "for any ending. An empty text mentions nothing."
)
COUNTS_NOTE = "Right and wrong count the labels that the rule set in the training rows."
HEADER = ("Rule", "If", "Then", "Stop", "Right", "Wrong")
LATEX_CELL = 800  # characters; a longer body goes on in further rows, since a page cannot break within one

FALLBACK_FONTS = (
    ("DejaVu Serif", "DejaVu Sans", "Times New Roman", "Noto Sans", "FreeSerif"),
    ("Noto Serif CJK JP", "Noto Sans CJK JP", "Droid Sans Fallback", "HaranoAjiMincho", "FandolSong"),
    ("Arial Unicode MS", "Microsoft YaHei", "Yu Gothic", "Malgun Gothic", "Nirmala UI", "Segoe UI Symbol", "Unifont"),
)
"""Fonts that come with Linux, TeX Live, macOS or Windows, a line of the document each."""

LATEX_PAGE = r"""\documentclass{article}
\usepackage[margin=2cm]{geometry}
\usepackage{array,booktabs,iftex,longtable}
% \unichar{code}{letter} prints a letter that the main font may lack. Where no font has it, it prints [U+code].
\ifPDFTeX
  \usepackage[T1]{fontenc}\usepackage{lmodern}
  \newcommand{\unichar}[2]{[U+#1]\allowbreak}
\else  % LuaLaTeX and XeLaTeX take the first of these fonts that is installed and has the letter
  \usepackage{fontspec}
  \ExplSyntaxOn
  \clist_const:Nn \c_rules_fonts_clist {
@FONTS@
  }
  \cs_new_protected:Npn \rules_select_font:n #1 {
    \cs_if_exist:cF { rules_font_#1: } {
      \IfFontExistsTF {#1}
        { \exp_args:NNc \global \font { rules_font_#1: } = "#1" ~ at ~ 10pt \relax }
        { \cs_gset:cpn { rules_font_#1: } { } }
    }
    \use:c { rules_font_#1: }
  }
  \NewDocumentCommand \unichar { m m } {
    \group_begin:
    \clist_map_inline:Nn \c_rules_fonts_clist {
      \iffontchar \font "#1 ~ \exp_after:wN \clist_map_break: \fi
      \rules_select_font:n {##1}
    }
    \iffontchar \font "#1 ~ #2 \else \normalfont [U+#1] \allowbreak \fi
    \int_compare:nT { "#1 >= "2E80 } { \allowbreak }  % Chinese and Japanese have no spaces to break lines at
    \group_end:
  }
  \ExplSyntaxOff
\fi
\begin{document}
\noindent @NOTE@

\setlength{\tabcolsep}{4pt}
\begin{longtable}{r>{\raggedright}p{@WIDTH@\linewidth}>{\raggedright}p{0.19\linewidth}lrr@RATES@}
\toprule
@HEADER@
\midrule
\endhead
@ROWS@\bottomrule
\end{longtable}
\end{document}
"""


class RuleRecord(NamedTuple):
    """A rule as one row of a table."""

    rule: int  # from 1
    body: str
    head: str
    stops: bool
    enabled: bool
    right: int
    wrong: int
    conditions: int
    origin: str
    proven: bool
    rows: int | None  # the training rows that it decides, if it has rates
    rate: float | None  # the one in `rates`, unless there are several
    rates: str  # such as "urgent 92.0%, billing 80.5%"
    name: str
    note: str

    @property
    def remarks(self) -> str:
        notes = ["switched off"] * (not self.enabled) + ["head not proven best"] * (not self.proven)
        return f" ({'; '.join(notes)})" if notes else ""

    def cells(self) -> tuple[str, ...]:
        """Its cells under `HEADER`."""
        stop = "STOP" if self.stops else ""
        body = f"{self.name}: {self.body}" if self.name else self.body
        body += f" (Note: {' '.join(self.note.split())})" * bool(self.note)
        return str(self.rule), body, self.head + self.remarks, stop, f"{self.right:,}", f"{self.wrong:,}"


def caption(rule: Rule) -> str:
    """Its name and its note on one line; empty if it has neither."""
    return " ".join(": ".join(filter(None, [rule.name, rule.note])).split())


def records(model: DecisionList) -> list[RuleRecord]:
    return [
        RuleRecord(
            rule=number,
            body=body_text(rule.body),
            head=head_text(rule.head),
            stops=rule.stops,
            enabled=rule.enabled,
            right=sum(right for right, _ in rule.counts),
            wrong=sum(wrong for _, wrong in rule.counts),
            conditions=len(rule.body),
            origin=rule.origin,
            proven=rule.proven,
            rows=rule.rows if rule.rates else None,
            rate=rates[0].value if len(rates) == 1 else None,
            rates=rates_text(rates),
            name=rule.name,
            note=rule.note,
        )
        for number, (rule, rates) in enumerate(zip(model.rules, shown_rates(model), strict=True), 1)
    ]


def rate_cells(model: DecisionList) -> list[tuple[str, str]]:
    """The rates and the rows of each rule, and last of the `undecided` rows if there are any."""
    cells = [
        (", ".join(percent(rate) for _, rate in rates), f"{rule.rows:,}" if rule.rates else "")
        for rule, rates in zip(model.rules, shown_rates(model), strict=True)
    ]
    return [*cells, (percent(model.unset_rates[0]), f"{sum(model.unset_counts):,}")] if undecided(model) else cells


def undecided(model: DecisionList) -> LabelValue | None:
    """The answer for the training rows that no rule decides, where they are a tier: with rates and a single label."""
    return LabelValue(model.labels[0], 0) if any(model.unset_counts) else None


def how_to_read(model: DecisionList) -> str:
    order = FIRST_MATCH if model.first_match_decides else HOW_TO_READ
    return order + f" {KEYWORDS_NOTE}" * any(isinstance(test, Mentions) for test in model.conditions())


def _table(model: DecisionList) -> tuple[list[tuple[str, ...]], str]:
    """The header and the lines, and how to read them."""
    lines, note = [HEADER, *(record.cells() for record in records(model))], f"{how_to_read(model)} {COUNTS_NOTE}"
    if not (title := rate_title(model)):
        return lines, note
    if answer := undecided(model):
        lines.append(("", "otherwise", str(answer), "", *(f"{count:,}" for count in model.unset_counts)))
    added = [(title, "Rows"), *rate_cells(model)]
    return [line + more for line, more in zip(lines, added, strict=True)], f"{note} {RATES_NOTE}"


def rule_lines(model: DecisionList) -> list[str]:
    width = len(str(len(model.rules)))
    return [
        f"{record.rule:>{width}}. {escaping.printable(rule.text())}{record.remarks}"
        for rule, record in zip(model.rules, records(model), strict=True)
    ]


def to_text(model: DecisionList, options: ReadOptions | None = None) -> str:
    """`mlrule import` reads it back exactly. The options say which columns hold the labels."""
    lines = numbered_lines(model.rules, Schema(model, options)) or [NO_RULES]
    return "\n".join(lines + declaration(model, options or ReadOptions())) + "\n"


def to_markdown(model: DecisionList) -> str:
    lines, note = _table(model)
    header, *rows = (list(map(escaping.markdown, line)) for line in lines)
    table = [header, ["--:", ":--", ":--", ":--", *["--:"] * (len(header) - 4)], *rows]
    return "".join(f"| {' | '.join(row)} |\n" for row in table) + f"\n{note}\n"


def to_csv(model: DecisionList, examples: Examples | None = None, rows_name: str = "rows") -> str:
    """`counted_on` says which rows the counts and rates are from, and `figures_on` the same of the figures."""
    rows: list[list[object]] = [[*RuleRecord._fields, "counted_on", *Figures._fields, "figures_on"]]
    for rule, record, figures in zip(model.rules, records(model), rule_figures(model, examples), strict=False):
        counted_on = "training rows" if rule.counts or not rule.head else "not counted"
        cells = [*record, counted_on, *figures, counted_on if examples is None else rows_name]
        rows.append(["" if cell is None else int(cell) if isinstance(cell, bool) else cell for cell in cells])
    return escaping.csv_text(rows)


def to_latex(model: DecisionList) -> str:
    lines, note = _table(model)
    header, *rows = (" & ".join(map(escaping.latex, row)) + r" \\" for line in lines for row in _short_rows(line))
    has_rates = len(lines[0]) > len(HEADER)
    parts = {
        "FONTS": ",\n".join("    " + ", ".join(name.replace(" ", "~") for name in row) for row in FALLBACK_FONTS),
        "NOTE": note,
        "WIDTH": "0.3" if has_rates else "0.45",
        "RATES": r">{\raggedleft}p{0.08\linewidth}r" * has_rates,
        "HEADER": header,
        "ROWS": "".join(f"{row}\n" for row in rows).replace(r"\_", r"\_\allowbreak{}"),  # long names may wrap
    }
    return re.sub("@([A-Z]+)@", lambda found: parts[found[1]], LATEX_PAGE)


def _short_rows(line: tuple[str, ...]) -> list[tuple[str, ...]]:
    number, body, *others = line
    first, *rest = textwrap.wrap(escaping.printable(body), LATEX_CELL, break_on_hyphens=False) or [""]
    return [(number, first, *others), *(("", part, *[""] * len(others)) for part in rest)]
