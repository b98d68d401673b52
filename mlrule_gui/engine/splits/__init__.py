"""Divides rows into training and held-out ones, so that a score holds on new rows.

| File | Job |
|---|---|
| `splitter.py` | A split's method, and the splits and folds that follow it |
| `stratified.py` | Random splits that give each part its share of every label |
| `by_time.py` | Splits that hold out the latest rows |
| `counts.py` | Splits that divide the counts in a table of counts |
| `copies.py`, `trends.py` | Tests for duplicated rows, and for labels that depend on time |
"""
