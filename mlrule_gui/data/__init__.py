"""Files and frames to a Dataset. `load.read` takes a file through these steps; none of them calls a later one.

1. `formats/`: bytes to named columns of cells.
2. `layout/`: leaves out the rows that are no data, and merges those of one id.
3. `roles`, `ids`, `labels`, `weights`: what each column is for, the labels, and the row weights.
4. `guessing`, `kinds`, `feature_table`: the other columns as features. `words` and `items` recognise texts and lists.
5. `training_rows` or, for a model that exists, `new_rows`: the Dataset.

`read_options` holds the choices for all steps. Single values are parsed in `numbers`, `dates`, `times`, `answers` and
`lists`.
"""
