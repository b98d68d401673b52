"""The rule learners written straight from their definition: slow, plain, and in exact fractions."""

import math
from fractions import Fraction
from functools import cache
from itertools import combinations, pairwise, product

from mlrule_gui.engine.conditions import Category, LabelIs, Threshold


def heuristic(settings, cells):
    tp, fp, fn, tn = (cells.count(kind) for kind in ("TP", "FP", "FN", "TN"))
    b = Fraction(str(settings.beta)) ** 2
    top, bottom = {
        "precision": (tp, tp + fp),
        "recall": (tp, tp + fn),
        "hamming": (tp + tn, tp + fp + fn + tn),
        "jaccard": (tp, tp + fp + fn),
        "f-measure": ((1 + b) * tp, (1 + b) * tp + b * fn + fp),
        "subset": (int(fp + fn == 0), 1),
    }[settings.heuristic]
    return Fraction(top) / bottom if bottom else Fraction(0)


def mean(values):
    return sum(values) / len(values)


def head_value(settings, truth, states, covered, head):
    """`truth` and `states` are lists of rows, with None for unset; `head` maps a label's index to its value."""
    averaging = "example" if settings.heuristic == "subset" else settings.averaging
    scored = range(len(truth[0])) if settings.evaluation == "independent" else sorted(head)

    def cell(i, q):
        if not covered[i]:
            return "FN" if truth[i][q] else "TN"
        if states[i][q] is not None:
            return "FP" if averaging in ("example", "macro") else None
        return "TP" if truth[i][q] == head.get(q, 0) else "FP"

    rows = [[cell(i, q) for q in scored] for i in range(len(truth))]
    groups = {
        "micro": lambda: [[each for row in rows for each in row]],
        "label": lambda: list(zip(*rows, strict=True)),
        "example": lambda: rows,
        "macro": lambda: [[each] for row in rows for each in row],
    }[averaging]()
    bias = Fraction(str(settings.head_bias)) ** (min(len(head), settings.head_bias_cap) - 1)
    return mean([heuristic(settings, group) for group in groups]) * bias


def literal_tp(truth, states, covered, q, value):
    return sum(covered[i] and states[i][q] is None and truth[i][q] == value for i in range(len(truth)))


def literals(settings, truth, states, covered):
    values = (1, 0) if settings.targets == "both" else (1,)
    return [(q, v) for q, v in product(range(len(truth[0])), values) if literal_tp(truth, states, covered, q, v)]


def all_heads(settings, *cells):
    """Smaller heads first, then earlier labels, and 1 before 0."""
    allowed = literals(settings, *cells)
    heads = (each for size in range(1, len(cells[0][0]) + 1) for each in combinations(allowed, size))
    return [dict(each) for each in heads if len(dict(each)) == len(each)]


def exhaustive(settings, *cells):
    return max(
        all_heads(settings, *cells), key=lambda head: (head_value(settings, *cells, head), len(head)), default={}
    )


def decompose(settings, *cells):
    plain = type(settings)(**{**settings.changed(), "head_bias": 1.0})
    values = {(q, v): head_value(plain, *cells, {q: v}) for q, v in literals(settings, *cells)}
    head = {}
    for (q, v), value in sorted(values.items(), key=lambda item: -item[1]):
        if value >= max(values.values()) - Fraction(str(settings.head_tolerance)):
            head.setdefault(q, v)
    return dict(sorted(head.items()))


def prune(settings, *cells):
    allowed, scored = literals(settings, *cells), []

    def expand(head, value):
        for q in range(max(head, default=-1) + 1, len(cells[0][0])):
            children = [{**head, q: v} for label, v in allowed if label == q]
            if children:
                child = max(children, key=lambda each: head_value(settings, *cells, each))
                scored.append((head_value(settings, *cells, child), child))
                if scored[-1][0] >= value:
                    expand(child, scored[-1][0])

    expand({}, 0)
    return max(scored, key=lambda each: (each[0], len(each[1])), default=(0, {}))[1]


SEARCHES = {"auto": exhaustive, "exhaustive": exhaustive, "decompose": decompose, "prune": prune}


class Learner:
    """Rules come back as (conditions in the order of growth, head, stops)."""

    def __init__(self, examples, settings):
        self.settings, self.columns, self.labels = settings, examples.table.columns, examples.labels
        self.values = {column.name: examples.table.values(column.name).tolist() for column in self.columns}
        self.truth = examples.truth.tolist()
        self.states = [[None] * len(self.labels) for _ in self.truth]
        self.rows = list(range(len(self.truth)))

    def holds(self, condition, i):
        if isinstance(condition, LabelIs):
            return self.states[i][self.labels.index(condition.label)] == condition.value
        value = self.values[condition.column][i]
        if isinstance(condition, Threshold):
            return value <= condition.value if condition.op == "<=" else value > condition.value
        column = next(column for column in self.columns if column.name == condition.column)
        return not math.isnan(value) and column.values[int(value)] in condition.values

    def conditions(self, covered, on_labels):
        """Per column, in the order that breaks ties."""
        for column in self.columns:
            if column.kind == "nominal":
                yield [Category(column.name, (value,)) for value in column.values]
            else:
                seen = sorted(
                    {self.values[column.name][i] for i in covered if not math.isnan(self.values[column.name][i])}
                )
                cuts = [(low + high) / 2 if (low + high) / 2 < high else low for low, high in pairwise(seen)]
                yield [Threshold(column.name, op, cut) for cut in cuts for op in ("<=", ">")]
        for label in self.labels if on_labels else ():
            yield [LabelIs(label, 0), LabelIs(label, 1)]

    def grow(self, rows, judge, on_labels=True):
        """`judge(covered)` gives ((value, TP), head), or None. Returns (that rank, conditions, head, covered)."""

        def rule(body, covered):
            verdict = judge(covered) if len(covered) >= self.settings.min_coverage else None
            return verdict and (verdict[0], body, verdict[1], covered)

        def best_per_column(rank, body, _, covered):
            for column in self.conditions(covered, on_labels):
                children = [rule([*body, test], [i for i in covered if self.holds(test, i)]) for test in column]
                if better := [child for child in children if child and child[0] > rank]:
                    yield max(better, key=lambda child: child[0])

        def leading(rules):
            return sorted(rules, key=lambda each: each[0], reverse=True)

        best, width = rule([], rows), self.settings.beam_width
        beam = [best] if best else []
        while beam and len(beam[0][1]) < (self.settings.max_conditions or math.inf):
            distinct = {}
            for child in leading(child for parent in beam for child in leading(best_per_column(*parent))[:width]):
                distinct.setdefault(tuple(child[3]), child)
            beam = list(distinct.values())[:width]
            best = leading([best, *beam])[0]
        return best

    def grow_multi(self, search):
        truth, states = [self.truth[i] for i in self.rows], [self.states[i] for i in self.rows]

        def judge(covered):
            cells = (truth, states, [i in covered for i in self.rows])
            if head := search(self.settings, *cells):
                return (
                    head_value(self.settings, *cells, head),
                    sum(literal_tp(*cells, *each) for each in head.items()),
                ), head
            return None

        return self.grow(self.rows, judge)

    def grow_fixed(self, rows, right, head, on_labels):
        def judge(covered):
            cells = [("TP" if right(i) else "FP") if i in covered else ("FN" if right(i) else "TN") for i in rows]
            groups = [[each] for each in cells] if self.settings.heuristic == "subset" else [cells]
            tp = cells.count("TP")
            return tp and ((mean([heuristic(self.settings, group) for group in groups]), tp), head)

        return self.grow(rows, judge, on_labels)

    def grow_single(self):
        rules = []
        for q, v in product(range(len(self.labels)), (1, 0) if self.settings.targets == "both" else (1,)):
            rows = [i for i in self.rows if self.states[i][q] is None]
            rules.append(self.grow_fixed(rows, lambda i, q=q, v=v: self.truth[i][q] == v, {q: v}, on_labels=True))
        return max(filter(None, rules), key=lambda each: each[0], default=None)

    def is_partial(self, i):
        cells = zip(self.states[i], self.truth[i], strict=True)
        return any(state is None and (self.settings.targets == "both" or truth) for state, truth in cells)

    def is_done(self, rules):
        few_left = len(self.rows) <= Fraction(str(self.settings.min_remaining)) * len(self.truth)
        return few_left or len(rules) == self.settings.max_rules

    def add(self, body, head):
        """Write the head and remove rows. Returns the rule."""
        settings = self.settings
        covered = [i for i in self.rows if all(self.holds(test, i) for test in body)]
        for i, (q, v) in product(covered, head.items()):
            self.states[i][q] = v if self.states[i][q] is None else self.states[i][q]
        full = [i for i in covered if not self.is_partial(i)]
        share = Fraction(len(covered) - len(full), len(covered))
        stops = settings.stopping_rules and share <= Fraction(str(settings.max_partial))
        removed = covered if stops else [] if settings.stopping_rules and settings.reinsert else full
        self.rows = [i for i in self.rows if i not in removed]
        return body, head, stops

    def seco(self, search=None):
        rules, search = [], search or SEARCHES[self.settings.head_search]
        while not self.is_done(rules):
            if not (best := self.grow_multi(search) if self.settings.heads == "multi" else self.grow_single()):
                break
            rules.append(self.add(*best[1:3]))
        return rules

    def best_heads(self, covered, any_size):
        """All equally good heads for the covered rows, by (value, TP). With `any_size`, more labels are no better."""
        cells = (
            [self.truth[i] for i in self.rows],
            [self.states[i] for i in self.rows],
            [i in covered for i in self.rows],
        )
        heads = all_heads(self.settings, *cells) if len(covered) >= self.settings.min_coverage else []
        merits = [(head_value(self.settings, *cells, head), 0 if any_size else len(head)) for head in heads]
        by_rank = {}
        for head, merit in zip(heads, merits, strict=True):
            if merit == max(merits):
                by_rank.setdefault((merit[0], sum(literal_tp(*cells, *each) for each in head.items())), []).append(head)
        return by_rank

    def possible_rules(self, any_size):
        """Each (conditions, head) that greedy search can end on, if any of a body's equally good heads may be taken."""
        best_heads = cache(lambda covered: self.best_heads(covered, any_size))

        def grow(body, covered, rank):
            tests = [test for column in self.conditions(covered, True) for test in column]
            children = [(test, tuple(i for i in covered if self.holds(test, i))) for test in tests]
            children = [(test, rows) for test, rows in children if rows != covered and best_heads(rows)]
            children = [] if len(body) == self.settings.max_conditions else children
            lowest = [min(best_heads(rows)) for _, rows in children]
            if max([rank, *lowest]) == rank:
                yield from ((body, head) for head in best_heads(covered)[rank])
            for place, (test, rows) in enumerate(children):
                for own in best_heads(rows):
                    if own > max([rank, *lowest[:place]]) and own >= max(lowest):
                        yield from grow([*body, test], rows, own)

        return [rule for rank in best_heads(tuple(self.rows)) for rule in grow([], tuple(self.rows), rank)]

    def cover(self, right, head, stops):
        while best := self.grow_fixed(self.rows, right, head, on_labels=False):
            if 2 * best[0][1] <= len(best[3]):
                return
            self.rows = [i for i in self.rows if i not in best[3]]
            yield best[1], head, stops

    def binary_relevance(self):
        rules, default = [], {}
        for q in range(len(self.labels)):
            self.rows = list(range(len(self.truth)))
            rarer = min((1, 0), key=[row[q] for row in self.truth].count)
            rules += self.cover(lambda i, q=q, rarer=rarer: self.truth[i][q] == rarer, {q: rarer}, False)
            if max((1 - rarer, rarer), key=[self.truth[i][q] for i in self.rows].count):
                default[q] = 1
        return rules + [([], default, False)] * bool(default)

    def powerset(self):
        *rarer, commonest = sorted(
            sorted(set(map(tuple, self.truth)), reverse=True), key=lambda v: self.truth.count([*v])
        )
        heads = {vector: {q: 1 for q, v in enumerate(vector) if v} for vector in (*rarer, commonest)}
        rules = []
        for vector in rarer:
            rules += self.cover(lambda i, vector=vector: tuple(self.truth[i]) == vector, heads[vector], True)
        return rules + [([], heads[commonest], True)] * any(commonest)
