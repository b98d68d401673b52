"""Growing the body of one rule, top down (Alg. 8-11).

next_rule.py       the entry points: a head is searched for each body, or a body is grown for each fixed head
beam.py            the refinement loop
scan.py            one refinement: the best further conditions, each with its best head
upper_bounds.py    the bounds by which that scan skips conditions
label_groups.py    with many labels, that scan on only the labels that may matter
fixed_head.py      the refinement loop for a fixed head, and
fixed_scan.py      its scan. They find what `beam` and `scan` would, faster (see docs/benchmarks.md).
label_tests.py     the conditions on labels, and how many rows each holds on
index.py           the table as posting lists and sorted columns, and the numbering of conditions
coverage.py        a set of covered rows, mapped into that index

The scans know a condition only by its number. `index.condition_of` turns that into one of `engine/conditions`: a
`Threshold`, a `Category` with one value, or a `LabelIs`. No other kind is searched.
"""
