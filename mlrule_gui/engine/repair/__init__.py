"""Whether a list still holds on new rows, and the single edits that mend it.

check.py    each rule then against now, and whether the difference is beyond chance; tallies.py counts for it
update.py   the fewest edits that repair a list
edits.py    the best edits of a rule, and the best new rules for some errors
bodies.py   the changes of a body that gain most, given what each row gains if the rule fires on it
losses.py   what a list's errors cost, and the evidence that an edit lowers that
"""
