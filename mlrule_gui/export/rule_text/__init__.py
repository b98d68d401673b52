"""Rules as text, in both directions. docs/rules.md describes the syntax.

Names may hold spaces, signs and words such as AND, so the text is not split into tokens first. At each place the parser
looks for the longest known name.

    importing.py      a text or a file to a list or a run
    label_columns.py  which columns of the data the rules predict
    completion.py     what may be typed next
    writing.py        a list to text that reads back exactly
    sql.py            CASE expressions to rules
    rules.py          lines to rules: heads, names and remarks
    conditions.py     the text between IF and THEN to bodies
    logic.py          AND, OR and NOT in disjunctive normal form
    schema.py         the columns and labels that a text may name
    scanner.py        a place in the text: words, quotes, names and errors
"""
